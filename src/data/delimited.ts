// CSV and its relatives, a piece at a time: a large file is longer than a string can be.
import Papa from "papaparse";
import { CountmixError } from "../core/errors.ts";
import type { RawTable } from "./cells.ts";
import { headOf, readGrid } from "./grid.ts";
import type { Batch, Grid } from "./grid.ts";
import { evidentHeader, usualWidth } from "./header.ts";
import type { Line } from "./header.ts";
import { provenMarks } from "./numerals.ts";
import { setting } from "./read-options.ts";
import type { DecimalMark, ReadOptions } from "./read-options.ts";

const PIECE = 1 << 16;
// Commas come after tabs and semicolons because they are also common inside cells.
const DELIMITERS = ["\t", ";", ",", "|", " "];

function countLines(text: string): number {
  let count = 0;
  for (let at = text.indexOf("\n"); at >= 0; at = text.indexOf("\n", at + 1)) count++;
  return count;
}

/** The text in pieces, with every line ending in \n. */
function* pieces(source: string | Uint8Array, encoding: string, fatal = true): Generator<string> {
  const decoder = new TextDecoder(encoding, { fatal });
  let afterReturn = false;
  for (let start = 0; start < source.length; start += PIECE) {
    const end = start + PIECE;
    const text: string =
      typeof source === "string"
        ? source.slice(start === 0 && source[0] === "\ufeff" ? 1 : start, end)
        : decoder.decode(source.subarray(start, end), { stream: true });
    const rest = afterReturn && text[0] === "\n" ? text.slice(1) : text;
    afterReturn = text.endsWith("\r");
    yield rest.includes("\r") ? rest.replace(/\r\n?/g, "\n") : rest;
  }
  // Fails if the bytes stop in the middle of a character.
  yield decoder.decode();
}

function wrongEncoding(encoding: string, line: number): CountmixError {
  return new CountmixError(
    "invalid-file",
    `Line ${line} has bytes that are not ${encoding} text. Save the file as UTF-8, or give its encoding: Excel on ` +
      `Windows often writes ${setting("encoding", "windows-1252")}, or ${setting("encoding", "utf-16le")} for ` +
      `"Unicode Text".`,
    { line, option: "encoding" },
  );
}

function* checkedPieces(source: string | Uint8Array, encoding: string): Generator<string> {
  try {
    yield* pieces(source, encoding);
  } catch {
    // The decoder does not say where it failed, but without `fatal` it marks the place.
    let line = 1;
    for (const piece of pieces(source, encoding, false)) {
      const [before, after] = piece.split("\ufffd", 2);
      line += countLines(before);
      if (after !== undefined) break;
    }
    throw wrongEncoding(encoding, line);
  }
}

/** papaparse takes a quotation mark after a space for part of the cell. */
function unpadQuotes(text: string, delimiter: string): string {
  if (delimiter === " " || !text.includes(' "')) return text;
  const code = delimiter.charCodeAt(0).toString(16).padStart(4, "0");
  return text.replace(new RegExp(String.raw`(^|[\n\u${code}]) *("[^"]*(?:""[^"]*)*"?)`, "g"), "$1$2");
}

function badQuotes(line: number): CountmixError {
  return new CountmixError(
    "invalid-file",
    `Line ${line} has a cell that opens with a quotation mark but does not close with one. Close it, and double any ` +
      `quotation mark inside it; or set delimiter, if the cells are separated in an unusual way.`,
    { line, option: "delimiter" },
  );
}

function* batches(text: Iterable<string>, delimiter: string): Generator<Batch> {
  let line = 1;
  let pending = "";
  let unfinished = 0;

  function* parse(more: boolean): Generator<Batch> {
    const input = unpadQuotes(pending, delimiter);
    const quoted = input.includes('"');
    const parser = new Papa.Parser({ delimiter, newline: "\n", fastMode: !quoted });
    const { data, errors, meta }: Papa.ParseResult<string[]> = parser.parse(input, 0, more);
    // In fast mode the cursor also passes an unfinished row.
    pending = input.slice(quoted ? meta.cursor : input.lastIndexOf("\n") + 1);
    unfinished = pending.length;
    const broken = errors.find(({ row }) => row! < data.length)?.row;
    const rows = broken === undefined ? data : data.slice(0, broken);
    const multiline = quoted && countLines(input) !== rows.length;
    const lines = [];
    for (const cells of rows) {
      lines.push(line++);
      if (multiline) for (const cell of cells) line += countLines(cell);
    }
    yield { rows, lines };
    if (broken !== undefined) throw badQuotes(line);
  }

  for (const piece of text) {
    pending += piece;
    // Waiting until an unfinished row has doubled keeps the time linear when a quotation never closes.
    if (pending.length >= 2 * unfinished) yield* parse(true);
  }
  pending += "\n";
  yield* parse(false);
}

/** The text with its first pieces joined, so that the first has more than `least` lines or else is all of it. */
function* withLongStart(text: Iterable<string>, least: number): Generator<string> {
  let start: string | undefined = "";
  let lines = 0;
  for (const piece of text) {
    if (start === undefined) yield piece;
    else {
      start += piece;
      lines += countLines(piece);
      if (lines <= least) continue;
      yield start;
      start = undefined;
    }
  }
  if (start !== undefined) yield `${start}\n`;
}

/** The first batch is parsed only once: choosing the delimiter, finding the header and reading all start with it. */
function keepingFirst(open: () => Generator<Batch>): Grid {
  let unread: Generator<Batch> | undefined = open();
  const first: Batch = unread.next().value;
  return function* () {
    yield first;
    const rest = unread ?? open();
    if (!unread) rest.next();
    unread = undefined;
    yield* rest;
  };
}

interface Split {
  readonly delimiter: string;
  readonly grid: Grid;
}

function chooseDelimiter(start: string, options: ReadOptions, split: (delimiter: string) => Split): Split {
  let best: Split | undefined;
  let bestRows = 0;
  for (const delimiter of DELIMITERS) {
    if (!start.includes(delimiter) || (delimiter === " " && best)) continue;
    const trial = split(delimiter);
    // With the wrong delimiter, going past the first batch may throw.
    const [first] = trial.grid();
    const head = headOf([first], options);
    const { width, rows } = usualWidth(head);
    if (width < 2) continue;
    const header = head[evidentHeader(head)];
    if (header && header.cells.length > 1 && head.indexOf(header) + rows >= 0.8 * head.length - 1) return trial;
    if (rows > bestRows && delimiter !== " ") [best, bestRows] = [trial, rows];
  }
  return best ?? split(",");
}

/** Semicolons are used where the decimal comma is usual, so with them no mark goes without saying. */
function decimalOf(body: readonly Line[], delimiter: string): DecimalMark | undefined {
  const marks = provenMarks(body.map(({ cells }) => cells));
  if (marks.length === 1) return marks[0];
  return delimiter === "," || (marks.length === 0 && delimiter !== ";") ? "." : undefined;
}

export function readDelimited(source: string | Uint8Array, options: ReadOptions): RawTable {
  const encoding = options.encoding ?? "UTF-8";
  const text = (): Iterable<string> => withLongStart(checkedPieces(source, encoding), (options.headerRow ?? 0) + 100);
  const [start] = text();
  if (/^[^\0\n]?\0[^\0]\0/.test(start)) throw wrongEncoding(encoding, 1);
  const split = (delimiter: string): Split => ({ delimiter, grid: keepingFirst(() => batches(text(), delimiter)) });
  const { delimiter, grid } = options.delimiter ? split(options.delimiter) : chooseDelimiter(start, options, split);
  return { format: "text", delimiter, ...readGrid(grid, options, (body) => decimalOf(body, delimiter)) };
}
