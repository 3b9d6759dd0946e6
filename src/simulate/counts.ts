// Simulated counts, in any scope.
import type { Design, RandomTerm } from "../core/design.ts";
import type { Data } from "../core/frame.ts";
import type { Model } from "../core/model.ts";
import { checkKeys } from "../core/options.ts";
import { scaledSource } from "../core/scaled.ts";
import { fittedDesign, fittedFrame } from "../fit/rows.ts";
import { inestimableRows } from "../inference/estimable.ts";
import { designOf, groupsAtHand } from "../predict/forecast.ts";
import { fittedRows } from "../predict/history.ts";
import { pastOf } from "../predict/past.ts";
import { withSites } from "../predict/stack.ts";
import { heldOnly, isKnown, matchLevels, readScope, resolveEffects } from "../predict/scope.ts";
import type { ScopeOptions, Scopes, Scoping } from "../predict/scope.ts";
import { drawCounts } from "../wasm/simulate.ts";
import type { DrawRequest } from "../wasm/simulate.ts";
import { readReplicates, REPLICATE_OPTIONS } from "./options.ts";
import type { ReplicateOptions, Replicates } from "./options.ts";

export interface SimulateOptions extends ScopeOptions, ReplicateOptions {
  /** The rows to draw counts for. By default those that the model was fitted to. */
  data?: Data;
}

export interface SimulationPlan extends DrawRequest, Replicates {
  readonly scope: Scopes;
  /** The design rows that get no count. */
  readonly unknown: readonly number[];
}

function posteriorOf(model: Model, scoping: Scoping, design: Design): DrawRequest["posterior"] {
  const learns = scoping.terms.map(({ scope }) => scope === "posterior");
  if (model.nObs === 0 || !learns.includes(true)) return;
  const named = ({ levels, sites }: RandomTerm, t: number): boolean =>
    learns[t] && (sites !== undefined || isKnown(matchLevels(levels, model.effects?.[t].labels ?? levels)));
  if (!design.random.some(named)) return;
  fittedFrame(model, 'Simulating in the scope "posterior"');
  const past = pastOf(model, scoping, withSites(fittedRows(model), design, learns), true);
  const links = design.random.map(({ levels }, t) =>
    learns[t] && past?.free[t] ? matchLevels(levels, past.design.random[t].levels) : undefined,
  );
  return past && { past: { ...past, keeps: false }, links };
}

/** The groups whose labels change the joint distribution of the rows. */
function groupsDrawn({ varianceComponents }: Model, { terms, labelled }: Scoping): string[] {
  return [
    ...labelled,
    ...varianceComponents.flatMap(({ group }, term) => (terms[term].scope === "marginal" ? group : [])),
  ];
}

/** Where the data do not name a new group, each row is one of its own. */
function newRows(model: Model, scoping: Scoping, data: Data): Design {
  const drawn = groupsDrawn(model, scoping);
  const groups = groupsAtHand(model, data, scoping.labelled).filter((group) => drawn.includes(group));
  const design = designOf(model, data, { response: false, groups });
  if (drawn.every((group) => groups.includes(group))) return design;
  const codes = new Int32Array(design.rows).map((_, row) => row);
  const own = { codes, levels: Array.from(codes, String) };
  const unnamed = (group: string): boolean => drawn.includes(group) && !groups.includes(group);
  return { ...design, random: design.random.map((term) => (unnamed(term.group) ? { ...term, ...own } : term)) };
}

export function planSimulation(model: Model, options: SimulateOptions): SimulationPlan {
  checkKeys(options, ["scope", "effects", "data", ...REPLICATE_OPTIONS]);
  const scoping = readScope(model, options);
  const { data } = options;
  const replicates = readReplicates(options, 1);
  const design = data === undefined ? fittedDesign(model, "Without data, simulate") : newRows(model, scoping, data);
  const effects = resolveEffects(model, heldOnly(scoping), design);
  const levels = effects.map(({ means }, term) =>
    ["marginal", "posterior"].includes(scoping.terms[term].scope) ? undefined : { means },
  );
  const source = { ...scaledSource(model, design), levels };
  const unknown = data === undefined ? [] : inestimableRows(model, design);
  return {
    ...replicates,
    scope: scoping.scope,
    source,
    unknown,
    posterior: posteriorOf(model, scoping, design),
  };
}

/** A batch holds, for each replicate in turn, one count for each input row. */
export function simulationJob(plan: SimulationPlan): (first: number, count: number) => Float64Array {
  const { rows, inputRows, kept } = plan.source.design;
  return (first, count) => {
    const counts = drawCounts(plan, first, count);
    for (const row of plan.unknown) for (let r = 0; r < count; r++) counts[r * rows + row] = NaN;
    if (!kept) return counts;
    const spread = new Float64Array(count * inputRows).fill(NaN);
    for (let r = 0; r < count; r++)
      for (let i = 0; i < rows; i++) spread[r * inputRows + kept[i]] = counts[r * rows + i];
    return spread;
  };
}
