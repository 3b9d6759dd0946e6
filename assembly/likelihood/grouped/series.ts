// A large nbinom2 group with a random intercept, integrated from one pass over its rows. `cumulants.ts` has the series.
import { add, div, even, madd, mul, splat, sub } from "../../core/lanes";
import { Scratch } from "../../core/scratch";
import { Vector } from "../../core/vector";
import { Problem } from "../../design/problem";
import { Need } from "../../families/cells";
import { Nbinom2 } from "../../families/nbinom2";
import { addScaled, dot, scale, sum } from "../../linalg/level1";
import { expFast } from "../../math/exp";
import { logFast } from "../../math/log";
import { Accuracy } from "../accuracy";
import { hermiteLogWeights, hermiteNodes } from "../hermite";
import { RowTerms } from "../rows";
import { cumulant, DEGREE, NEXT_TERM, polynomial, POWERS, seriesAt, sumPowers, TERMS } from "./cumulants";
import { LocalColumns } from "./local";
import { GroupMode, tripleDot } from "./mode";
import { GroupQuadrature } from "./quadrature";
import { normalise } from "./weights";

/** With fewer rows, the nodes cost more than the passes that they save. */
const LEAST_ROWS = 40;
/** The posterior SD of the effect. The information leaves out a share of about its fourth power over 6. */
const WIDEST = 0.3;
const NODES = 10;
/** Newton's steps on the series, and the longest shift at which it may be trusted to find the mode. */
const STEPS = 4;
const LONGEST_SHIFT = 1.0;
/** The decrement to which a group is centred again, if the series does not reach its mode. */
const NEAR = 0.1;

/** The posterior means that each row needs, with P its p at the node, and psi as in `addDerivatives`. */
const enum Mean {
  /** P - p, and that times psi. */
  Rise,
  RiseByPsi,
  /** P (1 - P), and that times u. */
  Slope,
  SlopeByU,
  Count,
}

export function hasSeries(problem: Problem): bool {
  const plain = !problem.input.twoPart && !problem.weights.exists && problem.phiIndex >= 0;
  return (
    problem.family instanceof Nbinom2 && plain && problem.order.largest >= LEAST_ROWS && problem.factors[0].intercept
  );
}


@final
export class NbinomSeries {
  private error: f64 = 0;
  private readonly local: LocalColumns;
  private readonly rowSpace: Scratch = new Scratch();
  private readonly space: Scratch = new Scratch();
  /** The group's log-density less that at the centre, and its derivative in phi. */
  private readonly density: Vector = Vector.create(TERMS);
  private readonly byPhi: Vector = Vector.create(TERMS);
  private readonly sums: Vector = Vector.create(2 * POWERS);
  private readonly moments: Vector = Vector.create(DEGREE);
  private readonly polynomials: Vector = Vector.create(Mean.Count * POWERS);
  /** By node: its weight, u, d, the slope of the log-integrand in u, and psi. */
  private readonly weights: Vector = Vector.create(NODES);
  private readonly u: Vector = Vector.create(NODES);
  private readonly shifts: Vector = Vector.create(NODES);
  private readonly slopes: Vector = Vector.create(NODES);
  private readonly psi: Vector = Vector.create(NODES);
  /** By row, padded to whole pairs with a row that adds nothing. */
  private p: Vector = Vector.none();

  constructor(
    private readonly mode: GroupMode,
    private readonly accuracy: Accuracy,
    private readonly rows: RowTerms,
  ) {
    this.local = new LocalColumns(mode.problem, 1, false);
  }

  /** The log of the group's integral, with its derivatives added; or NaN, if the error would be more than `rule` is allowed. */
  integrate(group: i32, rule: GroupQuadrature, gradient: Vector, information: Vector): f64 {
    const mode = this.mode;
    const starts = mode.problem.order.starts;
    if (starts[group + 1] - starts[group] < LEAST_ROWS) return NaN;
    for (let attempt = 0; attempt < 2; attempt++) {
      mode.find(group, attempt == 0 ? Infinity : NEAR, Need.Hessian);
      if (!(abs(this.sigma) * mode.spread[0] < 2 * WIDEST)) break;
      this.expand();
      const value = this.measure();
      if (!(this.error <= rule.allowed)) continue;
      this.local.select(group);
      this.addDerivatives(gradient, information);
      // The nodes lie evenly about the mode.
      mode.u[0] = 0.5 * (this.u[0] + this.u[NODES - 1]);
      this.accuracy.error += this.error;
      this.accuracy.mostNodes = max(this.accuracy.mostNodes, NODES);
      return value;
    }
    return NaN;
  }

  private get sigma(): f64 {
    return this.mode.problem.factors[0].root[0];
  }

  /** Makes both series around the mode's u. That in phi is of k log(n / (k + mu)) less the slope of the first. */
  private expand(): void {
    const mode = this.mode;
    const count = mode.count;
    const size = mode.problem.family.dispersion;
    const means = mode.cells.mean;
    const p = this.rowSpace.take(6 * even(count));
    const n = p.from(even(count));
    const y = mode.problem.y.from(mode.first);
    const k = splat(size);
    this.p = p;
    for (let i = 0; i < count; i += 2) {
      p.setPair(i, div(means.pair(i), add(means.pair(i), k)));
      n.setPair(i, add(y.pair(i), k));
    }
    if (count & 1) {
      p[count] = 0;
      n[count] = size;
    }
    const sums = this.sums;
    sumPowers(p, n, count, sums);
    const density = this.density;
    density[1] = sum(mode.cells.d1, count);
    for (let m = 2; m <= DEGREE; m++) density[m] = -dot(cumulant(m), sums.from(POWERS), POWERS);
    this.byPhi[0] = sum(mode.cells.dp, count);
    for (let m = 1; m < DEGREE; m++)
      this.byPhi[m] = -size * (m == 1 ? sum(p, count) : dot(cumulant(m), sums, POWERS)) - density[m + 1];
  }

  /** Lays the nodes over the series' own mode. Returns the log of the integral, and sets `error`. */
  private measure(): f64 {
    const density = this.density;
    const sigma = this.sigma;
    const centre = this.mode.u[0];
    let peak = centre;
    let curvature = 1.0;
    for (let step = 0; step < STEPS; step++) {
      const d = sigma * (peak - centre);
      curvature = 1 - sigma * sigma * seriesAt(density, 2, d);
      peak += (sigma * seriesAt(density, 1, d) - peak) / curvature;
    }
    const spread = 1 / sqrt(curvature);
    this.error = NaN;
    if (!(abs(sigma * (peak - centre)) < LONGEST_SHIFT && abs(sigma) * spread < WIDEST)) return NaN;
    const nodes = hermiteNodes(NODES);
    for (let j = 0; j < NODES; j++) {
      const u = (this.u[j] = peak + spread * nodes[j]);
      const d = (this.shifts[j] = sigma * (u - centre));
      this.weights[j] = seriesAt(density, 0, d) - 0.5 * (u - centre) * (u + centre) + hermiteLogWeights(NODES)[j];
      this.slopes[j] = sigma * seriesAt(density, 1, d) - u;
    }
    const value = normalise(this.weights, NODES);
    let stretch = 1.0;
    let remainder = 0.0;
    for (let j = 0; j < NODES; j++) {
      const d = this.shifts[j];
      const fourth = d * d * d * d;
      stretch += this.weights[j] * nodes[j] * spread * this.slopes[j];
      // Along the way v grows by at most exp |d|.
      remainder += this.weights[j] * fourth * fourth * expFast(abs(d));
    }
    const shift = spread * dot(this.weights, this.slopes, NODES);
    this.error = this.accuracy.estimate(shift, stretch, NODES) - NEXT_TERM * density[2] * remainder;
    return this.mode.value + value + logFast(spread);
  }

  /**
   * As `GroupDerivatives`, whose s for sigma is here scaled to psi, of mean 0 and variance 1. Each other s is nearly a
   * multiple of psi, since both are nearly quadratic in u, so Cov(s) is taken as c c' with c = Cov(s, psi).
   */
  private addDerivatives(gradient: Vector, information: Vector): void {
    const sigma = this.sigma;
    const weights = this.weights;
    const psi = this.psi;
    const size = this.local.size;
    const phi = size - 2;
    const last = size - 1;
    // By local parameter: N with u, N with sigma, and c.
    const withU = this.space.zeros(3 * size);
    const withSigma = withU.from(size);
    const c = withSigma.from(size);
    let precision = 1.0;
    let phiScore = 0.0;
    for (let j = 0; j < NODES; j++) {
      const u = this.u[j];
      const slope = seriesAt(this.density, 1, this.shifts[j]);
      const bend = -weights[j] * seriesAt(this.density, 2, this.shifts[j]);
      const cross = -weights[j] * seriesAt(this.byPhi, 1, this.shifts[j]);
      psi[j] = u * slope;
      precision += sigma * sigma * bend;
      withU.add(last, sigma * u * bend - weights[j] * slope);
      withU.add(phi, sigma * cross);
      withSigma.add(last, u * u * bend);
      withSigma.add(phi, u * cross);
    }
    const sigmaScore = dot(weights, psi, NODES);
    const uScore = dot(weights, this.slopes, NODES);
    let variance = 0.0;
    for (let j = 0; j < NODES; j++) {
      psi.add(j, -sigmaScore - (withU[last] / precision) * (this.slopes[j] - uScore));
      variance += weights[j] * psi[j] * psi[j];
    }
    // What the rule leaves of Cov(h_u, psi), which is 0.
    let leak = 0.0;
    for (let j = 0; j < NODES; j++) {
      const byPhi = weights[j] * seriesAt(this.byPhi, 0, this.shifts[j]);
      psi[j] = variance > 0 ? psi[j] / sqrt(variance) : 0;
      leak += weights[j] * psi[j] * this.slopes[j];
      phiScore += byPhi;
      c.add(phi, psi[j] * byPhi);
    }
    this.addRows(phiScore, withU, withSigma, c);
    for (let j = 0; j < last; j++) c.add(j, (-leak * withU[j]) / precision);
    c[last] = sqrt(variance);

    const index = this.local.index;
    gradient.add(index[phi], phiScore);
    gradient.add(index[last], sigmaScore);
    for (let j = 0; j < size; j++) {
      const column = information.from(index[j] * this.mode.problem.slots);
      const regression = withU[j] / precision;
      gradient.add(index[j], -regression * uScore);
      for (let i = j; i < size; i++) column.add(index[i], -regression * withU[i] - c[j] * c[i]);
      column.add(index[last], withSigma[j]);
    }
  }

  /** Fills `polynomials`, and returns the variance of d. */
  private findMeans(): f64 {
    const polynomials = this.polynomials;
    const moments = this.moments;
    polynomials.fill(0, Mean.Count * POWERS);
    for (let mean = 0; mean < Mean.Count; mean++) {
      moments.fill(0, DEGREE);
      for (let j = 0; j < NODES; j++) {
        let term = this.weights[j] * (mean == Mean.RiseByPsi ? this.psi[j] : mean == Mean.SlopeByU ? this.u[j] : 1);
        for (let m = 0; m < DEGREE; term *= this.shifts[j] / ++m) moments.add(m, term);
      }
      for (let m = 2; m <= DEGREE; m++)
        addScaled(polynomials.from(mean * POWERS), moments[m - (mean < Mean.Slope ? 1 : 2)], cumulant(m), POWERS);
    }
    const centre = dot(this.weights, this.shifts, NODES);
    return tripleDot(this.weights, this.shifts, this.shifts, NODES) - centre * centre;
  }

  /** Writes the rows' scores and weights, and the coefficients' entries of the three vectors. */
  private addRows(phiScore: f64, withU: Vector, withSigma: Vector, c: Vector): void {
    const mode = this.mode;
    const count = mode.count;
    const first = mode.first;
    const variance = splat(this.findMeans());
    const stride = even(count);
    // Each row's p and n give way to its score and weight.
    const p = this.p;
    const n = p.from(stride);
    const byU = n.from(stride);
    const byPsi = byU.from(stride);
    const withPhi = byPsi.from(stride);
    const squares = withPhi.from(stride);
    const d1 = mode.cells.d1;
    const polynomials = this.polynomials;
    const unit = splat(1);
    for (let i = 0; i < count; i += 2) {
      const chance = p.pair(i);
      const trials = n.pair(i);
      const v = mul(chance, sub(unit, chance));
      const r = sub(unit, add(chance, chance));
      const nv = mul(trials, v);
      const rise = mul(v, polynomial(polynomials.from(Mean.Rise * POWERS), v, r));
      const slope = mul(v, polynomial(polynomials.from(Mean.Slope * POWERS), v, r));
      const score = sub(d1.pair(i), mul(trials, rise));
      const weight = mul(trials, slope);
      // The second derivatives with phi are d1 P and dp + d1^2 / n. Both need n Var(P), which is taken to first order.
      const scatter = mul(mul(weight, slope), variance);
      p.setPair(i, score);
      n.setPair(i, weight);
      byU.setPair(i, mul(nv, polynomial(polynomials.from(Mean.SlopeByU * POWERS), v, r)));
      byPsi.setPair(i, mul(nv, polynomial(polynomials.from(Mean.RiseByPsi * POWERS), v, r)));
      withPhi.setPair(i, sub(scatter, mul(score, add(chance, rise))));
      squares.setPair(i, madd(score, div(score, trials), scatter));
    }
    const rows = this.rows;
    rows.score[0].from(first).copy(p, count);
    rows.weight(0, 0).from(first).copy(n, count);
    rows.weight(0, 1).from(first).copy(withPhi, count);
    // All rows share phi, so one can hold the group's total.
    rows.weight(1, 1).from(first).fill(0, count);
    rows.weight(1, 1)[first] = -phiScore - sum(squares, count);
    const size = this.local.size;
    this.local.addTransposed(0, first, count, n, 1, withU, size);
    this.local.addTransposed(0, first, count, byU, 1, withSigma, size);
    this.local.addTransposed(0, first, count, byPsi, 1, c, size);
    scale(withU, this.sigma, size - 2);
    scale(c, -1, size - 2);
  }
}
