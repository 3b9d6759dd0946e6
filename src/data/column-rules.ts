// What a column's cells mean: numbers, dates, booleans or labels. These rules are for cells that come as text.
import { CountmixError } from "../core/errors.ts";
import type { FrameColumn } from "../core/frame.ts";
import { quote } from "../core/text.ts";
import { MissingCodes } from "./cells.ts";
import type { RawColumn, RawTable, Reading, Spellings } from "./cells.ts";
import { formatDate, isDate, parseDate } from "./dates.ts";
import { logicalColumn } from "./frame-column.ts";
import { PLAIN_NUMBER, isNumeral, parseNumeral } from "./numerals.ts";
import { DATE_ORDERS, columnSetting, setting, statedDecimal } from "./read-options.ts";
import type { DecimalMark, ReadOptions } from "./read-options.ts";
import type { Selected } from "./select.ts";

/** A column under study. `present` indexes the cells that could be values: all but the likes of NaN and NULL. */
interface Study extends Spellings, Selected {
  readonly present: readonly number[];
  readonly table: RawTable;
  readonly options: ReadOptions;
}

/** With this share of its different cells numbers or dates, the rest of a column are mistakes. */
const MOSTLY = 0.75;
const BOOLEAN = /^(true|false)$/i;
const STATED_BOOLEAN = /^(?:(true|t|yes|y|1)|false|f|no|n|0)$/i;

function place({ cells, lines, table }: Study, index: number): string {
  return `${quote(cells[index])} ${table.format === "text" ? "on line" : "in row"} ${lines[index]}`;
}

function oddCell(study: Study, index: number, code: "ambiguous-file" | "invalid-file", rest: string, option: string) {
  const details = { column: study.name, line: study.lines[index], value: study.cells[index], option };
  return new CountmixError(code, `Column ${quote(study.name)} has ${place(study, index)}${rest}`, details);
}

function strayCell(study: Study, index: number, kind: string): CountmixError {
  const missing = setting("missing", [...(study.options.missing ?? []), study.cells[index].slice(0, 80)]);
  const rest =
    `, which is not ${kind}. Correct it; or set ${missing} if it marks a missing value, or ` +
    `${columnSetting("types", study.name, "text")} if the column holds labels.`;
  return oddCell(study, index, "invalid-file", rest, "types");
}

/** The column, from a value for each present cell. */
function valueReading({ codes, cells, present }: Study, type: "number" | "date", each: readonly number[]): Reading {
  const byCode = new Float64Array(cells.length + 1).fill(NaN);
  present.forEach((code, index) => (byCode[code + 1] = each[index]));
  return { type, column: { kind: "numeric", values: new Float64Array(codes).map((code) => byCode[code + 1]) } };
}

/** The column, from a label for each different cell. Two cells may share one, and a cell without one is missing. */
function labelColumn(codes: Int32Array, labels: readonly (string | undefined)[], origin?: "bigint"): FrameColumn {
  const levels = [...new Set(labels)].filter((label) => label !== undefined);
  const places = new Map<string | undefined, number>(levels.map((level, place) => [level, place]));
  const byCode = labels.map((label) => places.get(label) ?? -1);
  return {
    kind: "categorical",
    codes: codes.map((code) => (code < 0 ? -1 : byCode[code])),
    levels,
    logical: false,
    origin,
  };
}

/** One way to read the present cells. `stop` is the first cell that it fails on. */
interface Attempt<Way> {
  readonly way: Way;
  readonly values: number[];
  readonly stop?: number;
}

function attempt<Way>({ cells, present }: Study, way: Way, parse: (cell: string, way: Way) => number): Attempt<Way> {
  const values = [];
  for (const index of present) {
    const value = parse(cells[index], way);
    if (Number.isNaN(value)) return { way, values, stop: index };
    values.push(value);
  }
  return { way, values };
}

function firstDifference<Way>({ present }: Study, [first, ...others]: readonly Attempt<Way>[]): number | undefined {
  return present[first.values.findIndex((value, index) => others.some(({ values }) => values[index] !== value))];
}

/** The values of the present cells, which are all numerals. */
function numbersOf(study: Study): number[] {
  const stated = statedDecimal(study.options);
  const marks: DecimalMark[] = stated ? [stated] : [".", ","];
  const attempts = marks.map((mark) => attempt(study, mark, parseNumeral));
  const sound = attempts.filter(({ stop }) => stop === undefined);
  if (sound.length === 0) {
    if (stated) throw strayCell(study, attempts[0].stop!, `a number with ${quote(stated)} as its decimal mark`);
    const rest =
      ` and ${place(study, attempts[1].stop!)}, so it mixes decimal commas and points. Use one mark, or set ` +
      `${columnSetting("types", study.name, "text")} if these are labels.`;
    throw oddCell(study, attempts[0].stop!, "ambiguous-file", rest, "types");
  }
  const doubtful = firstDifference(study, sound);
  if (doubtful === undefined) return sound[0].values;
  const mark = study.cells[doubtful].includes(",") ? "," : ".";
  const decimal = sound.find(({ way }) => way === mark)!;
  if (mark === study.table.decimal) return decimal.values;
  const value = parseNumeral(study.cells[doubtful], mark);
  const rest =
    `, which could be ${value} or ${parseNumeral(study.cells[doubtful], mark === "," ? "." : ",")}. Set ` +
    `${setting("decimal", mark)} for the first or ${setting("thousands", mark)} for the second.`;
  throw oddCell(study, doubtful, "ambiguous-file", rest, "decimal");
}

function readDates(study: Study): Reading {
  const { dateOrder } = study;
  const attempts = (dateOrder ? [dateOrder] : DATE_ORDERS).map((order) => attempt(study, order, parseDate));
  const sound = attempts.filter(({ stop }) => stop === undefined);
  if (sound.length === 0) {
    const furthest = Math.max(...attempts.map(({ stop }) => stop!));
    const kind = isDate(study.cells[furthest]) ? `a date in ${dateOrder ?? "the others'"} order` : "a date";
    throw strayCell(study, furthest, kind);
  }
  const doubtful = firstDifference(study, sound);
  if (doubtful === undefined) return valueReading(study, "date", sound[0].values);
  const choices = sound.map(
    ({ way }) =>
      `${columnSetting("dateOrder", study.name, way)} for ${formatDate(parseDate(study.cells[doubtful], way))}`,
  );
  const rest = `, and no date in it shows the order of day and month. Set ${choices.join(" or ")}.`;
  throw oddCell(study, doubtful, "ambiguous-file", rest, "dateOrder");
}

function readBooleans(study: Study): Reading {
  const byCode = study.cells.map(() => -1);
  for (const index of study.present) {
    const match = STATED_BOOLEAN.exec(study.cells[index]);
    if (!match) throw strayCell(study, index, "true or false");
    byCode[index] = Number(match[1] !== undefined);
  }
  return { type: "boolean", column: logicalColumn(study.codes.map((code) => byCode[code] ?? -1)) };
}

/** What is left of a label without its letter case, its width, doubled spaces and a full stop at its end. */
function folded(label: string): string {
  if (/^[\w-]*$/.test(label)) return label.toLowerCase();
  return label
    .normalize("NFKC")
    .toLowerCase()
    .replace(/\s+/g, " ")
    .replace(/(?<=\p{L})\.$/u, "");
}

function readLabels(study: Study, spellings: Study["spellings"]): Reading {
  const { cells, codes, name } = study;
  if (spellings === "keep")
    return { type: "text", column: { kind: "categorical", codes, levels: cells, logical: false } };
  const counts = new Int32Array(cells.length);
  for (const code of codes) if (code >= 0) counts[code]++;
  const commonest = new Map<string, number>();
  const keys = cells.map(folded);
  keys.forEach((key, index) => {
    const rival = commonest.get(key);
    if (rival !== undefined && spellings !== "merge") {
      const rest =
        ` beside ${place(study, rival)}, which differ only in letter case or spelling. Set ` +
        `${columnSetting("spellings", name, "merge")} if they are the same, or ` +
        `${columnSetting("spellings", name, "keep")} if they differ.`;
      throw oddCell(study, index, "ambiguous-file", rest, "spellings");
    }
    if (rival === undefined || counts[index] > counts[rival]) commonest.set(key, index);
  });
  if (commonest.size === cells.length) return readLabels(study, "keep");
  const labels = keys.map((key) => cells[commonest.get(key)!]);
  return { type: "text", column: labelColumn(codes, labels) };
}

/** Whether turning these different cells into these values would lose a label: 007, a long id, or 1.1 beside 1.10. */
function losesLabels(cells: readonly string[], values: readonly number[]): boolean {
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

/** Numerals that must stay apart as labels, in the form in which a formula can still take them as numbers. */
function readNumeralLabels({ cells, codes, present }: Study, numbers: readonly number[]): Reading {
  const byCode: (string | undefined)[] = cells.map(() => undefined);
  present.forEach((code, index) => {
    const pointed = cells[code].replace(",", ".");
    byCode[code] = Number(pointed) === numbers[index] ? pointed : String(numbers[index]);
  });
  return { type: "text", column: labelColumn(codes, byCode, "bigint") };
}

/** The first cell that fails a test which at least `share` of the different cells pass; -1 if none fails. */
function exception({ cells, present }: Study, test: (cell: string) => boolean, share: number): number | undefined {
  const allowed = (1 - share) * present.length;
  let first = -1;
  let failures = 0;
  for (const index of present) {
    if (test(cells[index])) continue;
    if (failures++ === 0) first = index;
    if (failures > allowed) return undefined;
  }
  return first;
}

function readSpellings(study: Study): Reading {
  const { type, spellings } = study;
  if (type === "text") return readLabels(study, spellings ?? "keep");
  if (type === "date") return readDates(study);
  if (type === "boolean") return readBooleans(study);
  if (type === "number") {
    const stray = exception(study, isNumeral, 0)!;
    if (stray >= 0) throw strayCell(study, stray, "a number");
    return valueReading(study, type, numbersOf(study));
  }
  const cells = study.present.map((index) => study.cells[index]);
  if (cells.length === 0) return readLabels(study, "keep");
  if (cells.every((cell) => BOOLEAN.test(cell))) return readBooleans(study);
  const stray = exception(study, isNumeral, MOSTLY);
  if (stray === -1) {
    const values = numbersOf(study);
    return losesLabels(cells, values) ? readNumeralLabels(study, values) : valueReading(study, "number", values);
  }
  // Plain numbers around a word can wait: a formula that uses them names the word. It would not recognise 1,5 or $20.
  // A few labels such as 5%, 10%, 20% and "control" are categories, though.
  const dressed = (cell: string): boolean =>
    (cells.length > 10 || cell.includes(",")) && !PLAIN_NUMBER.test(cell) && isNumeral(cell);
  if (stray !== undefined && cells.some(dressed)) throw strayCell(study, stray, "a number");
  return exception(study, isDate, MOSTLY) === undefined ? readLabels(study, spellings) : readDates(study);
}

/** Throws a `CountmixError` if the column is ambiguous. */
export function interpret({ content, ...selected }: RawColumn, table: RawTable, options: ReadOptions): Reading {
  if (content instanceof CountmixError) throw content;
  const missing = new MissingCodes(options);
  const present =
    "cells" in content ? [...content.cells.keys()].filter((k) => !missing.hasAmongValues(content.cells[k])) : [];
  const { type, column } =
    "cells" in content ? readSpellings({ ...selected, ...content, present, table, options }) : content;
  // The stated codes also apply to typed columns, and to numbers by value, so that -99 catches -99.0.
  for (const code of options.missing ?? []) {
    const cells = column.kind === "numeric" ? column.values : column.codes;
    const value = column.kind === "numeric" ? parseNumeral(code, table.decimal ?? ".") : column.levels.indexOf(code);
    if (type === "date" || (type !== "number" && value < 0)) continue;
    for (let row = -1; (row = cells.indexOf(value, row + 1)) >= 0;) cells[row] = type === "number" ? NaN : -1;
  }
  return { type, column: type === "date" && column.kind === "numeric" ? { ...column, dates: true } : column };
}
