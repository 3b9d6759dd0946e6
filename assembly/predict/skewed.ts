import { atMost, even, madd, splat } from "../core/lanes";
import { Vector } from "../core/vector";
import { Cells, Need } from "../families/cells";
import { Distribution } from "../families/distribution";
import { LARGEST_MEAN } from "../families/extremes";
import { Family } from "../families/family";
import { mixZeros } from "../families/zeros";
import { dot } from "../linalg/level1";
import { expLanes } from "../math/exp";
import { logFast } from "../math/log";
import { Cumulative } from "./cumulative";
import { FARTHEST } from "./reduced";
import { Table } from "./tables";

/** More rows than this have little skew, so a sample of them will do. */
export const MOST_ROWS = 8;
/** The step in eta for derivatives by differences. */
const NUDGE = 1e-3;
/** The rows may explain all but this share of the precision, which keeps the tails normal. */
const LEAST_REST = 1e-3;
/** The lattice resolves the density of a count at this step. */
const LONGEST_STEP = 0.25;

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
  /** A cell for each row. Its predictor is `origins + t slopes`. */
  private readonly cells: Cells = new Cells(MOST_ROWS + 2);
  private readonly origins: Vector = Vector.create(MOST_ROWS);
  private readonly slopes: Vector = Vector.create(MOST_ROWS);
  private readonly weights: Vector = Vector.create(MOST_ROWS);
  private mixed: bool = false;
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
    this.cells.dispersion = Vector.create(MOST_ROWS);
  }

  begin(variance: f64): Skewed {
    this.variance = variance;
    this.count = 0;
    this.linear = this.curvature = 0;
    this.mixed = false;
    return this;
  }

  differentiate(y: f64): void {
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
  }

  add(y: f64, weight: f64, slope: f64): void {
    if (!(weight > 0 && weight < Infinity)) return;
    this.differentiate(y);
    if (!isFinite(this.information)) return;
    this.linear += weight * slope * this.score;
    this.curvature += weight * slope * slope * this.information;
    const row = this.row;
    const cells = this.cells;
    const first = this.count++;
    this.weights[first] = weight;
    // The family takes cells in pairs, so each row also fills the next.
    cells.y.setPair(first, splat(y));
    cells.anchor.setPair(first, splat(row.family.anchor(y, row.trials)));
    cells.zeta.setPair(first, splat(max(row.zeta, -FARTHEST)));
    cells.dispersion.setPair(first, splat(row.family.dispersion));
    this.origins.setPair(first, splat(row.eta));
    this.slopes.setPair(first, splat(slope));
    this.mixed = this.mixed || row.zeta > -Infinity;
  }

  /** With `matched`, 0 and the variance are the density's moments. Otherwise they are its mode and the curvature there. */
  end(matched: bool): Skewed {
    const sd = sqrt(this.variance);
    this.share = (1 - LEAST_REST) / max(this.curvature * this.variance, 1 - LEAST_REST);
    this.constant = this.logLikelihood(0);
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
    this.logMass -= logFast(this.stretch);
    return this;
  }

  at(t: f64): f64 {
    return super.at(this.shift + this.stretch * t) - this.logMass;
  }

  compute(t: f64): f64 {
    const gain = this.logLikelihood(t) - this.constant - t * (this.linear - 0.5 * t * this.curvature);
    return this.share * gain - (0.5 * t * t) / this.variance;
  }

  /** Of the rows, but for a constant. */
  private logLikelihood(t: f64): f64 {
    const cells = this.cells;
    const length = even(this.count);
    if (length == 0) return 0;
    moveCells(cells, cells.eta, this.origins, this.slopes, t, length);
    this.row.family.evaluate(cells, length, Need.Mode);
    if (this.mixed) mixZeros(cells, length, Need.Mode);
    return dot(this.weights, cells.value, this.count);
  }
}

/** Sets `moved`, which is one of the cells' predictors, to `origins + t slopes`, and their means to match. */
export function moveCells(cells: Cells, moved: Vector, origins: Vector, slopes: Vector, t: f64, length: i32): void {
  for (let j = 0; j < length; j += 2) {
    moved.setPair(j, madd(splat(t), slopes.pair(j), origins.pair(j)));
    cells.mean.setPair(j, atMost(expLanes(cells.eta.pair(j)), splat(LARGEST_MEAN)));
  }
}
