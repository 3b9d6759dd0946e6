// Ways to divide the rows: into bins of a covariate or of the counts, and into series.
import type { Design } from "../core/design.ts";
import { CountmixError } from "../core/errors.ts";
import type { Frame, FrameColumn } from "../core/frame.ts";
import { invalidOption } from "../core/options.ts";
import { grouped, quote, suggest } from "../core/text.ts";
import { readColumn } from "../data/frame-column.ts";
import type { Groups } from "../wasm/simulate.ts";
import type { DiagnoseOptions } from "./types.ts";

export const MOST_BINS = 12;
const MOST_COUNT_BINS = 60;

function fittedValues(values: ArrayLike<number>, { rows, kept }: Design): Float64Array {
  const taken = new Float64Array(rows);
  for (let i = 0; i < rows; i++) taken[i] = values[kept ? kept[i] : i];
  return taken;
}

/** The ranks, from 0, that end all but the last of `count` equal parts. */
export function cutRanks(rows: number, count: number): number[] {
  return Array.from({ length: count - 1 }, (_, k) => Math.ceil(((k + 1) * rows) / count) - 1);
}

/** Up to `count` bins of about equal size, which never part equal values. */
export function rangeBins(column: Float64Array, design: Design, count: number): Groups {
  const values = fittedValues(column, design);
  const sorted = values.slice().sort();
  const belowLargest = sorted.indexOf(sorted[design.rows - 1]) - 1;
  const ranks = belowLargest < 0 ? [] : cutRanks(design.rows, count);
  const cuts = [...new Set(ranks.map((rank) => sorted[Math.min(rank, belowLargest)]))];
  const codes = new Int32Array(design.rows);
  for (const cut of cuts) for (let i = 0; i < codes.length; i++) codes[i] += Number(values[i] > cut);
  return { codes, count: cuts.length + 1 };
}

/** A bin for each level, except that the rarest of many share one. */
export function levelBins(column: Int32Array, design: Design): Groups {
  const levels = fittedValues(column, design);
  const sizes: number[] = [];
  for (const level of levels) sizes[level] = (sizes[level] ?? 0) + 1;
  const common = sizes.flatMap((_, level) => level).sort((a, b) => sizes[b] - sizes[a]);
  const bins = new Int32Array(sizes.length);
  common.forEach((level, place) => (bins[level] = Math.min(place, MOST_BINS - 1)));
  return { codes: new Int32Array(levels).map((level) => bins[level]), count: Math.min(common.length, MOST_BINS) };
}

/** The first count of each bin. Bins widen in proportion to the count, by no more than their limited number demands. */
export function countBins(counts: Float64Array): number[] {
  let [least, most] = [Infinity, 0];
  for (const count of counts) [least, most] = [Math.min(least, count), Math.max(most, count)];
  for (let growth = 1e-12; ; growth *= 1.1) {
    const starts = least > 10 ? [0, least] : [0];
    for (let last = starts.at(-1)!; last <= most && starts.length < MOST_COUNT_BINS;) {
      starts.push((last += Math.max(1, Math.floor(last * growth))));
    }
    if (starts.at(-1)! > most) return starts;
  }
}

function orderColumn(order: NonNullable<DiagnoseOptions["order"]>, { rows, columns }: Frame): FrameColumn {
  if (typeof order !== "string") {
    if (order?.length === rows) return readColumn(order, "order");
    const requirement = `a column's name, or one value for each of the ${grouped(rows)} rows of the data`;
    throw invalidOption("order", requirement, order?.length === undefined ? order : `${order.length} values`);
  }
  const column = columns.get(order);
  if (column) return column;
  const message = `order names ${quote(order)}, which the model does not use and so has not kept. Give the column's values instead of its name. ${suggest(order, [...columns.keys()])}`;
  throw new CountmixError("unknown-column", message, { column: order, option: "order" });
}

/** The design rows in the order of time. Ties keep the order of the data. */
export function timeOrder(order: DiagnoseOptions["order"], frame: Frame, design: Design): Int32Array {
  const sequence = new Int32Array(design.rows).map((_, i) => i);
  if (order === undefined) return sequence;
  const column = orderColumn(order, frame);
  if (column.kind !== "numeric") {
    const message = "order must hold numbers or dates, since labels have no order in time.";
    throw new CountmixError("invalid-option", message, { option: "order" });
  }
  const times = fittedValues(column.values, design);
  const blank = times.findIndex(Number.isNaN);
  if (blank < 0) return sequence.sort((a, b) => times[a] - times[b] || a - b);
  const row = (design.kept?.[blank] ?? blank) + 1;
  const message = `order is missing in row ${row}. Give every fitted row a value.`;
  throw new CountmixError("invalid-data", message, { option: "order", row });
}

/** For each row, the one before it in its group, or -1. */
export function previousRows(sequence: Int32Array, { codes, count }: Groups): Int32Array {
  const latest = new Int32Array(count).fill(-1);
  const previous = new Int32Array(sequence.length);
  for (const row of sequence) {
    previous[row] = latest[codes[row]];
    latest[codes[row]] = row;
  }
  return previous;
}
