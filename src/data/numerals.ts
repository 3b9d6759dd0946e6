// Numbers as people write them.
import type { DecimalMark } from "./read-options.ts";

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
  // A plain number reads with a point, so it cannot prove the comma.
  const dressed = marked.filter((cell) => !PLAIN_NUMBER.test(cell));
  const proves = (mark: DecimalMark, other: DecimalMark): DecimalMark[] =>
    (mark === "," ? dressed : marked).some((cell) => reads(cell, mark) && !reads(cell, other)) ? [mark] : [];
  return [...proves(".", ","), ...proves(",", ".")];
}
