// How each level of a grouping factor compares with what is expected of it.
import type { Design } from "../core/design.ts";
import type { Model } from "../core/model.ts";
import { groupsOf, liesWithin } from "../core/nesting.ts";
import { fittedDesign } from "../fit/rows.ts";
import { forecast } from "./forecast.ts";
import { levelPosteriors } from "./level-posteriors.ts";
import type { Scoping } from "./scope.ts";
import { forOwnMeans } from "./widened.ts";

export interface GroupRate {
  readonly group: string;
  readonly level: string;
  readonly observed: number;
  /** The mean of the level's total with its effect at 0, and the standard deviation of that total. */
  readonly expected: number;
  readonly expectedSd: number;
  /** The posterior mean of exp(effect): the level's rate, or odds, over the typical one. */
  readonly ratio: number;
  readonly confLow: number;
  readonly confHigh: number;
  /** The level of both intervals. */
  readonly confidence: number;
  /** The probability that the ratio exceeds the threshold. */
  readonly exceedance: number;
  /** 1 is the lowest ratio. */
  readonly rank: number;
  readonly rankLow: number;
  readonly rankHigh: number;
}

export interface RatesRequest {
  readonly model: Model;
  readonly group: string;
  readonly threshold: number;
  readonly level: number;
  readonly seed: number;
}

/** The number of joint draws falls, within these bounds, to keep the effects drawn to about this many. */
const [LEAST_DRAWS, MOST_DRAWS, EFFECTS] = [200, 1000, 200_000];

/** How many of some sorted values are below one. */
function countBelow(sorted: Float64Array, value: number): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (sorted[middle] < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The group's own effects are 0. Those that lie within its levels are averaged over, and the rest are as the data show. */
function withoutGroup({ random }: Design, group: string, codes: Int32Array): Scoping {
  const terms = random.map((term) => {
    const isSeries = term.sites?.groups !== undefined && term.sites.coordinates.length > 0;
    if (term.group === group && !isSeries) return { scope: "typical" } as const;
    return { scope: liesWithin(groupsOf(term), codes) ? "marginal" : "posterior" } as const;
  });
  return { scope: "posterior", terms, labelled: [] };
}

function totalsOf(model: Model, group: string): Record<"observed" | "expected" | "variance", Float64Array> {
  const design = fittedDesign(model, "groupRates");
  const { codes, levels } = groupsOf(design.random.find((term) => term.group === group)!);
  const scoping = withoutGroup(design, group, codes);
  const sum = (values: Float64Array, by = codes, size = levels.length): Float64Array => {
    const sums = new Float64Array(size);
    values.forEach((value, i) => (sums[by[i]] += value * (design.weights?.[i] ?? 1)));
    return sums;
  };
  return forecast(model, scoping, design, {}, (rows) => {
    const [expected, variance] = rows.moments().map((values) => sum(values));
    design.random.forEach((term, t) => {
      if (scoping.terms[t].scope !== "marginal" || term.part !== "count" || term.columns[0]) return;
      // Two rows that share an intercept of variance v have the covariance m1 m2 (exp(v) - 1), with m the mean's slope.
      const [, slopes] = rows.gradient(model.parameters.values.length);
      const shared = sum(slopes, term.codes, term.levels.length);
      const excess = Math.expm1(model.varianceComponents[t].sd[0] ** 2);
      sum(slopes.map((slope, i) => slope * (shared[term.codes[i]] - slope))).forEach(
        (pairs, k) => (variance[k] += pairs * excess),
      );
    });
    return { observed: sum(design.y!), expected, variance };
  });
}

export function runGroupRates(
  { model, group, level, threshold, seed }: RatesRequest,
  report?: (progress: { completed: number; total: number }) => void,
): GroupRate[] {
  const { levels } = model.varianceComponents.find((each) => each.group === group)!;
  const total = Math.max(LEAST_DRAWS, Math.min(MOST_DRAWS, Math.floor(EFFECTS / levels)));
  const wide = levelPosteriors(forOwnMeans(model), group, level, threshold, {
    seed,
    draws: total,
    depth: Math.max(1, Math.round((total * (1 - level)) / 2)),
    onDraw: (completed) => report?.({ completed, total }),
  });
  const fitted = forOwnMeans(model) === model ? wide : levelPosteriors(model, group, level, threshold);
  const { observed, expected, variance } = totalsOf(model, group);
  const sorted = fitted.ratio.toSorted();
  return fitted.levels.map((label, k) => {
    const rank = countBelow(sorted, fitted.ratio[k]) + 1;
    return {
      group,
      level: label,
      observed: observed[k],
      expected: expected[k],
      expectedSd: Math.sqrt(variance[k]),
      ratio: fitted.ratio[k],
      confLow: wide.low[k],
      confHigh: wide.high[k],
      confidence: level,
      exceedance: wide.exceedance[k],
      rank,
      rankLow: Math.min(rank, wide.beyond[k] + 1),
      rankHigh: Math.max(rank, sorted.length - wide.beyond[sorted.length + k]),
    };
  });
}
