// Numbers as people write them.
import type { DecimalMark } from "./read-options.ts";

const POWERS_OF_TEN = [1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];
const EXPONENT = /^[eE][+-]\d+$/;
const ZERO = 48;
const COMMA = 44;
const MINUS = 45;

/** The quick reader of one column's plain numbers. It gives NaN for anything that needs a second look. */
export class PlainNumbers {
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

/** What any program reads as a number. */
export const PLAIN_NUMBER = /^[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)?$/i;

const UNSIGNED = {
  ".": /^(?:(?:\d+|[1-9]\d{0,2}(?:[, '’]\d{3})+|[1-9]\d?(?:,\d\d)+,\d{3})(?:\.\d*)?|\.\d+)(?:e[+-]?\d+)?$/i,
  ",": /^(?:(?:\d+|[1-9]\d{0,2}(?:[. '’]\d{3})+)(?:,\d*)?|,\d+)(?:e[+-]?\d+)?$/i,
};

/** A number in any usual dress (thousands marks, a currency sign, per cent, an accountant's minus), or NaN. */
export function parseNumeral(cell: string, mark: DecimalMark): number {
  if (mark === "." ? PLAIN_NUMBER.test(cell) : /^\d+$/.test(cell)) return Number(cell);
  if (!/^[^a-z]*[\p{Nd}]|inf/iu.test(cell)) return NaN;
  const text = cell
    .replace(/[\uff01-\uff5e]/g, (wide) => wide.normalize("NFKC"))
    .replace(/[−–]/g, "-")
    .replace(/^([-(]?)\p{Sc} ?| ?\p{Sc}$/u, "$1")
    .replace(/^\((.*)\)$|^(.*)-$/, "-$1$2");
  const body = text.replace(/^[+-]| ?%$/g, "");
  const sign = text[0] === "-" ? -1 : 1;
  if (/^inf(inity)?$/i.test(body)) return sign * Infinity;
  if (!UNSIGNED[mark].test(body)) return NaN;
  const plain = mark === "." ? body.replace(/[, '’]/g, "") : body.replace(/[. '’]/g, "").replace(",", ".");
  return (sign * Number(plain)) / (text.endsWith("%") ? 100 : 1);
}

export function isNumeral(cell: string): boolean {
  return !Number.isNaN(parseNumeral(cell, ".")) || !Number.isNaN(parseNumeral(cell, ","));
}

/** The decimal marks that some cells prove: 12,5 proves the comma, and 1,234 proves nothing. */
export function provenMarks(cells: readonly string[]): DecimalMark[] {
  const reads = (cell: string, mark: DecimalMark): boolean => !Number.isNaN(parseNumeral(cell, mark));
  const marked = cells.filter((cell) => /[.,]/.test(cell));
  const proves = (mark: DecimalMark, other: DecimalMark): DecimalMark[] =>
    marked.some((cell) => reads(cell, mark) && !reads(cell, other)) ? [mark] : [];
  return [...proves(".", ","), ...proves(",", ".")];
}

/** Whether turning these different cells into these values would lose a label: 007, a long id, or 1.1 beside 1.10. */
export function losesLabels(cells: readonly string[], values: readonly number[]): boolean {
  const isId = (cell: string, index: number): boolean =>
    /^0\d+$/.test(cell) || (Math.abs(values[index]) > Number.MAX_SAFE_INTEGER && /^-?\d+$/.test(cell));
  if (cells.some(isId)) return true;
  if (values.some((value) => value < 0)) return false;
  const spellings = new Map<number, string>();
  return cells.some((cell, index) => {
    if (!/^\d+([.,]\d+|e\d+)?$/i.test(cell)) return false;
    const spelling = cell.replace(/[.,]0+$/, "");
    const earlier = spellings.get(values[index]) ?? spelling;
    spellings.set(values[index], spelling);
    return earlier !== spelling;
  });
}
