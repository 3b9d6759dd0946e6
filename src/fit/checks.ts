// Designs that cannot be fitted, refused before the work starts.
import type { Design, RandomTerm } from "../core/design.ts";
import { CountmixError } from "../core/errors.ts";
import { hasTrials, isTruncated, traitsOf } from "../core/family.ts";
import { checkLimit, MAX_DENSE_SITES } from "../core/limits.ts";
import type { Quadrature } from "../core/model.ts";
import { partOf } from "../core/parts.ts";
import { STRUCTURES } from "../core/structures.ts";
import { printable, quote } from "../core/text.ts";

/** Nodes in one group's grid, or along one path through a nested design. */
const MAX_GRID = 100_000;

export function checkGrid(design: Design, quadrature: Quadrature): void {
  const random = design.random.filter(({ sites }) => !sites);
  if (typeof quadrature !== "number" || random.length === 0) return;
  const leading = random.reduce((best, term) => (term.levels.length > best.levels.length ? term : best));
  const effects = random.reduce((sum, term) => sum + (term.codes === leading.codes ? term.columns.length : 0), 0);
  const dimensions = Math.max(effects, Math.min(new Set(random.map(({ codes }) => codes)).size, 4));
  const remedy = `That is ${quadrature} in each of ${dimensions} dimensions. Use fewer, or quadrature: "auto".`;
  checkLimit(quadrature ** dimensions, MAX_GRID, "nodes", remedy, { option: "quadrature" });
}

/** A family that can spread less than the Poisson would spend its dispersion on ruling out a count of 2. */
function checkSpread(design: Design): void {
  const { family, y } = design;
  const free = traitsOf(family).dispersion?.atOne && partOf(design, "dispersion")!.columns.length > 0;
  if (!free || y!.some((count) => count > 1)) return;
  const message = `No count is above 1, so the dispersion of "${family}" cannot be estimated. Use family: "binomial" or "poisson".`;
  throw new CountmixError("not-estimable", message, { option: "family" });
}

/** Counts that are all at the edge of what the family allows say nothing about any predictor. */
export function checkVariation(design: Design): void {
  const { y, trials, family } = design;
  const counts = y!;
  let found: string | undefined;
  if (counts.every((count) => count === 0)) found = "Every count is 0";
  else if (hasTrials(family) && counts.every((count, i) => count === (trials?.[i] ?? 1)))
    found = "Every trial is a success";
  else if (isTruncated(family) && !partOf(design, "zero") && counts.every((count) => count === 1))
    found = "Every count is 1, the least possible";
  if (found === undefined) return checkSpread(design);
  throw new CountmixError(
    "not-estimable",
    `${found}, so no effect can be estimated. Check that the formula names the right response.`,
  );
}

/** A correlation that fades with distance can be seen only between two points, and over places it is a dense matrix. */
function checkSites({ structure, group, effects: [label], levels, sites }: RandomTerm): void {
  const { reads, shape } = STRUCTURES[structure];
  if (reads === "places") {
    const remedy = "Round the coordinates, so that rows close together share a place, or use car() on areas.";
    checkLimit(levels.length, MAX_DENSE_SITES, `places in ${printable(label)}`, remedy);
  }
  if (!shape || levels.length > (sites!.groups?.levels.length ?? 1)) return;
  const message = sites!.groups
    ? `Each level of ${quote(group)} is seen at one time only, so ${printable(label)} has no correlation to estimate. Use an ordinary random intercept.`
    : `All rows lie at one point, so ${printable(label)} has nothing to estimate. Drop that term.`;
  throw new CountmixError("not-estimable", message, { column: group });
}

/** A single binary outcome has a mean and nothing else, so it cannot show extra spread of any kind. */
export function checkIdentified(design: Design): void {
  const { family, trials, weights, rows, random } = design;
  random.forEach(checkSites);
  if (!hasTrials(family) || trials?.some((count) => count > 1)) return;
  if (partOf(design, "dispersion")?.columns.length) {
    const message =
      "Every row is a single trial, which cannot show any spread beyond the binomial's. " +
      'Use family: "binomial", or add up the trials that belong together into cbind(successes, failures).';
    throw new CountmixError("not-estimable", message, { option: "family" });
  }
  if (partOf(design, "zero")) {
    const message =
      "Every row is a single trial, so an extra zero cannot be told from a failure. " +
      "Drop zeroInflation, or add up the trials that share a zero component into cbind(successes, failures).";
    throw new CountmixError("not-estimable", message, { option: "zeroInflation" });
  }
  // A weight above 1 counts the row's outcome several times over.
  if (weights?.some((weight) => weight > 1)) return;
  const group = random.find(({ levels, sites }) => !sites && levels.length === rows)?.group;
  if (group === undefined) return;
  const message =
    `Each level of ${quote(group)} has a single binary outcome, which cannot show how much the levels vary. ` +
    "Drop that random term.";
  throw new CountmixError("not-estimable", message, { column: group });
}
