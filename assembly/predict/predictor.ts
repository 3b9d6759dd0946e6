import { Indices, Vector } from "../core/vector";
import { Problem } from "../design/problem";
import { fromUser } from "../design/scale";
import { Part } from "../families/cells";
import { Distribution } from "../families/distribution";
import { Input } from "../model/input";
import { termSize } from "../model/layout";
import { addEffects, addVariances, entry, fixedPredictor } from "../model/linear";
import { Estimates } from "./estimates";

/** Some rows under a known model. Each row's predictor is normal, with mean `eta`, which is NaN if not estimable. */
@final
export class Predictor {
  readonly eta: Vector;
  readonly variance: Vector;
  readonly zeta: Vector;
  limited: bool = false;
  readonly phi: Vector;
  private readonly row: Distribution;
  /** By term, 1 at each level that is integrated over the population. Null when the term has no variance. */
  readonly fresh: (Indices | null)[] = [];
  /** By term, each level's covariance matrix. */
  readonly covariances: (Vector | null)[] = [];

  constructor(
    readonly input: Input,
    readonly estimates: Estimates,
  ) {
    this.eta = fixedPredictor(input, Part.Count, estimates.values);
    this.zeta = fixedPredictor(input, Part.Zero, estimates.values);
    this.phi = fixedPredictor(input, Part.Dispersion, estimates.values);
    this.row = new Distribution(estimates.family);
    this.variance = Vector.create(input.rows);
  }

  /** Sends each predictor whose limit is not 0 there: to an infinity, or to NaN if the data cannot tell it. */
  setLimits(count: Vector, zero: Vector): void {
    this.limited = true;
    for (let i = 0; i < this.input.rows; i++) {
      if (isFinite(this.eta[i]) || isNaN(count[i])) this.eta.add(i, count[i]);
      if (!this.zeta.exists) continue;
      if (isFinite(this.zeta[i]) || isNaN(zero[i])) this.zeta.add(i, zero[i]);
      if (isNaN(this.zeta[i])) this.eta[i] = NaN;
    }
  }

  /** Call for each term in turn. Absent means or covariances are zeros. */
  addTerm(means: Vector, covariances: Vector, fresh: Indices): void {
    const term = this.input.terms[this.fresh.length];
    if (means.exists) addEffects(term, means, this.input.rows, this.eta);
    if (covariances.exists) addVariances(term, covariances, this.input.rows, this.variance);
    this.fresh.push(fresh);
    this.covariances.push(covariances);
  }

  zetaOf(i: i32): f64 {
    return this.zeta.exists ? this.zeta[i] : -Infinity;
  }

  phiOf(i: i32): f64 {
    return this.phi.exists ? this.phi[i] : 0;
  }

  /** Row i's distribution at the mean of its predictor, until the next call. */
  distribution(i: i32): Distribution {
    return this.row.set(this.eta[i], this.zetaOf(i), this.phiOf(i), entry(this.input.trials, i));
  }

  /** Whether the row's distribution no longer depends on any random effect. */
  atLimit(i: i32): bool {
    return !isFinite(this.eta[i]) || this.zetaOf(i) == Infinity;
  }

  /** These rows with the predictors as offsets, and the terms marked in `free` only. Rows at a limit get no weight. */
  reduce(free: Indices): Reduced {
    const whole = this.input;
    const rows = whole.rows;
    const input = whole.observations();
    const eta = input.addPart(Part.Count, Vector.create(rows)).offset;
    const zeta = whole.twoPart ? input.addPart(Part.Zero, Vector.create(rows)).offset : Vector.none();
    for (let i = 0; i < rows; i++) {
      if (!this.atLimit(i)) {
        eta[i] = this.eta[i];
        if (whole.twoPart) zeta[i] = max(this.zeta[i], -700);
        continue;
      }
      if (input.weights == whole.weights) {
        input.weights = Vector.create(rows);
        if (whole.weights.exists) input.weights.copy(whole.weights, rows);
        else input.weights.fill(1, rows);
      }
      input.weights[i] = 0;
    }
    const estimates = this.estimates;
    const values = Vector.create(estimates.size);
    let size = 0;
    if (this.phi.exists) input.addPart(Part.Dispersion, this.phi);
    for (let t = 0; free.exists && t < whole.terms.length; t++) {
      if (!free[t]) continue;
      const length = termSize(whole.terms[t]);
      input.terms.push(whole.terms[t]);
      values.from(size).copy(estimates.triangle(t, estimates.values), length);
      size += length;
    }
    return new Reduced(input, values);
  }
}

/** An input with no coefficients, and its parameters on the user's scale. */
@final
export class Reduced {
  /** The engine's parameters of the last `problem`. */
  x: Vector = Vector.none();

  constructor(
    readonly input: Input,
    private readonly values: Vector,
  ) {}

  /** Some rows of the input, or all, set at the parameters. */
  problem(part: Input): Problem {
    const problem = new Problem(part, true);
    this.x = Vector.create(problem.size);
    fromUser(problem, this.values, this.x);
    problem.setParameters(this.x);
    return problem;
  }
}
