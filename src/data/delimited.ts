// CSV and its relatives, a piece at a time: a large file is longer than a string can be.
import Papa from "papaparse";
import { CountmixError } from "../core/errors.ts";
import { MAX_FILE_COLUMNS, MAX_LINE_LENGTH, MAX_ROWS, checkLimit } from "../core/limits.ts";
import type { RawTable } from "./cells.ts";
import { PIECE, headOf, readGrid } from "./grid.ts";
import type { GridRows } from "./grid.ts";
import { evidentHeader, usualWidth } from "./header.ts";
import type { Line } from "./header.ts";
import { provenMarks } from "./numerals.ts";
import { setting } from "./read-options.ts";
import type { DecimalMark, ReadOptions } from "./read-options.ts";

// Commas come after tabs and semicolons because they are also common inside cells.
const DELIMITERS = ["\t", ";", ",", "|", " "];

/** Counts no further than is needed to refuse a file. */
function countLines(text: string | Uint8Array): number {
  const end = (typeof text === "string" ? "\n" : 10) as never;
  let count = 0;
  for (let at = text.indexOf(end); at >= 0 && count < 2 * MAX_ROWS; at = text.indexOf(end, at + 1)) count++;
  return count;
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

/** The text in pieces, with every line ending in \n. */
function* pieces(source: string | Uint8Array, encoding: string): Generator<string> {
  const decoder = new TextDecoder(encoding, { fatal: true });
  let afterReturn = false;
  for (let start = 0; start < source.length; start += PIECE) {
    const end = start + PIECE;
    let text: string;
    if (typeof source === "string") text = source.slice(start === 0 && source[0] === "\ufeff" ? 1 : start, end);
    else {
      try {
        text = decoder.decode(source.subarray(start, end), { stream: true });
        if (end >= source.length) text += decoder.decode();
      } catch {
        // The decoder does not say where it failed, but without `fatal` it marks the place.
        const from = Math.max(0, start - PIECE);
        const marked = new TextDecoder(encoding).decode(source.subarray(from, end));
        const before = marked.slice(0, marked.indexOf("\ufffd", from && 4));
        throw wrongEncoding(encoding, 1 + countLines(source.subarray(0, from)) + countLines(before));
      }
    }
    const rest = afterReturn && text[0] === "\n" ? text.slice(1) : text;
    afterReturn = text.endsWith("\r");
    yield rest.replace(/\r\n?/g, "\n");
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

function* batches(text: Iterable<string>, delimiter: string, size: number): Generator<GridRows> {
  let [line, pending, unfinished, done] = [1, "", 0, 0];

  function* parse(more: boolean): Generator<GridRows> {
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
      checkLimit(cells.length, MAX_FILE_COLUMNS, "cells on one line", "Save fewer columns.", { line });
      lines.push(line++);
      if (multiline) for (const cell of cells) line += countLines(cell);
    }
    yield { rows, lines, share: Math.min(done / size, 1) };
    if (broken !== undefined) throw badQuotes(line);
  }

  for (const piece of text) {
    pending += piece;
    done += PIECE;
    // Waiting until an unfinished row has doubled keeps the time linear when a quotation never closes.
    if (pending.length >= 2 * unfinished || pending.length > MAX_LINE_LENGTH) yield* parse(true);
    if (unfinished > MAX_LINE_LENGTH && pending.includes("\n")) throw badQuotes(line);
    checkLimit(unfinished, MAX_LINE_LENGTH, "characters on one line", "Check that the file is a table.", { line });
  }
  pending += "\n";
  yield* parse(false);
}

/** The first rows, as far as they can be split: the wrong delimiter may leave a quotation open. */
function* leniently(rows: Iterable<GridRows>): Generator<GridRows> {
  try {
    yield* rows;
  } catch (error) {
    if ((error as CountmixError).details?.option !== "delimiter") throw error;
  }
}

function chooseDelimiter(split: (delimiter: string) => Iterable<GridRows>, options: ReadOptions): string {
  let [best, bestRows] = [",", 0];
  for (const delimiter of DELIMITERS) {
    if (delimiter === " " && bestRows > 0) break;
    const head = headOf(leniently(split(delimiter)), options);
    const { width, rows } = usualWidth(head);
    if (width < 2) continue;
    const header = head[evidentHeader(head)];
    if (header && header.cells.length > 1 && head.indexOf(header) + rows >= 0.8 * head.length - 1) return delimiter;
    if (rows > bestRows && delimiter !== " ") [best, bestRows] = [delimiter, rows];
  }
  return best;
}

/**
 * Semicolons are used where the decimal comma is usual, so with them no mark goes without saying. Without them, 1,2 in
 * one column may be a list, and says nothing about 12,000 in another.
 */
function decimalOf(body: readonly Line[], delimiter: string): DecimalMark | undefined {
  const marks = provenMarks(body.flatMap(({ cells }) => cells));
  if (delimiter === ";") return marks.length === 1 ? marks[0] : undefined;
  return marks.includes(",") && (delimiter !== "," || marks.length === 1) ? undefined : ".";
}

export function readDelimited(
  source: string | Uint8Array,
  options: ReadOptions,
  report: (share: number) => void,
): RawTable {
  const encoding = options.encoding ?? "UTF-8";
  const [start = ""] = pieces(source, encoding);
  if (/^[^\0\n]?\0[^\0]\0/.test(start)) throw wrongEncoding(encoding, 1);
  // In UTF-16, the byte of a line's end is also part of other characters.
  const lines = /16/.test(encoding) ? 0 : countLines(source);
  checkLimit(lines - (options.headerRow ?? 1), MAX_ROWS, "lines in the file", "Use a sample of the groups.");
  const split = (delimiter: string): Iterable<GridRows> => batches(pieces(source, encoding), delimiter, source.length);
  const delimiter = options.delimiter ?? chooseDelimiter(split, options);
  const table = readGrid(
    () => split(delimiter),
    options,
    (body) => decimalOf(body, delimiter),
    report,
    lines,
  );
  return { format: "text", delimiter, ...table };
}
