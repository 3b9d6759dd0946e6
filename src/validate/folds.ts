// Which rows are left out together.
import type { Design, Labels } from "../core/design.ts";
import { CountmixError } from "../core/errors.ts";
import type { Frame } from "../core/frame.ts";
import { groupsOf } from "../core/nesting.ts";
import { grouped, quote, suggest } from "../core/text.ts";
import { sampleColumn } from "../inference/grid.ts";

/** Rows that stay together, numbered in the order in which they first appear, so that no model's coding matters. */
export interface Units {
  readonly codes: Int32Array;
  readonly count: number;
}

function numbered(values: Labels["codes"] | Float64Array): Units {
  const places = new Map<number, number>();
  const codes = Int32Array.from(values, (value) => places.get(value) ?? places.set(value, places.size).size - 1);
  return { codes, count: places.size };
}

/** `by` is a grouping factor of one of the designs, a column of one of the frames, or "rows". The designs share their rows. */
export function unitsBy(by: string, designs: readonly Design[], frames: readonly Frame[]): Units {
  const [design] = designs;
  const terms = designs.flatMap(({ random }) => random);
  const term = terms.find(({ group }) => group === by);
  if (term) return numbered(groupsOf(term).codes);
  if (by === "rows") return { codes: new Int32Array(design.rows).map((_, i) => i), count: design.rows };
  const frame = frames.find(({ columns }) => columns.has(by));
  if (!frame) {
    const known = new Set(["rows", ...frames.flatMap(({ columns }) => [...columns.keys()])]);
    const message = `by names ${quote(by)}, which the model does not use. ${suggest(by, [...known])} For another column, set data.`;
    throw new CountmixError("unknown-column", message, { option: "by", column: by });
  }
  if (frame.rows !== design.inputRows) {
    const message = `data has ${grouped(frame.rows)} rows, and the model was given ${grouped(design.inputRows)}. Pass the table that it was fitted to.`;
    throw new CountmixError("invalid-data", message, { option: "data" });
  }
  const column = sampleColumn({ frame, design }, by);
  const missing =
    column.kind === "numeric" ? column.values.findIndex(Number.isNaN) : column.codes.findIndex((code) => code < 0);
  if (missing < 0) return numbered(column.kind === "numeric" ? column.values : column.codes);
  const row = (design.kept?.[missing] ?? missing) + 1;
  const message = `${quote(by)} is missing in row ${row}, which therefore has no fold. Fill it in, or fit without that row.`;
  throw new CountmixError("invalid-data", message, { column: by, row });
}

/** A one-to-one scrambling of 32 bits. */
function scramble(word: number): number {
  word = Math.imul(word ^ (word >>> 16), 0x7feb352d);
  word = Math.imul(word ^ (word >>> 15), 0x846ca68b);
  return (word ^ (word >>> 16)) >>> 0;
}

/** Each row's fold, from 0. The units are shuffled, then dealt out in turn. */
export function dealFolds({ codes, count }: Units, folds: number, seed: number): Int32Array {
  const salt = scramble(scramble(Math.floor(seed / 2 ** 32)) ^ seed);
  const keys = new Uint32Array(count).map((_, unit) => scramble(scramble(unit) + salt));
  const order = new Int32Array(count).map((_, unit) => unit).sort((a, b) => keys[a] - keys[b]);
  const dealt = new Int32Array(count);
  order.forEach((unit, turn) => (dealt[unit] = turn % folds));
  return codes.map((unit) => dealt[unit]);
}
