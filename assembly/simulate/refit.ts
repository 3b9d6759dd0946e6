import { Vector } from "../core/vector";
import { createFamily } from "../families/index";
import { Fit } from "../fit/fit";
import { Separation } from "../fit/separation";
import { Input } from "../model/input";
import { entry } from "../model/linear";

/** How a refit ended. The first three reached the likelihood's supremum, so their `logLik` is valid. */
export const enum Outcome {
  Ok,
  /** A variance is 0, or effects are perfectly correlated. The estimates are valid. */
  Singular,
  /** Some coefficient has no finite estimate. */
  Separated,
  NotConverged,
  /** The counts say nothing (all zeros, say), or the family cannot have produced them. There is no fit. */
  Degenerate,
}

/** The largest count that a double holds exactly. */
const LARGEST_COUNT = 9007199254740992.0;

/** Whether the counts leave nothing to estimate, or lie outside the family's support. */
function isDegenerate(input: Input): bool {
  const family = createFamily(input.family);
  const least = input.twoPart ? 0 : family.least;
  let aboveLeast = false;
  let belowMost = false;
  for (let i = 0; i < input.rows; i++) {
    const y = input.y[i];
    const most = min(family.most(entry(input.trials, i)), LARGEST_COUNT);
    if (!(y >= least && y <= most)) return true;
    aboveLeast = aboveLeast || y > least;
    belowMost = belowMost || y < most;
  }
  return !aboveLeast || !belowMost;
}

/** A fit of `input.y` as it now stands, classified. It allocates: make it between a `mark` and a `release`. */
@final
export class Refit {
  outcome: Outcome = Outcome.Degenerate;
  /** Absent when the outcome is `Degenerate`. */
  fit: Fit | null = null;
  /** By part; null where that part has no loose rows. */
  readonly separations: (Separation | null)[] = [null, null, null];

  /** `start` holds the user's parameters, or is absent. `errors`: whether the fit's covariance will be read. */
  constructor(input: Input, nodes: i32, start: Vector, errors: bool) {
    if (isDegenerate(input)) return this;
    this.attempt(input, nodes, start, errors);
    // Separation is judged by the information, so that must be measured after all.
    if (!errors && this.fit!.drifting) this.attempt(input, nodes, start, true);
    // The true parameters are nearly always the better start, but what counts is whether the data can be fitted.
    if (this.outcome == Outcome.NotConverged && start.exists) this.attempt(input, nodes, Vector.none(), true);
  }

  private attempt(input: Input, nodes: i32, start: Vector, errors: bool): void {
    const fit = new Fit(input, nodes);
    fit.maximiser.measures = errors;
    fit.run(start);
    this.fit = fit;
    this.separations.fill(null);
    if (!fit.converged || !isFinite(fit.logLik)) this.outcome = Outcome.NotConverged;
    else if (fit.drifting && this.findsSeparation(fit)) this.outcome = Outcome.Separated;
    else this.outcome = fit.singular ? Outcome.Singular : Outcome.Ok;
  }

  private findsSeparation(fit: Fit): bool {
    const problem = fit.problem;
    for (let b = 0; b < problem.blocks.length - i32(problem.phiIndex >= 0); b++) {
      const separation = new Separation(fit, problem.blocks[b]);
      for (let i = 0; i < problem.rows; i++) if (separation.loose[i]) this.separations[b] = separation;
    }
    return this.separations.some((separation) => separation != null);
  }
}
