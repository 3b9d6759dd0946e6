// The formulas of a specification, and the columns that they name.
import type { FitOptions } from "countmix";
import type { Specification } from "../state.ts";
import { columnsIn } from "./rewrite.ts";
import { outlineOf } from "./roles.ts";

/** The options that hold a one-sided formula. */
export const SIDE_PARTS = [
  { option: "zeroInflation", label: "Zero part", placeholder: "None; try ~ 1" },
  { option: "dispersion", label: "Dispersion part", placeholder: "The same in all rows; try ~ x" },
] as const;

export type SideOption = (typeof SIDE_PARTS)[number]["option"];

export const formulaOf = (options: FitOptions, option: SideOption): string => String(options[option] ?? "");

/** As far as their syntax can be read. */
export function namedColumns({ formula, options }: Specification): string[] {
  const outlines = [formula, ...SIDE_PARTS.map(({ option }) => formulaOf(options, option))].map(outlineOf);
  const named = outlines.flatMap((outline) => [...columnsIn(outline?.left), ...columnsIn(outline?.right)]);
  return [...new Set([...named, ...(options.weights ? [options.weights] : [])])];
}
