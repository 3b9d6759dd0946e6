// A Wald test of each term as a whole, averaged over the terms that contain it.
import { alongAlias } from "../core/estimable.ts";
import type { Model } from "../core/model.ts";
import { checkKeys } from "../core/options.ts";
import type { PartName } from "../core/parts.ts";
import type { CodedTerm, CodedVariable } from "../design/coding.ts";
import { fittedFrame } from "../fit/rows.ts";
import { waldStatistic } from "../wasm/inference.ts";
import { fTest } from "./f-test.ts";
import type { FTest } from "./f-test.ts";
import { axesOf, fittedSample, gridDesign, gridFrame } from "./grid.ts";
import type { At, GridPoint, Sample } from "./grid.ts";
import { combine, covarianceOf, dot, limitOf, orthogonalised, scaledGradient, stack } from "./linear.ts";
import { keyOf, nestedFactors, possibleCells, tiedColumns } from "./nested-factors.ts";
import type { NestedFactor } from "./nested-factors.ts";
import { choosePart } from "./ratios.ts";

export interface JointTestOptions {
  /** Where to hold numeric columns that interact with the term under test. By default at their means. */
  at?: At;
  part?: PartName;
}

export interface JointTest extends FTest {
  readonly term: string;
  /** Wald's. NaN, as is `pValue`, if nothing of the term can be estimated or if it diverges. */
  readonly statistic: number;
  readonly df: number;
  readonly pValue: number;
}

/** The average of each of a variable's columns, with the nested factors at the levels of `cell`. */
type Averager = (coded: CodedVariable, cell: GridPoint) => number[];

/** A weighted sum of combinations of the nested factors and their parents. */
type Mixture = readonly { readonly cell: GridPoint; readonly share: number }[];

/** Averages equally over a factor's levels, and on the grid otherwise. */
function averager(model: Model, sample: Sample | undefined, given: At | undefined): Averager {
  axesOf(model, sample, [], given);
  const known = new Map<string, number[]>();
  return ({ variable: { text, columns }, levels, width }, cell) => {
    const at = { ...given, ...cell };
    if (levels && !columns.some((name) => Object.hasOwn(at, name)))
      return new Array<number>(width).fill(1 / levels.length);
    const key = JSON.stringify([text, columns.map((name) => cell[name])]);
    if (!known.has(key)) {
      const spec = { family: model.family, formula: `~ 0 + ${text}`, variables: model.spec.variables };
      const {
        parts: [fixed],
        rows,
      } = gridDesign(spec, gridFrame(axesOf(model, sample, columns, at)));
      known.set(
        key,
        fixed.columns.map(({ values }) => values.reduce((sum, value) => sum + value, 0) / rows),
      );
    }
    return known.get(key)!.slice(-width);
  };
}

/** A factor with no margin in the model keeps all its levels: the rest of the term is then tested within each. */
function differences({ levels, skipped }: CodedVariable, { variables }: CodedTerm): boolean {
  return levels !== undefined && (skipped > 0 || variables.length === 1);
}

const columnsOf = ({ variables }: CodedTerm): string[] => variables.flatMap(({ variable }) => variable.columns);

/** Splits each mixture by the levels of some columns, into parts whose shares add up to 1. */
function split(mixture: Mixture, names: readonly string[]): Map<string, Mixture> {
  const parts = new Map<string, Mixture[number][]>();
  for (const each of mixture) {
    const key = keyOf(each.cell, names);
    if (!parts.get(key)?.push(each)) parts.set(key, [each]);
  }
  return new Map(
    [...parts].map(([key, part]) => {
      const total = part.reduce((sum, { share }) => sum + share, 0);
      return [key, part.map(({ cell, share }) => ({ cell, share: share / total }))];
    }),
  );
}

/** The differences between the levels of some columns, and of those differences between the levels of the next. */
function differencesAlong(mixture: Mixture, names: readonly string[]): Map<string, Mixture> {
  if (names.length === 0) return new Map([["", mixture]]);
  const [[, first], ...others] = [...split(mixture, [names[0]])].map(
    ([key, part]) => [key, differencesAlong(part, names.slice(1))] as const,
  );
  const found = new Map<string, Mixture>();
  for (const [level, parts] of others) {
    for (const [key, part] of parts) {
      const base = first.get(key)?.map(({ cell, share }) => ({ cell, share: -share }));
      if (base) found.set(level + key, [...part, ...base]);
    }
  }
  return found;
}

/**
 * What a term tests among the combinations of nested factors that exist. A parent is compared by the average of the
 * levels within it. Those levels are compared within each parent, if another term tests the parent in their place.
 */
function nestedContrasts(
  term: CodedTerm,
  terms: readonly CodedTerm[],
  nested: readonly NestedFactor[],
  cells: Mixture,
): Mixture[] {
  const own = columnsOf(term);
  const inPlaceOf = (name: string, parent: string): boolean => {
    const wanted = new Set(own.map((column) => (column === name ? parent : column)));
    return terms
      .map(columnsOf)
      .some((other) => other.length === wanted.size && other.every((each) => wanted.has(each)));
  };
  const within = nested.flatMap(({ name, parents }) =>
    own.includes(name) ? parents.filter((parent) => own.includes(parent) || inPlaceOf(name, parent)) : [],
  );
  const compared = term.variables.flatMap((coded) => {
    const tied = coded.variable.columns.filter((name) => tiedColumns(nested).includes(name) && !within.includes(name));
    if (!coded.levels || differences(coded, term)) return tied;
    within.push(...tied);
    return [];
  });
  return [...split(cells, within).values()].flatMap((part) => [...differencesAlong(part, compared).values()]);
}

/** The linear functions of the coefficients that are 0 when some variables have no effect on average, in one cell. */
function hypothesis(
  term: CodedTerm,
  tested: readonly CodedVariable[],
  terms: readonly CodedTerm[],
  [first, size]: readonly number[],
  average: (coded: CodedVariable) => number[],
): Float64Array[] {
  const counts = tested.map((coded) => (differences(coded, term) ? coded.levels!.length - 1 : coded.width));
  return Array.from({ length: counts.reduce((a, b) => a * b, 1) }, (_, index) => {
    // For each of the term's variables: the level or column that has weight 1, and whether level 0 has weight -1.
    const picks = new Map(
      tested.map((coded, k) => {
        const place = index % counts[k];
        index = (index - place) / counts[k];
        return [coded.variable.text, { place, against: Number(differences(coded, term)) }];
      }),
    );
    const row = new Float64Array(size);
    let next = first;
    for (const { variables, width } of terms) {
      if (variables.filter(({ variable }) => picks.has(variable.text)).length === picks.size) {
        const factors = variables.map((coded) => {
          const pick = picks.get(coded.variable.text);
          if (!pick) return average(coded);
          const weight = (level: number): number =>
            Number(level === pick.place + pick.against) - pick.against * Number(level === 0);
          return Array.from({ length: coded.width }, (_column, k) => weight(k + coded.skipped));
        });
        row.set(
          factors.reduce((a, b) => b.flatMap((last) => a.map((earlier) => earlier * last))),
          next,
        );
      }
      next += width;
    }
    return row;
  });
}

function mixed(rows: readonly Float64Array[], shares: readonly number[]): Float64Array {
  if (rows.length === 1) return rows[0];
  return combine(stack(rows.map((gradient) => ({ value: 0, gradient }))), [...rows.keys()], shares).gradient;
}

/** A basis for those combinations of the rows that no alias moves, by Gaussian elimination. */
function estimable(rows: Float64Array[], aliases: readonly Float64Array[]): Float64Array[] {
  for (const alias of aliases) {
    const changes = rows.map((row) => alongAlias(row, alias));
    const largest = changes.reduce((best, change, k) => (Math.abs(change) > Math.abs(changes[best]) ? k : best), 0);
    if (!changes[largest]) continue;
    const pivot = rows[largest];
    const reduced = (row: Float64Array, share: number): Float64Array =>
      row.map((entry, j) =>
        Math.abs(entry - share * pivot[j]) > 1e-9 * Math.abs(entry) ? entry - share * pivot[j] : 0,
      );
    rows = rows.map((row, k) => (changes[k] ? reduced(row, changes[k] / changes[largest]) : row)).toSpliced(largest, 1);
  }
  return rows;
}

/** Type III tests: they do not depend on the reference levels, nor on the order of the terms. */
export function jointTests(model: Model, options: JointTestOptions = {}): JointTest[] {
  checkKeys(options, ["at", "part"]);
  if (model.nObs === 0) fittedFrame(model, "jointTests");
  const { part, coding } = choosePart(model, options.part);
  const { values, aliases } = model.parameters;
  const sample = fittedSample(model);
  const average = averager(model, sample, options.at);
  const nested = nestedFactors(model, sample, options.at);
  const tied = tiedColumns(nested);
  const place = [part.first + Number(coding.intercept), values.length];
  return coding.terms.map((term) => {
    const own = columnsOf(term);
    const at = Object.fromEntries(Object.entries(options.at ?? {}).filter(([name]) => !own.includes(name)));
    const cells = possibleCells(nested, axesOf(model, sample, tied, at), () => true);
    const tested = term.variables.filter(({ variable }) => !variable.columns.some((name) => tied.includes(name)));
    const functions = nestedContrasts(term, coding.terms, nested, cells).flatMap((mixture) => {
      const inCells = mixture.map(({ cell }) =>
        hypothesis(term, tested, coding.terms, place, (coded) => average(coded, cell)),
      );
      const shares = mixture.map(({ share }) => share);
      return inCells[0].map((_, k) =>
        mixed(
          inCells.map((rows) => rows[k]),
          shares,
        ),
      );
    });
    const kept = estimable(functions, aliases);
    const df = kept.length;
    const testable = df > 0 && kept.every((row) => limitOf(model, row) === 0);
    const rows = orthogonalised(model, kept);
    const statistic = testable
      ? waldStatistic(
          rows.map((row) => dot(row, values)),
          Float64Array.from(covarianceOf(model, rows).flat()),
        )
      : NaN;
    const gradients = rows.map((row) => scaledGradient(model, row));
    return { term: term.label, statistic, df, ...fTest(model, gradients, statistic) };
  });
}
