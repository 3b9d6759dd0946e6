// The second file that some terms need: the neighbours of a map's areas, or the covariance of relatives.
import { type FitOptions, readTable, type ReadOptions, type Table } from "countmix";
import { readRelations, type StructureName, STRUCTURES, type TableName } from "../library.ts";
import { type Specification, specification } from "../state.ts";
import { actions, fill, h, hint } from "../ui/dom.ts";
import { fileButton } from "../ui/fields.ts";
import { Job } from "../ui/job.ts";
import { failure } from "../ui/states.ts";
import { formulaOf, SIDE_PARTS } from "./parts.ts";
import { setFitOptions } from "./revisions.ts";
import { columnsIn, type Place } from "./rewrite.ts";
import { outlineOf } from "./roles.ts";

const LAYOUTS: Record<TableName, string> = {
  neighbours: "Two columns of labels, with a row for each pair of neighbours.",
  covariance: "The labels first, and then a column for each of them.",
};

/** Where a table came from, and how it was read. */
interface Origin {
  readonly name: string;
  readonly options: ReadOptions;
}

const origins = new WeakMap<Table, Origin>();

interface Need {
  readonly group: string;
  readonly kind: TableName;
  readonly table?: Table;
  readonly origin?: Origin;
}

export function tableKind(place: Place): TableName | undefined {
  const { reads = "" } = STRUCTURES[place as StructureName] ?? {};
  return Object.hasOwn(LAYOUTS, reads) ? (reads as TableName) : undefined;
}

export function neededTables({ formula, options }: Specification): Need[] {
  const formulas = [formula, ...SIDE_PARTS.map(({ option }) => formulaOf(options, option))];
  const uses = formulas.flatMap((text) => outlineOf(text)?.uses ?? []);
  return uses.flatMap(({ variable, place }) => {
    const kind = tableKind(place);
    if (!kind) return [];
    const [group] = columnsIn(variable);
    const table = (options.structures?.[group] as Record<TableName, Table> | undefined)?.[kind];
    return { group, kind, table, origin: table && origins.get(table) };
  });
}

/** The option `structures`, less the tables of terms that have left the model. */
export function structuresOf(needs: readonly Need[]): FitOptions["structures"] {
  const entries = needs.flatMap(({ group, kind, table }) => (table ? [[group, { [kind]: table }]] : []));
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

export function tableChoosers(): HTMLElement {
  const [element, job] = [h("div", { className: "stack tight" }), new Job()];
  const chooser = (need: Need): HTMLElement => {
    const note = h("div", {}, hint(need.origin?.name ?? LAYOUTS[need.kind]));
    const open = (file: File): void =>
      job.start(
        (signal) => readRelations(need.kind, (options) => readTable(file, { ...options, signal })),
        ({ table, options }) => {
          origins.set(table, { name: file.name, options });
          setFitOptions({
            structures: { ...specification.value.options.structures, ...structuresOf([{ ...need, table }]) },
          });
        },
        (error) => fill(note, failure(error)),
      );
    return h(
      "div",
      { className: "stack tight" },
      actions(...fileButton(`Open the ${need.kind} of ${need.group}`, open)),
      note,
    );
  };
  specification.watch((spec) => fill(element, ...neededTables(spec).map(chooser)));
  return element;
}
