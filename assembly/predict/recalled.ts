import { Indices, Vector } from "../core/vector";
import { Part } from "../families/cells";
import { addScaled } from "../linalg/level1";
import { addEffects, addVariances, entry } from "../model/linear";
import { Curve } from "./integrate";
import { NEGLIGIBLE, Outlook } from "./outlook";
import { Predictor } from "./predictor";

/**
 * New rows under a model that has each level's mode and curvature, but not its rows. Those give the score and the
 * information of the level's likelihood, and two counts stand in for the rest of it: at the level's anchors, or failing those at the new row's own predictors.
 * For a Poisson intercept that is the likelihood itself. Terms count as independent.
 */
@final
export class Recalled extends Outlook {
  /** For the term that skews each row most: the variance of its effects, and the score and information in them. */
  private readonly skewed: Vector;
  private readonly scores: Vector;
  private readonly information: Vector;
  /** And the address of its level's anchors, if it has any. */
  private readonly anchors: Indices;
  /** With slopes, how far the mean lies from the mode depends on every direction, and is left to the lifts. */
  private matched: bool = false;

  constructor(rows: Predictor) {
    super(rows, rows.estimates.family);
    this.anchors = Indices.create(rows.input.rows);
    this.skewed = Vector.create(rows.input.rows);
    this.scores = Vector.create(rows.input.rows);
    this.information = Vector.create(rows.input.rows);
  }

  /** All but `shares` are as in `GroupEffects`, by the levels in `codes`, and 0 where `shares` leaves a row to the population. */
  recall(
    t: i32,
    learns: bool,
    codes: Indices,
    modes: Vector,
    covariances: Vector,
    shares: Vector,
    anchors: Vector,
    lifts: Vector,
  ): void {
    const rows = this.rows;
    const term = rows.input.terms[t].recoded(codes, 0);
    const count = rows.input.rows;
    const variance = Vector.create(count);
    addVariances(term, covariances, count, variance);
    addScaled(this.variances[term.part], 1, variance, count);
    if (!learns) return;
    if (anchors.exists && term.columns.length > 1) this.matched = true;
    const mode = Vector.create(count);
    const prior = Vector.create(count);
    addEffects(term, modes, count, mode);
    addScaled(rows.predictor(term.part), 1, mode, count);
    if (lifts.exists) addEffects(term, lifts, count, rows.predictor(term.part));
    rows.addVariance(t, rows.estimates.values, prior);
    rows.integrate(t, true, shares);
    for (let i = 0; term.part == Part.Count && i < count; i++) {
      const information = 1 / variance[i] - 1 / prior[i];
      if (!(variance[i] > NEGLIGIBLE) || skew(information, variance[i]) < skew(this.information[i], this.skewed[i]))
        continue;
      this.skewed[i] = variance[i];
      this.scores[i] = mode[i] / prior[i];
      this.information[i] = information;
      if (anchors.exists) this.anchors[i] = changetype<i32>(anchors.from(codes[i] * rows.input.parts.length));
    }
  }

  density(i: i32, variance: f64): Curve | null {
    const rows = this.rows;
    if (!(this.skewed[i] > 0) || rows.atLimit(i)) return null;
    const total = this.variances[Part.Count][i] + variance;
    const curve = this.curve.begin(total);
    const row = curve.row.set(rows.eta[i], rows.zetaOf(i), rows.phiOf(i), max(entry(rows.input.trials, i), 1));
    const anchors = changetype<Vector>(this.anchors[i]);
    if (anchors.exists)
      row.set(
        anchors[0],
        rows.zeta.exists ? anchors[1] : -Infinity,
        rows.phi.exists ? anchors[rows.input.parts.length - 1] : 0,
        row.trials,
      );
    const family = row.family;
    const low = family.least;
    const high = min(floor(2 * family.mean(row.eta, row.trials)) + 1, family.most(row.trials));
    curve.differentiate(low);
    const lowScore = curve.score;
    const lowInformation = curve.information;
    curve.differentiate(high);
    const determinant = lowScore * curve.information - curve.score * lowInformation;
    let lowWeight = (this.scores[i] * curve.information - this.information[i] * curve.score) / determinant;
    let highWeight = (this.information[i] * lowScore - this.scores[i] * lowInformation) / determinant;
    if (!(lowWeight >= 0 && highWeight >= 0)) {
      const onlyLow = lowWeight >= 0;
      lowWeight = !onlyLow
        ? 0
        : row.zeta > -Infinity
          ? this.scores[i] / lowScore
          : this.information[i] / lowInformation;
      highWeight = onlyLow ? 0 : this.information[i] / curve.information;
    }
    curve.add(low, lowWeight, this.skewed[i] / total);
    curve.add(high, highWeight, this.skewed[i] / total);
    this.base = rows.eta[i];
    this.builds++;
    return curve.end(this.matched);
  }
}

/** The size of a third cumulant, if the likelihood's third derivative is like its second. */
function skew(information: f64, variance: f64): f64 {
  return abs(information) * variance * variance * variance;
}
