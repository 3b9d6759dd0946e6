// Some models on the same folds, each fold on whichever worker is free.
import { CountmixError } from "../core/errors.ts";
import type { Frame } from "../core/frame.ts";
import type { Model } from "../core/model.ts";
import { checkInteger } from "../core/options.ts";
import type { RunOptions } from "../core/options.ts";
import { grouped, quote } from "../core/text.ts";
import { fittedDesign } from "../fit/rows.ts";
import { byInputRow } from "../predict/forecast.ts";
import type { ReplicateProgress } from "../simulate/options.ts";
import { supervise } from "./call.ts";
import { nextTurn } from "./platform.ts";
import { checkRunOptions } from "./settings.ts";
import { runTask } from "./run.ts";
import { dealFolds, unitsBy } from "../validate/folds.ts";
import { totalOver } from "../validate/score.ts";
import type { CrossValidation, RankedValidation } from "../validate/score.ts";

export interface ValidationRequest extends RunOptions<ReplicateProgress> {
  readonly by: string;
  readonly folds?: number;
  readonly seed: number;
  /** The column `by` of the option `data`. */
  readonly extra?: Frame;
}

const USUAL_FOLDS = 10;

/** Runs `total` pieces of work, as many at once as there are workers. The first failure cancels the rest. */
function inParallel(
  total: number,
  options: RunOptions<ReplicateProgress>,
  work: (piece: number, options: RunOptions<unknown>) => Promise<void>,
): Promise<unknown> {
  const workers = checkRunOptions(options);
  const stop = new AbortController();
  let [next, completed] = [0, 0];
  return supervise(options.signal, (call) => {
    call.cleanups.add(() => stop.abort());
    const lane = async (): Promise<void> => {
      while (next < total) {
        await work(next++, { workers, signal: stop.signal });
        await options.onProgress?.({ completed: ++completed, total });
        await nextTurn();
      }
    };
    return Promise.all(Array.from({ length: Math.max(1, workers) }, lane));
  });
}

export async function validate(models: readonly Model[], request: ValidationRequest): Promise<CrossValidation[]> {
  const { by, seed, extra } = request;
  const designs = models.map((model) => fittedDesign(model, "crossValidate"));
  const [design] = designs;
  const units = unitsBy(by, designs, extra ? [extra] : models.map(({ frame }) => frame!));
  if (units.count < 2)
    throw new CountmixError("invalid-option", `${quote(by)} has one level, so none can be left out.`, { option: "by" });
  const folds = checkInteger("folds", request.folds ?? Math.min(USUAL_FOLDS, units.count), 2, units.count);
  const fromOne = (codes: Int32Array): Float64Array => Float64Array.from(codes, (code) => code + 1);
  const columns = [
    fromOne(dealFolds(units, folds, seed)),
    fromOne(units.codes),
    design.weights ?? new Float64Array(design.rows).fill(1),
    design.y!,
  ];
  const [fold, unit, weight, observed] = columns.map((values) => byInputRow(design, values));
  const used = design.kept ?? new Int32Array(design.rows).map((_, row) => row);
  const blank = (): Float64Array => new Float64Array(design.inputRows).fill(NaN);
  const found = models.map(() => ({ predicted: blank(), score: blank(), unconverged: 0 }));
  await inParallel(models.length * folds, request, async (piece, options) => {
    const [m, own] = [Math.floor(piece / folds), 1 + (piece % folds)];
    const { spec, frame, quadrature } = models[m];
    const [heldOut, kept] = [true, false].map((out) => used.filter((row) => (fold[row] === own) === out));
    const result = await runTask("fold", { spec, frame: frame!, quadrature, kept, heldOut }, options);
    heldOut.forEach((row, k) => {
      found[m].predicted[row] = result.predicted[k];
      found[m].score[row] = result.scores[k];
    });
    found[m].unconverged += Number(!result.converged);
  });
  const scored = used.filter((row) => found.every(({ score }) => !Number.isNaN(score[row])));
  if (scored.length === 0) {
    const message = `No row can be predicted from the other folds, as when ${quote(by)} is also a fixed effect. Choose another by.`;
    throw new CountmixError("not-estimable", message, { option: "by" });
  }
  const isScored = new Set(scored);
  return found.map(({ predicted, score, unconverged }) => {
    for (const row of used) if (!isScored.has(row)) score[row] = NaN;
    const { total, stdError } = totalOver({ unit, weight }, scored, (row) => score[row]);
    const warnings = [
      scored.length < used.length &&
        `Rows not scored, since the other folds lack their level of a factor: ${grouped(used.length - scored.length)}.`,
      total === -Infinity && "Some count was impossible under the fit to the other folds, whose estimates diverged.",
      unconverged > 0 && `${unconverged} of the ${grouped(folds)} fits did not converge.`,
    ].filter((warning) => warning !== false);
    const summary = { logScore: total, stdError, nObs: scored.length, folds, by, seed, warnings };
    return { ...summary, fold, unit, weight, observed, predicted, score };
  });
}

/** The best first. */
export function rankValidations(names: readonly string[], results: readonly CrossValidation[]): RankedValidation[] {
  const named = results.map((result, m) => ({ name: names[m], ...result })).sort((a, b) => b.logScore - a.logScore);
  const [best] = named;
  const rows = Int32Array.from(best.score.keys()).filter((row) => !Number.isNaN(best.score[row]));
  return named.map(({ name, logScore, stdError, ...rest }) => {
    const gap = totalOver(best, rows, (row) => rest.score[row] - best.score[row]);
    return { name, logScore, stdError, difference: gap.total, differenceError: gap.stdError, ...rest };
  });
}
