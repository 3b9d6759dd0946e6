// A large nbinom2 group with a random intercept, integrated from one pass over its rows. `cumulants.ts` has the series.
import { add, div, even, madd, mul, splat, sub, total } from "../../core/lanes";
import { Vector } from "../../core/vector";
import { Problem } from "../../design/problem";
import { Need } from "../../families/cells";
import { Nbinom2 } from "../../families/nbinom2";
import { dot, scale } from "../../linalg/level1";
import { asBlock, asMatrix, asSquare } from "../../linalg/matrix";
import { addCrossProduct, addProduct } from "../../linalg/product";
import { one } from "../../math/constants";
import { expLanes } from "../../math/exp";
import { logFast } from "../../math/log";
import { square } from "../../math/power";
import { Accuracy } from "../accuracy";
import { hermiteLogWeights, hermiteNodes } from "../hermite";
import { RowTerms } from "../rows";
import { cumulant, Expansion, NEXT_TERM, polynomial, POWERS, TERMS } from "./cumulants";
import { LocalColumns } from "./local";
import { GroupMode, tripleDot } from "./mode";
import { normalise } from "./weights";

/** With fewer rows, the nodes cost more than the passes that they save. */
const LEAST_ROWS = 40;
/** The posterior SD of the effect. The information leaves out a share of about its fourth power over 6. */
const WIDEST = 0.3;
const NODES = 10;
/** Newton's steps on the series, and the longest shift at which it may be trusted to find the mode. */
const STEPS = 4;
const LONGEST_SHIFT = 1.0;
/** This near the centre, the series gives the mode and its curvature to 1e-11, and a new centre would gain nothing. */
const SLIGHT_SHIFT = 0.03;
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
  /** The mode in u and the SD there, as last found, and how far that lies from the centre. */
  peak: f64 = 0;
  spread: f64 = 1;
  private shift: f64 = 0;
  private error: f64 = 0;
  private readonly problem: Problem;
  private readonly local: LocalColumns;
  private readonly series: Expansion;
  /** By group: the effect to expand around. */
  private readonly centres: Vector;
  /** By node: its weight, u, the slope of the log-integrand in u, and psi. */
  private readonly weights: Vector = Vector.create(NODES);
  private readonly u: Vector = Vector.create(NODES);
  private readonly slopes: Vector = Vector.create(NODES);
  private readonly psi: Vector = Vector.create(NODES);
  /** Nodes by terms: d^m / m!. */
  private readonly powers: Vector = Vector.create(NODES * TERMS);
  /** Nodes by derivatives in d: three of the log-density, then two of its derivative in phi. */
  private readonly values: Vector = Vector.create(NODES * 5);
  /** By `Mean`: its weight at each node, its moments in d, and its polynomial. */
  private readonly tilted: Vector = Vector.create(Mean.Count * (NODES + TERMS + POWERS));
  /** Three columns by row, and their products with the local columns. */
  private readonly byRow: Vector;
  private readonly byColumn: Vector;

  constructor(
    private readonly mode: GroupMode,
    private readonly accuracy: Accuracy,
    private readonly rows: RowTerms,
  ) {
    const problem = mode.problem;
    this.problem = problem;
    this.local = new LocalColumns(problem, 1);
    this.series = new Expansion(problem);
    this.centres = Vector.create(problem.order.groups);
    this.byRow = Vector.create(3 * i64(even(problem.order.largest)));
    this.byColumn = Vector.create(3 * problem.slots);
    this.powers.fill(1, NODES);
  }

  /** The log of the group's integral, with its derivatives added; or NaN, if the error would be more than is `allowed`. */
  integrate(group: i32, allowed: f64, gradient: Vector, information: Vector): f64 {
    for (let attempt = 0; attempt < 3 && this.isLarge(group); attempt++) {
      if (!this.findPeak(group, true)) {
        this.mode.find(group, NEAR, Need.Mode);
        this.centres[group] = this.sigma * this.mode.u[0];
        if (abs(this.sigma) * this.mode.spread[0] < 2 * WIDEST) continue;
        break;
      }
      if (!(abs(this.sigma) * this.spread < WIDEST)) break;
      const value = this.measure();
      if (this.error <= allowed) {
        this.local.select(group);
        this.addDerivatives(gradient, information);
        this.accuracy.error += this.error;
        this.accuracy.mostNodes = max(this.accuracy.mostNodes, NODES);
        return value;
      }
      if (abs(this.shift) < SLIGHT_SHIFT) break;
    }
    return NaN;
  }

  /** Whether `peak` and `spread` could be found in full precision. */
  findMode(group: i32): bool {
    return this.isLarge(group) && this.findPeak(group, false) && abs(this.shift) < SLIGHT_SHIFT;
  }

  private isLarge(group: i32): bool {
    const starts = this.problem.order.starts;
    return starts[group + 1] - starts[group] >= LEAST_ROWS;
  }

  private get sigma(): f64 {
    return this.problem.factors[0].root[0];
  }

  /** Expands the group around its centre, which then moves to the series' own mode. Returns whether that is within reach. */
  private findPeak(group: i32, withValue: bool): bool {
    const series = this.series;
    const sigma = this.sigma;
    const centre = this.centres[group];
    series.expand(group, centre, withValue);
    let d = 0.0;
    let curvature = 1.0;
    for (let step = 0; step < STEPS; step++) {
      const bend = series.at(2, d);
      curvature = 1 - sigma * sigma * bend;
      this.peak = (sigma * (series.at(1, d) - bend * (centre + d))) / curvature;
      d = sigma * this.peak - centre;
    }
    this.spread = 1 / sqrt(curvature);
    this.shift = d;
    this.centres[group] = centre + d;
    return abs(d) < LONGEST_SHIFT && curvature >= 1;
  }

  /** Lays the nodes over the mode. Returns the log of the integral, and sets `error`. */
  private measure(): f64 {
    const sigma = splat(this.sigma);
    const spread = this.spread;
    const nodes = hermiteNodes(NODES);
    const weights = this.weights;
    const powers = this.powers;
    const values = this.values;
    for (let j = 0; j < NODES; j += 2) {
      const away = mul(splat(spread), nodes.pair(j));
      const d = madd(sigma, away, splat(this.shift));
      this.u.setPair(j, add(splat(this.peak), away));
      let power = one();
      for (let m = 1; m < TERMS; m++) powers.setPair(j + m * NODES, (power = mul(power, div(d, splat(m)))));
    }
    const all = asMatrix(powers, NODES, TERMS);
    values.fill(0, 5 * NODES);
    addProduct(asMatrix(values, NODES, 3), all, asBlock(this.series.density, TERMS, 3, 1));
    addProduct(asMatrix(values.from(3 * NODES), NODES, 2), all, asBlock(this.series.byPhi, TERMS, 2, 1));
    for (let j = 0; j < NODES; j += 2) {
      const u = this.u.pair(j);
      weights.setPair(j, add(madd(mul(u, u), splat(-0.5), values.pair(j)), hermiteLogWeights(NODES).pair(j)));
      this.slopes.setPair(j, sub(mul(sigma, values.pair(j + NODES)), u));
    }
    const value = normalise(weights, NODES);
    let remainder = splat(0);
    for (let j = 0; j < NODES; j += 2) {
      const d = powers.pair(j + NODES);
      const fourth = mul(mul(d, d), mul(d, d));
      // Along the way v grows by at most exp |d|.
      remainder = madd(mul(weights.pair(j), mul(fourth, fourth)), expLanes(f64x2.abs(d)), remainder);
    }
    const shift = spread * dot(weights, this.slopes, NODES);
    const stretch = 1 + spread * tripleDot(weights, nodes, this.slopes, NODES);
    this.error = this.accuracy.estimate(shift, stretch, NODES) - NEXT_TERM * this.series.density[2] * total(remainder);
    return value + logFast(spread);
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
    const withU = this.byColumn;
    const withSigma = withU.from(size);
    const c = withSigma.from(size);
    const values = this.values;
    withU.fill(0, 3 * size);
    let precision = 1.0;
    let phiScore = 0.0;
    for (let j = 0; j < NODES; j++) {
      const u = this.u[j];
      const slope = values[j + NODES];
      const bend = -weights[j] * values[j + 2 * NODES];
      const cross = -weights[j] * values[j + 4 * NODES];
      psi[j] = u * slope;
      precision += sigma * sigma * bend;
      withU.add(last, sigma * u * bend - weights[j] * slope);
      withU.add(phi, sigma * cross);
      withSigma.add(last, u * u * bend);
      withSigma.add(phi, u * cross);
    }
    const sigmaScore = dot(weights, psi, NODES);
    const uScore = dot(weights, this.slopes, NODES);
    const lean = withU[last] / precision;
    let variance = 0.0;
    for (let j = 0; j < NODES; j++) {
      psi.add(j, -sigmaScore - lean * (this.slopes[j] - uScore));
      variance += weights[j] * psi[j] * psi[j];
    }
    // What the rule leaves of Cov(h_u, psi), which is 0.
    let leak = 0.0;
    scale(psi, variance > 0 ? 1 / sqrt(variance) : 0, NODES);
    for (let j = 0; j < NODES; j++) {
      const byPhi = weights[j] * values[j + 3 * NODES];
      leak += weights[j] * psi[j] * this.slopes[j];
      phiScore += byPhi;
      c.add(phi, psi[j] * byPhi);
    }
    this.addRows(phiScore);
    for (let j = 0; j < last; j++) c.add(j, (-leak * withU[j]) / precision);
    c[last] = sqrt(variance);

    const index = this.local.index;
    gradient.add(index[phi], phiScore);
    gradient.add(index[last], sigmaScore);
    for (let j = 0; j < size; j++) {
      const column = information.from(index[j] * this.problem.slots);
      const regression = withU[j] / precision;
      gradient.add(index[j], -regression * uScore);
      for (let i = j; i < size; i++) column.add(index[i], -regression * withU[i] - c[j] * c[i]);
      column.add(index[last], withSigma[j]);
    }
  }

  /** The polynomial of each `Mean` in turn. */
  private findMeans(): Vector {
    const tilted = this.tilted;
    const moments = tilted.from(Mean.Count * NODES);
    const polynomials = moments.from(Mean.Count * TERMS);
    for (let j = 0; j < NODES; j += 2) {
      const weight = this.weights.pair(j);
      tilted.setPair(j + Mean.Rise * NODES, weight);
      tilted.setPair(j + Mean.RiseByPsi * NODES, mul(weight, this.psi.pair(j)));
      tilted.setPair(j + Mean.Slope * NODES, weight);
      tilted.setPair(j + Mean.SlopeByU * NODES, mul(weight, this.u.pair(j)));
    }
    moments.fill(0, Mean.Count * (TERMS + POWERS));
    const powers = asMatrix(this.powers, NODES, TERMS);
    addCrossProduct(asMatrix(moments, TERMS, Mean.Count), powers, asMatrix(tilted, NODES, Mean.Count));
    // kappa_m goes with moment m - 1 in a rise, and with moment m - 2 in a slope.
    for (let mean = 0; mean < Mean.Count; mean += 2) {
      const own = asBlock(moments.from(mean * TERMS + i32(mean == Mean.Rise)), POWERS, 2, TERMS);
      addProduct(asMatrix(polynomials.from(mean * POWERS), POWERS, 2), asSquare(cumulant(2), POWERS), own);
    }
    return polynomials;
  }

  /** Writes the rows' scores and weights, and the coefficients' entries of the three vectors. */
  private addRows(phiScore: f64): void {
    const series = this.series;
    const count = series.count;
    const first = series.first;
    const rows = this.rows;
    const polynomials = this.findMeans();
    const shifts = this.powers.from(NODES);
    const variance = splat(tripleDot(this.weights, shifts, shifts, NODES) - square(dot(this.weights, shifts, NODES)));
    const p = series.p;
    const n = series.n;
    const x = series.x;
    const k = splat(this.problem.family.dispersion);
    // An odd group spills zeros into the first row of the next, which is yet to be written.
    const scores = rows.score[0].from(first);
    const weights = rows.weight(0, 0).from(first);
    const withPhi = rows.weight(0, 1).from(first);
    const byRow = this.byRow;
    let squares = splat(0);
    for (let i = 0; i < count; i += 2) {
      const chance = p.pair(i);
      const trials = n.pair(i);
      const rest = sub(one(), chance);
      const v = mul(chance, rest);
      const r = sub(rest, chance);
      const rise = mul(v, polynomial(polynomials.from(Mean.Rise * POWERS), v, r));
      const slope = mul(v, polynomial(polynomials.from(Mean.Slope * POWERS), v, r));
      const score = sub(mul(k, x.pair(i)), mul(trials, rise));
      const weight = mul(trials, slope);
      // The second derivatives with phi are d1 P and dp + d1^2 / n. Both need n Var(P), which is taken to first order.
      const scatter = mul(mul(weight, slope), variance);
      scores.setPair(i, score);
      weights.setPair(i, weight);
      withPhi.setPair(i, sub(scatter, mul(score, add(chance, rise))));
      squares = add(squares, madd(score, div(score, trials), scatter));
    }
    const byU = byRow.from(count);
    const byPsi = byU.from(count);
    // Downwards, so that what an odd column spills into the next is overwritten.
    for (let i = even(count) - 2; i >= 0; i -= 2) {
      const chance = p.pair(i);
      const rest = sub(one(), chance);
      const v = mul(chance, rest);
      const r = sub(rest, chance);
      const nv = mul(n.pair(i), v);
      byRow.setPair(i, weights.pair(i));
      byU.setPair(i, mul(nv, polynomial(polynomials.from(Mean.SlopeByU * POWERS), v, r)));
      byPsi.setPair(i, mul(nv, polynomial(polynomials.from(Mean.RiseByPsi * POWERS), v, r)));
    }
    // All rows share phi, so one can hold the group's total.
    rows.weight(1, 1).from(first).fill(0, count);
    rows.weight(1, 1)[first] = -phiScore - total(squares);
    const size = this.local.size;
    this.local.addTransposed(0, first, count, byRow, 3, this.byColumn, size);
    scale(this.byColumn, this.sigma, size - 2);
    scale(this.byColumn.from(2 * size), -1, size - 2);
  }
}
