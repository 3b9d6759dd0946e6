// The likelihood-ratio test and information criteria of two fits, and a ranking of any number.
import { CountmixError } from "../core/errors.ts";
import type { Model } from "../core/model.ts";
import { checkModel, invalidOption } from "../core/options.ts";
import { grouped, quote } from "../core/text.ts";
import { fittedDesign } from "../fit/rows.ts";
import { runFit } from "../fit/run.ts";
import { constraintsOf } from "../wasm/adjustment.ts";
import { chiSquaredUpper } from "../wasm/distributions.ts";
import { chiSquaredTest, fTest } from "./f-test.ts";
import type { FTest } from "./f-test.ts";
import { nesting } from "./nesting.ts";

export interface Comparison extends FTest {
  /** Twice the larger model's gain in log-likelihood. NaN, as is `pValue`, when there is no valid test. */
  readonly statistic: number;
  /** How many more parameters the larger model has. */
  readonly df: number;
  /** Whether one model was found to be a special case of the other. */
  readonly nested: boolean;
  /** Whether the smaller model lies on the edge of the larger, so that `pValue` comes from a mixture. */
  readonly boundary: boolean;
  /** These three are in the order of the arguments. Lower AIC and BIC are better. */
  readonly logLik: readonly [number, number];
  readonly aic: readonly [number, number];
  readonly bic: readonly [number, number];
  /** How the test was made, or why none was. */
  readonly message: string;
}

export interface RankedModel {
  readonly name: string;
  readonly nParameters: number;
  readonly logLik: number;
  readonly aic: number;
  /** How far its AIC lies above the least. */
  readonly deltaAic: number;
  /** Akaike's: exp(-deltaAic / 2), as a share of the total. */
  readonly weight: number;
  readonly bic: number;
  /** If not, its likelihood may be too low, and so its place. */
  readonly converged: boolean;
}

type Test = Omit<Comparison, "df" | "logLik" | "aic" | "bic">;

/** Two searches for the same maximum agree to about this, in the statistic. */
const SAME_FIT = 1e-5;
/** A larger model that fits worse by more than this has missed its maximum. */
const MISSED = 0.1;

function checkComparable(a: Model, b: Model, subject = "The models"): void {
  let problem: string | undefined;
  if (!(a?.nObs > 0 && b?.nObs > 0)) problem = "Only fitted models can be compared: a defined model has no likelihood.";
  else if (a.nObs !== b.nObs) {
    problem =
      `${subject} were fitted to different rows (${grouped(a.nObs)} and ${grouped(b.nObs)}), so their likelihoods cannot be compared. ` +
      "Drop the rows that either model leaves out, and fit both again.";
  } else if (a.fingerprint !== b.fingerprint) {
    problem =
      `${subject} were fitted to different rows, responses or weights, so their likelihoods cannot be compared. ` +
      "Fit both to the same complete rows, in the same order.";
  }
  if (problem) throw new CountmixError("not-comparable", problem);
}

function untested(reason: string, nested = false): Test {
  return { statistic: NaN, ...chiSquaredTest(NaN, 1), nested, boundary: false, message: `No test: ${reason}` };
}

function byLaplace({ integration, logLik, spec, frame }: Model): number {
  if (integration.method === "laplace" || integration.method === "none") return logLik;
  return runFit({ description: spec, quadrature: "laplace", inference: "asymptotic", frame: frame! }).logLik;
}

function describeTest(df: number, edges: number, { denominatorDf }: FTest): string {
  if (denominatorDf < Infinity) {
    const both = `${df} and ${denominatorDf.toFixed(1)}`;
    return `Likelihood-ratio test, referred to F on ${both} df because the variances are estimated.`;
  }
  if (edges === 0) return `Likelihood-ratio test against chi-squared on ${df} df.`;
  return (
    `Likelihood-ratio test against an equal mixture of chi-squared on ${df - 1} and ${df} df, because the smaller model ` +
    `lies on the edge of the larger.${edges > 1 ? " With several parameters on the edge, the p-value is an upper bound." : ""}`
  );
}

function test(small: Model, large: Model, df: number): Test {
  if (!small.frame || !large.frame) {
    return untested('nesting is judged on the fitted rows. Save both models with include: ["data"].');
  }
  if (small.robust || large.robust) {
    return untested("a likelihood ratio cannot use robust errors. Use jointTests, or compare the models as fitted.");
  }
  const [inner, outer] = [small, large].map((model) => fittedDesign(model, "compare"));
  const edges = nesting(inner, outer);
  if (typeof edges === "string") {
    return untested(`the models are not nested, since one cannot reproduce the other's ${edges}. Use AIC or BIC.`);
  }
  if (df === 0) return untested("these are two forms of the same model.", true);
  if (!small.converged || !large.converged) return untested("a fit did not converge.", true);
  // Laplace's error can exceed the difference under test, and mostly cancels only if both sides make it.
  const methods = [small, large].map(({ integration }) => integration.method).filter((method) => method !== "none");
  const mixed = methods.includes("laplace") && methods.some((method) => method !== "laplace");
  const gain = 2 * (mixed ? byLaplace(large) - byLaplace(small) : large.logLik - small.logLik);
  if (!(gain > -MISSED)) return untested("the larger model fits worse, so its fit missed the maximum.", true);
  const statistic = gain > SAME_FIT ? gain : 0;
  const constraints = large.parameters.adjustment && edges === 0 ? constraintsOf(outer, inner) : [];
  const plain = constraints.length === df ? fTest(large, constraints, statistic, true) : chiSquaredTest(statistic, df);
  const refitted = mixed ? " One model was fitted by Laplace, so the other was refitted that way for the test." : "";
  return {
    statistic,
    ...plain,
    ...(edges > 0 && { pValue: (plain.pValue + chiSquaredUpper(statistic, df - 1)) / 2 }),
    nested: true,
    boundary: edges > 0,
    message: describeTest(df, edges, plain) + refitted,
  };
}

/** Tests a model against one that contains it, given in either order. Models that are not nested get AIC and BIC only. */
export function compare(smaller: Model, larger: Model): Comparison {
  if (arguments.length > 2) {
    const message = `compare tests two models, and got ${arguments.length} arguments. To rank several, use compareModels({ a, b, c }).`;
    throw new CountmixError("invalid-option", message);
  }
  checkComparable(smaller, larger);
  const df = larger.parameters.df - smaller.parameters.df;
  return {
    ...(df < 0 ? test(larger, smaller, -df) : test(smaller, larger, df)),
    df: Math.abs(df),
    logLik: [smaller.logLik, larger.logLik],
    aic: [smaller.aic, larger.aic],
    bic: [smaller.bic, larger.bic],
  };
}

/** The entries of `{ name: model, ... }`. `purpose` names the caller. */
export function namedModels(models: unknown, purpose: string): [name: string, model: Model][] {
  const entries = typeof models === "object" && models !== null ? Object.entries(models) : [];
  if (entries.length === 0 || Array.isArray((models as Model).coefficients))
    throw invalidOption(`The first argument of ${purpose}`, "models by name, such as { small, large }", models);
  for (const [name, model] of entries) checkModel(model, `${purpose}, for ${quote(name)},`);
  return Array.isArray(models) ? entries.map(([place, model]) => [`Model ${Number(place) + 1}`, model]) : entries;
}

/** Those, if all were fitted to the same rows. */
export function comparableModels(models: unknown, purpose: string): [name: string, model: Model][] {
  const named = namedModels(models, purpose);
  const [[firstName, first]] = named;
  for (const [name, model] of named) checkComparable(first, model, `${quote(firstName)} and ${quote(name)}`);
  return named;
}

/** Ranks fits to the same rows by AIC, the best first. They need not be nested. */
export function compareModels(models: Readonly<Record<string, Model>>): RankedModel[] {
  const named = comparableModels(models, "compareModels");
  named.sort(([, a], [, b]) => Number(Number.isNaN(a.aic)) - Number(Number.isNaN(b.aic)) || a.aic - b.aic);
  const gaps = named.map(([, { aic }]) => aic - named[0][1].aic);
  const total = gaps.reduce((sum, gap) => sum + (Math.exp(-gap / 2) || 0), 0);
  return named.map(([name, { parameters, logLik, aic, bic, converged }], k) => {
    const weight = Math.exp(-gaps[k] / 2) / total;
    return { name, nParameters: parameters.df, logLik, aic, deltaAic: gaps[k], weight, bic, converged };
  });
}
