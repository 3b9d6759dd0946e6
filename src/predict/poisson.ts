// The Poisson distribution at a known mean, with no model.
import { CountmixError } from "../core/errors.ts";
import { grouped, quote } from "../core/text.ts";
import { poissonLogLikelihood, type PoissonQuantity, poissonValue, poissonValues } from "../wasm/distributions.ts";

/** One number, or an array or typed array of them. */
export type Numbers = number | ArrayLike<number>;

/** Two numbers give a number. An array gives a `Float64Array`, and a single number beside it serves every element. */
export interface Elementwise {
  (x: number, mean: number): number;
  (x: ArrayLike<number>, mean: Numbers): Float64Array;
  (x: Numbers, mean: ArrayLike<number>): Float64Array;
  (x: Numbers, mean: Numbers): number | Float64Array;
}

/** The Poisson distribution. Results are good to 1e-12 relative, in far tails too, for means up to 1e15. */
export interface PoissonDistribution {
  /** P(Y = y), for a whole number y from 0. */
  readonly pmf: Elementwise;
  /** log P(Y = y), which stays accurate where the probability itself underflows. */
  readonly logPmf: Elementwise;
  /** P(Y <= y), for any y. */
  readonly cdf: Elementwise;
  /** P(Y > y), for any y. For "at least k", pass k - 1. */
  readonly upperTail: Elementwise;
  /** The smallest count y with P(Y <= y) >= p. */
  readonly quantile: Elementwise;
  /** The sum of the log-probabilities of independent counts, at one mean or at one mean each. */
  readonly logLikelihood: (counts: Numbers, means: Numbers) => number;
}

/** What an argument may hold. */
interface Rule {
  name: string;
  least: number;
  most: number;
  whole: boolean;
  requirement: string;
}

const MEAN: Rule = {
  name: "mean",
  least: 0,
  most: 1e250,
  whole: false,
  requirement: "a number from 0 to 1e250 (the expected count, not its log)",
};
const COUNT: Rule = { name: "count", least: 0, most: 1e250, whole: true, requirement: "a whole number from 0" };
const BOUND: Rule = { name: "count", least: -Infinity, most: Infinity, whole: false, requirement: "a number" };
const PROBABILITY: Rule = { name: "probability", least: 0, most: 1, whole: false, requirement: "a number from 0 to 1" };

function refusal(caller: string, rule: Rule, value: unknown, index?: number): CountmixError {
  const place = index === undefined ? "" : ` at index ${index}`;
  const numeric = typeof value === "number";
  const found = numeric || value == null ? String(value) : `the ${typeof value} ${quote(value)}`;
  return new CountmixError(
    rule.name === "count" ? "invalid-count" : "invalid-data",
    `poisson.${caller}: the ${rule.name}${place} must be ${rule.requirement}; got ${found}.`,
    { ...(index !== undefined && { row: index + 1 }), value: numeric ? value : String(value) },
  );
}

/** The argument as a list, once every element has passed the rule. */
function checked(caller: string, rule: Rule, argument: Numbers): ArrayLike<number> {
  const isList = typeof argument === "object" && Number.isInteger(argument?.length);
  const values = isList ? argument : [argument as number];
  const { least, most, whole } = rule;
  for (let i = 0; i < values.length; i++) {
    const value = values[i];
    if (typeof value === "number" && value >= least && value <= most && (!whole || Math.floor(value) === value))
      continue;
    throw refusal(caller, rule, value, isList ? i : undefined);
  }
  return values;
}

/** Checks both arguments. The first comes back at full length; the means stay one number if they were. */
function paired(caller: string, rule: Rule, x: Numbers, mean: Numbers): [ArrayLike<number>, ArrayLike<number>] {
  const values = checked(caller, rule, x);
  const means = checked(caller, MEAN, mean);
  if (typeof mean === "number") return [values, means];
  if (typeof x === "number") return [new Float64Array(means.length).fill(x), means];
  if (values.length === means.length) return [values, means];
  throw new CountmixError(
    "invalid-data",
    `poisson.${caller}: the arrays have lengths ${grouped(values.length)} and ${grouped(means.length)}. ` +
      `Give one mean as a number, or an array with one mean for each ${rule.name}.`,
  );
}

function elementwise(quantity: PoissonQuantity, rule: Rule): Elementwise {
  return ((x: Numbers, mean: Numbers): number | Float64Array => {
    const [values, means] = paired(quantity, rule, x, mean);
    if (typeof x === "number" && typeof mean === "number") return poissonValue(quantity, x, mean);
    return poissonValues(quantity, values, means);
  }) as Elementwise;
}

/** Probabilities, tails, quantiles and likelihoods of Poisson counts. Each function takes the mean last. */
export const poisson: PoissonDistribution = {
  pmf: /* @__PURE__ */ elementwise("pmf", COUNT),
  logPmf: /* @__PURE__ */ elementwise("logPmf", COUNT),
  cdf: /* @__PURE__ */ elementwise("cdf", BOUND),
  upperTail: /* @__PURE__ */ elementwise("upperTail", BOUND),
  quantile: /* @__PURE__ */ elementwise("quantile", PROBABILITY),
  logLikelihood: (counts, means) => poissonLogLikelihood(...paired("logLikelihood", COUNT, counts, means)),
};
