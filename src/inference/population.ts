import { CountmixError } from "../core/errors.ts";
import type { Data } from "../core/frame.ts";
import type { Model } from "../core/model.ts";
import { quoteList } from "../core/text.ts";
import { toFrame } from "../data/frame.ts";
import { applyDesign } from "../design/build.ts";
import { trialColumns, usedColumns } from "../design/columns.ts";
import { hasColumns } from "../predict/forecast.ts";
import { fittedSample, PREDICTORS } from "./grid.ts";
import type { Sample } from "./grid.ts";

/** The rows over which a summary is taken: `data`, or else the fitted rows. A model with no predictors needs neither. */
export function populationOf(model: Model, data: Data | undefined, purpose: string): Sample {
  const fitted = data === undefined && fittedSample(model);
  if (fitted) return fitted;
  const names = usedColumns(model.spec, PREDICTORS);
  if (data === undefined && names.length > 0) {
    const message = `${purpose} depends on ${quoteList(names)}, and this model has no rows. Give some as the option data.`;
    throw new CountmixError("needs-data", message, { option: "data" });
  }
  const trials =
    data && model.family === "binomial" && hasColumns(data, trialColumns(model.spec)) ? trialColumns(model.spec) : [];
  const frame = toFrame(data ?? [{}], [...new Set([...names, ...trials])]);
  const design = applyDesign(model.spec, frame, PREDICTORS);
  if (design.rows > 0) return { frame, design };
  throw new CountmixError("invalid-data", "data has no complete row.", { option: "data" });
}
