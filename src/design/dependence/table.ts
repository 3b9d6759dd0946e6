// What the tables of the option `structures` have in common.
import { CountmixError } from "../../core/errors.ts";
import type { TableName } from "../../core/structures.ts";
import { quote } from "../../core/text.ts";

/** `problem` continues a sentence about the table. */
export function invalidTable(group: string, table: TableName, problem: string): CountmixError {
  const message = `The table of ${table} for ${quote(group)} ${problem}`;
  return new CountmixError("invalid-data", message, { option: "structures", column: group });
}

/** The place of each level among the labels, or -1. */
export function placesIn(labels: readonly string[], levels: readonly string[]): Int32Array {
  const places = new Map(labels.map((label, k) => [label, k]));
  return Int32Array.from(levels, (level) => places.get(level) ?? -1);
}
