import { add, atLeast, atMost, high, low, madd, mul, splat, sub } from "../../core/lanes";
import { Indices, Vector } from "../../core/vector";
import { expFast } from "../../math/exp";
import { logLanes } from "../../math/log";
import { Accuracy, AUTOMATIC } from "../accuracy";
import { BATCH, PoissonBatch } from "./batch";
import { initialRules, PoissonIntegrals, QUADRATURE_RESULTS } from "./integrals";

/** A table covers a = log M from -28 to 8, with this many entries to a unit. */
const LEAST_LOG = -28.0;
const PER_UNIT = 8;
const ENTRIES = 36 * PER_UNIT;
/** The entries that one interpolation uses, and that are filled at once. */
const POINTS = 8;
/** They lie in pairs, this far to each side of the middle. Lagrange's weights have these denominators on the right. */
const PLACES = memory.data<f64>([3.5, 2.5, 1.5, 0.5]);
const SCALES = memory.data<f64>([1.0 / 5040, -1.0 / 720, 1.0 / 240, -1.0 / 144]);
/** Only whole counts below this get a table, and only if this many integrals an evaluation would use it. */
const COUNTS = 256;
const LEAST_USES = 64;

/**
 * Integrals for groups with the total `counts`, of which `integrate` takes `capacity` at once, and each about `visits`
 * times an evaluation.
 */
export function createIntegrals(
  accuracy: Accuracy,
  capacity: i32,
  share: f64,
  counts: Vector,
  groups: i32,
  visits: i32,
): PoissonIntegrals {
  if (accuracy.nodes != AUTOMATIC) return new PoissonIntegrals(accuracy, capacity, share);
  const firsts = Indices.create(COUNTS);
  for (let g = 0; g < groups; g++) if (isSmall(counts[g])) firsts.add(i32(counts[g]), 1);
  let entries = 0;
  for (let count = 0; count < COUNTS; count++) {
    const common = f64(firsts[count]) * visits >= LEAST_USES;
    firsts[count] = common ? entries : -1;
    if (common) entries += ENTRIES;
  }
  return entries > 0
    ? new TabulatedIntegrals(accuracy, capacity, share, firsts, entries)
    : new PoissonIntegrals(accuracy, capacity, share);
}


@inline
function isSmall(count: f64): bool {
  return count < COUNTS && count == floor(count);
}


@inline
function swapped(pair: v128): v128 {
  return v128.shuffle<f64>(pair, pair, 1, 0);
}


@inline
function write(pair: v128, first: Vector, second: Vector, g: i32): void {
  first[g] = low(pair);
  second[g] = high(pair);
}

/**
 * Groups with the same total count differ only in a, and their results are analytic in it. So for a common count they are
 * integrated on a grid of a, as far as it is needed, and interpolated to degree 7. That adds an error of at most 1e-10 M.
 */
@final
export class TabulatedIntegrals extends PoissonIntegrals {
  /** Each entry's results, side by side, and its rule. */
  private readonly table: Vector;
  private readonly rules: Indices;
  /** For each run of `POINTS` entries, the evaluation that last filled it. */
  private readonly filled: Indices;
  /** Integrates entries, and the groups that have no table. */
  private readonly direct: PoissonBatch;
  /** Where each group's a lies among the entries of its table. */
  private readonly places: Vector;
  private readonly weights: Vector = Vector.create(POINTS);
  private readonly waiting: Indices = Indices.create(BATCH);

  /** `firsts` has each count's first entry, or -1. */
  constructor(
    accuracy: Accuracy,
    capacity: i32,
    share: f64,
    private readonly firsts: Indices,
    entries: i32,
  ) {
    super(accuracy, capacity, share);
    this.table = Vector.create(entries * QUADRATURE_RESULTS);
    this.places = Vector.create(capacity);
    this.rules = initialRules(accuracy, entries);
    this.filled = Indices.create(entries / POINTS);
    this.direct = new PoissonBatch(new PoissonIntegrals(accuracy, BATCH, share));
  }

  /** `sigma` may change only from one evaluation to the next. */
  integrate(counts: Vector, means: Vector, rules: Indices, size: i32, sigma: f64): void {
    const waiting = this.waiting;
    const places = this.places;
    for (let g = 0; g < size; g += 2) {
      const logs = logLanes(atMost(atLeast(means.pair(g), splat(1e-300)), splat(1e300)));
      places.setPair(g, mul(sub(logs, splat(LEAST_LOG)), splat(PER_UNIT)));
    }
    for (let g = 0; g < size;) {
      let left = 0;
      for (; g < size && left < BATCH; g++) if (!this.interpolate(g, counts[g], places[g], sigma)) waiting[left++] = g;
      if (left > 0) this.direct.integrate(waiting, left, counts, means, 1, rules, sigma);
      for (let k = 0; k < left; k++) this.direct.integrals.copyResults(k, this.value.from(waiting[k]), this.stride);
    }
  }

  /** Writes group g's results, if a table covers it. */
  @inline private interpolate(g: i32, count: f64, place: f64, sigma: f64): bool {
    if (!(place >= 3 && place < ENTRIES - 4) || !isSmall(count) || this.firsts[i32(count)] < 0) return false;
    const first = this.firsts[i32(count)] + i32(place) - 3;
    for (let run = u32(first) / POINTS; run * POINTS < u32(first + POINTS); run++) {
      if (this.filled[run] != this.accuracy.evaluations) this.fill(run, count, sigma);
    }

    // At z from the middle, an entry's weight is the product of z - p over the other places p.
    const z = splat(place - floor(place) - 0.5);
    const outer = v128.load(PLACES);
    const inner = v128.load(PLACES, 16);
    const outers = mul(add(z, outer), sub(z, outer));
    const inners = mul(add(z, inner), sub(z, inner));
    const byOuter = mul(mul(inners, swapped(inners)), mul(swapped(outers), v128.load(SCALES)));
    const byInner = mul(mul(outers, swapped(outers)), mul(swapped(inners), v128.load(SCALES, 16)));
    const weights = this.weights;
    weights.setPair(0, mul(byOuter, sub(outer, z)));
    weights.setPair(2, mul(byInner, sub(inner, z)));
    weights.setPair(4, swapped(mul(byInner, add(inner, z))));
    weights.setPair(6, swapped(mul(byOuter, add(outer, z))));
    let entry = this.table.from(first * QUADRATURE_RESULTS);
    this.error[g] = entry[4 * QUADRATURE_RESULTS - 1];
    let a = splat(0);
    let b = a;
    let c = a;
    let d = a;
    for (let k = 0; k < POINTS; k++, entry = entry.from(QUADRATURE_RESULTS)) {
      const weight = weights.both(k);
      a = madd(weight, entry.pair(0), a);
      b = madd(weight, entry.pair(2), b);
      c = madd(weight, entry.pair(4), c);
      d = madd(weight, entry.pair(6), d);
    }
    write(a, this.value, this.expected, g);
    write(b, this.d2, this.d3, g);
    write(c, this.d1s, this.d2s, g);
    write(d, this.ds, this.dss, g);
    return true;
  }

  private fill(run: i32, count: f64, sigma: f64): void {
    const first = run * POINTS;
    const direct = this.direct;
    direct.counts.fill(count, POINTS);
    for (let k = 0; k < POINTS; k++) direct.means[k] = expFast(LEAST_LOG + f64((first + k) % ENTRIES) / PER_UNIT);
    direct.integrals.integrate(direct.counts, direct.means, this.rules.from(first), POINTS, sigma);
    for (let k = 0; k < POINTS; k++)
      direct.integrals.copyResults(k, this.table.from((first + k) * QUADRATURE_RESULTS), 1);
    this.filled[run] = this.accuracy.evaluations;
  }
}
