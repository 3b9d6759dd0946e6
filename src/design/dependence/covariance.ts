// A given covariance matrix, such as that of a phylogeny or a pedigree.
import type { Arrangement, Relations, Sites } from "../../core/design.ts";
import type { Frame } from "../../core/frame.ts";
import { grouped, quote } from "../../core/text.ts";
import { waldStatistic } from "../../wasm/inference.ts";
import { asLabels } from "../labels.ts";
import { asNumbers } from "../numbers.ts";
import { invalidTable, placesIn } from "./table.ts";

/** What writing a matrix to six digits can do to an entry, as a share of the largest variance. */
const ROUNDING = 1e-6;

const SHAPE = "Give the labels in the first column, and then a column named after each.";

const refusal = (group: string, problem: string): Error => invalidTable(group, "covariance", problem);

function variancesOf({ labels, matrix }: Relations): number[] {
  return labels.map((_, k) => matrix![k * (labels.length + 1)]);
}

/** Without a column of labels, as when R has written row names, the rows are in the order of the columns. */
function rowLabels(group: string, { rows, columns }: Frame): string[] {
  if (rows > 0 && columns.size === rows && [...columns.values()].every(({ kind }) => kind === "numeric"))
    return [...columns.keys()];
  if (rows === 0 || columns.size !== rows + 1) {
    throw refusal(group, `has ${grouped(rows)} rows and ${grouped(columns.size)} columns. ${SHAPE}`);
  }
  // An object lists keys that are whole numbers first, wherever they were written.
  const names = [...columns.keys()];
  const name = names.find((each) => !/^(0|[1-9]\d*)$/.test(each)) ?? names[0];
  const { codes, levels } = asLabels(columns.get(name)!, name);
  const seen = new Set<number>();
  return Array.from(codes, (code, row) => {
    if (code < 0) throw refusal(group, `has no label in row ${row + 1}. ${SHAPE}`);
    const label = levels[code];
    if (seen.has(code)) throw refusal(group, `has two rows for ${quote(label)}. Keep one.`);
    if (label === name || !columns.has(label)) throw refusal(group, `has no column for ${quote(label)}. ${SHAPE}`);
    seen.add(code);
    return label;
  });
}

export function readCovariance(group: string, table: Frame): Relations {
  const labels = rowLabels(group, table);
  const size = labels.length;
  const matrix = new Float64Array(size * size);
  labels.forEach((label, j) => matrix.set(asNumbers(table.columns.get(label)!, label), j * size));
  const entry = (i: number, j: number): string =>
    `row ${quote(labels[i])} of column ${quote(labels[j])} is ${matrix[i + j * size]}`;
  const gap = matrix.findIndex((value) => !Number.isFinite(value));
  if (gap >= 0) throw refusal(group, `must hold finite numbers, but ${entry(gap % size, Math.floor(gap / size))}.`);
  const relations = { group, labels, matrix };
  const slack = 2 * ROUNDING * Math.max(...variancesOf(relations).map(Math.abs));
  for (let j = 0; j < size; j++) {
    for (let i = j + 1; i < size; i++) {
      const [below, above] = [matrix[i + j * size], matrix[j + i * size]];
      if (Math.abs(below - above) > slack)
        throw refusal(
          group,
          `is not symmetric: ${entry(i, j)}, but ${entry(j, i)}.${table.columns.size === size ? ` ${SHAPE} The first needs a name too.` : ""}`,
        );
      matrix[i + j * size] = matrix[j + i * size] = (below + above) / 2;
    }
  }
  return relations;
}

/** Costs a factorisation, so it is left to the thread that fits. Rounding moves an eigenvalue by about the root of the size. */
export function checkSemidefinite(relations: Relations): void {
  const size = relations.labels.length;
  const slack = ROUNDING * Math.sqrt(size) * Math.max(...variancesOf(relations));
  const lifted = relations.matrix!.slice();
  for (let k = 0; k < size; k++) lifted[k * (size + 1)] += slack;
  if (slack > 0 && !Number.isNaN(waldStatistic(new Float64Array(size), lifted))) return;
  const problem =
    "is not positive semi-definite: it gives some combination of the effects a negative variance. " +
    "Check that it holds covariances and not distances, to six digits or more.";
  throw refusal(relations.group, problem);
}

/** The variance of a level about which nothing is known, as a multiple of SD squared. */
export function meanVariance(relations: Relations): number {
  return variancesOf(relations).reduce((sum, variance) => sum + variance) / relations.labels.length;
}

/** Only the levels with rows are sites: the others drop out of a normal distribution. */
export function arrangeRelatives({ groups, relations }: Sites): Arrangement {
  const { codes, levels } = groups!;
  const { labels, matrix: all } = relations!;
  const places = placesIn(labels, levels);
  const matrix = new Float64Array(levels.length ** 2);
  for (let j = 0, k = 0; j < places.length; j++)
    for (const i of places) matrix[k++] = all![i + places[j] * labels.length];
  return { codes, levels, dependence: { matrix } };
}
