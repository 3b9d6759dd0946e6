// The time of a bootstrap replicate on one worker and on two. Runs in Node and in browsers.
import { bootstrap, fitSync } from "../../dist/index.js";
import { generate, shapes } from "../shapes.mjs";
import { measure, median } from "./timing.mjs";

export const SHAPE = shapes["intercept-small"];
export const REPLICATES = 10_000;

export function fitted(options) {
  return fitSync(SHAPE.formula, generate(SHAPE, options));
}

/** Gives `{ seconds, failed, coefficients }` for one worker and for two, timed in alternating rounds. */
export async function timeReplicates(options) {
  const model = fitted(options);
  const rounds = [[], []];
  for (let round = 0; round < 3; round++) {
    for (const workers of [1, 2]) {
      const task = () => bootstrap(model, { replicates: REPLICATES, seed: options.seed, workers });
      rounds[workers - 1].push(await measure(task, { runs: 1 }));
    }
  }
  return rounds.map((runs) => {
    const { failed, coefficients } = runs[0].result;
    return {
      seconds: median(runs.map(({ seconds }) => seconds)) / REPLICATES,
      failed,
      coefficients: coefficients.map(({ stdError, confLow, confHigh }) => [stdError, confLow, confHigh]),
    };
  });
}
