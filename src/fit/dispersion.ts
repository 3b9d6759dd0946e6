// What a fit has to say about its dispersion.
import type { Design, LinearPart } from "../core/design.ts";
import { rowMovement } from "../core/estimable.ts";
import { traitsOf } from "../core/family.ts";
import type { DispersionLimit, Family } from "../core/family.ts";
import type { Estimate, Warning } from "../core/model.ts";
import type { Layout } from "../core/parameters.ts";

/** The limit that a log dispersion of this sign leads to. */
export function limitAt(family: Family, sign: number): DispersionLimit | undefined {
  const { widens, tight, loose } = traitsOf(family).dispersion!;
  return sign > 0 === widens ? loose : tight;
}

export function limitWarning({ cause, name, family, drifts }: DispersionLimit): Warning {
  let message = `The ${cause}, so the dispersion is at its ${name} limit. `;
  message += family
    ? `The ${traitsOf(family as Family).title} family gives the same fit.`
    : "This is the maximum, and it is valid.";
  if (drifts) {
    message +=
      " The mean before truncation goes to 0 with it, so the intercept has no finite estimate; slopes and predicted counts do.";
  }
  return { code: "boundary", message };
}

/** The columns that add up to a constant: the intercept, or the levels that stand in for it. */
export function constantColumns({ columns }: LinearPart, rows: number): number[] {
  const totals = new Map<string, number>();
  for (const { term, values } of columns) {
    const ones = values.reduce((sum, value) => (value === 0 || value === 1 ? sum + value : NaN), 0);
    totals.set(term, (totals.get(term) ?? 0) + ones);
  }
  const whole = columns.find(({ term }) => totals.get(term) === rows)?.term;
  return [...columns.keys()].filter((j) => columns[j].term === whole);
}

/** A finite estimate is all but uncorrelated with one that diverges: by about one over that one's standard error. */
const FOLLOWS = 0.1;

/**
 * Where the mean drifts with the dispersion, the limit of the coefficient at `place` if it follows one of the dispersion's
 * `estimates` out: an infinity, or NaN if only their difference is known.
 */
export function followedLimit(
  place: number,
  estimates: readonly Estimate[],
  layout: Layout,
  covariance: Float64Array,
): number | undefined {
  const at = (j: number, k: number): number => covariance[j * layout.size + k];
  let closest = FOLLOWS;
  let limit: number | undefined;
  estimates.forEach(({ estimate }, column) => {
    const own = layout.dispersion + column;
    const correlation = at(place, own) / Math.sqrt(at(place, place) * at(own, own));
    if (Number.isFinite(estimate) || !(Math.abs(correlation) > closest)) return;
    closest = Math.abs(correlation);
    limit = correlation * estimate;
  });
  return limit;
}

/** Set where the family's formula is no distribution at these counts, with the least of the fitted dispersions. */
export function improperWarnings({ family, y, rows }: Design, part: LinearPart, coefficients: Float64Array): Warning[] {
  const { isProper } = traitsOf(family).dispersion!;
  if (!isProper) return [];
  const [phis] = rowMovement(part, 0, rows)(coefficients);
  const least = phis.reduce((low, phi, i) => Math.min(low, phi + (part.offset?.[i] ?? 0)), Infinity);
  if (isProper(Math.exp(least), y!.reduce((sum, count) => sum + count) / rows)) return [];
  const message =
    `With so little spread at these counts, the probabilities of the family "${family}" do not add up to 1, so its ` +
    `likelihood and errors are unreliable. Use the family "${traitsOf(family).narrower[0]}".`;
  return [{ code: "boundary", message }];
}
