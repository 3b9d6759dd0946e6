import { Vector } from "../core/vector";
import { Densities } from "../design/densities";
import { Problem } from "../design/problem";
import { Need } from "../families/cells";
import { scale, sum } from "../linalg/level1";
import { Accuracy } from "./accuracy";
import { Likelihood, Method } from "./likelihood";

const BLOCK = 256;

/** A model with no random effects: an ordinary GLM. */
@final
export class FixedLikelihood extends Likelihood {
  private readonly densities: Densities;

  constructor(problem: Problem, accuracy: Accuracy) {
    super(problem, accuracy, Method.None, true);
    this.densities = new Densities(problem, min(BLOCK, problem.rows + 1));
  }

  protected integrate(gradient: Vector, information: Vector): f64 {
    const problem = this.problem;
    const blocks = problem.blocks;
    const cells = this.densities.cells;
    let value = 0.0;
    for (let first = 0; first < problem.rows; first += BLOCK) {
      const count = min(BLOCK, problem.rows - first);
      cells.eta = problem.eta.from(first);
      this.densities.evaluateRows(first, count, Need.Hessian);
      value += sum(cells.value, count);
      for (let b = 0; b < blocks.length; b++) {
        this.rows.score[b].from(first).copy(cells.first(blocks[b].part), count);
        for (let a = 0; a <= b; a++) {
          const weight = this.rows.weight(a, b).from(first);
          weight.copy(cells.second(blocks[a].part, blocks[b].part), count);
          scale(weight, -1, count);
        }
      }
    }
    return value;
  }
}
