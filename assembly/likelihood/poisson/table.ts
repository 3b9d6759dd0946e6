import { add, div, high, low, madd, mul, splat, sub, total } from "../../core/lanes";
import { Indices, Vector } from "../../core/vector";
import { logFast } from "../../math/log";
import { Accuracy, AUTOMATIC } from "../accuracy";
import { BATCH, PoissonBatch } from "./batch";
import { initialRules, PoissonIntegrals, QUADRATURE_RESULTS } from "./integrals";

/** A table covers a = log M from -28 to 8, with this many entries to a unit. */
const LEAST_LOG = -28.0;
const PER_UNIT = 8;
const ENTRIES = 36 * PER_UNIT;
/** The entries that one interpolation uses, and that are filled at once. */
const POINTS = 8;
/** Their places, and their weights: alternating binomial coefficients. */
const PLACES = changetype<Vector>(memory.data<f64>([-3, -2, -1, 0, 1, 2, 3, 4]));
const BARYCENTRIC = changetype<Vector>(memory.data<f64>([1, -7, 21, -35, 35, -21, 7, -1]));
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
    this.rules = initialRules(accuracy, entries);
    this.filled = Indices.create(entries / POINTS);
    this.direct = new PoissonBatch(new PoissonIntegrals(accuracy, BATCH, share));
  }

  /** `sigma` may change only from one evaluation to the next. */
  integrate(counts: Vector, means: Vector, rules: Indices, size: i32, sigma: f64): void {
    const waiting = this.waiting;
    for (let g = 0; g < size;) {
      let left = 0;
      for (; g < size && left < BATCH; g++) if (!this.interpolate(g, counts[g], means[g], sigma)) waiting[left++] = g;
      if (left > 0) this.direct.integrate(waiting, left, counts, means, 1, rules, sigma);
      for (let k = 0; k < left; k++) this.direct.integrals.copyResults(k, this.value.from(waiting[k]), this.stride);
    }
  }

  /** Writes group g's results, if a table covers it. */
  @inline private interpolate(g: i32, count: f64, mean: f64, sigma: f64): bool {
    if (!isSmall(count) || this.firsts[i32(count)] < 0 || !(mean > 1e-300 && mean < 1e300)) return false;
    const place = (logFast(mean) - LEAST_LOG) * PER_UNIT;
    if (!(place >= 3 && place < ENTRIES - 4)) return false;
    const first = this.firsts[i32(count)] + i32(place) - 3;
    for (let run = first / POINTS; run * POINTS < first + POINTS; run++) {
      if (this.filled[run] != this.accuracy.evaluations) this.fill(run, count, sigma);
    }

    // The barycentric form of Lagrange's polynomial, kept off the grid, where it would divide by 0.
    const fraction = splat(place - floor(place) + 1e-100);
    let entry = this.table.from(first * QUADRATURE_RESULTS);
    this.error[g] = entry[4 * QUADRATURE_RESULTS - 1];
    const weights = this.weights;
    let mass = splat(0);
    for (let k = 0; k < POINTS; k += 2) {
      weights.setPair(k, div(BARYCENTRIC.pair(k), sub(fraction, PLACES.pair(k))));
      mass = add(mass, weights.pair(k));
    }
    const norm = splat(1 / total(mass));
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
    write(mul(a, norm), this.value, this.expected, g);
    write(mul(b, norm), this.d2, this.d3, g);
    write(mul(c, norm), this.d1s, this.d2s, g);
    write(mul(d, norm), this.ds, this.dss, g);
    return true;
  }

  private fill(run: i32, count: f64, sigma: f64): void {
    const first = run * POINTS;
    const direct = this.direct;
    direct.counts.fill(count, POINTS);
    for (let k = 0; k < POINTS; k++) direct.means[k] = Math.exp(LEAST_LOG + f64((first + k) % ENTRIES) / PER_UNIT);
    direct.integrals.integrate(direct.counts, direct.means, this.rules.from(first), POINTS, sigma);
    for (let k = 0; k < POINTS; k++)
      direct.integrals.copyResults(k, this.table.from((first + k) * QUADRATURE_RESULTS), 1);
    this.filled[run] = this.accuracy.evaluations;
  }
}
