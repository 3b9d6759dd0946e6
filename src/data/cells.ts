// One column's cells, held compactly until the column rules have seen them all.
import type { CountmixError } from "../core/errors.ts";
import { MAX_CELLS, MAX_ROWS, checkLimit } from "../core/limits.ts";
import { parseIsoDate } from "./dates.ts";
import { checkLevelCount } from "./frame-column.ts";
import { PlainNumbers } from "./numerals.ts";
import type { DecimalMark, ReadOptions } from "./read-options.ts";

/** Cells whose meaning is beyond doubt. NaN is missing. */
export interface Values {
  readonly type: "number" | "date";
  readonly values: Float64Array;
}

/** Each different cell once, with the line where it first occurs. A code indexes `cells`; -1 is missing. */
export interface Spellings {
  readonly type?: undefined;
  readonly cells: readonly string[];
  readonly lines: readonly number[];
  readonly codes: Int32Array;
}

export interface RawColumn {
  readonly name: string;
  readonly content: Values | Spellings | CountmixError;
  /** The file itself says that this column is text, so digits in it are labels. */
  readonly declaredText?: boolean;
}

/** What a reader of any format hands to the column rules. */
export interface RawTable {
  readonly format: "text" | "xlsx" | "parquet" | "arrow";
  readonly rows: number;
  readonly columns: readonly RawColumn[];
  /** The decimal mark, where the options or the file as a whole settle it. */
  readonly decimal?: DecimalMark;
  readonly delimiter?: string;
  readonly headerRow?: number;
  readonly sheet?: string;
  readonly sheets?: readonly string[];
}

export function checkTableSize(rows: number, columns: number): void {
  checkLimit(rows, MAX_ROWS, "rows in the file", "Use a sample of the groups.");
  checkLimit(rows * columns, MAX_CELLS, "cells to read", "Read fewer columns.", { option: "columns" });
}

const SPACE = 32;
const TILDE = 126;

const DEFAULT_MISSING = ["NA", "N/A", "n/a", "#N/A", "."];
// These could be real labels, so they are missing only among numbers, dates and booleans.
const MISSING_VALUE = /^(nan?|n\/a|n\.a\.|<na>|nat|null|\\N)$/i;

export class MissingCodes {
  private readonly codes: Set<string>;
  private readonly longest: number;
  private readonly defaults: boolean;

  constructor({ missing = [], defaultMissing = true }: ReadOptions) {
    this.defaults = defaultMissing;
    this.codes = new Set(["", ...missing.map(tidy), ...(defaultMissing ? DEFAULT_MISSING : [])]);
    this.longest = [...this.codes].reduce((most, code) => Math.max(most, code.length), 0);
  }

  has(cell: string): boolean {
    return cell.length <= this.longest && this.codes.has(cell);
  }

  hasAmongValues(cell: string): boolean {
    return this.has(cell) || (this.defaults && cell.length <= 4 && MISSING_VALUE.test(cell));
  }
}

/** Whether the cell is printable ASCII with no padding. For text this short, a loop beats a regular expression. */
export function isBare(cell: string): boolean {
  const last = cell.length - 1;
  for (let i = 0; i <= last; i++) {
    const code = cell.charCodeAt(i);
    if (code < SPACE || code > TILDE || (code === SPACE && (i === 0 || i === last))) return false;
  }
  return true;
}

/** A cell without the differences that nobody can see: padding, kinds of space, and how accents are stored. */
export function tidy(cell: string): string {
  if (isBare(cell)) return cell;
  return cell
    .replace(/[\0\u200b\ufeff]/g, "")
    .replace(/\p{Zs}/gu, " ")
    .trim()
    .normalize("NFC");
}

/** Small, because a file may have very many columns and few rows. */
const FIRST_ROWS = 64;

function doubled<T extends Float64Array | Int32Array>(array: T): T {
  const larger = new (array.constructor as new (length: number) => T)(2 * array.length);
  larger.set(array);
  return larger;
}

/** Collects any cells, at the cost of a dictionary. */
export class SpellingCollector {
  private readonly name: string;
  private readonly missing: MissingCodes;
  private readonly known = new Map<string, number>();
  private readonly cells: string[] = [];
  private readonly lines: number[] = [];
  private codes: Int32Array;
  private rows: number;
  private previous = "";
  private previousCode = -1;

  /** The first `missingRows` rows are missing. */
  constructor(name: string, missing: MissingCodes, missingRows = 0) {
    this.name = name;
    this.missing = missing;
    this.rows = missingRows;
    this.codes = new Int32Array(missingRows + FIRST_ROWS).fill(-1);
  }

  add(cell: string, line: number): void {
    if (cell !== this.previous) {
      this.previous = cell;
      this.previousCode = this.known.get(cell) ?? this.learn(cell, line);
    }
    if (this.rows === this.codes.length) this.codes = doubled(this.codes);
    this.codes[this.rows++] = this.previousCode;
  }

  private learn(raw: string, line: number): number {
    checkLevelCount(this.cells.length, this.name);
    const cell = tidy(raw);
    let code = -1;
    if (cell !== raw) code = this.known.get(cell) ?? this.learn(cell, line);
    else if (!this.missing.has(cell)) {
      code = this.cells.push(cell) - 1;
      this.lines.push(line);
    }
    this.known.set(raw, code);
    return code;
  }

  finish(): Spellings {
    return { cells: this.cells, lines: this.lines, codes: this.codes.subarray(0, this.rows) };
  }
}

/** Collects plain numbers or ISO dates, without keeping their text. */
export class ValueCollector {
  private readonly numbers: PlainNumbers;
  private readonly missing: MissingCodes;
  private values = new Float64Array(FIRST_ROWS);
  private type: Values["type"] | undefined;
  rows = 0;

  constructor(mark: DecimalMark | undefined, missing: MissingCodes) {
    this.numbers = new PlainNumbers(mark);
    this.missing = missing;
  }

  /** Whether every cell so far was missing, so that no text has been lost. */
  get blank(): boolean {
    return this.type === undefined;
  }

  /** False if the cell does not belong here. */
  add(cell: string): boolean {
    let value = this.type === "number" ? this.numbers.read(cell) : NaN;
    if (Number.isNaN(value)) {
      const trimmed = cell.trim();
      value = this.read(trimmed);
      const absent = this.blank ? this.missing.has(trimmed) : this.missing.hasAmongValues(trimmed);
      if (absent) value = NaN;
      else if (Number.isNaN(value)) return false;
    }
    if (this.rows === this.values.length) this.values = doubled(this.values);
    this.values[this.rows++] = value;
    return true;
  }

  private read(cell: string): number {
    if (this.type === "date") return parseIsoDate(cell);
    const value = this.numbers.read(cell);
    if (this.type === "number") return value;
    if (!Number.isNaN(value)) this.type = "number";
    // Dates without times repeat, so a dictionary is quicker for them.
    else if (cell.includes(":") && !Number.isNaN(parseIsoDate(cell))) this.type = "date";
    return this.type === "date" ? parseIsoDate(cell) : value;
  }

  /** Nothing if the text of the cells is needed after all. */
  finish(): Values | undefined {
    if (this.numbers.mayHideLabels) return undefined;
    return { type: this.type ?? "number", values: this.values.slice(0, this.rows) };
  }
}
