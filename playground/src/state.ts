// What the parts of the page share. Each cell follows from those above it.
import type { ColumnReport, FitOptions, Model, ReadOptions, TableReport } from "countmix";
import { Cell } from "./ui/cell.ts";

export interface Source {
  /** Absent for the example. */
  readonly file?: File;
  readonly options: ReadOptions;
}

export interface Dataset extends Source {
  readonly report: TableReport;
}

export interface Specification {
  readonly formula: string;
  readonly options: FitOptions;
}

export interface Fitted extends Specification {
  readonly dataset: Dataset;
  readonly model: Model;
  readonly seconds: number;
}

export type Status =
  | { readonly kind: "idle" | "done" }
  | { readonly kind: "busy"; readonly message: string }
  | { readonly kind: "failed"; readonly error: unknown };

export const source = new Cell<Source>({ options: {} });
export const reading = new Cell<Status>({ kind: "idle" });
export const dataset = new Cell<Dataset | undefined>(undefined);
export const specification = new Cell<Specification>({ formula: "", options: {} });
export const fitting = new Cell<Status>({ kind: "idle" });
/** The last fit of this data that succeeded. It is of the current specification only while `fitting` is done. */
export const fitted = new Cell<Fitted | undefined>(undefined);

export function setReadOptions(changes: ReadOptions): void {
  source.set({ ...source.value, options: { ...source.value.options, ...changes } });
}

export function setFormula(formula: string): void {
  specification.set({ ...specification.value, formula });
}

export function setFitOptions(changes: FitOptions): void {
  specification.set({ ...specification.value, options: { ...specification.value.options, ...changes } });
}

export function usableColumns(): ColumnReport[] {
  return dataset.value?.report.columns.filter(({ problem }) => !problem) ?? [];
}
