// Which checks a model allows, and what the engine must measure for them.
import type { Design } from "../core/design.ts";
import { CountmixError } from "../core/errors.ts";
import { hasTrials, isTruncated } from "../core/family.ts";
import { scaledSource } from "../core/scaled.ts";
import { checkLimit } from "../core/limits.ts";
import type { Model } from "../core/model.ts";
import { groupsOf } from "../core/nesting.ts";
import { checkKeys, invalidOption } from "../core/options.ts";
import { partOf } from "../core/parts.ts";
import { fixedPart, usedColumns } from "../design/columns.ts";
import { asLabels } from "../design/labels.ts";
import { unweightedDesign } from "../simulate/designs.ts";
import { findGroups } from "../simulate/groups.ts";
import { MAX_KEPT, readReplicates, REPLICATE_OPTIONS } from "../simulate/options.ts";
import { CHECK_FIELD } from "../wasm/diagnose.ts";
import type { Inspection, Probe } from "../wasm/diagnose.ts";
import type { Groups } from "../wasm/simulate.ts";
import { countBins, cutRanks, levelBins, MOST_BINS, rangeBins } from "./bins.ts";
import { planCorrelations } from "./correlation.ts";
import type { Correlation } from "./correlation.ts";
import { PLACING_OPTIONS } from "./types.ts";
import type { DiagnoseOptions } from "./types.ts";

/** With fewer, no two-sided p-value can reach 0.05. */
export const LEAST_REPLICATES = 39;
/** The rows times replicates that a default run refits. */
const USUAL_WORK = 2e6;
const MOST_QUANTILES = 200;
const LEAST_LEVELS = 5;

/** A run of numbers in each record. */
export interface Span {
  readonly at: number;
  readonly size: number;
}

export interface PlannedCheck extends Span, Partial<Pick<Correlation, "modelled" | "addition">> {
  readonly kind:
    | "dispersion"
    | "zeros"
    | "upperTail"
    | Correlation["kind"]
    | Exclude<Probe["kind"], "frequencies" | "quantiles" | "pairs">;
  readonly subject?: string;
  /** Why it cannot be made. */
  readonly obstacle?: string;
}

export interface Factor extends Groups {
  /** The random term that first uses it; -1 for the rows of a model without one. */
  readonly term: number;
}

export interface DiagnosisPlan {
  readonly job: Omit<Inspection, "factors"> & { readonly factors: readonly Factor[] };
  readonly replicates: number;
  readonly checks: readonly PlannedCheck[];
  readonly frequencies: Span & { readonly starts: readonly number[] };
  readonly quantiles: Span & { readonly ranks: readonly number[] };
}

/** Every rank at both ends, where a misfit shows, and from there in ever longer steps to the middle. */
function quantileRanks(rows: number): number[] {
  if (rows <= MOST_QUANTILES) return Array.from({ length: rows }, (_, k) => k);
  for (let growth = 0.01; ; growth *= 1.1) {
    const lower = [];
    for (let rank = 0; 2 * rank < rows - 1; rank += 1 + Math.floor(rank * growth)) lower.push(rank);
    if (2 * lower.length <= MOST_QUANTILES) return [...lower, ...lower.map((rank) => rows - 1 - rank).reverse()];
  }
}

/** The finest first. */
function factorsOf(design: Design): Factor[] {
  const { random } = design;
  if (random.length === 0) return [{ ...findGroups(design)!, term: -1 }];
  return random
    .map(groupsOf)
    .map(({ codes, levels }, term) => ({ codes, count: levels.length, term }))
    .filter(({ term }) => random.findIndex(({ group }) => group === random[term].group) === term)
    .sort((a, b) => b.count - a.count);
}

/** A factor's coefficients leave no pattern in the mean, so there the spread is compared instead. */
function covariateProbe({ spec, frame }: Model, design: Design, name: string, bins: number): Probe {
  const column = frame!.columns.get(name)!;
  const uses = fixedPart(spec).variables.filter(({ columns }) => columns.includes(name));
  const numeric = column.kind === "numeric" && !uses.some(({ text }) => text.startsWith("factor("));
  const { codes, count } = numeric
    ? rangeBins(column.values, design, bins)
    : levelBins(asLabels(column, name).codes, design);
  return { kind: uses.length > 0 && (!numeric || count === 2) ? "spreads" : "means", size: count, codes };
}

/** One for each set of terms that share their levels and their part, as the engine's factors do. */
function shapeProbes(
  { random }: Design,
  factors: readonly Factor[],
): { probe: Probe; subject: string; levels: number }[] {
  return factors.flatMap((factor) =>
    random.flatMap((term, t) => {
      const { part, group, codes, levels, sites, effects } = term;
      const fellows = random.filter((each) => each.codes === codes && each.part === part);
      if (group !== random[factor.term].group || fellows[0] !== term) return [];
      const size = 2 * fellows.reduce((sum, each) => sum + each.effects.length, 0);
      const name = !sites
        ? group
        : effects[0].includes(`(${group})`) || !sites.groups
          ? effects[0]
          : `${effects[0]} in ${group}`;
      const subject = part === "count" ? name : `${name} (${part} part)`;
      return { probe: { kind: "shape", size, codes: [t] }, subject, levels: levels.length } as const;
    }),
  );
}

export function planDiagnosis(model: Model, options: DiagnoseOptions): DiagnosisPlan {
  checkKeys(options, [...PLACING_OPTIONS, ...REPLICATE_OPTIONS]);
  const design = unweightedDesign(model, "diagnose", "Check a fit without them, or look at the residuals.");
  const { rows, family, random, trials } = design;
  if (rows <= model.coefficients.filter(({ estimate }) => !Number.isNaN(estimate)).length) {
    const message = "The model has a coefficient for each row, which leaves nothing to check. Use fewer terms.";
    throw new CountmixError("not-estimable", message);
  }
  const usual = Math.min(Math.max(100 * Math.round(USUAL_WORK / rows / 100), 100), 1000);
  const { seed, replicates } = readReplicates(options, usual);
  if (replicates < LEAST_REPLICATES)
    throw invalidOption("replicates", `at least ${LEAST_REPLICATES}, or no check could be flagged`, replicates);

  const probes: Probe[] = [];
  let width: number = CHECK_FIELD.probes;
  function place(probe: Probe): Span {
    probes.push(probe);
    return { at: (width += probe.size) - probe.size, size: probe.size };
  }
  const binary = hasTrials(family) && !trials?.some((count) => count > 1);
  const rigid = binary ? "An outcome of 0 or 1 has no freedom beyond its mean." : undefined;
  const zeroless = isTruncated(family) && !partOf(design, "zero") ? "The family has no zeros." : rigid;
  const checks: PlannedCheck[] = [
    { kind: "dispersion", at: CHECK_FIELD.dispersion, size: 1, obstacle: rigid },
    { kind: "zeros", at: CHECK_FIELD.zeros, size: 3, obstacle: zeroless },
    { kind: "upperTail", at: CHECK_FIELD.upperTail, size: 1, obstacle: rigid },
  ];
  function add(probe: Probe, subject?: string, obstacle?: string, more?: Partial<PlannedCheck>): void {
    const span = obstacle ? { at: 0, size: 0 } : place(probe);
    checks.push({ kind: probe.kind as PlannedCheck["kind"], subject, obstacle, ...span, ...more });
  }

  const bins = Math.min(Math.max(Math.round(Math.cbrt(rows)), 3), MOST_BINS);
  add({ kind: "fittedMean", size: bins, codes: cutRanks(rows, bins) });
  for (const name of usedColumns(model.spec, { response: false, groups: false })) {
    const probe = covariateProbe(model, design, name, bins);
    add(probe, name, probe.size < 2 ? "It is constant." : probe.kind === "spreads" ? rigid : undefined);
  }
  for (const { kind, subject, cells, pairs, weights, modelled, addition } of planCorrelations(model, design, options)) {
    const lonely = kind === "space" ? "No two neighbours have rows." : "No group has two rows.";
    const probe: Probe = { kind: "pairs", size: 1, codes: cells, pairs, numbers: weights };
    add(probe, subject, pairs.length > 0 ? undefined : lonely, { kind, modelled, addition });
  }
  const factors = factorsOf(design);
  if (random.length === 0) add({ kind: "shape", size: 0 }, undefined, "The model has none.");
  for (const { probe, subject, levels } of shapeProbes(design, factors)) {
    add(probe, subject, levels < LEAST_LEVELS ? `It needs ${LEAST_LEVELS} levels or more.` : undefined);
  }

  const starts = countBins(design.y!);
  const ranks = quantileRanks(rows);
  const cuts = starts.slice(1).map((start) => start - 1);
  const frequencies = { starts, ...place({ kind: "frequencies", size: starts.length, numbers: cuts }) };
  const quantiles = { ranks, ...place({ kind: "quantiles", size: ranks.length, codes: ranks }) };
  checkLimit(replicates * width, MAX_KEPT / 4, "statistics to keep", "Use fewer replicates.", { option: "replicates" });
  const job = { ...scaledSource(model, design), quadrature: model.quadrature, seed, probes, factors };
  return { job, replicates, checks, frequencies, quantiles };
}
