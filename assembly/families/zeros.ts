// Two-part models: a count is zero with probability pi = logistic(zeta), and otherwise comes from the family.
// That is zero inflation for an ordinary family, and a hurdle for a truncated one.
import { add, atLeast, choose, div, madd, mul, neg, splat, sub } from "../core/lanes";
import { Vector } from "../core/vector";
import { constantAt, one, zero } from "../math/constants";
import { expLanes } from "../math/exp";
import { log1pLanes } from "../math/log";
import { Cells, Need } from "./cells";

/** A part whose log-odds are below this has a share of exactly 0, which no derivative of 1e150 can magnify. */
const NEGLIGIBLE = memory.data<f64>([-300]);

/**
 * Turns cells that `Family.evaluate` has just filled into those of the two-part model, less the term log(1 - pi) that
 * every row has. A positive count is left as it is; a zero with value l becomes log(exp(zeta) + exp(l)).
 */
export function mixZeros(cells: Cells, length: i32, need: Need): void {
  for (let i = 0; i < length; i += 2) {
    const isZero = f64x2.eq(cells.y.pair(i), zero());
    if (!v128.any_true(isZero)) {
      if (need == Need.Mode) continue;
      cells.dz.setPair(i, zero());
      cells.dzz.setPair(i, zero());
      cells.d1z.setPair(i, zero());
      cells.dzp.setPair(i, zero());
      if (need == Need.Third) cells.d2z.setPair(i, zero());
      continue;
    }
    const value = cells.value.pair(i);
    const zeta = cells.zeta.pair(i);
    const logOdds = neg(f64x2.abs(sub(value, zeta)));
    const least = constantAt(NEGLIGIBLE, 0);
    const odds = v128.and(expLanes(atLeast(logOdds, least)), v128.andnot(isZero, f64x2.lt(logOdds, least)));
    const larger = div(one(), add(one(), odds));
    const smaller = mul(odds, larger);
    const zeroLeads = v128.and(isZero, f64x2.gt(zeta, value));
    // w is the family's share of the zero. Its derivative in l is k = w (1 - w), and that of k is k (1 - 2 w).
    const w = choose(zeroLeads, smaller, larger);
    const k = mul(smaller, larger);
    const d1 = cells.d1.pair(i);
    const d2 = cells.d2.pair(i);
    const kD1 = mul(k, d1);
    cells.value.setPair(i, add(choose(zeroLeads, zeta, value), log1pLanes(odds)));
    cells.d1.setPair(i, mul(w, d1));
    cells.d2.setPair(i, madd(w, d2, mul(kD1, d1)));
    if (need == Need.Mode) continue;
    const z = choose(zeroLeads, larger, smaller);
    const dp = cells.dp.pair(i);
    const d1p = cells.d1p.pair(i);
    const kDp = mul(k, dp);
    cells.dz.setPair(i, z);
    cells.dzz.setPair(i, k);
    cells.d1z.setPair(i, neg(kD1));
    cells.dzp.setPair(i, neg(kDp));
    cells.dp.setPair(i, mul(w, dp));
    cells.dpp.setPair(i, madd(w, cells.dpp.pair(i), mul(kDp, dp)));
    cells.d1p.setPair(i, madd(w, d1p, mul(kD1, dp)));
    if (need == Need.Hessian) continue;
    // The second derivative of w in eta.
    const w2 = madd(k, d2, mul(mul(kD1, d1), sub(z, w)));
    const twice = add(kD1, kD1);
    cells.d2z.setPair(i, neg(w2));
    cells.d3.setPair(i, madd(w, cells.d3.pair(i), madd(twice, d2, mul(w2, d1))));
    cells.d2p.setPair(i, madd(w, cells.d2p.pair(i), madd(twice, d1p, mul(w2, dp))));
  }
}

/**
 * Adds the term log(1 - pi), times any `weights`, to `values`; its derivative in zeta to `first`; and minus its second
 * derivative, times `sign`, to any `second`.
 */
export function addNotZero(
  length: i32,
  zetas: Vector,
  weights: Vector,
  values: Vector,
  first: Vector,
  second: Vector,
  sign: f64,
): void {
  let zeta = splat(NaN);
  let value = zeta;
  let slope = zeta;
  let bend = zeta;
  for (let i = 0; i < length; i += 2) {
    // Neighbours often share their zeta.
    if (v128.any_true(f64x2.ne(zetas.pair(i), zeta))) {
      zeta = zetas.pair(i);
      const odds = expLanes(neg(f64x2.abs(zeta)));
      const larger = div(one(), add(one(), odds));
      const smaller = mul(odds, larger);
      value = neg(add(atLeast(zeta, zero()), log1pLanes(odds)));
      slope = neg(choose(f64x2.gt(zeta, zero()), larger, smaller));
      bend = mul(splat(sign), mul(larger, smaller));
    }
    const weight = weights.exists ? weights.pair(i) : one();
    values.addPair(i, mul(weight, value));
    first.addPair(i, mul(weight, slope));
    if (second.exists) second.addPair(i, mul(weight, bend));
  }
}
