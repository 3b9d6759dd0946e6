// A Wald test of each term as a whole, averaged over the terms that contain it.
import type { Model } from "../core/model.ts";
import { checkKeys } from "../core/options.ts";
import { applyDesign } from "../design/build.ts";
import type { CodedTerm, CodedVariable } from "../design/coding.ts";
import { fittedFrame } from "../fit/rows.ts";
import { chiSquaredUpper } from "../wasm/distributions.ts";
import { waldStatistic } from "../wasm/inference.ts";
import { axesOf, fittedSample, gridFrame, PREDICTORS } from "./grid.ts";
import type { At } from "./grid.ts";
import { alongAlias, covariances, dot, isLoose } from "./linear.ts";
import { choosePart } from "./ratios.ts";

export interface JointTestOptions {
  /** Where to hold numeric columns that interact with the term under test. By default at their means. */
  at?: At;
  part?: "count" | "zero";
}

export interface JointTest {
  readonly term: string;
  /** Chi-squared. NaN, as is `pValue`, if nothing of the term can be estimated or if it diverges. */
  readonly statistic: number;
  readonly df: number;
  readonly pValue: number;
}

/** The average of each of a variable's columns: equally over a factor's levels, and on the grid otherwise. */
function averager(model: Model, at: At | undefined): (coded: CodedVariable) => number[] {
  const sample = fittedSample(model);
  axesOf(model, sample, [], at);
  const known = new Map<string, number[]>();
  return ({ variable: { text, columns }, levels, width }) => {
    if (levels && !columns.some((name) => Object.hasOwn(at ?? {}, name)))
      return new Array<number>(width).fill(1 / levels.length);
    if (!known.has(text)) {
      const spec = { family: model.family, formula: `~ 0 + ${text}`, variables: model.spec.variables };
      const { fixed, rows } = applyDesign(spec, gridFrame(axesOf(model, sample, columns, at)), PREDICTORS);
      known.set(
        text,
        fixed.columns.map(({ values }) => values.reduce((sum, value) => sum + value, 0) / rows),
      );
    }
    return known.get(text)!.slice(-width);
  };
}

/** A factor with no margin in the model keeps all its levels: the rest of the term is then tested within each. */
function differences({ levels, skipped }: CodedVariable, { variables }: CodedTerm): boolean {
  return levels !== undefined && (skipped > 0 || variables.length === 1);
}

/** The linear functions of the coefficients that are 0 when the term has no effect on average. */
function hypothesis(
  term: CodedTerm,
  terms: readonly CodedTerm[],
  first: number,
  size: number,
  average: (coded: CodedVariable) => number[],
): Float64Array[] {
  const counts = term.variables.map((coded) => (differences(coded, term) ? coded.levels!.length - 1 : coded.width));
  return Array.from({ length: counts.reduce((a, b) => a * b) }, (_, index) => {
    // For each of the term's variables: the level or column that has weight 1, and whether level 0 has weight -1.
    const picks = new Map(
      term.variables.map((coded, k) => {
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
  const average = averager(model, options.at);
  const first = part.first + Number(coding.intercept);
  return coding.terms.map((term) => {
    const rows = estimable(hypothesis(term, coding.terms, first, values.length, average), aliases);
    const df = rows.length;
    const covariance = new Float64Array(df * df);
    let testable = df > 0;
    rows.forEach((row, a) => {
      const spread = covariances(model, row);
      for (let b = a; b < df; b++) covariance[a * df + b] = dot(rows[b], spread);
      const diverges = part.estimates.some(
        ({ estimate }, j) => row[part.first + j] !== 0 && !Number.isFinite(estimate),
      );
      if (diverges && isLoose(model, covariance[a * (df + 1)])) testable = false;
    });
    const statistic = testable
      ? waldStatistic(
          rows.map((row) => dot(row, values)),
          covariance,
        )
      : NaN;
    return { term: term.label, statistic, df, pValue: chiSquaredUpper(statistic, df) };
  });
}
