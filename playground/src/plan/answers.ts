// Reading what is typed into the planner. A number field would take "0,7" for 7, and change under the mouse wheel.

export interface Limits {
  readonly range: readonly [least: number, most: number];
  readonly whole?: boolean;
}

const GROUPED = /^[1-9]\d{0,2}([., ]\d{3})+$/;
const DECIMAL = /^(\d+[.,]?\d*|[.,]\d+)(e-?\d+)?$/i;

/** The number, with either decimal mark, or what is wrong with the text. */
export function readNumber(typed: string, { range: [least, most], whole }: Limits): number | string {
  const text = typed.trim();
  const isGrouped = GROUPED.test(text);
  if (isGrouped && !whole && text.includes(","))
    return `Write ${text.replaceAll(",", "")} or ${text.replace(",", ".")}: a comma could mean either.`;
  const value =
    isGrouped && whole ? Number(text.replace(/\D/g, "")) : DECIMAL.test(text) ? Number(text.replace(",", ".")) : NaN;
  const isValid = value >= least && value <= most && (!whole || Number.isInteger(value));
  return isValid ? value : `Give a ${whole ? "whole " : ""}number from ${least} to ${most.toLocaleString("en-US")}.`;
}

/** The library's limit on an arm's share. */
const MOST_SHARE = 100;

/** Control and treated, in lowest terms, from "2:3", or from "1.5" treated for each control. */
export function readAllocation(typed: string): [number, number] | string {
  const parts = typed.split(/[:/]/).map((part) => readNumber(part, { range: [1 / MOST_SHARE, MOST_SHARE] }));
  const [control, treated] = parts.length === 1 ? [1, parts[0]] : parts;
  if (parts.length <= 2 && typeof control === "number" && typeof treated === "number") {
    for (let share = 1; share <= MOST_SHARE; share++) {
      const other = (share * treated) / control;
      if (Math.abs(other - Math.round(other)) < 1e-9 && other <= MOST_SHARE) return [share, Math.round(other)];
    }
  }
  return `Give two whole numbers up to ${MOST_SHARE}, such as 1:2 or 3:2.`;
}
