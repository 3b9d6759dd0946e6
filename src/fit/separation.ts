// Coefficients whose maximum is at infinity, and the rows responsible.
import type { Design, DesignSpec, LinearPart } from "../core/design.ts";
import type { Frame } from "../core/frame.ts";
import type { Warning } from "../core/model.ts";
import { grouped, quote, quoteList } from "../core/text.ts";
import { fixedPart } from "../design/columns.ts";
import type { Aliases, Separation } from "../wasm/fit.ts";
import { cleanAliases, columnNorms } from "./aliases.ts";

/** A numeric column with more values than this is not described value by value. */
const FEW_VALUES = 12;
const MOST_CELLS_NAMED = 6;

/** By column, where each diverging coefficient goes: an infinity, or NaN if it is a difference of two that diverge. */
export function divergingColumns(
  { aliases, heading }: Separation,
  known: Aliases,
  part: LinearPart,
): Map<number, number> {
  const norms = columnNorms(part);
  const speeds = norms.map((norm, j) => Math.abs(heading[j]) * norm);
  const fastest = Math.max(...speeds);
  const limits = new Map<number, number>();
  for (const [column, direction] of cleanAliases(aliases, part)) {
    if (known.has(column)) continue;
    direction.forEach((entry, j) => {
      if (entry !== 0) limits.set(j, speeds[j] > 1e-4 * fastest ? heading[j] * Infinity : NaN);
    });
  }
  return new Map([...limits].sort(([a], [b]) => a - b));
}

/** The cells of some columns in which every row is loose, as text. Their rows are taken out of `unexplained`. */
function looseCells(
  names: readonly string[],
  frame: Frame,
  design: Design,
  loose: Int32Array,
  unexplained: Set<number>,
): string[] {
  const columns = names.map((name) => frame.columns.get(name)!);
  if (columns.some((column) => column.kind === "numeric" && new Set(column.values).size > FEW_VALUES)) return [];
  const label = (row: number): string => {
    const i = design.kept?.[row] ?? row;
    const values = columns.map((column) =>
      column.kind === "numeric" ? column.values[i] : quote(column.levels[column.codes[i]]),
    );
    return names.map((name, k) => `${quote(name)} is ${values[k]}`).join(" and ");
  };
  const key = (row: number): string => {
    const i = design.kept?.[row] ?? row;
    return columns.map((column) => (column.kind === "numeric" ? column.values[i] : column.codes[i])).join();
  };
  const cells = new Map<string, number>();
  for (const row of unexplained) cells.set(key(row), row);
  for (let row = 0; row < design.rows && cells.size > 0; row++) if (!loose[row]) cells.delete(key(row));
  for (const row of unexplained) if (cells.has(key(row))) unexplained.delete(row);
  return [...cells.values()].map(label);
}

function describeRows(spec: DesignSpec, frame: Frame, design: Design, zero: boolean, loose: Int32Array): string {
  const unexplained = new Set<number>();
  loose.forEach((isLoose, row) => isLoose && unexplained.add(row));
  if (unexplained.size === design.rows) return "in all rows";
  const { variables, terms } = fixedPart(spec, zero ? "zero" : "fixed");
  const places = terms.flatMap((term) => {
    const names = new Set(variables.flatMap(({ text, columns }) => (term.variables.includes(text) ? columns : [])));
    return looseCells([...names], frame, design, loose, unexplained).map((cell) => `where ${cell}`);
  });
  if (places.length > MOST_CELLS_NAMED)
    places.splice(MOST_CELLS_NAMED, Infinity, `in ${places.length - MOST_CELLS_NAMED} more such cells`);
  const [first] = unexplained;
  if (first !== undefined) {
    const row = (design.kept?.[first] ?? first) + 1;
    places.push(
      `in ${grouped(unexplained.size)} of the rows (the first is row ${row}), which the predictors single out`,
    );
  }
  return places.join(", and ");
}

function describeCause({ y, family }: Design, zero: boolean, loose: Int32Array): string {
  const counts = y!.filter((_, row) => loose[row]);
  const zeros = counts.every((count) => count === 0);
  if (zero)
    return zeros
      ? "Every count is 0"
      : counts.includes(0)
        ? "The zero component takes none or all of the zeros"
        : "No count is 0";
  if (zeros) return "Every count is 0";
  if (family === "binomial")
    return counts.includes(0) ? "The outcome is predicted perfectly" : "Every trial is a success";
  return "Every count is at the least that the family allows";
}

export function separationWarning(
  spec: DesignSpec,
  frame: Frame,
  design: Design,
  part: LinearPart,
  loose: Int32Array,
  columns: Iterable<number>,
): Warning {
  const zero = part === design.zero;
  const names = [...columns].map((column) => part.columns[column].name);
  const message =
    `${describeCause(design, zero, loose)} ${describeRows(spec, frame, design, zero, loose)}, so ` +
    `${zero ? "in the zero part " : ""}${quoteList(names)} ${names.length > 1 ? "have" : "has"} no finite estimate. ` +
    "The other estimates are valid. Test such an effect with a likelihood ratio, or merge or drop those rows' level.";
  return { code: "separation", message };
}
