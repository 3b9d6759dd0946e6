// What is known of the effects in new rows: from past rows, or failing those from the fitted modes and curvatures.
import type { Design, RandomTerm } from "../core/design.ts";
import { checkLimit } from "../core/limits.ts";
import type { Model } from "../core/model.ts";
import { STRUCTURES } from "../core/structures.ts";
import { fittedFrame } from "../fit/rows.ts";
import type { Past } from "../wasm/posterior.ts";
import type { Knowledge, TermLink, ForecastPlan, Recall } from "../wasm/predict.ts";
import { fittedRows } from "./history.ts";
import { heldOnly, holdEffects, isKnown, matchLevels, populationCovariance, resolveEffects } from "./scope.ts";
import type { Scoping, TermEffects } from "./scope.ts";
import { withRows, withSites } from "./stack.ts";

export interface Request {
  readonly design: Design;
  readonly scoping: Scoping;
  /** The conditional effects, and by term whether their uncertainty is wanted. */
  readonly held: readonly TermEffects[];
  readonly doubted: readonly boolean[];
  readonly joint: boolean;
}

/** The variance of an intercept below which it changes no result. */
const NEGLIGIBLE = 1e-10;
/** Finding a posterior anew, with the new rows in its pattern, costs about as much as this many solves. */
const MOST_SOLVES = 100;
const UNLIMITED = 2 ** 30;
/** Each new place has a weight on every fitted one, of 20 bytes. */
const MOST_WEIGHTS = 25_000_000;

/** Effects that are conditional stay held, while the rows inform all the others. Undefined if none is left to vary. */
export function pastOf(model: Model, scoping: Scoping, rows: Design, matches: boolean): Past | undefined {
  const held = scoping.terms.map(({ scope }) => scope === "conditional");
  const free = rows.random.map(({ columns }, t) => {
    const least = columns.some(Boolean) ? 0 : NEGLIGIBLE;
    return Number(!held[t] && populationCovariance(model, t).some((entry) => entry > least));
  });
  if (!free.includes(1)) return undefined;
  const design = held.includes(true) ? holdEffects(rows, resolveEffects(model, heldOnly(scoping), rows)) : rows;
  const keeps = model.frame !== undefined && design === fittedRows(model);
  return { parameters: model.parameters, design, free, matches, keeps };
}

const readsOf = ({ structure }: RandomTerm): string | undefined => STRUCTURES[structure].reads;
const interpolates = (term: RandomTerm): boolean => readsOf(term) === "times" || readsOf(term) === "places";

/** Each row's place, or its series among those of the past and its time. */
function coordinatesOf({ sites, codes }: RandomTerm, past: RandomTerm): Float64Array {
  const { groups, coordinates } = sites!;
  const series = groups && matchLevels(groups.levels, past.sites!.groups!.levels);
  const pairs = new Float64Array(2 * codes.length);
  for (let i = 0; i < codes.length; i++) {
    pairs[2 * i] = coordinates.length > 1 ? coordinates[0][i] : (series?.[groups!.codes[i]] ?? 0);
    pairs[2 * i + 1] = coordinates.at(-1)![i];
  }
  return pairs;
}

function linksOf({ design, held }: Request, { design: past, free }: Past, linked: readonly boolean[]): TermLink[] {
  return design.random.flatMap((own, term): TermLink | [] => {
    if (!linked[term] || !free[term]) return [];
    const isHeld = held[term].scope === "conditional";
    const places = matchLevels(own.levels, past.random[term].levels);
    const codes = own.codes.map((code) => (isHeld && held[term].fitted[code] < 0 ? -1 : places[code]));
    if (isHeld || !interpolates(own) || !codes.includes(-1)) return { term, codes };
    if (readsOf(own) === "places") {
      const weights = codes.filter((code) => code < 0).length * past.random[term].levels.length;
      checkLimit(weights, MOST_WEIGHTS, "pairs of a new and a fitted place", "Ask for fewer rows at a time.");
    }
    return { term, codes, coordinates: coordinatesOf(own, past.random[term]) };
  });
}

/** With `complete`, the new rows join the past without weight. They do so anyway for sites that cannot be interpolated. */
export function knowledgeOf(
  model: Model,
  request: Request,
  rows: Design,
  complete: boolean,
): Pick<ForecastPlan, "learned" | "whole"> {
  const { design, scoping, doubted, joint } = request;
  const learns = scoping.terms.map(({ scope }) => scope === "posterior");
  const all = learns.map((own, t) => own || doubted[t]);
  const needsSites = design.random.map((term, t) => learns[t] && (joint || !interpolates(term)));
  const stacked = complete ? withRows(rows, design, all) : withSites(rows, design, all, needsSites);
  const dense = design.random.some((term) => readsOf(term) === "places");
  const know = (own: Scoping, linked: readonly boolean[], matches: boolean): Knowledge | undefined => {
    const past = pastOf(model, own, stacked, matches);
    const terms = past ? linksOf(request, past, linked) : [];
    if (!terms.some(({ codes, coordinates }) => coordinates || isKnown(codes))) return undefined;
    return { past: past!, terms, complete: stacked !== rows, mostSolves: dense ? UNLIMITED : MOST_SOLVES };
  };
  const unheld: Scoping = { ...scoping, terms: scoping.terms.map(() => ({ scope: "posterior" })) };
  return {
    learned: learns.includes(true) ? know(scoping, learns, true) : undefined,
    whole: doubted.includes(true) ? know(unheld, all, false) : undefined,
  };
}

export function recollectionOf(
  model: Model,
  { design, scoping, doubted }: Request,
): Pick<ForecastPlan, "learned" | "whole"> {
  const learns = scoping.terms.map(({ scope }) => scope === "posterior");
  if (!learns.includes(true) && !doubted.includes(true)) return {};
  const recalls = resolveEffects(model, scoping, design).flatMap(({ means: modes, fitted }, term): Recall | [] => {
    const { codes, sites, effects } = design.random[term];
    if (sites && learns[term] && model.effects && fitted.includes(-1))
      fittedFrame(model, `At a new site, ${effects[0]}`);
    if (!isKnown(fitted) || !(learns[term] || doubted[term])) return [];
    const { labels, covariances, scaledCovariances = covariances, anchors, lifts } = model.effects![term];
    const gather = (values: Float64Array): Float64Array => {
      const width = values.length / labels.length;
      const own = new Float64Array(fitted.length * width);
      fitted.forEach((place, level) => {
        for (let k = 0; place >= 0 && k < width; k++) own[level * width + k] = values[place * width + k];
      });
      return own;
    };
    const shares = Float64Array.from(codes, (code) => Number(fitted[code] < 0));
    return {
      term,
      codes,
      modes,
      shares,
      covariances: gather(scaledCovariances),
      anchors: anchors && gather(anchors),
      lifts: lifts && gather(lifts),
    };
  });
  const learned = recalls.filter(({ term }) => learns[term]);
  return {
    learned: learned.length > 0 ? { terms: learned } : undefined,
    whole: learned.length < recalls.length ? { terms: recalls } : undefined,
  };
}
