// What a caller wants done with each random term, and the distribution that this gives each level's effects.
import type { Design } from "../core/design.ts";
import { CountmixError } from "../core/errors.ts";
import { SCOPES } from "../core/model.ts";
import type { GroupEffects, Model, Scope } from "../core/model.ts";
import { checkChoice, invalidOption } from "../core/options.ts";
import { triangleIndex } from "../core/arrays.ts";
import { parameterLayout } from "../core/parameters.ts";
import { scaleEffects } from "../core/scaled.ts";
import { quote, quoteList, suggest } from "../core/text.ts";
import { numberLabel } from "../design/labels.ts";

/** One scope for all grouping factors, or one for each: `{ clinic: "conditional", patient: "marginal" }`. */
export type Scopes = Scope | Readonly<Record<string, Scope>>;

/** By grouping factor, its effects for all rows (`[b0, b1]`) or by level (`{ A: [b0, b1] }`). */
export type Effects = Readonly<Record<string, ArrayLike<number> | Readonly<Record<string, ArrayLike<number>>>>>;

export interface ScopeOptions {
  /** What is done with the random effects. It has no default, because the answers differ. */
  scope: Scopes;
  /** Where conditional effects are held. Levels that are not listed keep their fitted values. */
  effects?: Effects;
}

interface TermScope {
  readonly scope: Scope;
  /** This term's share of `effects`. */
  readonly given?: readonly number[] | ReadonlyMap<string, readonly number[]>;
}

/** `scope` and `effects`, checked against a model. */
export interface Scoping {
  /** As results repeat it. */
  readonly scope: Scopes;
  /** One per variance component. */
  readonly terms: readonly TermScope[];
  /** The groups whose labels change the distribution of a single row: the `groups` that its design needs. */
  readonly labelled: readonly string[];
}

/** One term's scaled effects at each level of a design, laid out as in `GroupEffects`. */
export interface TermEffects {
  readonly scope: Scope;
  /** Given or fitted; 0 where there are none. */
  readonly means: Float64Array;
  /** For each level, the fitted level that its mean comes from, or -1. */
  readonly fitted: Int32Array;
}

const MEANINGS =
  'scope is required, because the answer depends on it: "conditional" (one group, at its fitted or given effects), ' +
  '"typical" (effects of zero), "marginal" (averaged over the population of groups) or "posterior" (one group, ' +
  "allowing for what its own data leave uncertain).";

const isList = (value: unknown): value is ArrayLike<number> => Array.isArray(value) || ArrayBuffer.isView(value);
const isRecord = (value: unknown): value is object => typeof value === "object" && value !== null && !isList(value);

/** The entries of an option by grouping factor. The group `b:a` of `a/b` also answers to `b`. */
function byGroup(option: string, value: object, groups: readonly string[]): Map<string, unknown> {
  const entries = new Map<string, unknown>();
  for (const [key, entry] of Object.entries(value)) {
    const matches = groups.includes(key) ? [key] : groups.filter((group) => group.startsWith(`${key}:`));
    if (matches.length !== 1 || entries.has(matches[0])) {
      const message = `${option} names ${quote(key)}, which is not a grouping factor of this model. ${suggest(key, groups)}`;
      throw new CountmixError("invalid-option", message, { option });
    }
    entries.set(matches[0], entry);
  }
  return entries;
}

/** A group's effects are those of all its terms, in the order of the formula. */
function givenEffects({ varianceComponents }: Model, term: number, value: unknown): TermScope["given"] {
  const { group, terms } = varianceComponents[term];
  const names = (end?: number): string[] =>
    varianceComponents.slice(0, end).flatMap((each) => (each.group === group ? each.terms : []));
  const [all, first] = [names(), names(term).length];
  const share = (list: unknown, place: string): number[] => {
    const values = isList(list) ? Array.from(list) : [];
    if (values.length === all.length && values.every(Number.isFinite)) return values.slice(first, first + terms.length);
    throw invalidOption("effects", `an array of one finite number for each of ${quoteList(all)} in ${place}`, list);
  };
  if (!isRecord(value)) return share(value, quote(group));
  return new Map(Object.entries(value).map(([level, list]) => [level, share(list, `level ${quote(level)}`)]));
}

export function readScope(model: Model, { scope, effects = {} }: Partial<ScopeOptions>): Scoping {
  if (scope === undefined) throw new CountmixError("invalid-option", MEANINGS, { option: "scope" });
  if (!isRecord(effects)) throw invalidOption("effects", "an object such as { subject: [0.5] }", effects);
  const groups = [...new Set(model.varianceComponents.map(({ group }) => group))];
  const scopes = isRecord(scope) ? byGroup("scope", scope, groups) : undefined;
  if (!scopes) checkChoice("scope", scope, SCOPES);
  const given = byGroup("effects", effects, groups);
  const labelled = new Set<string>();
  const terms = model.varianceComponents.map(({ group }, term): TermScope => {
    const own = checkChoice(`scope for ${quote(group)}`, scopes ? scopes.get(group) : scope, SCOPES);
    if (given.has(group) && own !== "conditional") {
      const message = `effects holds ${quote(group)} at given values, so its scope must be "conditional", not "${own}".`;
      throw new CountmixError("invalid-option", message, { option: "effects" });
    }
    const values = given.has(group) ? givenEffects(model, term, given.get(group)) : undefined;
    if (own === "posterior" || (own === "conditional" && !Array.isArray(values))) labelled.add(group);
    return { scope: own, given: values };
  });
  return { scope: scopes ? { ...(scope as object) } : scope, terms, labelled: [...labelled] };
}

/** The q by q covariance matrix G of a term's scaled effects in the population. */
export function populationCovariance(model: Model, term: number): Float64Array {
  const q = model.varianceComponents[term].terms.length;
  const lower = (model.parameters.scaled ?? model.parameters).values.subarray(parameterLayout(model).components[term]);
  return Float64Array.from({ length: q * q }, (_, k) => lower[triangleIndex(k % q, Math.floor(k / q))]);
}

const indexes = new WeakMap<readonly string[], Map<string, number>>();

function indexOf(labels: readonly string[]): Map<string, number> {
  const index = indexes.get(labels) ?? new Map<string, number>();
  for (let k = indexes.has(labels) ? 0 : labels.length; k-- > 0;) {
    index.set(labels[k], k);
    // A model saved by 0.1.0 has numbers in its labels to 17 digits.
    const rounded =
      labels[k].length > 16 &&
      labels[k].replace(/\d+\.\d+(e-\d+)?/g, (digits) => (digits.length > 16 ? numberLabel(Number(digits)) : digits));
    if (rounded && !index.has(rounded)) index.set(rounded, k);
  }
  indexes.set(labels, index);
  return index;
}

/** The place of each of `levels` among `labels`, or -1. A list of labels is indexed once. */
export function matchLevels(levels: readonly string[], labels: readonly string[]): Int32Array {
  const places = new Int32Array(levels.length);
  const alike = levels.length === labels.length;
  for (let k = 0; k < levels.length; k++)
    places[k] = alike && levels[k] === labels[k] ? k : (indexOf(labels).get(levels[k]) ?? -1);
  return places;
}

export const isKnown = (places: Int32Array): boolean => places.some((place) => place >= 0);

/** The same scoping, with every term that is not conditional at zero. */
export function heldOnly(scoping: Scoping): Scoping {
  return {
    ...scoping,
    terms: scoping.terms.map((term) => (term.scope === "conditional" ? term : { scope: "typical" })),
  };
}

function noEffects(model: Model, group: string, scope: Scope): CountmixError {
  const remedy =
    model.nObs === 0
      ? `A defined model has none: give effects, such as { ${quote(group)}: [0] }`
      : 'This model was saved without them: save it with include: ["effects", "data"]';
  const message = `The scope "${scope}" needs the fitted effects of ${quote(group)}. ${remedy}, or use the scope "marginal".`;
  return new CountmixError("needs-data", message, { option: "scope" });
}

function unknownGroup(design: Design, term: number, level: number): CountmixError {
  const { group, levels, codes } = design.random[term];
  const index = codes.indexOf(level);
  const row = (design.kept?.[index] ?? index) + 1;
  const message =
    `In row ${row}, ${quote(group)} is ${quote(levels[level])}, which has no fitted or given effects to condition on. ` +
    'List it in effects, or use the scope "posterior" or "marginal", which allow for a new group.';
  return new CountmixError("unknown-level", message, { column: group, row, value: levels[level] });
}

/** For each random term of a design. Under "posterior" a fitted level has its mode. */
export function resolveEffects(model: Model, { terms }: Scoping, design: Design): TermEffects[] {
  return design.random.map(({ group, levels, columns }, term): TermEffects => {
    const { scope, given } = terms[term];
    const q = columns.length;
    const known: GroupEffects | undefined = model.effects?.[term];
    const means = new Float64Array(levels.length * q);
    const looksUp = scope === "posterior" || (scope === "conditional" && !Array.isArray(given));
    const fitted = looksUp && known ? matchLevels(levels, known.labels) : new Int32Array(levels.length).fill(-1);
    if (looksUp && !known && !given && (scope === "conditional" || model.nObs > 0))
      throw noEffects(model, group, scope);
    if (!looksUp && !given) return { scope, means, fitted };
    for (let level = 0; level < levels.length; level++) {
      const own = given instanceof Map ? given.get(levels[level]) : given;
      if (own) fitted[level] = -1;
      const place = fitted[level];
      if (own) means.set(own, level * q);
      else if (place >= 0) for (let a = 0; a < q; a++) means[level * q + a] = known!.modes[place * q + a];
      else if (scope === "conditional" && design.random[term].codes.includes(level))
        throw unknownGroup(design, term, level);
    }
    return { scope, means: scaleEffects(model, term, means), fitted };
  });
}

/** A design on the scaled terms, with the effects of its conditional ones added to the offsets. */
export function holdEffects(design: Design, effects: readonly TermEffects[]): Design {
  const parts = design.parts.map((part) => {
    const held = design.random.flatMap((term, t) =>
      term.part === part.name && effects[t].scope === "conditional" ? t : [],
    );
    if (held.length === 0) return part;
    const offset = part.offset?.slice() ?? new Float64Array(design.rows);
    for (const t of held) {
      const [{ codes, columns }, { means }] = [design.random[t], effects[t]];
      columns.forEach((z, a) => {
        for (let i = 0; i < offset.length; i++) offset[i] += means[codes[i] * columns.length + a] * (z ? z[i] : 1);
      });
    }
    return { ...part, offset };
  });
  return { ...design, parts };
}
