import { Indices, Vector } from "../core/vector";
import { Problem } from "../design/problem";
import { fromUser } from "../design/scale";
import { Part } from "../families/cells";
import { Input } from "../model/input";
import { termSize } from "../model/layout";
import { Predictor } from "./predictor";

/** Stands for an infinite predictor of the zero part. */
export const FARTHEST = 700.0;

/** Observed rows with their predictors as offsets, and some of their terms. Rows at a limit have no weight. */
@final
export class Reduced {
  readonly input: Input;
  /** The engine's parameters of the last `problem`. */
  x: Vector = Vector.none();
  private readonly values: Vector;

  constructor(rows: Predictor, free: Indices) {
    const whole = rows.input;
    const count = whole.rows;
    const input = whole.observations();
    const eta = input.addPart(Part.Count, Vector.create(count)).offset;
    const zeta = whole.twoPart ? input.addPart(Part.Zero, Vector.create(count)).offset : Vector.none();
    for (let i = 0; i < count; i++) {
      if (!rows.atLimit(i)) {
        eta[i] = rows.eta[i];
        if (whole.twoPart) zeta[i] = max(rows.zeta[i], -FARTHEST);
        continue;
      }
      if (input.weights == whole.weights) {
        input.weights = Vector.create(count);
        if (whole.weights.exists) input.weights.copy(whole.weights, count);
        else input.weights.fill(1, count);
      }
      input.weights[i] = 0;
    }
    if (rows.phi.exists) input.addPart(Part.Dispersion, rows.phi);
    const estimates = rows.estimates;
    const values = Vector.create(estimates.size);
    for (let t = 0, size = 0; t < whole.terms.length; t++) {
      if (!free[t]) continue;
      const length = termSize(whole.terms[t]);
      input.terms.push(whole.terms[t]);
      values.from(size).copy(estimates.triangle(t, estimates.values), length);
      size += length;
    }
    this.input = input;
    this.values = values;
  }

  /** Some rows of the input, or all, set at the parameters. */
  problem(part: Input): Problem {
    const problem = new Problem(part, true);
    this.x = Vector.create(problem.size);
    fromUser(problem, this.values, this.x);
    problem.setParameters(this.x);
    return problem;
  }
}
