import { CountmixError } from "../core/errors.ts";
import type { Data } from "../core/frame.ts";
import type { Model } from "../core/model.ts";
import { quote, quoteList } from "../core/text.ts";
import { toFrame } from "../data/frame.ts";
import { applyDesign } from "../design/build.ts";
import { trialColumns, usedColumns } from "../design/columns.ts";
import { hasColumns } from "../predict/forecast.ts";
import { fittedSample, PREDICTORS, sampleColumn, sampleOf } from "./grid.ts";
import type { Sample } from "./grid.ts";

/** A missing weight leaves its row out, as it does in a fit. */
function readWeights(rows: Omit<Sample, "shares">, name: string): Float64Array {
  const column = sampleColumn(rows, name);
  if (column.kind === "numeric" && !column.values.some((weight) => weight < 0 || weight === Infinity))
    return column.values.map((weight) => weight || 0);
  throw new CountmixError("invalid-data", `The weights ${quote(name)} must be finite and not negative.`, {
    column: name,
  });
}

/** The rows over which a summary is taken: `data`, or else the fitted rows. A model with no predictors needs neither. */
export function populationOf(model: Model, data: Data | undefined, purpose: string): Sample {
  const fitted = data === undefined && fittedSample(model);
  if (fitted) return fitted;
  const names = usedColumns(model.spec, PREDICTORS);
  if (data === undefined && names.length > 0) {
    const message = `${purpose} depends on ${quoteList(names)}, and this model has no rows. Give some as the option data.`;
    throw new CountmixError("needs-data", message, { option: "data" });
  }
  const { spec } = model;
  const present = (columns: string[]): string[] => (data && hasColumns(data, columns) ? columns : []);
  const [weights] = present(spec.weights === undefined || spec.weightsAreTrials ? [] : [spec.weights]);
  const columns = new Set([...names, ...present(trialColumns(spec)), ...(weights === undefined ? [] : [weights])]);
  const frame = toFrame(data ?? [{}], [...columns]);
  const design = applyDesign(spec, frame, PREDICTORS);
  return sampleOf(frame, design, weights === undefined ? undefined : readWeights({ frame, design }, weights));
}
