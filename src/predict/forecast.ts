// From a model, some data and a scope to the distribution of each row in the engine.
import type { Design } from "../core/design.ts";
import type { Data } from "../core/frame.ts";
import type { Model, Scope } from "../core/model.ts";
import { checkKeys } from "../core/options.ts";
import { hasColumn, toFrame } from "../data/frame.ts";
import { applyDesign } from "../design/build.ts";
import { trialColumns, usedColumns } from "../design/columns.ts";
import type { Wanted } from "../design/columns.ts";
import { withEngine } from "../wasm/engine.ts";
import { EngineForecast } from "../wasm/predict.ts";
import type { Past, TermPart } from "../wasm/predict.ts";
import { pastRows } from "./history.ts";
import { matchLevels, populationCovariance, readScope, resolveEffects } from "./scope.ts";
import type { ScopeOptions, Scopes, Scoping, TermEffects } from "./scope.ts";

export interface ForecastOptions extends ScopeOptions {
  /** For the scope "posterior": observed rows of the subjects to forecast. They replace those subjects' fitted rows. */
  history?: Data;
}

export interface Scoped {
  readonly scope: Scopes;
  /** Present when the result is not exact, and says why. */
  readonly approximation?: string;
}

/** A variance below this changes no result. */
const NEGLIGIBLE = 1e-10;

const NO_ROWS = "The model was saved without its data, so each group's effects were taken as independent and normal.";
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
  const trials = spec.family === "binomial" ? trialColumns(spec) : [];
  const names = new Set([...usedColumns(spec, parts), ...(needsTrials || hasColumns(data, trials) ? trials : [])]);
  return applyDesign(spec, toFrame(data, [...names]), parts);
}

/** The same scoping, with another scope for every term that is not conditional. */
export function otherwise(scoping: Scoping, change: (scope: Scope) => Scope): Scoping {
  return {
    ...scoping,
    terms: scoping.terms.map((term) => (term.scope === "conditional" ? term : { scope: change(term.scope) })),
  };
}

/** The terms of a design with the conditional ones held, and the others left out. */
export function heldTerms(model: Model, scoping: Scoping, design: Design): TermPart[] {
  const effects = resolveEffects(
    model,
    otherwise(scoping, () => "typical"),
    design,
  );
  return effects.map(({ scope, means }) => (scope === "conditional" ? { means } : {}));
}

function termPart({ scope, means, covariances, fitted }: TermEffects, places?: Int32Array): TermPart {
  if (scope === "typical") return {};
  if (scope === "conditional") return { means };
  const size = covariances.length / fitted.length;
  const fresh = (places ?? fitted).map((place) => Number(place < 0));
  if (places) for (let k = 0; k < covariances.length; k++) covariances[k] *= fresh[Math.floor(k / size)];
  return { means: scope === "posterior" ? means : undefined, covariances, fresh };
}

/** Each fitted level's own covariance matrix. */
function doubtsOf({ effects }: Model, term: number, { fitted, covariances }: TermEffects): Float64Array {
  const size = covariances.length / fitted.length;
  const own = effects?.[term].scaledCovariances ?? effects?.[term].covariances;
  return covariances.map((_, k) => own?.[fitted[Math.floor(k / size)] * size + (k % size)] ?? 0);
}

const isKnown = (places: Int32Array): boolean => places.some((place) => place >= 0);

interface Plan {
  readonly terms: readonly TermPart[];
  readonly past?: Past;
  /** Whether fitted effects stand in for rows that the model no longer has. */
  readonly lacksRows?: boolean;
}

function planPosterior(model: Model, scoping: Scoping, design: Design, past: Design): Plan {
  const effects = resolveEffects(
    model,
    otherwise(scoping, (scope) => (scope === "typical" ? scope : "marginal")),
    design,
  );
  const free = effects.map(({ scope }, t) => {
    const covariance = populationCovariance(model, t);
    const least = design.random[t].columns.some(Boolean) ? 0 : NEGLIGIBLE;
    return Number(scope !== "conditional" && covariance.some((entry) => entry > least));
  });
  const places = design.random.map(({ levels }, t) => {
    const learns = free[t] && scoping.terms[t].scope === "posterior";
    return matchLevels(levels, past.random[t].levels).map((place, k) =>
      learns || effects[t].fitted[k] >= 0 ? place : -1,
    );
  });
  const terms = effects.map((own, t) => termPart(own, places[t]));
  return {
    terms,
    past: places.some(isKnown) ? { design: past, terms: heldTerms(model, scoping, past), places, free } : undefined,
  };
}

/** With `intervals`, fitted effects come with what tells their uncertainty: the fitted rows, or else their covariances. */
function planFitted(model: Model, scoping: Scoping, design: Design, intervals: boolean): Plan {
  const effects = resolveEffects(model, scoping, design);
  const terms = effects.map((own) => termPart(own));
  if (!effects.some(({ scope, fitted }) => (intervals || scope === "posterior") && isKnown(fitted))) return { terms };
  if (!model.frame) {
    return { terms: terms.map((part, t) => ({ ...part, doubts: doubtsOf(model, t, effects[t]) })), lacksRows: true };
  }
  const past = applyDesign(model.spec, model.frame);
  const places = design.random.map(({ levels }, t) =>
    matchLevels(levels, past.random[t].levels).map((place, k) => (effects[t].fitted[k] < 0 ? -1 : place)),
  );
  const held = heldTerms(model, readScope(model, { scope: "conditional" }), past);
  return { terms, past: { design: past, terms: held, places, free: [] } };
}

/** Runs `read` on the rows of a design, and adds the scope to its result. */
export function forecast<T>(
  model: Model,
  scoping: Scoping,
  design: Design,
  { history, intervals = false }: { history?: Data; intervals?: boolean },
  read: (rows: EngineForecast) => T,
): Scoped & T {
  const known = pastRows(model, scoping, design, history);
  const { terms, past, lacksRows } = known
    ? planPosterior(model, scoping, design, known)
    : planFitted(model, scoping, design, intervals);
  return withEngine((engine) => {
    const rows = new EngineForecast(engine, model, { design, terms }, past);
    const approximation = lacksRows ? NO_ROWS : rows.approximate && NOT_NESTED;
    return { scope: scoping.scope, ...read(rows), ...(approximation && { approximation }) };
  });
}

/** A copy of one value a design row, with NaN in the input rows that were left out. */
export function byInputRow({ kept, inputRows }: Design, values: Float64Array): Float64Array {
  if (!kept) return values.slice();
  const aligned = new Float64Array(inputRows).fill(NaN);
  for (let i = 0; i < kept.length; i++) aligned[kept[i]] = values[i];
  return aligned;
}
