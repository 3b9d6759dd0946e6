// The files of neighbours and covariances.
import { CountmixError } from "../core/errors.ts";
import type { Table } from "../core/frame.ts";
import { STRUCTURES } from "../core/structures.ts";
import type { TableName } from "../core/structures.ts";
import { printable } from "../core/text.ts";
import { readRelations } from "../data/relations.ts";
import type { Structures } from "../design/dependence/option.ts";
import { parseFormula } from "../formula/formula.ts";
import { readData } from "./data.ts";
import type { ReadingFlags } from "./flags.ts";

async function readFile(table: TableName, path: string): Promise<Table> {
  try {
    return (await readRelations(table, (options) => readData(path, options))).table;
  } catch (error) {
    if (!(error instanceof CountmixError)) throw error;
    throw new CountmixError(error.code, `In --${table} "${printable(path)}": ${error.message}`, error.details);
  }
}

/** The option `structures`. A file with no column before it serves the terms of these formulas that need its kind. */
export async function readStructureFiles(
  flags: ReadingFlags,
  formulas: readonly (string | undefined)[],
): Promise<Structures | undefined> {
  const terms = formulas.flatMap((formula) => (formula === undefined ? [] : parseFormula(formula).random));
  const structures = new Map<string, Structures[string]>();
  for (const table of ["neighbours", "covariance"] as const) {
    const readers = terms.filter(({ structure }) => STRUCTURES[structure].reads === table).map(({ group }) => group);
    for (const text of flags[table] ?? []) {
      const named = /^([^=/\\]+)=(.*)$/s.exec(text);
      if (!named && new Set(readers).size !== 1) {
        throw new CountmixError("invalid-option", `Say whose ${table} these are: --${table} COLUMN=FILE.`);
      }
      const [group, path] = named ? [named[1].trim(), named[2]] : [readers[0], text];
      structures.set(group, { ...structures.get(group), [table]: await readFile(table, path) });
    }
  }
  return structures.size > 0 ? Object.fromEntries(structures) : undefined;
}
