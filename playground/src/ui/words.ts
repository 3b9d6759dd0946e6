// The library speaks to programmers, of rows and options. The page speaks of the file and of its own controls.
import { formatDate } from "../library.ts";
import { columnCalled, type Dataset } from "../state.ts";
import { capitalised, fixed } from "./format.ts";

/** What the library's advice names, and the control that does it here. */
const CONTROLS: [RegExp, string][] = [
  [/(?<=terms in )zeroInflation/g, "the zero part"],
  [/(?:a )?\bzeroInflation\b/g, "a zero part"],
  [/the option dispersion: "([^"]*)"/g, "the dispersion part $1"],
  [/quadrature: "auto"/g, "the integration “To tolerance”"],
  [/\bfamily: /g, "the family "],
  [/with contrasts\(\)/g, "under “Means and contrasts”"],
  [/^diagnose cannot/g, "The checks cannot"],
  [/ \(null, or NA in a file\)/g, ""],
];

/** Where a row of the data, counted from 1, is to be found: on a line of text, or in a row of a sheet. */
export function rowNumber(row: number, { file, report }: Dataset): { noun: string; number: string } {
  const noun = file && report.format === "text" ? "line" : "row";
  return { noun, number: fixed((file && report.lines?.[row - 1]) ?? row) };
}

export function placeOf(row: number, data: Dataset): string {
  const { noun, number } = rowNumber(row, data);
  return `${noun === "line" ? "on" : "in"} ${noun} ${number}`;
}

export function inPageWords(message: string, data: Dataset): string {
  const placed = message.replace(/(^In |^|the first is )[Rr]ow (\d+)/, (_, before: string, row: string) => {
    const { noun, number } = rowNumber(Number(row), data);
    const place = before === "In " ? placeOf(Number(row), data) : `${before}${noun} ${number}`;
    return before.startsWith("the") ? place : capitalised(place);
  });
  return CONTROLS.reduce((text, [name, control]) => text.replace(name, control), placed);
}

/** A value of a column, or the level that it became. A date is a number of days to the model. */
export function valueWords(value: unknown, column: string, data: Dataset): string {
  const isDate = columnCalled(column, data)?.type === "date" && !Number.isNaN(Number(value));
  return isDate ? formatDate(Number(value)) : String(value);
}
