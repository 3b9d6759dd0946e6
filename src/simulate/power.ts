// The power of a test of one term.
import type { DesignColumn, LinearPart } from "../core/design.ts";
import { CountmixError } from "../core/errors.ts";
import { checkLimit, MAX_ROWS } from "../core/limits.ts";
import type { Model } from "../core/model.ts";
import { checkChoice, checkFraction, checkInteger, checkKeys, invalidOption } from "../core/options.ts";
import { designLayout } from "../core/parameters.ts";
import { scaledSource } from "../core/scaled.ts";
import { partOf } from "../core/parts.ts";
import type { PartName } from "../core/parts.ts";
import { smoothsOf } from "../core/smooths.ts";
import { quote, suggest } from "../core/text.ts";
import { betaQuantile, chiSquaredQuantile } from "../wasm/distributions.ts";
import { portable } from "../wasm/elementary.ts";
import { columnRank } from "../wasm/inference.ts";
import type { Refitted } from "../wasm/refits.ts";
import { planStudyRows } from "./designs.ts";
import { findGroups, wholeGroups } from "./groups.ts";
import { allocationRound } from "./layout.ts";
import { shareError } from "./moments.ts";
import { readReplicates, REPLICATE_OPTIONS } from "./options.ts";
import type { ReplicateProgress, Replicates } from "./options.ts";
import { PLANNED_OPTIONS } from "./planned.ts";
import type { PlannedOptions } from "./planned.ts";
import { describeRefits, tallyCollector } from "./refits.ts";
import type { Collector, Plan, RefitJob, Refits } from "./refits.ts";
import { resizer } from "./resize.ts";
import type { Resizer } from "./resize.ts";

const POWER_TESTS = ["wald", "lr"] as const;
const MAX_POINTS = 1000;

export interface PowerOptions extends PlannedOptions {
  /** A coefficient (`"treatmentdrug"`), or a term whose coefficients are tested together (`"treatment"`). */
  term: string;
  /** `"zero"` tests a term of the zero component. */
  part?: "count" | "zero";
  /** `"wald"` (the default) or `"lr"`, the likelihood ratio, which also tests an infinite estimate in Wald's place. */
  test?: (typeof POWER_TESTS)[number];
  /** Two-sided; by default 0.05. */
  alpha?: number;
  /**
   * For non-inferiority: the ratio that is to be ruled out. The test succeeds if the whole interval at 1 - alpha lies
   * below a margin above 1, or above a margin below 1.
   */
  margin?: number;
  /** The true exp(coefficient), in place of the model's. 1 gives the size of the test. */
  ratio?: number;
  /** How many groups the study has. Those of `data` or of the fit are repeated or thinned to make this many. */
  groups?: number;
  /** The factor that `groups` counts. By default the one that holds all others. */
  group?: string;
}

export interface PowerHead extends Replicates {
  readonly term: string;
  readonly test: (typeof POWER_TESTS)[number];
  readonly df: number;
  readonly alpha: number;
  readonly margin?: number;
  /** The true exp(coefficient); NaN if the term is not one coefficient of the true model. */
  readonly ratio: number;
  /** NaN for crossed factors, unless `group` chose one. */
  readonly groups: number;
  readonly rows: number;
}

export interface Power extends PowerHead, Refits {
  /** The share of all replicates in which the test rejected. A failed one did not. */
  readonly power: number;
  /** The exact 95% interval for `power` that this many replicates allow. */
  readonly confLow: number;
  readonly confHigh: number;
  readonly mcError: number;
  readonly rejected: number;
  /** The share among the replicates that did not fail. */
  readonly powerIfFitted: number;
}

export interface PowerPlanner {
  /** The plan at a number of groups and a ratio; either may be left as it is. */
  at(groups?: number, ratio?: number): Plan<PowerHead>;
  /** The fewest groups that hold every arm or cell in its share. */
  round(): number;
}

function columnsCalled(term: string, part?: LinearPart): number[] {
  const columns = part?.columns ?? [];
  const named = columns.findIndex(({ name, penalty }) => name === term && penalty === undefined);
  return named >= 0 ? [named] : columns.flatMap((column, j) => (column.term === term ? j : []));
}

/** Moves a coefficient's 0 to the margin, by an offset, so that a test of no effect is a test of the margin. */
function shifted(refitted: Refitted, part: LinearPart, column: number, margin: number): Refitted {
  const { design, start } = refitted;
  const shift = portable("log", margin);
  const offset = part.offset?.slice() ?? new Float64Array(design.rows);
  const { values, rows } = part.columns[column];
  values.forEach((value, k) => (offset[rows ? rows[k] : k] += shift * value));
  const place = designLayout(design)[part.name] + column;
  const parts = design.parts.map((own) => (own === part ? { ...part, offset } : own));
  return {
    ...refitted,
    design: { ...design, parts },
    start: start?.map((value, j) => (j === place ? value - shift : value)),
  };
}

/** The fields of the job that make its test, and the test's degrees of freedom. */
function testOf(
  given: Refitted,
  { term, margin }: Pick<PowerOptions, "term" | "margin">,
  name: PartName,
  wald: boolean,
  adjusted: boolean,
): [Omit<RefitJob, "seed">, number] {
  const { design } = given;
  const part = partOf(design, name);
  const columns = columnsCalled(term, part);
  if (!part || columns.length === 0) {
    const known = new Set(
      part?.columns.flatMap((own) => (own.penalty === undefined ? [own.name, own.term] : own.term)),
    );
    throw new CountmixError("unknown-term", `The model has no term ${quote(term)}. ${suggest(term, [...known])}`, {
      option: "term",
      value: term,
    });
  }
  const tested = columns.map((j) => designLayout(design)[name] + j);
  const smooth = smoothsOf(design).findIndex((own) => own.part === name && own.term === term);
  if (smooth >= 0) {
    if (margin !== undefined || !wald) {
      const what = `left out, since the smooth ${quote(term)} has a test of its own`;
      throw wald ? invalidOption("margin", what, margin) : invalidOption("test", what, "lr");
    }
    return [{ refitted: given, errors: true, adjusted, tested, smooth }, 1];
  }
  const others = part.columns.filter((_, j) => !columns.includes(j));
  const rank = (all: readonly DesignColumn[]): number =>
    columnRank(
      all.filter(({ penalty }) => !penalty),
      design.rows,
    );
  const df = rank(part.columns) - rank(others);
  if (df === 0 || (wald && df < columns.length)) {
    const remedy =
      df === 0 ? "Check that it varies, and not in step with another term." : 'Use test: "lr" for those that can.';
    throw new CountmixError(
      "not-estimable",
      `Not every coefficient of ${quote(term)} can be estimated from these rows. ${remedy}`,
      { option: "term" },
    );
  }
  if (margin !== undefined && columns.length > 1)
    throw invalidOption("term", "one coefficient for a margin, such as " + quote(part.columns[columns[0]].name), term);
  const refitted = margin === undefined ? given : shifted(given, part, columns[0], margin);
  const parts = refitted.design.parts.map((own) => (own.name === name ? { ...own, columns: others } : own));
  const start = refitted.start?.filter((_, j) => !tested.includes(j));
  const smaller = { ...refitted, design: { ...refitted.design, parts }, start };
  const side = margin === undefined ? undefined : { place: tested[0], sign: Math.sign(1 - margin) };
  return [{ refitted, smaller, side, errors: wald || adjusted, adjusted, tested, byWald: wald }, df];
}

export function preparePower(
  model: Model,
  options: Omit<PowerOptions, "groups" | "ratio">,
  extra: readonly string[],
): PowerPlanner {
  checkKeys(options, [
    "term",
    "part",
    "test",
    "alpha",
    "margin",
    "group",
    ...extra,
    ...PLANNED_OPTIONS,
    ...REPLICATE_OPTIONS,
  ]);
  const { term, margin, group, data, analysis, design: layout } = options;
  if (typeof term !== "string") throw invalidOption("term", "the name of a coefficient or a term", term);
  const { seed, replicates } = readReplicates(options);
  const part = checkChoice("part", options.part ?? "count", ["count", "zero"]);
  const test = checkChoice("test", options.test ?? "wald", POWER_TESTS);
  const alpha = checkFraction("alpha", options.alpha ?? 0.05);
  if (margin !== undefined && !(Number.isFinite(margin) && margin > 0 && margin !== 1))
    throw invalidOption("margin", "a positive ratio other than 1, such as 1.25 or 0.8", margin);
  const given = layout === undefined ? planStudyRows(model, "power", options) : undefined;
  let known: Resizer | undefined;
  const resize = (): Resizer => {
    const { truth, refitted } = given!;
    const fitted = partOf(refitted.design, part);
    const tested = columnsCalled(term, fitted).map((j) => fitted!.columns[j]);
    return (known ??= resizer([truth, refitted.design], tested, wholeGroups(truth, group)));
  };

  const at: PowerPlanner["at"] = (count = layout?.groups, ratio) => {
    const { truth, refitted, adjusted } =
      given ?? planStudyRows(model, "power", { data, analysis, design: { ...layout, groups: count } });
    const own = columnsCalled(term, partOf(truth, part)).map((j) => designLayout(truth)[part] + j);
    const parameters = model.parameters.values.slice();
    if (ratio !== undefined) {
      if (!(Number.isFinite(ratio) && ratio > 0)) throw invalidOption("ratio", "a positive number", ratio);
      for (const j of own) parameters[j] = portable("log", ratio);
    }
    const [testing, df] = testOf(
      { ...refitted, start: refitted.start && parameters },
      options,
      part,
      test === "wald",
      adjusted,
    );
    if (ratio !== undefined && ratio !== 1 && own.length !== 1) {
      throw invalidOption(
        "ratio",
        `1 or left out, since ${quote(term)} is not one coefficient of the true model`,
        ratio,
      );
    }
    const resized = given && count !== undefined;
    const groups = (resized ? wholeGroups : findGroups)(truth, group);
    const { picks, rows } = resized
      ? resize().pick(checkInteger("groups", count, 2, Number.MAX_SAFE_INTEGER))
      : { picks: undefined, rows: truth.rows };
    ratio ??= own.length === 1 ? portable("exp", parameters[own[0]]) : NaN;
    const sizes = { groups: count ?? groups?.count ?? NaN, rows };
    return {
      head: { seed, replicates, term, test, df, alpha, ...(margin !== undefined && { margin }), ratio, ...sizes },
      job: {
        seed,
        source: scaledSource({ ...model, parameters: { ...model.parameters, values: parameters } }, truth),
        critical: chiSquaredQuantile(1 - alpha, df),
        test: { df, alpha },
        ...testing,
        ...(picks && { groups, picks }),
      },
    };
  };
  return { at, round: () => (layout ? allocationRound(layout).length : resize().round) };
}

export function collectPower(head: PowerHead): Collector<Power, Power & ReplicateProgress> {
  return tallyCollector(head, (tally) => {
    const { done, rejected } = tally;
    const refits = describeRefits(head.seed, tally, "count as not significant");
    return {
      power: rejected / done,
      confLow: betaQuantile(0.025, rejected, done - rejected + 1),
      confHigh: betaQuantile(0.975, rejected + 1, done - rejected),
      mcError: shareError(rejected / done, done),
      rejected,
      powerIfFitted: rejected / (done - refits.failed),
      ...head,
      ...refits,
    };
  });
}

/** The points of a curve: for each ratio, each number of groups. */
export function planCurve(
  planner: PowerPlanner,
  groups?: readonly number[],
  ratios?: readonly number[],
): Plan<PowerHead>[] {
  const [counts, effects] = Object.entries({ groups, ratios }).map(([option, values = [undefined]]) => {
    if (Array.isArray(values) && values.length > 0) return values as (number | undefined)[];
    throw invalidOption(option, "an array of numbers", values);
  });
  checkLimit(counts.length * effects.length, MAX_POINTS, "points on the curve", "Use fewer groups or ratios.");
  let rows = 0;
  return effects.flatMap((ratio) =>
    counts.map((count) => {
      const plan = planner.at(count, ratio);
      checkLimit((rows += plan.head.rows), MAX_ROWS, "rows in all the points together", "Use fewer groups or ratios.");
      return plan;
    }),
  );
}
