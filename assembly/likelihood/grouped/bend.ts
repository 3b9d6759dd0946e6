// A Gauss-Hermite rule bent to a skewed posterior.
//
// Along a standardised axis the log-integrand is -x^2 / 2 + k x^3 / 6 + ..., and the substitution x = t + k t^2 / 6 removes
// the cubic term, which makes most of a rule's error: two thirds of the nodes then do as well. The parabola would turn back,
// so a hyperbola with the same curvature stands in for it, whose slope goes from 1 - LEAN to 1 + LEAN.
import { add, div, even, madd, mul, splat } from "../../core/lanes";
import { Indices, Vector } from "../../core/vector";
import { expLanes } from "../../math/exp";
import { logLanes } from "../../math/log";
import { EVEN_NODES, hermiteLogWeights, hermiteNodes } from "../hermite";
import { GroupMode } from "./mode";

export const AXIS = EVEN_NODES + 2;

const LEAN = 0.8;
/** The hyperbola has branch points at t = +-i / sharpness, which slow the rule's convergence as they come near. */
const SHARPEST = 0.5;
/** A skewed posterior is wider than its peak suggests, by about this times k^2. Both were set by trial. */
const WIDENING = 0.02;
/** A larger rule is wanted for a sharp edge, and would waste its nodes on the far tails, so it is drawn closer together. */
const NARROWED_FROM = 24.0;
/** In standard deviations: beyond this the expansion that gives a drift means nothing. */
const MOST_DRIFT = 1.0;

/** Bends `count` plain nodes and log weights, padded to whole pairs, for the skew k and a centre at `drift`. */
export function bend(
  count: i32,
  skew: f64,
  drift: f64,
  plain: Vector,
  plainWeights: Vector,
  nodes: Vector,
  logWeights: Vector,
): void {
  const sharpness = min(abs(skew) * (1 / (3 * LEAN)), SHARPEST);
  const curvature = splat(copysign(LEAN * sharpness, skew));
  const width = splat(1 + WIDENING * 9 * LEAN * LEAN * sharpness * sharpness);
  const unit = splat(1);
  const narrowing = splat(
    skew == 0 || count <= NARROWED_FROM || count == EVEN_NODES ? 1 : sqrt(sqrt(NARROWED_FROM / count)),
  );
  for (let j = 0; j < count; j += 2) {
    const t = mul(narrowing, plain.pair(j));
    const scaled = mul(t, splat(sharpness));
    const root = f64x2.sqrt(madd(scaled, scaled, unit));
    const rise = div(mul(curvature, t), mul(root, add(root, unit)));
    nodes.setPair(j, madd(mul(width, t), madd(rise, root, unit), splat(drift)));
    logWeights.setPair(
      j,
      add(plainWeights.pair(j), logLanes(mul(mul(narrowing, width), madd(rise, add(root, unit), unit)))),
    );
  }
}

/** The nodes in a product of the rules for axes `from` .. `to`. Axis 0 is padded to whole pairs. */
export function productSize(rule: Indices, from: i32, to: i32): i32 {
  let size = 1;
  for (let a = from; a < to; a++) size *= a == 0 ? even(rule[0]) : rule[a];
  return size;
}

/** A group's standardised axes x, with u = mode + spread x: how its rows move along them, and their bent rules. */
@final
export class AxisRules {
  /** By row: the count part's predictor at the mode, and its exponential. */
  readonly centres: Vector;
  readonly means: Vector;
  private readonly squares: Vector;
  readonly stride: i32;
  private readonly skews: Vector;
  private readonly drifts: Vector;
  private readonly rules: Vector;

  constructor(private readonly mode: GroupMode) {
    const stride = even(mode.problem.order.largest);
    const rows = Vector.create(i64(stride) * (3 + mode.q));
    this.stride = stride;
    this.centres = rows;
    this.means = rows.from(stride);
    this.squares = rows.from(2 * stride);
    this.skews = Vector.create(mode.q);
    this.drifts = Vector.create(mode.q);
    this.rules = Vector.create(2 * mode.q * AXIS);
  }

  /** The slope of each row's predictor along axis a. */
  @inline tilts(a: i32): Vector {
    return this.squares.from((1 + a) * this.stride);
  }

  /** Those of axis a that `lay` made last. */
  @inline nodes(a: i32): Vector {
    return this.rules.from(2 * a * AXIS);
  }

  /** Takes up the group whose mode was just found. */
  select(): void {
    const mode = this.mode;
    const q = mode.q;
    const count = mode.count;
    const split = mode.factor.split;
    const stride = mode.factor.stride;
    const loadings = mode.loadings;
    const squares = this.squares;
    mode.predict(mode.eta, mode.shift, 0, split, this.centres);
    for (let i = 0; i < count; i += 2) this.means.setPair(i, expLanes(this.centres.pair(i)));
    for (let b = 0; b < q; b++) {
      const tilts = this.tilts(b);
      const axis = mode.spread.from(b * q);
      const end = min(b + 1, split);
      for (let i = 0; i < count; i += 2) {
        let tilt = splat(0);
        for (let a = 0; a < end; a++) tilt = madd(loadings.pair(i + a * stride), axis.both(a), tilt);
        tilts.setPair(i, tilt);
        squares.setPair(i, b == 0 ? mul(tilt, tilt) : madd(tilt, tilt, squares.pair(i)));
      }
    }
    // With k the third derivatives, axis a has the skew k_aaa and a mean near the sum of k_abb / 2. The bend gives k_aaa / 6.
    const d3 = mode.cells.d3;
    const counted = mode.bends ? count : 0;
    for (let b = 0; b < q; b++) {
      const tilts = this.tilts(b);
      let skew = 0.0;
      let mean = 0.0;
      for (let i = 0; i < counted; i++) {
        const term = d3[i] * tilts[i];
        skew += term * tilts[i] * tilts[i];
        mean += term * squares[i];
      }
      const drift = 0.5 * mean - skew * (1.0 / 6);
      this.skews[b] = skew;
      this.drifts[b] = abs(drift) < MOST_DRIFT ? drift : copysign(MOST_DRIFT, drift);
    }
  }

  /** Bends `count` nodes of axis a and their log weights, padded to whole pairs. */
  bend(a: i32, count: i32, nodes: Vector, logWeights: Vector): void {
    bend(count, this.skews[a], this.drifts[a], nodes, logWeights, nodes, logWeights);
  }

  /** Writes the product of the rules for axes `from` .. `to`, with the first running fastest. */
  lay(rule: Indices, from: i32, to: i32, x: Vector, logWeights: Vector): void {
    const size = productSize(rule, from, to);
    logWeights[0] = 0;
    for (let a = from, run = 1; a < to; a++, x = x.from(size)) {
      const count = a == 0 ? even(rule[0]) : rule[a];
      const nodes = this.nodes(a);
      const own = nodes.from(AXIS);
      bend(rule[a], this.skews[a], this.drifts[a], hermiteNodes(rule[a]), hermiteLogWeights(rule[a]), nodes, own);
      // Downwards, so that the first run is overwritten last.
      for (let j = count - 1; j >= 0; j--) {
        const node = nodes.both(j);
        const weight = own.both(j);
        let k = 0;
        for (; k + 1 < run; k += 2) {
          x.setPair(j * run + k, node);
          logWeights.setPair(j * run + k, add(logWeights.pair(k), weight));
        }
        if (k == run) continue;
        x[j * run + k] = nodes[j];
        logWeights[j * run + k] = logWeights[k] + own[j];
      }
      run *= count;
      if (run & 1) for (let k = run; k < size; k++) x[k] = x[k - run];
      else for (let k = run; k < size; k += 2) x.setPair(k, x.pair(k - run));
    }
  }
}
