// Sparse counts in Matrix Market's coordinate format, as single-cell pipelines write them.
import { Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import { CountmixError } from "../core/errors.ts";
import { checkLimit } from "../core/limits.ts";
import { grouped, printable } from "../core/text.ts";
import type { SparseCounts } from "../fit/many/responses.ts";
import { readInput } from "./files.ts";

const BANNER = /^%%MatrixMarket\s+matrix\s+coordinate\s+(integer|real)\s+general/i;
const PIECE_BYTES = 1 << 20;
/** Each takes about 2 kB of results, so that more would not fit in memory. */
const MAX_RESPONSES = 1_000_000;

function refusal(path: string, problem: string): CountmixError {
  return new CountmixError("invalid-file", `Cannot use "${printable(path)}": ${problem}.`);
}

/** The lines that are not empty, a piece of the file at a time: the whole may be longer than a string can be. */
async function* linesOf(path: string, bytes: Uint8Array): AsyncGenerator<string[]> {
  const pieces = Array.from({ length: Math.ceil(bytes.length / PIECE_BYTES) }, (_, k) =>
    bytes.subarray(k * PIECE_BYTES, (k + 1) * PIECE_BYTES),
  );
  const isGzip = bytes[0] === 0x1f && bytes[1] === 0x8b;
  const decoder = new TextDecoder();
  let rest = "";
  try {
    for await (const piece of isGzip ? Readable.from(pieces).pipe(createGunzip()) : pieces) {
      const lines = (rest + decoder.decode(piece, { stream: true })).split("\n");
      rest = lines.pop()!;
      yield lines.map((line) => line.trim()).filter(Boolean);
    }
  } catch {
    throw refusal(path, "it is damaged, or cut short");
  }
  if (rest.trim()) yield [rest.trim()];
}

async function readNames(path: string, count: number): Promise<string[]> {
  const names: string[] = [];
  for await (const lines of linesOf(path, await readInput(path)))
    for (const line of lines) names.push(line.split("\t")[0]);
  if (names.length === count) return names;
  throw refusal(
    path,
    `it has ${grouped(names.length)} lines, but the matrix has ${grouped(count)} rows. Give one name a line, with no header`,
  );
}

/** Gives each entry to `take`, counting from 0, and returns the number of responses. */
async function scan(
  path: string,
  bytes: Uint8Array,
  size: number,
  take: (response: number, row: number, count: number) => void,
): Promise<number> {
  let [seen, shape, isFirst]: [number, number[] | undefined, boolean] = [0, undefined, true];
  for await (const lines of linesOf(path, bytes)) {
    for (const line of lines) {
      if (isFirst && !BANNER.test(line)) throw refusal(path, "it is not a general Matrix Market file of coordinates");
      isFirst = false;
      if (line[0] === "%") continue;
      const numbers = line.split(/\s+/).map(Number);
      if (!shape) {
        shape = numbers;
        if (shape[1] === size) continue;
        throw refusal(
          path,
          `it has ${grouped(shape[1])} columns, and needs one for each of the data's ${grouped(size)} rows`,
        );
      }
      const isPlace = (axis: number): boolean =>
        Number.isInteger(numbers[axis]) && numbers[axis] >= 1 && numbers[axis] <= shape![axis];
      if (numbers.length !== 3 || !isPlace(0) || !isPlace(1))
        throw refusal(path, `entry ${grouped(seen + 1)} is not a row and a column of the matrix, and a count`);
      take(numbers[0] - 1, numbers[1] - 1, numbers[2]);
      seen++;
    }
  }
  if (seen === shape?.[2]) return shape[0];
  throw refusal(path, `it has ${grouped(seen)} entries, which is not what its header says. It may be cut short`);
}

/** The matrix has a column for each of the data's `size` rows. One pass counts the entries, and a second places them. */
export async function readMatrix(path: string, namesPath: string | undefined, size: number): Promise<SparseCounts> {
  const bytes = await readInput(path);
  const lengths = new Map<number, number>();
  const responses = await scan(path, bytes, size, (k) => lengths.set(k, (lengths.get(k) ?? 0) + 1));
  checkLimit(responses, MAX_RESPONSES, "responses", "Split the matrix.");
  const names =
    namesPath === undefined
      ? Array.from({ length: responses }, (_, k) => `${k + 1}`)
      : await readNames(namesPath, responses);
  const starts = new Float64Array(responses + 1);
  for (let k = 0; k < responses; k++) starts[k + 1] = starts[k] + (lengths.get(k) ?? 0);
  const [rows, counts, next] = [new Int32Array(starts[responses]), new Float64Array(starts[responses]), starts.slice()];
  await scan(path, bytes, size, (k, row, count) => {
    rows[next[k]] = row;
    counts[next[k]++] = count;
  });
  return { names, starts, rows, counts };
}
