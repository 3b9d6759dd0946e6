// From a model, some data and a scope to the distribution of each row in the engine.
import type { Design } from "../core/design.ts";
import { hasTrials } from "../core/family.ts";
import type { Data } from "../core/frame.ts";
import type { Model } from "../core/model.ts";
import { groupsOf } from "../core/nesting.ts";
import { checkKeys } from "../core/options.ts";
import { scaleTerms } from "../core/scaled.ts";
import { hasColumn, toFrame } from "../data/frame.ts";
import { applyDesign } from "../design/build.ts";
import { trialColumns, usedColumns } from "../design/columns.ts";
import type { Wanted } from "../design/columns.ts";
import { oneSite } from "../design/dependence/index.ts";
import { fittedFrame } from "../fit/rows.ts";
import { withForecast } from "../wasm/predict.ts";
import type { EngineForecast, ForecastPlan } from "../wasm/predict.ts";
import { fittedRows, pastRows } from "./history.ts";
import { knowledgeOf, recollectionOf } from "./past.ts";
import { heldOnly, holdEffects, isKnown, matchLevels, readScope, resolveEffects } from "./scope.ts";
import type { ScopeOptions, Scopes, Scoping } from "./scope.ts";

export interface ForecastOptions extends ScopeOptions {
  /** For the scope "posterior": observed rows of the subjects to forecast. They replace those subjects' fitted rows. */
  history?: Data;
}

export interface Scoped {
  readonly scope: Scopes;
  /** Present when the result is not exact, and says why. */
  readonly approximation?: string;
}

const NO_ROWS =
  "The model was saved without its data, so each group's posterior was rebuilt from its mode and curvature, one term at a time.";
const NOT_NESTED =
  "Only one grouping factor, or nested intercepts, can be integrated exactly. Here the posterior is partly normal.";

export function readOptions(
  model: Model,
  options: Partial<ScopeOptions> | undefined,
  keys: readonly string[],
): Scoping {
  if (options !== undefined && typeof options !== "string") checkKeys(options, ["scope", "effects", ...keys]);
  return readScope(model, typeof options === "object" ? options : {});
}

export function hasColumns(data: Data, names: readonly string[]): boolean {
  return names.every((name) => hasColumn(data, name));
}

/** The groups whose labels a scope needs, and any others that the data has. */
export function groupsAtHand({ spec, varianceComponents }: Model, data: Data, needed: readonly string[]): string[] {
  const groups = varianceComponents.map(({ group }) => group);
  return groups.filter(
    (group) => needed.includes(group) || hasColumns(data, usedColumns(spec, { response: false, groups: [group] })),
  );
}

/** Unless `needsTrials`, a binomial row whose trials are not in the data is one trial. */
export function designOf({ spec }: Model, data: Data, parts: Wanted, needsTrials = true): Design {
  const trials = hasTrials(spec.family) ? trialColumns(spec) : [];
  const names = new Set([...usedColumns(spec, parts), ...(needsTrials || hasColumns(data, trials) ? trials : [])]);
  return applyDesign(spec, toFrame(data, [...names]), parts);
}

export interface Asked {
  readonly history?: Data;
  /** Whether effects that are held at their fitted values come with their uncertainty. */
  readonly intervals?: boolean;
  /** Whether the rows are wanted together, and not one by one. */
  readonly joint?: boolean;
}

/** One row at a time, a correlated term needs only its variance, and a structure of one site costs nothing to make. */
function rowByRow(design: Design, population: ForecastPlan["population"]): Design {
  const random = design.random.map((term, t) => {
    const ownVariances = term.dependence?.matrix && population.some((each) => each.term === t);
    return term.sites && !ownVariances
      ? { ...term, ...oneSite(term.structure, design.rows, 1, term.sites.smoothness) }
      : term;
  });
  return { ...design, random };
}

/** Whether each row names, under the scope "posterior", a group of which nothing is known. */
function newGroups(model: Model, { terms }: Scoping, design: Design, past?: Design): boolean[] {
  const marks = new Array<boolean>(design.rows).fill(false);
  design.random.forEach((term, t) => {
    if (terms[t].scope !== "posterior" || (term.sites && !term.sites.groups)) return;
    const { codes, levels } = past ? groupsOf(term) : term;
    const places = matchLevels(levels, past ? groupsOf(past.random[t]).levels : (model.effects?.[t].labels ?? []));
    for (let i = 0; i < marks.length; i++) marks[i] ||= places[codes[i]] < 0;
  });
  return marks;
}

/** Runs `read` on the rows of a design, and adds the scope to its result. */
export function forecast<T>(
  model: Model,
  scoping: Scoping,
  rows: Design,
  { history, intervals = false, joint = false }: Asked,
  read: (rows: EngineForecast, newGroups: () => boolean[]) => T,
): Scoped & T {
  const design = scaleTerms(model, rows);
  const held = resolveEffects(model, heldOnly(scoping), design);
  const learns = scoping.terms.map(({ scope }) => scope === "posterior");
  const doubted = held.map(({ fitted }) => intervals && isKnown(fitted));
  const past =
    pastRows(model, scoping, design, history) ??
    (doubted.includes(true) && model.frame ? fittedRows(model) : undefined);
  if (joint && !past && model.nObs > 0 && learns.includes(true)) fittedFrame(model, "A joint posterior");
  const attempt = (complete: boolean): (Scoped & T) | undefined => {
    const request = { design, scoping, held, doubted, joint };
    const { learned, whole } = past ? knowledgeOf(model, request, past, complete) : recollectionOf(model, request);
    const population = scoping.terms.flatMap(({ scope }, term) =>
      scope === "marginal" || (learns[term] && !learned?.terms.some((each) => each.term === term))
        ? { term, own: learns[term] }
        : [],
    );
    const own = holdEffects(design, held);
    const plan = { design: joint ? own : rowByRow(own, population), population, learned, whole };
    return withForecast(model, plan, (engine) => {
      const approximation = past ? engine.approximate && NOT_NESTED : (learned ?? whole) && NO_ROWS;
      const result = read(engine, () => newGroups(model, scoping, design, past));
      return { scope: scoping.scope, ...result, ...(approximation && { approximation }) };
    });
  };
  return attempt(false) ?? attempt(true)!;
}

/** A copy of one value a design row, with NaN in the input rows that were left out. */
export function byInputRow({ kept, inputRows }: Design, values: Float64Array): Float64Array {
  if (!kept) return values.slice();
  const aligned = new Float64Array(inputRows).fill(NaN);
  for (let i = 0; i < kept.length; i++) aligned[kept[i]] = values[i];
  return aligned;
}
