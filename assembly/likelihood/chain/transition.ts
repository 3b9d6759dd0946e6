// Carrying a function across one link of a series, from the nodes of one level to those of the other.
import { add, atLeast, atMost, high, low, madd, mul, neg, splat, sub, total } from "../../core/lanes";
import { Vector } from "../../core/vector";
import { NORMAL_PEAK } from "../../math/constants";
import { expFast, expLanes } from "../../math/exp";
import { Lattice, MOST_ASIDE, POINTS } from "./lattice";

/** The kernel is dropped beyond this many SDs, where it is 1e-9 of its peak. */
const BAND = 6.5;
/** Further out `expLanes` stays at its floor, which the ratios would multiply up into a kernel that is not there. */
const UNDERFLOW = 37.0;
/** The Gauss-Hermite rule that averages an interpolating polynomial. */
const NORMAL_NODES = changetype<Vector>(
  memory.data<f64>([-2.3344142183389773, 2.3344142183389773, -0.7419637843027258, 0.7419637843027258]),
);
const NORMAL_WEIGHTS = changetype<Vector>(memory.data<f64>([0.04587585476806849, 0.4541241452319315]));
const DIFFERENCES = changetype<Vector>(memory.data(8 * POINTS));

/**
 * With e = a t + b x normal about 0 with SD s, for t a node of the target and x one of the source: writes for each t the
 * integrals over x of the source times the density of e, times 1, e and e^2.
 */
@final
export class Transition {
  readonly mass: Vector = Vector.create(2 * MOST_ASIDE + 4);
  readonly first: Vector = Vector.create(2 * MOST_ASIDE + 4);
  readonly second: Vector = Vector.create(2 * MOST_ASIDE + 4);
  private s: f64 = 1;
  /** e / s at the first node of both, and its change with a node of the target and of the source. */
  private start: f64 = 0;
  private targetStep: f64 = 0;
  private sourceStep: f64 = 0;

  constructor(private readonly lattice: Lattice) {}

  /** From level j - 1, with correlation r, to level j. Only `mass` is valid. */
  forward(j: i32, r: f64, source: Vector): void {
    this.prepare(j, j, 1, j - 1, -r);
    if (this.isNarrow(j)) this.interpolate(source, j - 1, j, -r);
    else this.sum(source, j - 1, j, false);
  }

  backward(j: i32, r: f64, source: Vector): void {
    this.prepare(j, j - 1, -r, j, 1);
    if (this.isNarrow(j)) this.interpolate(source, j, j - 1, 1);
    else this.sum(source, j, j - 1, true);
  }

  /** A level's other link can make its nodes close enough to sum over, and too close for a polynomial to span the kernel. */
  private isNarrow(j: i32): bool {
    return this.lattice.tight[j] != 0 && abs(this.sourceStep) > 1;
  }

  private prepare(j: i32, target: i32, a: f64, source: i32, b: f64): void {
    const lattice = this.lattice;
    this.s = sqrt(lattice.innovation(j));
    this.targetStep = (a * lattice.steps[target]) / this.s;
    this.sourceStep = (b * lattice.steps[source]) / this.s;
    this.start = -(lattice.below[target] * this.targetStep + lattice.below[source] * this.sourceStep);
  }

  /** The trapezoid rule. Along the nodes of either level the kernel's ratios fall by a constant factor, which spares the `exp`. */
  @inline private sum(source: Vector, from: i32, to: i32, moments: bool): void {
    const count = this.lattice.counts[from];
    const step = this.sourceStep;
    const steps = splat(step);
    const stride = 2 * this.targetStep;
    const decays = expLanes(mul(f64x2(step, stride), f64x2(-step, -stride)));
    const decay = splat(low(decays));
    const turn = splat(expFast(-step * stride));
    const scale = splat((this.lattice.steps[from] * NORMAL_PEAK) / this.s);
    const s = splat(this.s);
    const inverse = 1 / copysign(max(abs(step), 1e-6), step);
    // Every band has one length, so that the loop's end is predictable.
    const band = i32(min((2 * BAND + abs(this.targetStep)) * abs(inverse) + 1, f64(count)));
    // At the start of a band: the kernel, and its ratios to the next node of the source and to the next pair of the target.
    let head = s;
    let along = s;
    let across = s;
    for (let l = 0, last = -1, targets = this.lattice.counts[to]; l < targets; l += 2) {
      const start = this.start + l * this.targetStep;
      const middle = -(start + 0.5 * this.targetStep) * inverse;
      const lowest = band < count ? i32(min(max(middle + 1 - 0.5 * band, 0), f64(count - band))) : 0;
      let z = add(f64x2(start, start + this.targetStep), splat(lowest * step));
      if (lowest == last) {
        head = mul(head, across);
        along = mul(along, turn);
        across = mul(across, splat(high(decays)));
      } else {
        const inReach = f64x2.lt(f64x2.abs(z), splat(UNDERFLOW));
        head = v128.and(inReach, expLanes(mul(mul(z, z), splat(-0.5))));
        along = expLanes(neg(mul(steps, madd(splat(0.5), steps, z))));
        across = expLanes(mul(splat(-stride), add(z, splat(0.5 * stride))));
      }
      last = abs(low(z)) + 2 * abs(stride) < UNDERFLOW ? lowest : -1;
      const own = source.from(lowest);
      let kernel = head;
      let ratio = along;
      let mass = splat(0);
      let first = mass;
      let second = mass;
      for (let k = 0; k < band; k++) {
        const term = mul(kernel, own.both(k));
        mass = add(mass, term);
        kernel = mul(kernel, ratio);
        ratio = mul(ratio, decay);
        if (!moments) continue;
        const weighted = mul(term, z);
        first = add(first, weighted);
        second = madd(weighted, z, second);
        z = add(z, steps);
      }
      this.mass.setPair(l, mul(mass, scale));
      if (!moments) continue;
      this.first.setPair(l, mul(mul(first, s), scale));
      this.second.setPair(l, mul(mul(second, mul(s, s)), scale));
    }
  }

  /** For a kernel narrower than a step: the source is a polynomial under it, in Newton's form. */
  private interpolate(source: Vector, from: i32, to: i32, b: f64): void {
    const count = this.lattice.counts[from];
    const differences = DIFFERENCES;
    for (let l = 0; l < this.lattice.counts[to]; l++) {
      // The source need not vanish at its ends, only its product with the other filter, so beyond them it stays level.
      // To extrapolate would magnify the error at the ends with every link.
      const middle = min(max(-(this.start + l * this.targetStep) / this.sourceStep, -1), f64(count));
      const lowest = min(max(i32(floor(middle)) - (POINTS / 2 - 1), 0), count - POINTS);
      differences.copy(source.from(lowest), POINTS);
      for (let order = 1; order < POINTS; order++) {
        const inverse = 1.0 / order;
        for (let k = POINTS - 1; k >= order; k--) differences[k] = (differences[k] - differences[k - 1]) * inverse;
      }
      let mass = splat(0);
      let first = mass;
      let second = mass;
      for (let pair = 0; pair < 2; pair++) {
        const z = NORMAL_NODES.pair(2 * pair);
        const free = madd(z, splat(1 / this.sourceStep), splat(middle - lowest));
        const place = atMost(atLeast(free, splat(0)), splat(POINTS - 1));
        let value = differences.both(POINTS - 1);
        for (let k = POINTS - 2; k >= 0; k--) value = madd(value, sub(place, splat(k)), differences.both(k));
        value = mul(value, NORMAL_WEIGHTS.both(pair));
        mass = add(mass, value);
        first = madd(value, z, first);
        second = madd(mul(value, z), z, second);
      }
      this.mass[l] = total(mass) / abs(b);
      this.first[l] = (total(first) * this.s) / abs(b);
      this.second[l] = (total(second) * this.s * this.s) / abs(b);
    }
  }
}
