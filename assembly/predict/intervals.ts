// Intervals for the mean of a row, and for its count.
import { div, mul, splat } from "../core/lanes";
import { Vector } from "../core/vector";
import { Part } from "../families/cells";
import { Moments } from "../families/moments";
import { addScaled } from "../linalg/level1";
import { expFast, expLanes } from "../math/exp";
import { square } from "../math/power";
import { entry } from "../model/linear";
import { Counts } from "./counts";
import { Critical, Doubt } from "./doubt";
import { Means } from "./means";
import { Outlook } from "./outlook";
import { Predictor } from "./predictor";
import { QuantileSearch } from "./quantiles";
import { Ranges } from "./ranges";
import { Zeros } from "./zeros";

/**
 * Confidence intervals for means, on a scale that keeps them within what a mean can be: the log, the logit of a share of
 * the trials, or the log of a truncated mean less 1. On each side, the reach that the row's own effects give and the reach
 * that the parameters give add as squares.
 */
@final
export class Intervals {
  readonly means: Means;
  readonly error: Vector;
  readonly low: Vector;
  readonly high: Vector;
  readonly df: Vector;
  private readonly moments: Moments;
  /** The range of the current row's mean. */
  private least: f64 = 0;
  private most: f64 = Infinity;

  /** `learned` informs the rows. `whole` also has the uncertainty of effects that are held at their fitted values. */
  constructor(
    private readonly rows: Predictor,
    private readonly learned: Outlook | null,
    private readonly whole: Outlook | null,
    tail: f64,
  ) {
    const count = rows.input.rows;
    const ranges = rows.ownIn(Part.Count).exists ? new Ranges(rows, tail, NaN, 0).start() : null;
    const means = new Means(rows, learned, ranges);
    this.means = means;
    this.error = Vector.create(count);
    this.low = Vector.create(count);
    this.high = Vector.create(count);
    this.df = Vector.create(count);
    this.moments = new Moments(rows.estimates.family);
    this.least = rows.input.twoPart ? 0 : rows.estimates.family.least;
    const doubt = new Doubt(rows, means, whole);
    const critical = new Critical(tail);
    const plain =
      !ranges &&
      !whole &&
      this.least == 0 &&
      !rows.estimates.family.hasTrials &&
      !(means.zeros && rows.ownIn(Part.Zero).exists);
    if (plain) this.boundLogs(doubt, critical);
    for (let i = 0; i < count; i++) if (!plain || rows.atLimit(i)) this.bound(i, ranges, doubt, critical);
  }

  /** What `bound` comes to where only the parameters are in doubt and the scale is the log, two rows at a time. */
  private boundLogs(doubt: Doubt, critical: Critical): void {
    const count = this.rows.input.rows;
    const mean = this.means.mean;
    const inverseDf = doubt.inverseDf;
    this.low.fill(critical.z, count);
    for (let i = 0; inverseDf.exists && i < count; i++) this.low[i] = critical.value(inverseDf[i]);
    for (let i = 0; i < count; i += 2) {
      const relative = f64x2.sqrt(doubt.variance.pair(i));
      const factor = expLanes(mul(this.low.pair(i), relative));
      this.df.setPair(i, inverseDf.exists ? div(splat(1), inverseDf.pair(i)) : splat(Infinity));
      this.error.setPair(i, mul(relative, mean.pair(i)));
      this.low.setPair(i, div(mean.pair(i), factor));
      this.high.setPair(i, mul(mean.pair(i), factor));
    }
  }


  @inline private bound(i: i32, ranges: Ranges | null, doubt: Doubt, critical: Critical): void {
    const rows = this.rows;
    const means = this.means;
    const mean = means.mean[i];
    this.most = rows.estimates.family.most(entry(rows.input.trials, i));
    this.df[i] = Infinity;
    if (rows.atLimit(i) && !isNaN(mean)) return this.boundAtLimit(i);
    // Variances of the log mean: from the parameters, from effects that count as normal in it, and from the row's own.
    const slope = entry(means.slope, i);
    const learned = this.learned ? this.learned!.variances[Part.Count][i] : 0;
    let normal = this.whole ? slope * slope * max(this.whole!.variances[Part.Count][i] - learned, 0) : 0;
    const zeros = means.zeros;
    if (zeros)
      normal +=
        square(zeros.slope[i]) * (rows.ownOf(Part.Zero, i) + (this.whole ? this.whole!.variances[Part.Zero][i] : 0));
    const fresh = ranges ? slope * slope * rows.ownOf(Part.Count, i) : 0;
    const own = fresh + slope * slope * learned;
    const total = doubt.variance[i] + normal + own;
    const wobble = doubt.wobble(i) + (fresh > 0 && rows.ownWobble.exists ? slope * slope * sqrt(rows.ownWobble[i]) : 0);
    const inverseDf = wobble > 0 ? (wobble * wobble) / (total * total) : 0;
    const t = critical.value(inverseDf);
    this.df[i] = 1 / inverseDf;
    this.error[i] = mean * sqrt(total);
    const skewed = ranges != null && own > 0;
    const centre = skewed ? this.meanAt(i, ranges!.centre[i]) : mean;
    const above = centre - this.least;
    const share = above / this.most;
    if (!(above > 0 && share < 1)) {
      this.low[i] = this.high[i] = mean;
      return;
    }
    const reach = (centre * sqrt(doubt.variance[i] + normal)) / (above * (1 - share));
    let down = reach;
    let up = reach;
    if (skewed) {
      const middle = this.scaled(centre);
      const quantiles = ranges!.quantiles(i);
      down = sqrt(square(reach) + square((this.scaled(this.meanAt(i, quantiles[0])) - middle) / critical.z));
      up = sqrt(square(reach) + square((this.scaled(this.meanAt(i, quantiles[1])) - middle) / critical.z));
    }
    const factor = expFast(t * down);
    this.low[i] = this.least + above / (share + (1 - share) * factor);
    this.high[i] = this.least + above / (share + (1 - share) / (skewed ? expFast(t * up) : factor));
  }

  /** No exposure makes the mean certain. A diverging predictor leaves the other end open. */
  private boundAtLimit(i: i32): void {
    const offset = this.rows.input.parts[0].offset;
    const certain = offset.exists && offset[i] == -Infinity;
    this.error[i] = certain ? 0 : NaN;
    this.low[i] = this.least;
    this.high[i] = certain ? this.means.mean[i] : this.most;
  }

  private scaled(mean: f64): f64 {
    const above = mean - this.least;
    return Math.log(above / (1 - above / this.most));
  }

  /** The row's mean if its own effects put its predictor here. */
  private meanAt(i: i32, eta: f64): f64 {
    const rows = this.rows;
    const family = rows.distribution(i).family;
    const variance = max(rows.variance[i] - rows.ownOf(Part.Count, i), 0);
    const mean = family.logMean
      ? expFast(eta + 0.5 * variance)
      : this.moments.integrate(eta, variance, entry(rows.input.trials, i));
    return this.means.zeros ? this.means.zeros!.counted(i) * mean : mean;
  }
}

/**
 * Adds to each row's variance what the parameters leave uncertain. On the scale of eta, a count is then normal with the
 * variance of its effects, of the parameters and of its own noise, which is estimated: Student's t asks for a little more.
 */
export function allowForParameters(rows: Predictor, learned: Outlook | null, whole: Outlook | null, tail: f64): void {
  const doubt = new Doubt(rows, null, whole);
  const critical = new Critical(tail);
  for (let i = 0; i < rows.input.rows; i++) {
    if (rows.atLimit(i)) continue;
    const known = learned ? learned.variances[Part.Count][i] : 0;
    const extra = doubt.variance[i] + (whole ? max(whole.variances[Part.Count][i] - known, 0) : 0);
    const row = rows.distribution(i);
    const total = rows.variance[i] + known + extra + 1 / row.family.weight(row.eta, row.trials);
    const wobble = doubt.wobble(i) + (rows.wobble.exists ? sqrt(rows.wobble[i]) : 0);
    const ratio = critical.value(square(wobble / total)) / critical.z;
    rows.variance.add(i, extra + (ratio > 1 && total < Infinity ? total * (ratio * ratio - 1) : 0));
  }
}

/** The counts that leave at most `tail` below and above them. */
export function countIntervals(rows: Predictor, outlook: Outlook | null, tail: f64, low: Vector, high: Vector): void {
  const count = rows.input.rows;
  // The searches start from the moments of the normal approximation.
  const variance = Vector.create(count);
  variance.copy(rows.variance, count);
  if (outlook) addScaled(rows.variance, 1, outlook.variances[Part.Count], count);
  const means = new Means(rows, null);
  rows.variance.copy(variance, count);
  const counts = new Counts(rows, outlook, means.zeros && outlook ? new Zeros(rows, outlook) : means.zeros);
  const lower = new QuantileSearch(counts, tail, false);
  const upper = new QuantileSearch(counts, tail, true);
  counts.smallest = tail;
  for (let k = 0; k < count; k++) {
    const i = counts.select(k);
    const most = min(rows.estimates.family.most(entry(rows.input.trials, i)), F64.MAX_SAFE_INTEGER);
    high[i] = upper.find(means.mean[i], means.variance[i], isNaN(means.mean[i]) ? NaN : most);
    low[i] = lower.find(means.mean[i], means.variance[i], high[i]);
    if (high[i] == F64.MAX_SAFE_INTEGER) high[i] = Infinity;
  }
  if (outlook) outlook.finish();
}
