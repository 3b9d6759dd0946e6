// Columns as numbers, and the text that stands in the way of that.
import { CountmixError } from "../core/errors.ts";
import type { CategoricalColumn, FrameColumn } from "../core/frame.ts";
import { quote } from "../core/text.ts";
import { parseNumeral } from "../data/numerals.ts";

const DECIMAL = /^\s*[+-]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d+)?\s*$/;

/** With this many different numbers, a column of text is unlikely to be a list of categories. */
const MANY_NUMBERS = 10;
/** Words in no more than this share of the rows are strays, however few the different numbers. */
const STRAY_SHARE = 0.02;

function levelNumbers({ levels, logical }: CategoricalColumn): number[] {
  return levels.map((level) => (logical ? Number(level === "TRUE") : DECIMAL.test(level) ? Number(level) : NaN));
}

function firstWord({ codes }: CategoricalColumn, numbers: readonly number[]): number {
  return codes.findIndex((code) => code >= 0 && Number.isNaN(numbers[code]));
}

function notANumber(
  { levels, codes }: CategoricalColumn,
  column: string,
  index: number,
  remedy: string,
): CountmixError {
  const [row, value] = [index + 1, levels[codes[index]]];
  const message = `Row ${row} of column ${quote(column)} holds ${quote(value)}, which is not a number. ${remedy}`;
  return new CountmixError("invalid-data", message, { column, row, value });
}

const CORRECT_IT = "Correct it, or make it missing (null, or NA in a file).";

/** Where only numbers make sense, booleans count as 0 and 1, and digits in text as their number. */
export function asNumbers(column: FrameColumn, name: string, remedy = CORRECT_IT): Float64Array {
  if (column.kind === "numeric") return column.values;
  const numbers = levelNumbers(column);
  const word = firstWord(column, numbers);
  if (word >= 0) throw notANumber(column, name, word, remedy);
  const { codes } = column;
  const values = new Float64Array(codes.length);
  for (let i = 0; i < codes.length; i++) values[i] = codes[i] < 0 ? NaN : numbers[codes[i]];
  return values;
}

/** Also reads "1,5" and "$3", which a file's column keeps when a stray word has made it text. */
function looseNumber(level: string): number {
  if (/^\p{L}/u.test(level)) return NaN;
  if (DECIMAL.test(level)) return Number(level);
  const value = parseNumeral(level, ".");
  return Number.isNaN(value) ? parseNumeral(level, ",") : value;
}

function hasStrayWords(column: CategoricalColumn, numbers: readonly number[], distinct: number): boolean {
  if (column.origin === "mixed" || distinct >= Math.max(MANY_NUMBERS, 2 * (numbers.length - distinct))) return true;
  let [words, present] = [0, 0];
  for (const code of column.codes) {
    if (code < 0) continue;
    present++;
    if (Number.isNaN(numbers[code])) words++;
  }
  return present >= MANY_NUMBERS && words <= Math.max(1, STRAY_SHARE * present);
}

/** Whether a column used without `factor()` is categories. Refuses one that was surely meant to be numbers. */
export function isCategories(column: CategoricalColumn, name: string): boolean {
  if (column.origin === "bigint") return false;
  if (column.logical || column.origin === "declared") return true;
  const numbers = column.levels.map(looseNumber);
  const distinct = numbers.filter((value) => !Number.isNaN(value)).length;
  if (distinct === 0 && column.origin !== "mixed") return true;
  const useFactor = "If the values are categories, wrap the column in factor().";
  const word = firstWord(column, numbers);
  if (word >= 0) {
    if (hasStrayWords(column, numbers, distinct)) throw notANumber(column, name, word, `${CORRECT_IT} ${useFactor}`);
    return true;
  }
  if (column.origin === "mixed") return false;
  if (distinct < 2 * MANY_NUMBERS || numbers.every(Number.isInteger)) return true;
  throw new CountmixError(
    "invalid-data",
    `Column ${quote(name)} holds numbers as text, such as ${quote(column.levels[0])}. Convert them to numbers. ${useFactor}`,
    { column: name, value: column.levels[0] },
  );
}
