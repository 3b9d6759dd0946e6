// The ranks of some rows' known effects under joint draws.
import { mark, release } from "../core/arena";
import { Buckets } from "../core/buckets";
import { Indices, Vector } from "../core/vector";
import { Part } from "../families/cells";
import { normalCdf } from "../math/normal";
import { Random } from "../math/random";
import { Doubt } from "./doubt";
import { Learned } from "./learned";
import { Means } from "./means";
import { Predictor } from "./predictor";
import { LIMITS, Ranges } from "./ranges";

/** Each effect's quantiles are kept at the normal scores from -3 to 3. */
const KNOTS = 13;
const KNOT_STEP = 0.5;
const MIDDLE_KNOT = 6.0;
/** Effects are sorted by two digits. In a base of at least this, and of the number of rows, few become equal. */
const LEAST_BASE = 256;

/**
 * For rows whose predictor is nothing but their known effects t, which the parameters widen about their mean. A joint draw
 * comes from the normal approximation, and each effect then moves to the same quantile of its own distribution.
 */
@final
export class Ranking {
  /** Columns: the mean of exp(t), the quantiles of t that leave `tail` on each side, and P(t > `threshold`). */
  readonly summary: Vector;
  /** For each row, the `depth` least numbers of rows that the draws put below it, ascending. Then the same of those above. */
  readonly places: Indices;
  private readonly ranges: Ranges;
  private readonly count: i32;

  constructor(
    rows: Predictor,
    private readonly learned: Learned | null,
    tail: f64,
    threshold: f64,
    private readonly depth: i32,
  ) {
    const count = rows.input.rows;
    const summary = Vector.create(4 * count);
    const knots = depth > 0 ? KNOTS : 0;
    const ranges = new Ranges(rows, tail, threshold, knots);
    const doubt = new Doubt(rows, null, learned);
    const widening = (ranges.widening = Vector.create(count));
    for (let k = 0; k < knots; k++) ranges.chances[LIMITS + k] = normalCdf((k - MIDDLE_KNOT) * KNOT_STEP);
    for (let i = 0; i < count; i++) {
      const variance = learned ? learned.variances[Part.Count][i] : 0;
      widening[i] = variance > 0 ? sqrt(1 + doubt.variance[i] / variance) : 1;
    }
    summary.copy(new Means(rows, learned, ranges.start()).mean, count);
    for (let i = 0; i < count; i++) {
      const own = ranges.quantiles(i);
      for (let k = 0; k < LIMITS + knots; k++) own[k] = ranges.centre[i] + widening[i] * (own[k] - ranges.centre[i]);
      for (let k = 0; k < LIMITS; k++) summary[(k + 1) * count + i] = own[k];
      summary[3 * count + i] = ranges.above[i];
    }
    this.summary = summary;
    this.ranges = ranges;
    this.count = count;
    this.places = Indices.create(2 * i64(count) * depth);
    this.places.fill(count, 2 * count * depth);
  }

  /** A draw depends on the seed and the replicate alone. */
  draw(seed: f64, replicate: f64): void {
    const count = this.count;
    const position = mark();
    const effects = this.effects(seed, replicate);
    let least = Infinity;
    let most = -Infinity;
    for (let i = 0; i < count; i++) {
      if (effects[i] < least) least = effects[i];
      if (effects[i] > most) most = effects[i];
    }
    const base = max(count, LEAST_BASE);
    const unit = most > least ? (base - 1) / (most - least) : 0;
    const digits = Indices.create(count);
    for (let i = 0; i < count; i++) {
      const scaled = (effects[i] = (effects[i] - least) * unit);
      digits[i] = i32((scaled - floor(scaled)) * base);
    }
    const byLast = new Buckets(digits, count, base).items;
    for (let k = 0; k < count; k++) digits[k] = i32(effects[byLast[k]]);
    const order = new Buckets(digits, count, base).items;
    for (let k = 0; k < count; k++) order[k] = byLast[order[k]];
    // Tied rows could each have any of their ranks.
    for (let first = 0, end = 0; first < count; first = end) {
      end++;
      while (end < count && effects[order[end]] == effects[order[first]]) end++;
      for (let k = first; k < end; k++) {
        this.note(order[k], first);
        this.note(count + order[k], count - end);
      }
    }
    release(position);
  }

  private effects(seed: f64, replicate: f64): Vector {
    const effects = Vector.create(this.count);
    const learned = this.learned;
    if (!learned) return effects;
    const gaussian = learned.posterior.gaussian;
    const own = learned.combinations[Part.Count];
    const variances = learned.variances[Part.Count];
    const u = Vector.create(gaussian.sites.size);
    const random = new Random();
    random.reseed(seed, replicate, 0);
    gaussian.solver.draw(random, u);
    for (let i = 0; i < this.count; i++) {
      const knots = this.ranges.quantiles(i).from(LIMITS);
      const place =
        MIDDLE_KNOT + (variances[i] > 0 ? own.times(i, own.loadings, u) / (KNOT_STEP * sqrt(variances[i])) : 0);
      const k = min(max(i32(place), 0), KNOTS - 2);
      effects[i] = knots[k] + (place - k) * (knots[k + 1] - knots[k]);
    }
    return effects;
  }


  @inline private note(line: i32, place: i32): void {
    const places = this.places.from(line * this.depth);
    let slot = this.depth - 1;
    if (place >= places[slot]) return;
    for (; slot > 0 && places[slot - 1] > place; slot--) places[slot] = places[slot - 1];
    places[slot] = place;
  }
}
