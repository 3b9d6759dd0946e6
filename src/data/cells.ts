// One column's cells, held compactly until the column rules have seen them all.
import type { CountmixError } from "../core/errors.ts";
import type { FrameColumn } from "../core/frame.ts";
import { MAX_CELLS, MAX_ROWS, checkLimit } from "../core/limits.ts";
import { parseIsoDate } from "./dates.ts";
import { checkLevelCount } from "./frame-column.ts";
import type { ColumnType, DecimalMark, ReadOptions, TableReport } from "./read-options.ts";
import type { Selected } from "./select.ts";

/** Cells whose meaning is settled. */
export interface Reading {
  readonly type: ColumnType;
  readonly column: FrameColumn;
}

/** Each different cell once, with the line where it first occurs. A code indexes `cells`; -1 is missing. */
export interface Spellings {
  readonly cells: readonly string[];
  readonly lines: readonly number[];
  readonly codes: Int32Array;
}

export type RawColumn = Selected & { readonly content: Reading | Spellings | CountmixError };

/** What a reader of any format hands to the column rules. */
export type RawTable = Omit<TableReport, "columns" | "data"> & { readonly columns: readonly RawColumn[] };

/** `report` takes the share of the file that is done. */
export type Reader = (
  bytes: Uint8Array,
  options: ReadOptions,
  report: (share: number) => void,
) => Promise<RawTable> | RawTable;

export function checkTableSize(rows: number, columns: number): void {
  checkLimit(rows, MAX_ROWS, "rows in the file", "Use a sample of the groups.");
  checkLimit(rows * columns, MAX_CELLS, "cells to read", "Read fewer columns.", { option: "columns" });
}

const ERROR_CELLS = ["#REF!", "#DIV/0!", "#VALUE!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!"];
const DEFAULT_MISSING = ["NA", "N/A", "n/a", "#N/A", "."];
// These could be real labels, so they are missing only among numbers, dates and booleans.
const MISSING_VALUE = /^(nan?|n\/a|n\.a\.|<na>|nat|null|\\N)$/i;

export class MissingCodes {
  private readonly codes: Set<string>;
  private readonly defaults: boolean;

  constructor({ missing = [], defaultMissing = true }: ReadOptions) {
    this.defaults = defaultMissing;
    this.codes = new Set(["", ...ERROR_CELLS, ...missing.map(tidy), ...(defaultMissing ? DEFAULT_MISSING : [])]);
  }

  has(cell: string): boolean {
    return this.codes.has(cell);
  }

  hasAmongValues(cell: string): boolean {
    return this.has(cell) || (this.defaults && MISSING_VALUE.test(cell));
  }
}

/** A cell without the differences that nobody can see: padding, kinds of space, and how accents are stored. */
export function tidy(cell: string): string {
  if (!/[^ -~]/.test(cell)) return cell.trim();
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
  private readonly known = new Map<string, number>();
  private readonly cells: string[] = [];
  private readonly lines: number[] = [];
  private codes: Int32Array;
  private previous = "";
  private previousCode = -1;

  /** The first `rows` rows are missing. */
  constructor(
    private readonly name: string,
    private readonly missing: MissingCodes,
    private rows = 0,
  ) {
    this.codes = new Int32Array(rows + FIRST_ROWS).fill(-1);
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

const POWERS_OF_TEN = [1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];
const EXPONENT = /^[eE][+-]\d+$/;
const ZERO = 48;
const COMMA = 44;
const MINUS = 45;

/** The quick reader of one column's plain numbers. It gives NaN for anything that needs a second look. */
class PlainNumbers {
  private readonly mark: number;
  private fewestDecimals = Infinity;
  private mostDecimals = 0;
  private trailingZero = false;
  private negative = false;

  /** Without a mark, only whole numbers are plain. */
  constructor(mark: DecimalMark | undefined) {
    this.mark = mark?.charCodeAt(0) ?? -1;
  }

  /** Whether one value may have been written in two ways, as 1.1 and 1.10, which as labels differ. */
  get mayHideLabels(): boolean {
    return this.trailingZero && !this.negative && this.fewestDecimals < this.mostDecimals;
  }

  read(cell: string): number {
    const length = cell.length;
    if (length === 0) return NaN;
    const start = cell.charCodeAt(0) === MINUS ? 1 : 0;
    let digits = 0;
    let point = -1;
    let end = start;
    for (; end < length; end++) {
      const code = cell.charCodeAt(end);
      if (code >= ZERO && code <= ZERO + 9) digits = digits * 10 + (code - ZERO);
      else if (code === this.mark && point < 0) point = end;
      else break;
    }
    const whole = (point < 0 ? end : point) - start;
    const decimals = point < 0 ? 0 : end - point - 1;
    if (whole + decimals === 0 || whole > 15 || (whole > 1 && cell.charCodeAt(start) === ZERO)) return NaN;
    if (end < length && !EXPONENT.test(cell.slice(end))) return NaN;
    if (end < length || whole + decimals > 15) return Number(this.mark === COMMA ? cell.replace(",", ".") : cell);
    // Both operands are exact, so the quotient is correctly rounded.
    const value = digits / POWERS_OF_TEN[decimals];
    if (decimals > 0 && value !== Math.floor(value)) {
      if (decimals < this.fewestDecimals) this.fewestDecimals = decimals;
      if (decimals > this.mostDecimals) this.mostDecimals = decimals;
      if (cell.charCodeAt(end - 1) === ZERO) this.trailingZero = true;
    }
    if (start === 0) return value;
    this.negative = true;
    return -value;
  }
}

/** Collects plain numbers or ISO dates, without keeping their text. */
export class ValueCollector {
  private readonly numbers: PlainNumbers;
  private values = new Float64Array(FIRST_ROWS);
  private type: "number" | "date" | undefined;
  rows = 0;

  constructor(
    mark: DecimalMark | undefined,
    private readonly missing: MissingCodes,
  ) {
    this.numbers = new PlainNumbers(mark);
  }

  /** Whether every cell so far was missing, so that no text has been lost. */
  get blank(): boolean {
    return this.type === undefined;
  }

  /** False if the cell does not belong here. */
  add(cell: string | number): boolean {
    if (typeof cell === "number" && (this.type ??= "number") === "date") return false;
    let value = typeof cell === "number" ? cell : this.type === "number" ? this.numbers.read(cell) : NaN;
    if (Number.isNaN(value) && typeof cell === "string") {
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
  finish(): Reading | undefined {
    if (this.numbers.mayHideLabels) return undefined;
    return { type: this.type ?? "number", column: { kind: "numeric", values: this.values.subarray(0, this.rows) } };
  }
}
