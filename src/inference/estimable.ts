import type { Design } from "../core/design.ts";
import { rowLimits } from "../core/estimable.ts";
import type { Model } from "../core/model.ts";

/** The design rows whose mean the fit cannot tell, such as those of a cell that it had no data on. */
export function inestimableRows({ parameters }: Model, design: Design): number[] {
  if (parameters.aliases.length === 0) return [];
  const limits = rowLimits(parameters, design);
  return [...limits[0].keys()].filter((row) => limits.some((part) => Number.isNaN(part[row])));
}
