import { add, atLeast, div, madd, mul, splat, sub } from "../../core/lanes";
import { Vector } from "../../core/vector";
import { one } from "../../math/constants";
import { expLanes } from "../../math/exp";
import { PLACES, SiteNodes } from "./nodes";

/** This many Hermite polynomials, from the third on, describe how a tilted distribution differs from a normal. */
export const DEGREES = 4;
/** Weights below the exponential of this become 0: they would only breed subnormal numbers, or meet vast derivatives. */
const LEAST_LOG_WEIGHT = -200.0;

/**
 * Sums over the nodes of a batch of tilted distributions, two sites at a time. On the standard scale the log of one is
 *
 *     h(x) = the rows' log-density - b'x + x'B x / 2.
 *
 * Vectors are by place, and by axis or pair of axes.
 */
@final
export class Moments {
  /** What the caller fills: b and B. */
  readonly pulls: Vector[] = [];
  readonly bends: Vector[] = [];
  /** The integral of exp(h) is the mass times the exponential of the peak. */
  readonly peaks: Vector = Vector.create(PLACES);
  readonly masses: Vector = Vector.create(PLACES);
  /** E[x], E[x x'], and |E[h']| + |E[x h'] + 1|, which is 0 but for the rule's error. */
  readonly means: Vector[] = [];
  readonly squares: Vector[] = [];
  readonly misfits: Vector[] = [];
  /** By axis and node: h'. */
  private readonly slopes: Vector[] = [];

  constructor(
    private readonly nodes: SiteNodes,
    private readonly axes: i32,
  ) {
    for (let p = 0; p < 2 * axes - 1; p++) {
      this.bends.push(Vector.create(PLACES));
      this.squares.push(Vector.create(PLACES));
    }
    for (let a = 0; a < axes; a++) {
      this.pulls.push(Vector.create(PLACES));
      this.means.push(Vector.create(PLACES));
      this.misfits.push(Vector.create(PLACES));
      this.slopes.push(Vector.create(nodes.capacity));
    }
  }

  /** Turns the log-densities of the nodes into weights, which do not yet sum to 1. */
  take(): void {
    for (let a = 0; a < this.axes; a++) this.tilt(a);
    this.weigh();
    for (let a = 0; a < this.axes; a++) this.sum(a);
  }

  /** Tilts the weights so that they sum to 1 and E[h'] is 0, as `balance` does for one rule. */
  balance(axis: i32): void {
    const nodes = this.nodes;
    const end = 2 * nodes.size;
    for (let p = 0, count = nodes.count; p < count; p += 2) {
      const weights = nodes.weights.from(p * nodes.size);
      const slopes = this.slopes[axis].from(p * nodes.size);
      let mass = splat(0);
      let first = mass;
      let second = mass;
      for (let k = 0; k < end; k += 2) {
        const term = mul(weights.pair(k), slopes.pair(k));
        mass = add(mass, weights.pair(k));
        first = add(first, term);
        second = madd(term, slopes.pair(k), second);
      }
      const spread = sub(mul(mass, second), mul(first, first));
      const tilt = v128.and(div(first, spread), f64x2.gt(spread, splat(0)));
      const level = div(madd(tilt, first, one()), mass);
      for (let k = 0; k < end; k += 2) weights.setPair(k, mul(weights.pair(k), sub(level, mul(tilt, slopes.pair(k)))));
    }
  }

  /** Writes by site the mean Hermite polynomials of an axis's standardised predictor. Call it before `balance`. */
  describe(axis: i32, target: Vector): void {
    const nodes = this.nodes;
    const x = nodes.standard[0];
    const y = nodes.standard[axis];
    for (let p = 0, size = nodes.size; p < nodes.count; p += 2) {
      const weights = nodes.weights.from(p * size);
      const below = axis == 0 ? splat(0) : nodes.roots[1].pair(p);
      const root = nodes.roots[2 * axis].pair(p);
      const scale = div(one(), f64x2.sqrt(madd(below, below, mul(root, root))));
      const norm = div(one(), this.masses.pair(p));
      let third = splat(0);
      let fourth = third;
      let fifth = third;
      let sixth = third;
      for (let k = 0; k < size; k++) {
        const z = mul(madd(below, x.both(k), mul(root, y.both(k))), scale);
        const h0 = mul(weights.pair(2 * k), norm);
        const h1 = mul(z, h0);
        const h2 = sub(mul(z, h1), h0);
        const h3 = nextHermite(z, h2, h1, 2);
        const h4 = nextHermite(z, h3, h2, 3);
        const h5 = nextHermite(z, h4, h3, 4);
        third = add(third, h3);
        fourth = add(fourth, h4);
        fifth = add(fifth, h5);
        sixth = add(sixth, nextHermite(z, h5, h4, 5));
      }
      const second = target.from(nodes.batch[p + 1] * DEGREES);
      second.setPair(0, v128.shuffle<f64>(third, fourth, 1, 3));
      second.setPair(2, v128.shuffle<f64>(fifth, sixth, 1, 3));
      const first = target.from(nodes.batch[p] * DEGREES);
      first.setPair(0, v128.shuffle<f64>(third, fourth, 0, 2));
      first.setPair(2, v128.shuffle<f64>(fifth, sixth, 0, 2));
    }
  }

  /** Adds an axis's terms to the log-density, and fills its h'. */
  private tilt(axis: i32): void {
    const nodes = this.nodes;
    const size = nodes.size;
    const standard = nodes.standard[axis];
    const logWeights = nodes.logWeights[axis];
    const values = nodes.weights;
    const source = nodes.slopes[axis];
    const slopes = this.slopes[axis];
    const half = splat(0.5);
    if (axis > 0) this.tiltAcross();
    for (let p = 0, node = 0, count = nodes.count; p < count; p += 2) {
      const root = nodes.roots[2 * axis].pair(p);
      const pull = this.pulls[axis].pair(p);
      const bend = this.bends[2 * axis].pair(p);
      const across = axis > 0 ? this.bends[1].pair(p) : splat(0);
      let peak = splat(-Infinity);
      for (let k = 0; k < size; k++, node += 2) {
        const x = standard.both(k);
        const bent = mul(bend, x);
        const own = axis > 0 ? sub(pull, mul(across, nodes.standard[0].both(k))) : pull;
        const value = madd(x, sub(mul(half, bent), own), add(values.pair(node), logWeights.both(k)));
        slopes.setPair(node, madd(root, source.pair(node), sub(bent, own)));
        values.setPair(node, value);
        peak = atLeast(peak, value);
      }
      this.peaks.setPair(p, peak);
    }
  }

  /** What the second axis adds to h' along the first. */
  private tiltAcross(): void {
    const nodes = this.nodes;
    const y = nodes.standard[1];
    const source = nodes.slopes[1];
    const slopes = this.slopes[0];
    for (let p = 0, node = 0, size = nodes.size; p < nodes.count; p += 2) {
      const below = nodes.roots[1].pair(p);
      const across = this.bends[1].pair(p);
      for (let k = 0; k < size; k++, node += 2)
        slopes.addPair(node, madd(below, source.pair(node), mul(across, y.both(k))));
    }
  }

  private weigh(): void {
    const nodes = this.nodes;
    const weights = nodes.weights;
    const least = splat(LEAST_LOG_WEIGHT);
    for (let p = 0, node = 0, count = nodes.count; p < count; p += 2) {
      const peak = this.peaks.pair(p);
      for (const end = node + 2 * nodes.size; node < end; node += 2) {
        const relative = sub(weights.pair(node), peak);
        weights.setPair(node, v128.andnot(expLanes(relative), f64x2.lt(relative, least)));
      }
    }
  }

  private sum(axis: i32): void {
    const nodes = this.nodes;
    const size = nodes.size;
    const standard = nodes.standard[axis];
    const weights = nodes.weights;
    const slopes = this.slopes[axis];
    for (let p = 0, node = 0, count = nodes.count; p < count; p += 2) {
      let mass = splat(0);
      let first = mass;
      let second = mass;
      let shift = mass;
      let stretch = mass;
      let crossed = mass;
      for (let k = 0; k < size; k++, node += 2) {
        const x = standard.both(k);
        const weight = weights.pair(node);
        const moment = mul(weight, x);
        mass = add(mass, weight);
        first = add(first, moment);
        second = madd(moment, x, second);
        shift = madd(weight, slopes.pair(node), shift);
        stretch = madd(moment, slopes.pair(node), stretch);
        if (axis > 0) crossed = madd(moment, nodes.standard[0].both(k), crossed);
      }
      const norm = div(one(), mass);
      this.masses.setPair(p, mass);
      this.means[axis].setPair(p, mul(first, norm));
      this.squares[2 * axis].setPair(p, mul(second, norm));
      this.misfits[axis].setPair(p, mul(add(f64x2.abs(shift), f64x2.abs(add(stretch, mass))), norm));
      if (axis > 0) this.squares[1].setPair(p, mul(crossed, norm));
    }
  }
}

/** He_(n+1) from He_n and He_(n-1). */
@inline
function nextHermite(z: v128, last: v128, before: v128, n: f64): v128 {
  return sub(mul(z, last), mul(splat(n), before));
}
