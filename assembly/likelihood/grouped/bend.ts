// A Gauss-Hermite rule bent to a skewed posterior.
//
// Along a standardised axis the log-integrand is -x^2 / 2 + k x^3 / 6 + ..., and the substitution x = t + k t^2 / 6 removes
// the cubic term, which makes most of a rule's error: two thirds of the nodes then do as well. The parabola would turn back,
// so a hyperbola with the same curvature stands in for it, whose slope goes from 1 - LEAN to 1 + LEAN.
import { add, div, even, madd, mul, splat } from "../../core/lanes";
import { Indices, Vector } from "../../core/vector";
import { logLanes } from "../../math/log";
import { EVEN_NODES, hermiteLogWeights, hermiteNodes } from "../hermite";
import { GroupMode } from "./mode";

export const AXIS = EVEN_NODES + 2;

const LEAN = 0.8;
/** The hyperbola has branch points at t = +-i / sharpness, which slow the rule's convergence as they come near. */
const SHARPEST = 0.5;
/** A skewed posterior is wider than its peak suggests, by about this times k^2. Both were set by trial. */
const WIDENING = 0.02;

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
  const sharpness = min(abs(skew) / (3 * LEAN), SHARPEST);
  const curvature = splat(copysign(LEAN * sharpness, skew));
  const width = splat(1 + WIDENING * 9 * LEAN * LEAN * sharpness * sharpness);
  const unit = splat(1);
  for (let j = 0; j < count; j += 2) {
    const t = plain.pair(j);
    const scaled = mul(t, splat(sharpness));
    const root = f64x2.sqrt(madd(scaled, scaled, unit));
    const rise = div(mul(curvature, t), mul(root, add(root, unit)));
    nodes.setPair(j, madd(mul(width, t), madd(rise, root, unit), splat(drift)));
    logWeights.setPair(j, add(plainWeights.pair(j), logLanes(mul(width, madd(rise, add(root, unit), unit)))));
  }
}

/** The nodes in a product of the rules for axes `from` .. `to`. Axis 0 is padded to whole pairs. */
export function productSize(rule: Indices, from: i32, to: i32): i32 {
  let size = 1;
  for (let a = from; a < to; a++) size *= a == 0 ? even(rule[0]) : rule[a];
  return size;
}

/** The bent rules of a group's axes. */
@final
export class AxisRules {
  private readonly data: Vector;

  constructor(private readonly mode: GroupMode) {
    this.data = Vector.create(2 * mode.q * AXIS);
  }


  @inline nodes(a: i32): Vector {
    return this.data.from(2 * a * AXIS);
  }

  /** Writes the product of the rules for axes `from` .. `to`, with the first running fastest. */
  lay(rule: Indices, from: i32, to: i32, x: Vector, logWeights: Vector): void {
    const size = productSize(rule, from, to);
    logWeights[0] = 0;
    for (let a = from, run = 1; a < to; a++, x = x.from(size)) {
      const count = productSize(rule, a, a + 1);
      const nodes = this.nodes(a);
      const own = nodes.from(AXIS);
      bend(
        rule[a],
        this.mode.skews[a],
        this.mode.drifts[a],
        hermiteNodes(rule[a]),
        hermiteLogWeights(rule[a]),
        nodes,
        own,
      );
      // Downwards, so that the first run is overwritten last.
      for (let j = count - 1; j >= 0; j--) {
        for (let k = 0; k < run; k++) {
          x[j * run + k] = nodes[j];
          logWeights[j * run + k] = logWeights[k] + own[j];
        }
      }
      run *= count;
      for (let k = run; k < size; k += run) x.from(k).copy(x, run);
    }
  }
}
