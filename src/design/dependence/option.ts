// The option `structures`.
import type { Relations } from "../../core/design.ts";
import { CountmixError } from "../../core/errors.ts";
import type { Data, Frame } from "../../core/frame.ts";
import { checkLimit, MAX_DENSE_SITES } from "../../core/limits.ts";
import { checkKeys, invalidOption } from "../../core/options.ts";
import type { TableName } from "../../core/structures.ts";
import { quote } from "../../core/text.ts";
import { columnNames, toFrame } from "../../data/frame.ts";
import { readCovariance } from "./covariance.ts";
import { readNeighbours } from "./neighbours.ts";

/** By grouping column. */
export type Structures = Readonly<
  Record<
    string,
    {
      /** For `car`: two columns of labels, with a row for each pair of neighbours. */
      readonly neighbours?: Data;
      /** For `related`: the labels, and then a column for each. */
      readonly covariance?: Data;
    }
  >
>;

const READERS = { neighbours: readNeighbours, covariance: readCovariance };

const isRecord = (value: unknown): value is object => typeof value === "object" && !!value && !Array.isArray(value);

function copyTable(group: string, table: TableName, data: Data): Frame {
  try {
    const names = columnNames(data);
    if (table === "covariance") checkLimit(names.length - 1, MAX_DENSE_SITES, "labels", "Keep only those with data.");
    return toFrame(data, names);
  } catch (error) {
    if (!(error instanceof CountmixError)) throw error;
    const message = `In the ${table} for ${quote(group)}: ${error.message}`;
    throw new CountmixError(error.code, message, { ...error.details, option: "structures" });
  }
}

/** Our own copy of the tables. One that no term reads is kept, so that models with and without it can share options. */
export function readStructures(structures: Structures | undefined): Relations[] | undefined {
  if (structures === undefined) return undefined;
  const expected = "an object such as { area: { neighbours } } or { species: { covariance } }";
  if (!isRecord(structures)) throw invalidOption("structures", expected, structures);
  return Object.entries(structures).flatMap(([group, tables]) => {
    if (!isRecord(tables)) throw invalidOption("structures", expected, tables);
    checkKeys(tables, Object.keys(READERS));
    const given = (Object.keys(tables) as TableName[]).filter((table) => tables[table] !== undefined);
    return given.map((table) => READERS[table](group, copyTable(group, table, tables[table]!)));
  });
}
