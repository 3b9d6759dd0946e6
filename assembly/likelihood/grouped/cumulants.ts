// The log-density of a group of nbinom2 rows, as a series in a shift of their predictors.
//
// With size k, n = y + k and p = mu / (k + mu), a shift d of the predictor changes a row's log-density by
//   y d - n log(1 - p + p exp(d)) = (y - n p) d - n sum over m >= 2 of kappa_m d^m / m!,
// where kappa_m are the cumulants of a Bernoulli trial. Each is v = p (1 - p), or v r with r = 1 - 2p, times a polynomial in
// v. So six sums give the whole group's log-density at every node, and a row's posterior means are polynomials too.
import { add, madd, mul, splat, sub, total } from "../../core/lanes";
import { Vector } from "../../core/vector";

/** A series is the coefficients of d^m / m!, for m up to this. */
export const DEGREE = 7;
export const TERMS = DEGREE + 1;
/** The most that |kappa_8| / v can be, over 8!. */
export const NEXT_TERM = 4.25 / 40320;

/** kappa_2 to kappa_7 by row, in v, v^2, v^3 and those times r. */
// prettier-ignore
const CUMULANTS = memory.data<f64>([
  1, 0, 0, 0, 0, 0,
  0, 0, 0, 1, 0, 0,
  1, -6, 0, 0, 0, 0,
  0, 0, 0, 1, -12, 0,
  1, -30, 120, 0, 0, 0,
  0, 0, 0, 1, -60, 360,
]);
export const POWERS = 6;

export function cumulant(m: i32): Vector {
  return changetype<Vector>(CUMULANTS).from((m - 2) * POWERS);
}

/** A derivative of a series, at d. */
export function seriesAt(series: Vector, derivative: i32, d: f64): f64 {
  let value = series[DEGREE];
  for (let m = DEGREE; m > derivative; m--) value = series[m - 1] + value * (d / (m - derivative));
  return value;
}

/** The polynomial with coefficients `c` in the six powers, over v. */
@inline
export function polynomial(c: Vector, v: v128, r: v128): v128 {
  const odd = madd(madd(c.both(5), v, c.both(4)), v, c.both(3));
  return madd(odd, r, madd(madd(c.both(2), v, c.both(1)), v, c.both(0)));
}

/** Writes the sums of the six powers, and then of those times n. The rows are padded to whole pairs. */
export function sumPowers(p: Vector, n: Vector, count: i32, sums: Vector): void {
  const unit = splat(1);
  // The even powers and then the odd ones, so that the sums stay in registers.
  for (let odd = 0; odd < 2; odd++) {
    const tilt = splat(2 * odd);
    let a = splat(0),
      b = a,
      c = a,
      na = a,
      nb = a,
      nc = a;
    for (let i = 0; i < count; i += 2) {
      const chance = p.pair(i);
      const v = mul(chance, sub(unit, chance));
      const first = mul(v, sub(unit, mul(tilt, chance)));
      const second = mul(first, v);
      const third = mul(second, v);
      a = add(a, first);
      b = add(b, second);
      c = add(c, third);
      na = madd(first, n.pair(i), na);
      nb = madd(second, n.pair(i), nb);
      nc = madd(third, n.pair(i), nc);
    }
    const own = sums.from(3 * odd);
    own[0] = total(a);
    own[1] = total(b);
    own[2] = total(c);
    own[POWERS] = total(na);
    own[POWERS + 1] = total(nb);
    own[POWERS + 2] = total(nc);
  }
}
