// Columns as labels: coding numbers, dropping rows and unused levels, and ordering levels.
import type { Labels } from "../core/design.ts";
import { Distinct } from "../core/distinct.ts";
import type { FrameColumn } from "../core/frame.ts";
import { checkLevelCount } from "../data/frame-column.ts";

/** The width of the table that codes whole numbers may be this many times the rows, plus `TABLE_SLACK`. */
const TABLE_FACTOR = 4;
const TABLE_SLACK = 1024;

/** Numbers the distinct values in order of appearance; NaN gets -1. */
export function codeNumbers(
  values: Float64Array,
  name: string,
): { codes: Int32Array; distinct: number[]; whole: boolean } {
  const rows = values.length;
  let least = Infinity;
  let most = -Infinity;
  let whole = true;
  for (let i = 0; i < rows; i++) {
    const value = values[i];
    if (value < least) least = value;
    if (value > most) most = value;
    if (Math.floor(value) < value) whole = false;
  }
  const compact = whole && least <= most && most - least < TABLE_FACTOR * rows + TABLE_SLACK;
  const table = compact ? new Int32Array(most - least + 1).fill(-1) : undefined;
  const known = new Distinct<number>();
  const codes = new Int32Array(rows);
  const distinct = known.values;
  let previous = NaN;
  let code = -1;
  for (let i = 0; i < rows; i++) {
    const value = values[i];
    if (value !== previous) {
      previous = value;
      if (Number.isNaN(value)) code = -1;
      else if (!table) code = known.codeOf(value);
      else if ((code = table[value - least]) < 0) code = table[value - least] = distinct.push(value) - 1;
      checkLevelCount(distinct.length, name);
    }
    codes[i] = code;
  }
  return { codes, distinct, whole };
}

export function isMissing(column: FrameColumn, row: number): boolean {
  return column.kind === "numeric" ? Number.isNaN(column.values[row]) : column.codes[row] < 0;
}

/** As in R, numbers that agree to 15 digits share a label. A whole number keeps every digit, for it may be an id. */
export function numberLabel(value: number): string {
  return String(Number.isInteger(value) ? value : Number(value.toPrecision(15)));
}

/** With a label for every different number. */
export function exactLabels(column: FrameColumn, name: string): Labels {
  if (column.kind === "categorical") return column;
  const { codes, distinct } = codeNumbers(column.values, name);
  return { codes, levels: distinct.map(String) };
}

export function asLabels(column: FrameColumn, name: string): Labels {
  if (column.kind === "categorical") return column;
  const { codes, distinct, whole } = codeNumbers(column.values, name);
  if (whole) return { codes, levels: distinct.map((value) => `${value}`) };
  const merged = codeNumbers(
    Float64Array.from(distinct, (value) => Number(numberLabel(value))),
    name,
  );
  return { codes: codes.map((code) => merged.codes[code] ?? -1), levels: merged.distinct.map(String) };
}

export function recode(codes: Int32Array, mapping: Int32Array): Int32Array {
  const result = new Int32Array(codes.length);
  for (let i = 0; i < codes.length; i++) result[i] = mapping[codes[i]];
  return result;
}

/** The same labels, none of them missing, with only the levels that occur. */
export function dropUnused({ codes, levels }: Labels): Labels {
  const seen = new Uint8Array(levels.length);
  for (let i = 0; i < codes.length; i++) seen[codes[i]] = 1;
  if (!seen.includes(0)) return { codes, levels };
  const used: string[] = [];
  const mapping = new Int32Array(levels.length);
  for (let k = 0; k < levels.length; k++) if (seen[k]) mapping[k] = used.push(levels[k]) - 1;
  return { codes: recode(codes, mapping), levels: used };
}

/** Dictionary order: punctuation, digits, then letters; ties go by accents, and then lower case comes first. */
function sortKey(level: string): string {
  const decomposed = level.normalize("NFKD");
  const lower = decomposed.toLowerCase();
  const letters = lower
    .replace(/\p{M}/gu, "")
    .replace(/[^ -~]/g, (letter) => LETTERS[letter] ?? letter)
    .replace(/[^\p{L}\p{N}]/gu, (mark) => {
      const rank = PUNCTUATION.indexOf(mark);
      return `\u0001${rank < 0 ? mark : String.fromCharCode(rank + 1)}`;
    });
  return `${letters}\0${lower}\0${decomposed.replace(/\p{Lu}/gu, "\uffff")}\0${level}`;
}

/** Where the Unicode Collation Algorithm puts letters that do not decompose. With þ, one follows all words of its letter. */
const LETTERS: Readonly<Record<string, string>> = {
  æ: "ae",
  œ: "oe",
  ß: "ss",
  ø: "o",
  ł: "l",
  đ: "d",
  ð: "d",
  ħ: "h",
  ı: "iþ",
  ŋ: "nþ",
  ŧ: "tþ",
  ə: "eþ",
};

/** In the order of the Unicode Collation Algorithm. */
const PUNCTUATION = " _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$";

/** Sorts without asking the locale, so that a model is the same on every machine. */
export function sortLevels(levels: readonly string[], numeric: boolean): string[] {
  return levels
    .map((level) => ({ level, key: numeric ? Number(level) : sortKey(level) }))
    .toSorted((a, b) => (a.key === b.key ? Number(a.level > b.level) - 0.5 : a.key > b.key ? 1 : -1))
    .map(({ level }) => level);
}
