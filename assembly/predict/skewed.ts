import { Vector } from "../core/vector";
import { Distribution } from "../families/distribution";
import { Family } from "../families/family";
import { Cumulative } from "./cumulative";
import { Table } from "./tables";

/** More rows than this have little skew, so a sample of them will do. */
export const MOST_ROWS = 8;
/** The step in eta for derivatives by differences. */
const NUDGE = 1e-3;
/** The rows may explain all but this share of the precision, which keeps the tails normal. */
const LEAST_REST = 1e-3;
/** The lattice resolves the density of a count at this step. */
const LONGEST_STEP = 0.25;

/** What is kept of a row. */
const enum Slot {
  Count,
  Weight,
  Slope,
  Eta,
  Zeta,
  Phi,
  Trials,
  Size,
}

/**
 * A normal density about 0, in which the quadratic approximations to the log-densities of some rows give way to the
 * log-densities themselves. A row's predictor moves with t by its regression on t.
 */
@final
export class Skewed extends Table {
  /** The row that `differentiate` and `add` read. */
  readonly row: Distribution;
  /** Of the last `differentiate`. */
  score: f64 = 0;
  information: f64 = 0;
  private readonly rows: Vector = Vector.create(MOST_ROWS * Slot.Size);
  private readonly cumulative: Cumulative = new Cumulative();
  private count: i32 = 0;
  private variance: f64 = 1;
  /** The rows' quadratic approximation is `constant + t (linear - t curvature / 2)`, and `share` of the rows counts. */
  private constant: f64 = 0;
  private linear: f64 = 0;
  private curvature: f64 = 0;
  private share: f64 = 1;
  /** The density at t is that of the table at `shift + stretch t`, less `logMass`. */
  private shift: f64 = 0;
  private stretch: f64 = 1;
  private logMass: f64 = 0;

  constructor(family: Family) {
    super(1);
    this.row = new Distribution(family);
    this.grows = false;
  }

  begin(variance: f64): Skewed {
    this.variance = variance;
    this.count = 0;
    this.constant = this.linear = this.curvature = 0;
    return this;
  }

  /** Returns the log-density of the count. */
  differentiate(y: f64): f64 {
    const row = this.row;
    const eta = row.eta;
    row.eta = eta - NUDGE;
    const below = row.logPmf(y);
    row.eta = eta + NUDGE;
    const above = row.logPmf(y);
    row.eta = eta;
    const value = row.logPmf(y);
    this.score = (above - below) / (2 * NUDGE);
    this.information = (2 * value - above - below) / (NUDGE * NUDGE);
    return value;
  }

  add(y: f64, weight: f64, slope: f64): void {
    if (!(weight > 0 && weight < Infinity)) return;
    const value = this.differentiate(y);
    if (!isFinite(this.information)) return;
    this.constant += weight * value;
    this.linear += weight * slope * this.score;
    this.curvature += weight * slope * slope * this.information;
    const own = this.rows.from(Slot.Size * this.count++);
    own[Slot.Count] = y;
    own[Slot.Weight] = weight;
    own[Slot.Slope] = slope;
    own[Slot.Eta] = this.row.eta;
    own[Slot.Zeta] = this.row.zeta;
    own[Slot.Phi] = this.row.phi;
    own[Slot.Trials] = this.row.trials;
  }

  /** With `matched`, 0 and the variance are the density's moments. Otherwise they are its mode and the curvature there. */
  end(matched: bool): Skewed {
    const sd = sqrt(this.variance);
    this.share = (1 - LEAST_REST) / max(this.curvature * this.variance, 1 - LEAST_REST);
    this.restart(min(sd, LONGEST_STEP));
    this.centre = this.shift = this.logMass = 0;
    this.stretch = 1;
    this.width = sd;
    const cumulative = this.cumulative.of(this);
    this.logMass = cumulative.logMass;
    if (!matched) return this;
    this.shift = cumulative.mean;
    this.stretch = sqrt(cumulative.variance) / sd;
    this.centre = -this.shift / this.stretch;
    this.logMass -= Math.log(this.stretch);
    return this;
  }

  at(t: f64): f64 {
    return super.at(this.shift + this.stretch * t) - this.logMass;
  }

  compute(t: f64): f64 {
    let gain = -this.constant - t * (this.linear - 0.5 * t * this.curvature);
    for (let k = 0; k < this.count; k++) {
      const own = this.rows.from(Slot.Size * k);
      const row = this.row.set(own[Slot.Eta] + own[Slot.Slope] * t, own[Slot.Zeta], own[Slot.Phi], own[Slot.Trials]);
      gain += own[Slot.Weight] * row.logPmf(own[Slot.Count]);
    }
    return this.share * gain - (0.5 * t * t) / this.variance;
  }
}
