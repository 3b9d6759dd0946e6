// Dates as days since 1970-01-01. A time without a zone is taken as UTC, so no result depends on where it is read.
import { MILLISECONDS_A_DAY } from "./frame-column.ts";
import type { DateOrder } from "./read-options.ts";

const MONTHS = "january february march april may june july august september october november december".split(" ");

const TIME = String.raw`(?:(?:T|,? )(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))? ?([ap]m)? ?(?:Z|UTC|([+-]\d\d):?(\d\d)?)?)?$`;
const YEAR_FIRST = new RegExp(String.raw`^(\d{4})[-/.](\d\d?)[-/.](\d\d?)${TIME}`, "i");
const YEAR_LAST = new RegExp(String.raw`^(\d\d?)[-/.](\d\d?)[-/.](\d{4})${TIME}`, "i");
// Codes such as 1.2.10 and 3-1-12 are more often plots than dates, so a short year needs slashes or padding.
const SHORT_YEAR = new RegExp(String.raw`^(?=\d+/|\d\d.\d\d.)(\d\d?)[-/.](\d\d?)[-/.](\d\d)${TIME}`, "i");
const DAY_THEN_NAME = new RegExp(String.raw`^(\d\d?)[- ]?([a-z]{3,9})\.?[- ]?(\d{4}|\d\d)${TIME}`, "i");
const NAME_THEN_DAY = new RegExp(String.raw`^([a-z]{3,9})\.? (\d\d?),? (\d{4})${TIME}`, "i");

function monthOf(text: string): number {
  return Number(text) || MONTHS.findIndex((name) => name.startsWith(text.toLowerCase())) + 1;
}

/** `match` holds the parts of the date at the three given places, then those of `TIME`. */
function daysOf(match: RegExpExecArray, yearAt: number, monthAt: number, dayAt: number): number {
  let year = Number(match[yearAt]);
  // POSIX's rule for two-digit years.
  if (match[yearAt].length <= 2) year += year < 69 ? 2000 : 1900;
  const month = monthOf(match[monthAt]);
  const day = Number(match[dayAt]);
  const midnight = Date.UTC(year, month - 1, day);
  if (year < 100 || month < 1 || month > 12 || day < 1 || midnight >= Date.UTC(year, month, 1)) return NaN;
  if (match[4] === undefined) return midnight / MILLISECONDS_A_DAY;

  let hours = Number(match[4]);
  let minutes = Number(match[5]);
  const seconds = match[6] === undefined ? 0 : Number(match[6].replace(",", "."));
  if (hours > (match[7] ? 12 : 24) || minutes > 59 || seconds >= 61) return NaN;
  if (match[7]) hours = (hours % 12) + (match[7].toLowerCase() === "pm" ? 12 : 0);
  if (match[8]) {
    hours -= Number(match[8]);
    minutes -= Number(match[8][0] + (match[9] ?? "0"));
  }
  return (midnight + ((hours * 60 + minutes) * 60 + seconds) * 1000) / MILLISECONDS_A_DAY;
}

/** A date that starts with a four-digit year, as ISO 8601 does, or NaN. */
export function parseIsoDate(cell: string): number {
  const match = YEAR_FIRST.exec(cell);
  return match ? daysOf(match, 1, 2, 3) : NaN;
}

/** A date in any usual form, or NaN. `order` matters only where the form leaves it open. */
export function parseDate(cell: string, order: DateOrder): number {
  const dayFirst = DAY_THEN_NAME.exec(cell);
  if (dayFirst) return daysOf(dayFirst, 3, 2, 1);
  const nameFirst = NAME_THEN_DAY.exec(cell);
  if (nameFirst) return daysOf(nameFirst, 3, 1, 2);
  const match = SHORT_YEAR.exec(cell) ?? (order === "ymd" ? null : YEAR_LAST.exec(cell));
  if (!match) return parseIsoDate(cell);
  return daysOf(match, order.indexOf("y") + 1, order.indexOf("m") + 1, order.indexOf("d") + 1);
}

/** How every form starts, which rules out most labels at once. */
const DATE_START = /^(\d{1,4}[-/. a-z]|[a-z]{3,9}\.? \d)/i;

export function isDate(cell: string): boolean {
  if (!DATE_START.test(cell)) return false;
  return !Number.isNaN(parseDate(cell, "dmy") || parseDate(cell, "mdy") || parseDate(cell, "ymd"));
}

/** The ISO form of a count of days, with the time only if it is not midnight. */
export function formatDate(days: number): string {
  const date = new Date(Math.round(days * MILLISECONDS_A_DAY));
  return Number.isNaN(date.getTime()) ? String(days) : date.toISOString().replace(/T00:00:00\.000Z|\.000(?=Z)/, "");
}
