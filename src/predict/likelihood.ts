// The log-probability of observed counts under a known model.
import type { Design, RandomTerm } from "../core/design.ts";
import type { Data } from "../core/frame.ts";
import type { Model } from "../core/model.ts";
import { groupsOf } from "../core/nesting.ts";
import { scaleTerms } from "../core/scaled.ts";
import { fittedFrame } from "../fit/rows.ts";
import { withForecast } from "../wasm/predict.ts";
import { designOf, groupsAtHand, readOptions } from "./forecast.ts";
import type { ForecastOptions, Scoped } from "./forecast.ts";
import { pastRows } from "./history.ts";
import { heldOnly, holdEffects, resolveEffects } from "./scope.ts";
import type { Scoping } from "./scope.ts";
import { stackDesigns } from "./stack.ts";

export interface LogLikelihood extends Scoped {
  /** With every constant. */
  readonly value: number;
  /** The rows used: those with no missing value. */
  readonly nObs: number;
  /** The grouping factor of `byGroup`: of those integrated over, or else of all, the one with fewest levels. */
  readonly group?: string;
  /** By level, parts that add up to `value`. Levels that crossed effects tie together share a key, joined by "+". */
  readonly byGroup: Readonly<Record<string, number>>;
}

const ROUGH =
  "Some effects were crossed, correlated, too many or too skewed for quadrature to reach its full accuracy.";

/** The past and then the new rows, which share its effects only in the factors whose scope is posterior. */
function afterPast(past: Design, design: Design, { terms }: Scoping): Design {
  const random = design.random.map((term, t) =>
    terms[t].scope === "typical" ? { ...term, columns: term.columns.map(() => new Float64Array(design.rows)) } : term,
  );
  const joinings = terms.map(({ scope }) =>
    scope === "marginal" ? "apart" : scope === "posterior" ? "shared" : "ignored",
  );
  return stackDesigns(past, { ...design, random }, joinings);
}

/** `clusters`, if given, holds each row's cluster. */
function sumByGroup({ codes, levels }: RandomTerm, parts: Float64Array, clusters?: Int32Array): Record<string, number> {
  const sums = new Float64Array(levels.length);
  const owners = Int32Array.from(levels, (_, level) => level);
  for (let i = 0; i < codes.length; i++) {
    sums[codes[i]] += parts[i];
    if (clusters) owners[codes[i]] = clusters[i];
  }
  const entries = new Map<number, [string, number]>();
  levels.forEach((label, level) => {
    const entry = entries.get(owners[level]);
    entries.set(owners[level], entry ? [`${entry[0]}+${label}`, entry[1] + sums[level]] : [label, sums[level]]);
  });
  return Object.fromEntries(entries.values());
}

/** The log-probability of the data's counts. Under "posterior" it is that of these rows given the groups' earlier ones. */
export function logLikelihood(model: Model, data: Data, options: ForecastOptions): LogLikelihood {
  const scoping = readOptions(model, options, ["history"]);
  const integrated = scoping.terms.map(({ scope }) => scope === "marginal" || scope === "posterior");
  const needed = model.varianceComponents.filter((_, t) => integrated[t]).map(({ group }) => group);
  const groups = groupsAtHand(model, data, [...scoping.labelled, ...needed]);
  const design = scaleTerms(model, designOf(model, data, { groups }));
  const past = pastRows(model, scoping, design, options.history);
  if (!past && model.nObs > 0 && scoping.terms.some(({ scope }) => scope === "posterior")) {
    fittedFrame(model, "A posterior likelihood without history");
  }
  const held = (rows: Design): Design => holdEffects(rows, resolveEffects(model, heldOnly(scoping), rows));
  const own = held(design);
  const all = past ? afterPast(held(past), own, scoping) : own;
  const free = scoping.terms.map(({ scope }, t) => Number(past ? scope !== "conditional" : integrated[t]));
  const first = all.rows - design.rows;
  const { parts, codes, rough } = withForecast(model, { design: all, population: [] }, (rows) =>
    rows.logLikelihood(free, first),
  )!;
  const [term] = design.random
    .filter(({ group }) => (needed.length > 0 ? needed : groups).includes(group))
    .filter(({ sites }) => !sites || sites.groups)
    .map((each) => ({ ...each, ...groupsOf(each) }))
    .sort((a, b) => a.levels.length - b.levels.length);
  return {
    scope: scoping.scope,
    value: parts.reduce((sum, part) => sum + part, 0),
    nObs: design.rows,
    ...(term && { group: term.group }),
    byGroup: term ? sumByGroup(term, parts.subarray(first), needed.length > 0 ? codes.subarray(first) : undefined) : {},
    ...(rough && { approximation: ROUGH }),
  };
}
