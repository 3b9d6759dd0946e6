import { even } from "../../core/lanes";
import { Indices, Vector } from "../../core/vector";
import { Series } from "../../covariance/series";
import { Gaussian } from "../../latent/gaussian";
import { logFast } from "../../math/log";

/** The most nodes on either side of a level's centre. */
export const MOST_ASIDE = 250;
/** A link is tight if its innovation has an SD below this share of the levels': too narrow for a lattice to resolve. */
const TIGHT = 0.25;
/** The step beside a tight link, in posterior SDs, over the usual one: interpolation needs more nodes than a sum. */
const TIGHT_STEP = 0.4;
/** The longest step in a predictor, over the usual one. Log-densities bend over about a unit, whatever the prior. */
const PREDICTOR_STEP = 0.6;
/** The normal approximation to a posterior with two peaks can be far wider than the prior, whose SD is 1. */
const WIDEST = 1.5;
/** A level's reach or fineness grows by this factor at a time, up to the next. */
const GROWTH = 1.3;
const MOST_GROWTH = 8.0;

/** The nodes of an interpolating polynomial, and so the fewest of a level. */
export const POINTS = 8;

/** How a level's nodes should grow. */
export const enum Wish {
  None = 0,
  Below = 1,
  Above = 2,
  Closer = 4,
}

/**
 * Evenly spaced nodes around each level of a series: u = centre + step k, for k from `-below` on. The trapezoid rule on a
 * normal of SD w is off by 2 exp(-2 (pi w / step)^2), which sets the first step and reach. Each then grows where needed.
 */
@final
export class Lattice {
  readonly centres: Vector;
  readonly steps: Vector;
  readonly below: Indices;
  /** Even. */
  readonly counts: Indices;
  /** 1 where the link from the level before is tight. */
  readonly tight: Indices;
  /** The innovation between the centres, over its variance. */
  readonly tilts: Vector;
  readonly wishes: Indices;
  /** The usual step and reach, in SDs. */
  private step: f64 = 0;
  private reach: f64 = 0;
  /** By level: how much the reach below, the reach above and the fineness have grown, less 1. */
  private readonly growths: Vector;
  /** By level: the data's first and minus second derivative in u, at the mode. */
  private readonly slopes: Vector;
  readonly curvatures: Vector;

  constructor(
    private readonly gaussian: Gaussian,
    private readonly series: Series,
  ) {
    const levels = series.levels;
    this.centres = Vector.create(levels);
    this.steps = Vector.create(levels);
    this.below = Indices.create(levels);
    this.counts = Indices.create(levels);
    this.tight = Indices.create(levels + 1);
    this.tilts = Vector.create(levels);
    this.wishes = Indices.create(levels);
    this.growths = Vector.create(3 * i64(levels));
    this.slopes = Vector.create(levels);
    this.curvatures = Vector.create(levels);
  }

  /** The variance of level j's innovation. */
  @inline innovation(j: i32): f64 {
    const r = this.series.steps[j];
    return (1 - r) * (1 + r);
  }

  /** Centres the nodes on the Gaussian, which must be inverted, for an error of `allowed` a level. */
  place(sd: f64, allowed: f64): void {
    const gaussian = this.gaussian;
    const sites = gaussian.sites;
    const levels = this.series.levels;
    const depth = -logFast(min(allowed, 1e-3));
    this.step = 1.15 * Math.PI * sqrt(2 / (depth + Math.LN2));
    this.reach = sqrt(2 * depth) - 0.3;
    for (let s = 0; s < sites.count; s++) {
      this.slopes[sites.index[s]] = sd * gaussian.slopes[0][s];
      this.curvatures[sites.index[s]] = sd * sd * max(gaussian.weights[0][s], 0);
    }
    this.lay(0, levels, sd);
  }

  /**
   * Sets the tilts at the series' current correlations. Across a tight link the quotient would magnify the mode's rounding,
   * so there the tilt comes from the balance of slopes at the mode, and the centre follows from it.
   */
  tilt(): void {
    const r = this.series.steps;
    const levels = this.series.levels;
    const centres = this.centres;
    // Always from the mode: where tight and loose links meet, centres that followed their own tilts would run away.
    centres.copy(this.gaussian.u, levels);
    for (let j = levels - 1; j >= 0; j--) {
      if (this.tight[j]) this.tilts[j] = this.slopes[j] + r[j + 1] * this.tilts[j + 1];
      else this.tilts[j] = this.quotient(j);
    }
    for (let j = 1; j < levels; j++) {
      if (this.tight[j]) centres[j] = r[j] * centres[j - 1] + this.tilts[j] * this.innovation(j);
      else if (this.tight[j - 1]) this.tilts[j] = this.quotient(j);
    }
  }

  /**
   * Meets the `wishes` of some levels, and returns whether there was room for any. Levels joined by tight links share
   * their errors, so they grow together: outwards on both sides if any wishes to, and only otherwise closer.
   */
  grow(start: i32, end: i32, sd: f64): bool {
    let grown = false;
    for (let first = start, next = start + 1; first < end; first = next++) {
      let wish = this.wishes[first];
      while (this.tight[next]) wish |= this.wishes[next++];
      if (next > first + 1 && wish & (Wish.Below | Wish.Above)) wish = Wish.Below | Wish.Above;
      for (let j = first; wish && j < next; j++) {
        for (let k = 0; k < 3; k++) {
          const growth = GROWTH * (1 + this.growths[3 * j + k]);
          if (!(wish & (1 << k)) || growth > MOST_GROWTH || this.counts[j] > MOST_ASIDE) continue;
          this.growths[3 * j + k] = growth - 1;
          grown = true;
        }
      }
    }
    if (grown) this.lay(start, end, sd);
    return grown;
  }

  /** Finer nodes resolve narrower links, so a level that keeps growing ends with few that are tight. */
  private lay(first: i32, end: i32, sd: f64): void {
    for (let j = first + 1; j < end; j++) {
      const share = TIGHT / (1 + max(this.growths[3 * j - 1], this.growths[3 * j + 2]));
      const narrow = share * min(this.spread(j - 1), this.spread(j));
      // A sum over nodes that lie further apart than the kernel is wide is no integral at all.
      const unresolved = (Math.SQRT2 * max(this.shortestStep(j - 1), this.shortestStep(j))) / this.step;
      this.tight[j] = i32(sqrt(this.innovation(j)) < max(narrow, unresolved));
    }
    for (let j = first + 1; j < end; j++) if (this.tight[j]) this.reachAsFar(j, j - 1);
    for (let j = end - 1; j > first; j--) if (this.tight[j]) this.reachAsFar(j - 1, j);
    for (let j = first; j < end; j++) this.space(j, sd);
  }

  /** Across a tight link nothing decays beyond the other level's ends, so both need the reach that either has grown to. */
  private reachAsFar(j: i32, other: i32): void {
    const growths = this.growths;
    const most = max(max(growths[3 * j], growths[3 * j + 1]), max(growths[3 * other], growths[3 * other + 1]));
    growths[3 * j] = growths[3 * j + 1] = most;
  }

  private spread(j: i32): f64 {
    return min(sqrt(this.gaussian.solver.diagonal[j]), WIDEST);
  }

  /** The step at which the most nodes allowed just cover a level's reach. */
  private shortestStep(j: i32): f64 {
    return (this.reach * this.spread(j) * (1 + max(this.growths[3 * j], this.growths[3 * j + 1]))) / MOST_ASIDE;
  }

  private quotient(j: i32): f64 {
    return (this.centres[j] - (j > 0 ? this.series.steps[j] * this.centres[j - 1] : 0)) / this.innovation(j);
  }

  /** The step must resolve the level given its neighbours, and the reach must cover it whatever they are. */
  private space(j: i32, sd: f64): void {
    const spread = this.spread(j);
    const next = this.series.steps[j + 1];
    const growths = this.growths.from(3 * j);
    let precision = this.curvatures[j];
    if (!this.tight[j]) precision += 1 / this.innovation(j);
    if (!this.tight[j + 1]) precision += (next * next) / this.innovation(j + 1);
    const share = this.tight[j] | this.tight[j + 1] ? TIGHT_STEP : 1;
    const width = min(1 / sqrt(precision), share * min(spread, PREDICTOR_STEP / abs(sd)));
    const reach = this.reach * spread;
    const step = max((this.step * width) / (1 + growths[2]), this.shortestStep(j));
    this.steps[j] = step;
    this.below[j] = i32((reach * (1 + growths[0])) / step);
    this.counts[j] = max(even(this.below[j] + 1 + i32((reach * (1 + growths[1])) / step)), POINTS);
  }
}
