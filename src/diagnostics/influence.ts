// The levels that move the coefficients most. One Newton step picks them, and a refit without each gives the figures.
import type { Design } from "../core/design.ts";
import type { Model } from "../core/model.ts";
import { groupsOf } from "../core/nesting.ts";
import { parameterLayout } from "../core/parameters.ts";
import { waldStatistic } from "../wasm/inference.ts";
import { REFIT_FIELD, OUTCOME } from "../wasm/refits.ts";
import type { Factor } from "./plan.ts";
import type { Influence } from "./types.ts";

/** The places of the `count` largest values. */
export function largestPlaces(values: Float64Array, count: number): number[] {
  const threshold = values.slice().sort().at(-count) ?? -Infinity;
  const places: number[] = [];
  for (let k = 0; k < values.length; k++) if (values[k] >= threshold) places.push(k);
  return places.sort((a, b) => values[b] - values[a]).slice(0, count);
}

/** `refits` holds the record of the fit without each level. Coefficients with no finite estimate are not listed. */
export function describeInfluence(
  model: Model,
  { random, kept }: Design,
  { term, count }: Factor,
  refits: readonly (readonly [level: number, record: Float64Array])[],
): Influence {
  const { coefficients, parameters } = model;
  const { size } = parameterLayout(model);
  const places = coefficients.flatMap(({ estimate }, j) => (Number.isFinite(estimate) ? j : []));
  const covariance = Float64Array.from(places.flatMap((j) => places.map((k) => parameters.covariance[j * size + k])));
  const levels = refits.flatMap(([level, record]) => {
    if (record[REFIT_FIELD.outcome] === OUTCOME.notConverged) return [];
    const values = record.subarray(REFIT_FIELD.values);
    const shifts = places.map((j) =>
      record[REFIT_FIELD.outcome] === OUTCOME.degenerate ? NaN : parameters.values[j] - values[j] - values[size + j],
    );
    return {
      level: term >= 0 ? groupsOf(random[term]).levels[level] : String((kept?.[level] ?? level) + 1),
      distance: shifts.every(Number.isFinite) ? waldStatistic(shifts, covariance) / (places.length || 1) : Infinity,
      changes: shifts.map((shift, k) => shift / coefficients[places[k]].stdError),
    };
  });
  return {
    group: random[term]?.group ?? "row",
    count,
    terms: places.map((j) => coefficients[j].term),
    levels: levels.sort((a, b) => b.distance - a.distance || 0),
  };
}
