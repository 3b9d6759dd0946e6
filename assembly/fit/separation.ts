import { Indices, Vector } from "../core/vector";
import { Basis } from "../design/basis";
import { Block } from "../design/problem";
import { Fit } from "./fit";

/** A row whose predictor has a variance above this is not held in place by the data. */
const LOOSE = 1e3;

/**
 * Where the maximum lies at infinity, the search stops with the predictors of some rows far out and all but free. The
 * other rows determine what can be estimated: a coefficient diverges if it is aliased once the loose rows are left out.
 */
@final
export class Separation {
  /** 1 for each loose row, in the input's order. */
  readonly loose: Indices;
  /** The block's columns over the rows that remain. */
  readonly basis: Basis;

  constructor(fit: Fit, block: Block) {
    const problem = fit.problem;
    const covariance = Vector.create(problem.size * problem.size);
    const own = covariance.from(block.first * (problem.size + 1));
    const held = Vector.create(problem.rows);
    const loose = Indices.create(problem.rows);
    fit.engineCovariance(covariance);
    for (let i = 0; i < problem.rows; i++) {
      const counted = block.basis.counts(i);
      const isLoose = counted && block.x.quadraticForm(i, own, problem.size) > LOOSE;
      loose[problem.order.inputRow(i)] = i32(isLoose);
      held[i] = f64(counted && !isLoose);
    }
    this.loose = loose;
    this.basis = new Basis(block.basis.columns, problem.order, held, false);
  }
}
