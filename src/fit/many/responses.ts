// The option `responses` of `fitMany`, checked and copied on the caller's thread.
import { isList, take } from "../../core/arrays.ts";
import { CountmixError } from "../../core/errors.ts";
import type { Data } from "../../core/frame.ts";
import { invalidOption } from "../../core/options.ts";
import { grouped, quote } from "../../core/text.ts";
import { toFrame } from "../../data/frame.ts";

/** Response k has `counts[j]` in row `rows[j]` for j from `starts[k]` up to `starts[k + 1]`, and 0 elsewhere. Rows count from 0. */
export interface SparseCounts {
  readonly names: readonly string[];
  readonly starts: ArrayLike<number>;
  readonly rows: ArrayLike<number>;
  readonly counts: ArrayLike<number>;
}

/** One response. Without `rows` it has a count for every row. */
export interface Counts {
  readonly name: string;
  readonly rows?: Int32Array;
  readonly counts: Float64Array;
}

/** Columns are copied a few at a time, so that sparse ones are never all held whole. */
const COLUMNS_AT_ONCE = 64;

function refusal(message: string): CountmixError {
  return new CountmixError("invalid-option", message, { option: "responses" });
}

function checkNames(names: unknown): readonly string[] {
  if (!Array.isArray(names) || names.length === 0 || names.some((name) => typeof name !== "string"))
    throw invalidOption("responses", "the names of some columns, or { names, starts, rows, counts }", names);
  const seen = new Set<string>();
  const twice = names.find((name) => seen.size === seen.add(name).size);
  if (twice !== undefined) throw refusal(`Two responses are called ${quote(twice)}. Give each a name of its own.`);
  return names;
}

/** The smaller of the two forms: a sparse count takes 12 bytes, and a dense one 8. `rows` is scratch. */
function compressed(name: string, values: Float64Array, rows: Int32Array): Counts {
  let length = 0;
  for (let i = 0; i < values.length; i++) {
    rows[length] = i;
    length += +(values[i] !== 0);
  }
  if (3 * length > 2 * values.length) return { name, counts: values };
  const own = rows.slice(0, length);
  return { name, rows: own, counts: take(values, own) };
}

function fromColumns(names: readonly string[], data: Data, size: number): Counts[] {
  const scratch = new Int32Array(size);
  const responses: Counts[] = [];
  for (let first = 0; first < names.length; first += COLUMNS_AT_ONCE) {
    for (const [name, column] of toFrame(data, names.slice(first, first + COLUMNS_AT_ONCE)).columns) {
      let values: Float64Array | undefined;
      if (column.kind === "numeric") values = column.values;
      else if (column.logical || !column.levels.length)
        values = Float64Array.from(column.codes, (code) => (code < 0 ? NaN : code));
      if (values?.length !== size) {
        const message = `The response ${quote(name)} must be a column of numbers, one for each of the ${grouped(size)} rows.`;
        throw new CountmixError("invalid-data", message, { column: name });
      }
      responses.push(compressed(name, values, scratch));
    }
  }
  return responses;
}

function fromSparse({ names, starts, rows, counts }: SparseCounts, size: number): Counts[] {
  checkNames(names);
  if (![starts, rows, counts].every(isList) || rows.length !== counts.length)
    throw refusal("Sparse responses need the arrays starts, rows and counts, the last two equally long.");
  if (starts.length !== names.length + 1 || starts[0] !== 0 || starts[names.length] !== rows.length)
    throw refusal("starts must have one entry more than names, and run from 0 to the length of counts.");
  const lastSeen = new Int32Array(size).fill(-1);
  return names.map((name, k) => {
    const [start, length] = [starts[k], starts[k + 1] - starts[k]];
    if (!(Number.isInteger(length) && length >= 0 && length <= size))
      throw refusal(
        `At ${quote(name)}, starts must rise by a whole number from 0 to ${grouped(size)}, the data's rows.`,
      );
    const own = { name, rows: new Int32Array(length), counts: new Float64Array(length) };
    for (let j = 0; j < length; j++) {
      const [row, count] = [rows[start + j], counts[start + j] ?? NaN];
      if (!(lastSeen[row] < k))
        throw refusal(
          `${quote(name)} has a count in row ${quote(row)}. Rows run from 0 to ${size - 1}, each at most once.`,
        );
      lastSeen[row] = k;
      own.rows[j] = row;
      own.counts[j] = Number(count);
    }
    return own;
  });
}

/** `size` is the number of rows in the data. */
export function readResponses(responses: readonly string[] | SparseCounts, data: Data, size: number): Counts[] {
  const isSparse = typeof responses === "object" && responses !== null && "names" in responses;
  return isSparse ? fromSparse(responses, size) : fromColumns(checkNames(responses), data, size);
}
