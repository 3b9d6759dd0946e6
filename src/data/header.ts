// Finding the header among the first rows of a text file or a sheet.
import { CountmixError } from "../core/errors.ts";
import { quoteList } from "../core/text.ts";
import { MissingCodes, tidy } from "./cells.ts";
import { isDate } from "./dates.ts";
import { isNumeral } from "./numerals.ts";
import { setting } from "./read-options.ts";
import type { ReadOptions } from "./read-options.ts";

export interface Line {
  readonly line: number;
  readonly cells: readonly string[];
}

export interface Header {
  /** 0 if the file has none. */
  readonly line: number;
  /** The header as written. */
  readonly cells: readonly string[];
  /** By the position of a cell in a data row; empty where the header gives no name. */
  readonly names: readonly string[];
  /** How many cells a data row may have. The two differ when there are separators to spare at the ends of lines. */
  readonly fewest: number;
  readonly most: number;
}

const MOST_TITLE_ROWS = 60;
const ABSENT = new MissingCodes({});

export function isBlank(cells: readonly (string | number)[]): boolean {
  return cells.every((cell) => typeof cell === "string" && cell.trim() === "");
}

const isValue = (cell: string): boolean => isNumeral(cell) || isDate(cell);
const filled = ({ cells }: Line): number => cells.filter((cell) => cell !== "").length;
const extent = (cells: readonly string[]): number => cells.findLastIndex((cell) => cell !== "") + 1;

export function tidyLine(cells: readonly (string | number)[], line: number): Line {
  return { line, cells: cells.map((cell) => tidy(String(cell))) };
}

/** The commonest number of cells in a row, and how many rows have it. */
export function usualWidth(head: readonly Line[]): { width: number; rows: number } {
  const counts = new Map<number, number>();
  let usual = { width: 0, rows: 0 };
  for (const { cells } of head) {
    const rows = (counts.get(cells.length) ?? 0) + 1;
    counts.set(cells.length, rows);
    if (rows > usual.rows || (rows === usual.rows && cells.length > usual.width)) usual = { width: cells.length, rows };
  }
  return usual;
}

/** The index of a row of words that names the columns of the values below it, or -1. */
export function evidentHeader(head: readonly Line[]): number {
  const { width } = usualWidth(head);
  const isWords = ({ cells }: Line): boolean =>
    !cells.some((cell) => isValue(cell) || (cell !== "" && ABSENT.has(cell)));
  return head.slice(0, MOST_TITLE_ROWS).findIndex((row, index) => {
    const next = head[index + 1];
    if (!next || row.cells.length < width - 1 || extent(row.cells) > width || !isWords(row)) return false;
    if (isWords(next) && filled(next) > filled(row)) return false;
    if (isWords(next) && filled(next) === filled(row) && next.line > row.line + 1) return false;
    const below = head.slice(index + 1, index + 20);
    if (!below.some(({ cells }) => cells.some(isValue))) return false;
    // A title, or a note on the export, leaves most of the columns without a name.
    const widest = Math.max(...below.map(filled));
    const rowNames = row.cells[0] === "" && filled(row) === widest - 1;
    const named = rowNames || filled(row) >= widest || (filled(row) > 1 && 2 * filled(row) > widest);
    return named && !below.some((later) => isWords(later) && filled(later) > filled(row) + Number(rowNames));
  });
}

/** R's `write.table` starts each row with a unique name, and leaves that column out of the header. */
function hasRowNames(header: Line, body: readonly Line[]): boolean {
  const width = header.cells.length + 1;
  if (width < 3 || usualWidth(body).width !== width || !body.some(({ cells }) => cells[width - 1])) return false;
  const names = body.map(({ cells }) => cells[0]);
  if (new Set(names).size < names.length) return false;
  // A few numbers may well differ by chance.
  return names.length >= 20 || names.every((name, row) => row === 0 || !(Number(name) <= Number(names[row - 1])));
}

const kindOf = (cell: string): string =>
  /^(19|20)\d\d$/.test(cell) || isDate(cell) ? "time" : isNumeral(cell) ? "number" : "word";

/** Whether a row with values in it is like those below. A word above numbers, or a year above counts, is a name. */
function looksLikeData({ cells }: Line, below: readonly Line[]): boolean {
  if (cells.every((cell) => cell === "" || isValue(cell))) return true;
  const isName = (cell: string, position: number): boolean => {
    const others = below.map((row) => row.cells[position] ?? "").filter((other) => !ABSENT.hasAmongValues(other));
    const kind = ABSENT.hasAmongValues(cell) ? "number" : kindOf(cell);
    return kind !== "number" && others.length > 0 && others.every((other) => isValue(other) && kindOf(other) !== kind);
  };
  return cells.some(isValue) && !cells.some(isName);
}

function chooseHeader(head: readonly Line[], { headerRow }: ReadOptions): Line {
  if (headerRow === 0) return { line: 0, cells: [] };
  if (headerRow !== undefined) {
    if (head[0]?.line === headerRow) return head[0];
    const message = `Line ${headerRow} is empty, so headerRow cannot point to it. Give the line with the column names.`;
    throw new CountmixError("invalid-file", message, { line: headerRow, option: "headerRow" });
  }
  const wide = usualWidth(head).width > 1;
  const header = head[evidentHeader(head)] ?? head.find((row) => wide && filled(row) > 1) ?? head[0];
  if (!looksLikeData(header, head.slice(head.indexOf(header) + 1))) return header;
  throw new CountmixError(
    "ambiguous-file",
    `Line ${header.line} should name the columns, but it holds ${quoteList(header.cells, 4)}. If the file has no ` +
      `header, set ${setting("headerRow", 0)} and ${setting("names", ["first", "second"])}; if these are the ` +
      `names, set ${setting("headerRow", header.line)}.`,
    { line: header.line, option: "headerRow" },
  );
}

/** `head` holds the first rows that are not blank, from the stated header on if there is one. */
export function findHeader(head: readonly Line[], options: ReadOptions): Header {
  if (head.length === 0 && !options.headerRow) throw new CountmixError("invalid-file", "The file is empty.");
  const header = chooseHeader(head, options);
  const body = head.filter(({ line }) => line > header.line);
  const { width } = usualWidth(body);
  let names = header.cells;
  if (header.line === 0) names = Array.from({ length: width }, (_, index) => `column${index + 1}`);
  else if (hasRowNames(header, body)) names = ["", ...names];
  const fewest = extent(names);
  const padded = body.every(({ cells }) => cells.length !== width || extent(cells) <= names.length);
  const most = padded ? Math.max(width, names.length) : names.length;
  return { line: header.line, cells: header.cells, names, fewest, most };
}
