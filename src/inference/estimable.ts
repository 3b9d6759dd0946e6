import type { Design } from "../core/design.ts";
import type { Model } from "../core/model.ts";
import { forecast } from "../predict/forecast.ts";
import { readScope } from "../predict/scope.ts";

/** The design rows whose mean the fit cannot tell, such as those of a cell that it had no data on. */
export function inestimableRows(model: Model, design: Design): number[] {
  if (model.parameters.aliases.length === 0) return [];
  const typical = readScope(model, { scope: "typical" });
  const { means } = forecast(model, typical, design, {}, (rows) => ({ means: Array.from(rows.means(0)[0]) }));
  return means.flatMap((mean, row) => (Number.isNaN(mean) ? row : []));
}
