// What the parts of the page share. Each cell follows from those above it.
import type { ColumnReport, FitOptions, Model, ReadOptions, TableReport } from "countmix";
import { matchName } from "./library.ts";
import { Cell } from "./ui/cell.ts";

export interface Source {
  /** Absent for the example. */
  readonly file?: File;
  readonly options: ReadOptions;
  /** What the corrections were about that this file or sheet had no use for. */
  readonly lost?: readonly string[];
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
  source.set({ file: source.value.file, options: { ...source.value.options, ...changes } });
}

export function usableColumns(): ColumnReport[] {
  return dataset.value?.report.columns.filter(({ problem }) => !problem) ?? [];
}

/** The column that a formula means by a name, which may be in another letter case. */
export function columnCalled(name: string, { report }: Dataset): ColumnReport | undefined {
  const names = report.columns.map((column) => column.name);
  return report.columns[names.indexOf(matchName(name, names)!)];
}
