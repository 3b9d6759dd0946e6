// Fixed factors that lie within others, as varieties within types. Most of their combinations cannot exist, and are no
// part of any average. They are found from the cells that the model can estimate, so a model needs no rows for it.
import type { Model } from "../core/model.ts";
import { applyDesign } from "../design/build.ts";
import { fixedPart, usedColumns } from "../design/columns.ts";
import { levelLabel } from "../design/reference.ts";
import { inestimableRows } from "./estimable.ts";
import { axesOf, givenValues, cellCount, cellOf, gridFrame, levelsOf, PREDICTORS, sampleColumn } from "./grid.ts";
import type { At, Axis, GridPoint, Sample } from "./grid.ts";
import { linearParts } from "./parts.ts";

export interface NestedFactor {
  readonly name: string;
  /** Every factor that it lies within. */
  readonly parents: readonly string[];
  /** Whether its level tells the parents' levels. Otherwise its labels are used again within each. */
  readonly unique: boolean;
  /** The labels of its levels in each combination of the parents, by `keyOf`. */
  readonly within: ReadonlyMap<string, ReadonlySet<string>>;
}

/** Cells times coefficients that are searched for nesting: about a second's work. */
const MOST_WORK = 200_000_000;

export function keyOf(cell: GridPoint, names: readonly string[]): string {
  return JSON.stringify(names.map((name) => levelLabel(cell[name])));
}

/** The columns that each term reads, in all parts. */
function termColumns(model: Model): string[][] {
  return linearParts(model).flatMap(({ name }) => {
    const { variables, terms } = fixedPart(model.spec, name);
    const columns = new Map(variables.map((variable) => [variable.text, variable.columns]));
    return terms.map((term) => term.variables.flatMap((text) => columns.get(text)!));
  });
}

/** The factors, and the combinations of their levels whose mean can be estimated. */
function estimableCells(model: Model, sample: Sample | undefined, at: At): { factors: Axis[]; cells: GridPoint[] } {
  const axes = usedColumns(model.spec, PREDICTORS).map((name): Axis => {
    const values = levelsOf(model, name, sample && sampleColumn(sample, name), 2);
    if (values) return { name, values };
    // Any value of a number will do.
    return sample ? axesOf(model, sample, [name])[0] : { name, values: givenValues(name, at[name] ?? 1).slice(0, 2) };
  });
  const factors = axes.filter(({ values }) => values.length > 1);
  if (factors.length < 2 || cellCount(axes) * model.parameters.values.length > MOST_WORK) return { factors, cells: [] };
  const design = applyDesign(model.spec, gridFrame(axes), PREDICTORS);
  const unknown = new Set(inestimableRows(model, design));
  const cells = [];
  for (let row = 0; row < design.rows; row++) if (!unknown.has(row)) cells.push(cellOf(factors, row));
  return { factors, cells };
}

/** Parents come before the factors within them. */
export function nestedFactors(model: Model, sample: Sample | undefined, at: At = {}): NestedFactor[] {
  if (model.parameters.aliases.length === 0) return [];
  const { factors, cells } = estimableCells(model, sample, at);
  const terms = termColumns(model);
  const distinct = (...names: string[]): number => new Set(cells.map((cell) => keyOf(cell, names))).size;
  const onlyWith = (a: string, b: string): boolean => terms.every((term) => !term.includes(a) || term.includes(b));
  const nested = factors.flatMap(({ name, values }): NestedFactor[] => {
    if (distinct(name) < values.length) return [];
    const outer = factors.filter((other) => {
      const [pairs, levels] = [distinct(name, other.name), other.values.length];
      if (other.name === name || pairs === values.length * levels) return false;
      // By the data; or by the formula, as in type/variety.
      return (pairs === values.length && pairs > levels) || (onlyWith(name, other.name) && !onlyWith(other.name, name));
    });
    if (outer.length === 0) return [];
    const parents = outer.map((parent) => parent.name);
    const within = new Map<string, Set<string>>();
    for (const cell of cells) {
      const key = keyOf(cell, parents);
      within.set(key, (within.get(key) ?? new Set<string>()).add(levelLabel(cell[name])));
    }
    return [{ name, parents, unique: distinct(name, ...parents) === values.length, within }];
  });
  return nested.sort((a, b) => a.parents.length - b.parents.length);
}

/** The columns that nesting ties together. */
export function tiedColumns(nested: readonly NestedFactor[]): string[] {
  return [...new Set(nested.flatMap(({ name, parents }) => [...parents, name]))];
}

/**
 * The combinations of the tied axes that can exist, each with its share of an average over the nested factors that are
 * `averaged`: the levels within one parent share 1 between them, by their `frequency`.
 */
export function possibleCells(
  nested: readonly NestedFactor[],
  axes: readonly Axis[],
  averaged: (name: string) => boolean,
  frequency: (factor: NestedFactor, cell: GridPoint) => number = () => 1,
): { cell: GridPoint; share: number }[] {
  const valuesOf = (name: string): Axis["values"] => axes.find((axis) => axis.name === name)!.values;
  const roots = axes.filter(
    ({ name }) => tiedColumns(nested).includes(name) && !nested.some((factor) => factor.name === name),
  );
  let cells = Array.from({ length: cellCount(roots) }, (_, k) => ({ cell: cellOf(roots, k), share: 1 }));
  for (const factor of nested) {
    const { name, parents, unique, within } = factor;
    // A label that is used again names nothing apart from its parents, so an average over them needs it in all.
    const anywhere = !unique && !averaged(name) && parents.some(averaged);
    cells = cells.flatMap(({ cell, share }) => {
      const labels = within.get(keyOf(cell, parents));
      // Crossed parents may have an empty cell. It stays, so that an average that needs it is unknown.
      const inner = valuesOf(name)
        .filter((value) => anywhere || (labels ? labels.has(levelLabel(value)) : averaged(name)))
        .map((value) => ({ ...cell, [name]: value }));
      if (!averaged(name)) return inner.map((each) => ({ cell: each, share }));
      const counts = inner.map((each) => (labels ? frequency(factor, each) : 1));
      const total = counts.reduce((sum, count) => sum + count, 0);
      return inner.map((each, k) => ({ cell: each, share: (share * counts[k]) / total }));
    });
  }
  return cells;
}
