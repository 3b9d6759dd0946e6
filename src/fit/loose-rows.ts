// Saying, in the user's columns, which rows have their predictor at infinity.
import type { Design, DesignSpec } from "../core/design.ts";
import { isTruncated } from "../core/family.ts";
import type { Frame, FrameColumn } from "../core/frame.ts";
import type { PartName } from "../core/parts.ts";
import { grouped, quote } from "../core/text.ts";
import { fixedPart } from "../design/columns.ts";

/** A numeric column with more values than this is not described value by value. */
const FEW_VALUES = 12;
const MOST_CELLS_NAMED = 6;

/** The state of an input row. It is 0 for one that has no bearing on this part of the model, or is already described. */
const HELD = 1;
const LOOSE = 2;

function valuesOf(column: FrameColumn): Float64Array | Int32Array {
  return column.kind === "numeric" ? column.values : column.codes;
}

/** A number for each row's cell of these columns; nothing if one of them is continuous. */
function cellsOf(columns: readonly FrameColumn[], states: Uint8Array): Float64Array | undefined {
  const cells = new Float64Array(states.length);
  for (const column of columns) {
    const values = valuesOf(column);
    const radix = column.kind === "numeric" ? FEW_VALUES : column.levels.length;
    const digits = new Map<number, number>();
    for (let i = 0; i < states.length; i++) {
      if (states[i] === 0) continue;
      if (!digits.has(values[i])) digits.set(values[i], digits.size);
      if (digits.size > radix) return undefined;
      cells[i] = cells[i] * radix + digits.get(values[i])!;
    }
  }
  return cells;
}

/** One row of each cell that has loose rows and no held one. The rows of those cells then count as described. */
function takeCells(cells: Float64Array, states: Uint8Array): number[] {
  const found = new Map<number, number>();
  for (let i = 0; i < states.length; i++) if (states[i] === LOOSE) found.set(cells[i], i);
  for (let i = 0; i < states.length; i++) if (states[i] === HELD) found.delete(cells[i]);
  for (let i = 0; i < states.length; i++) if (found.has(cells[i])) states[i] = 0;
  return [...found].sort(([a], [b]) => a - b).map(([, row]) => row);
}

/** If every loose row lies outside the range of the held ones, says on which sides; they then count as described. */
function takeEnds(values: ArrayLike<number>, states: Uint8Array): string[] {
  let [least, most] = [Infinity, -Infinity];
  for (let i = 0; i < states.length; i++) {
    if (states[i] !== HELD) continue;
    least = Math.min(least, values[i]);
    most = Math.max(most, values[i]);
  }
  let [below, above] = [false, false];
  for (let i = 0; i < states.length; i++) {
    if (states[i] !== LOOSE) continue;
    if (values[i] < least) below = true;
    else if (values[i] > most) above = true;
    else return [];
  }
  for (let i = 0; i < states.length; i++) if (states[i] === LOOSE) states[i] = 0;
  return [...(below ? [`below ${least}`] : []), ...(above ? [`above ${most}`] : [])];
}

/** The places that one term's columns account for. */
function takePlaces(names: readonly string[], frame: Frame, states: Uint8Array): string[] {
  const columns = names.map((name) => frame.columns.get(name)!);
  const cells = cellsOf(columns, states);
  if (!cells) {
    const ends = names.length === 1 ? takeEnds(valuesOf(columns[0]), states) : [];
    return ends.map((end) => `where ${quote(names[0])} is ${end}`);
  }
  return takeCells(cells, states).map((row) => {
    const values = columns.map((c) => (c.kind === "numeric" ? c.values[row] : quote(c.levels[c.codes[row]])));
    return `where ${names.map((name, k) => `${quote(name)} is ${values[k]}`).join(" and ")}`;
  });
}

export function describeLooseRows(
  spec: DesignSpec,
  frame: Frame,
  { rows, kept, y, family }: Design,
  part: PartName,
  loose: Int32Array,
): string {
  const states = new Uint8Array(frame.rows);
  // The zeros of a hurdle model have no bearing on its count part.
  const skipsZeros = part !== "zero" && isTruncated(family);
  for (let row = 0; row < rows; row++) {
    if (!skipsZeros || y![row] > 0) states[kept?.[row] ?? row] = loose[row] ? LOOSE : HELD;
  }
  if (!states.includes(HELD)) return "in all rows";
  const { variables, terms } = fixedPart(spec, part);
  const places = terms.flatMap((term) => {
    const names = new Set(variables.flatMap(({ text, columns }) => (term.variables.includes(text) ? columns : [])));
    return states.includes(LOOSE) ? takePlaces([...names], frame, states) : [];
  });
  if (places.length > MOST_CELLS_NAMED)
    places.splice(MOST_CELLS_NAMED, Infinity, `in ${places.length - MOST_CELLS_NAMED} more such cells`);
  const first = states.indexOf(LOOSE);
  if (first >= 0) {
    const count = grouped(states.filter((state) => state === LOOSE).length);
    places.push(`in ${count} of the rows (the first is row ${first + 1}), which the predictors single out`);
  }
  return places.join(", and ");
}
