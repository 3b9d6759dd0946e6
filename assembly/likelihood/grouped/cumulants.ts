// The log-density of a group of nbinom2 rows, as a series in a shift of their predictors.
//
// With size k, n = y + k and p = mu / (k + mu), a shift d of the predictor changes a row's log-density by
//   y d - n log(1 - p + p exp(d)) = (y - n p) d - n sum over m >= 2 of kappa_m d^m / m!,
// where kappa_m are the cumulants of a Bernoulli trial. Each is v = p (1 - p), or v r with r = 1 - 2p, times a polynomial in
// v. So six sums give the whole group's log-density at every node, and a row's posterior means are polynomials too.
import { add, div, madd, mul, splat, sub, total } from "../../core/lanes";
import { Vector } from "../../core/vector";
import { Problem } from "../../design/problem";
import { nbinomValue } from "../../families/nbinom";
import { dot } from "../../linalg/level1";
import { one } from "../../math/constants";
import { expLanes } from "../../math/exp";
import { logRatioLanes, logRemainder } from "../../math/log";

/** A series is the coefficients of d^m / m!, for m up to this. */
export const DEGREE = 7;
export const TERMS = DEGREE + 1;
/** The means that |kappa_8| / v can be, over 8!. */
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

/** Past this mean the family's own care for overflow is needed. */
const LARGEST_MEAN = 1e100;

export function cumulant(m: i32): Vector {
  return changetype<Vector>(CUMULANTS).from((m - 2) * POWERS);
}

/** The polynomial with coefficients `c` in the six powers, over v. */
@inline
export function polynomial(c: Vector, v: v128, r: v128): v128 {
  const odd = madd(madd(c.both(5), v, c.both(4)), v, c.both(3));
  return madd(odd, r, madd(madd(c.both(2), v, c.both(1)), v, c.both(0)));
}

/** One group's series. */
@final
export class Expansion {
  first: i32 = 0;
  count: i32 = 0;
  /** The log-density, and its derivative in phi. Zeros follow, so that each from its element r on is its derivative r. */
  readonly density: Vector = Vector.create(TERMS + 2);
  readonly byPhi: Vector = Vector.create(TERMS + 2);
  /** By row, padded to whole pairs with a row that adds nothing: p, n, x = (y - mu) / (k + mu) and 1 + x. */
  readonly p: Vector;
  readonly n: Vector;
  readonly x: Vector;
  private readonly ratios: Vector;
  private readonly sums: Vector = Vector.create(2 * POWERS);

  constructor(private readonly problem: Problem) {
    this.p = Vector.create(problem.order.largest);
    this.n = Vector.create(problem.order.largest);
    this.ratios = Vector.create(problem.order.largest);
    this.x = Vector.create(problem.order.largest);
  }

  /** Expands around an effect of `centre`. The series in phi is of k log(n / (k + mu)) less the slope of the other. */
  expand(group: i32, centre: f64, withValue: bool): void {
    const problem = this.problem;
    const size = problem.family.dispersion;
    const sums = this.sums;
    const density = this.density;
    this.first = problem.order.starts[group];
    this.count = problem.order.starts[group + 1] - this.first;
    problem.work += this.count;
    const fitted = this.evaluate(centre, size, withValue);
    sumPowers(this.p, this.n, this.count, sums);
    for (let m = 2; m <= DEGREE; m++) density[m] = -dot(cumulant(m), sums.from(POWERS), POWERS);
    for (let m = 1; m < DEGREE; m++)
      this.byPhi[m] = -size * (m == 1 ? fitted : dot(cumulant(m), sums, POWERS)) - density[m + 1];
  }

  /** A derivative of the log-density, at d. */
  at(derivative: i32, d: f64): f64 {
    let value = this.density[DEGREE];
    for (let m = DEGREE; m > derivative; m--) value = this.density[m - 1] + value * (d / (m - derivative));
    return value;
  }

  /** Fills the rows and the first terms of the series, as `Nbinom2` would. Returns the sum of p. */
  private evaluate(centre: f64, size: f64, withValue: bool): f64 {
    const count = this.count;
    const fixed = this.problem.eta.from(this.first);
    const counts = this.problem.y.from(this.first);
    const anchors = this.problem.anchor.from(this.first);
    const p = this.p;
    const n = this.n;
    const xs = this.x;
    const k = splat(size);
    const shift = splat(centre);
    // Three short chains of arithmetic overlap better than one long one. The means wait in p, and the counts in n.
    for (let i = 0; i < count; i += 2) {
      p.setPair(i, expLanes(add(fixed.pair(i), shift)));
      n.setPair(i, counts.pair(i));
    }
    if (count & 1) p[count] = n[count] = 0;
    const ratios = this.ratios;
    let fitted = splat(0);
    let slope = fitted;
    let means = fitted;
    for (let i = 0; i < count; i += 2) {
      const mean = p.pair(i);
      const trials = add(n.pair(i), k);
      const inverse = div(one(), add(k, mean));
      const chance = mul(mean, inverse);
      const x = mul(sub(n.pair(i), mean), inverse);
      p.setPair(i, chance);
      n.setPair(i, trials);
      xs.setPair(i, x);
      ratios.setPair(i, mul(trials, inverse));
      fitted = add(fitted, chance);
      slope = add(slope, x);
      means = add(means, mean);
    }
    this.density[1] = total(means) < LARGEST_MEAN ? size * total(slope) : NaN;
    let values = splat(0);
    let remainders = values;
    for (let i = 0; withValue && i < count; i += 2) {
      const x = xs.pair(i);
      const y = i + 1 < count ? counts.pair(i) : f64x2.replace_lane(counts.pair(i), 1, 0);
      const log1pX = logRatioLanes(ratios.pair(i), x);
      values = add(values, nbinomValue(y, anchors.pair(i), add(fixed.pair(i), shift), k, x, log1pX));
      remainders = add(remainders, logRemainder(log1pX, x));
    }
    this.density[0] = total(values);
    this.byPhi[0] = size * total(remainders);
    return total(fitted);
  }
}

/** Writes the sums of the six powers, and then of those times n. The rows are padded to whole pairs. */
function sumPowers(p: Vector, n: Vector, count: i32, sums: Vector): void {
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
