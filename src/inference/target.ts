// Which mean of a model is wanted, and its value and gradient in the rows of a design.
import type { Design, LinearPart } from "../core/design.ts";
import { CountmixError } from "../core/errors.ts";
import { isTruncated } from "../core/family.ts";
import type { Model } from "../core/model.ts";
import { checkChoice } from "../core/options.ts";
import { quote } from "../core/text.ts";
import { forecast, readOptions } from "../predict/forecast.ts";
import type { ScopeOptions, Scoping } from "../predict/scope.ts";
import type { Linears } from "./linear.ts";
import { linearParts } from "./parts.ts";

export interface TargetOptions extends ScopeOptions {
  /** By default the mean of the observed counts. In a two-part or truncated model, also one part's own. */
  part?: "overall" | "count" | "zero";
  /** Of the intervals; 0.95 by default. */
  level?: number;
}

export interface Target {
  readonly model: Model;
  readonly scoping: Scoping;
  readonly part: "overall" | "count" | "zero";
  /** Whether the mean is a probability, and so is averaged and compared on the logit scale, not the log. */
  readonly logit: boolean;
  /** What a mean is, and what a ratio compares. */
  readonly mean: string;
  readonly quantity: string;
  readonly label: "Rate ratio" | "Odds ratio";
}

export function readTarget(model: Model, options: TargetOptions, keys: readonly string[]): Target {
  const scoping = readOptions(model, options, ["part", "level", ...keys]);
  if (scoping.labelled.length > 0) {
    const message =
      `This describes no one level of ${quote(scoping.labelled[0])}, so the scope must be "marginal", "typical", or ` +
      '"conditional" with one set of effects for all rows. For a fitted group, use predict().';
    throw new CountmixError("invalid-option", message, { option: "scope" });
  }
  const parts = linearParts(model);
  const part = checkChoice("part", options.part ?? "overall", ["overall", ...parts.map(({ name }) => name)]);
  const own = parts[Number(part === "zero")];
  const logit = own.ratio === "Odds ratio";
  const whole = logit ? "odds of success" : parts.length > 1 ? "overall mean count" : "mean count";
  const quantity = part === "overall" ? whole : own.quantity;
  return { model, scoping, part, logit, mean: quantity.replace("odds", "probability"), quantity, label: own.ratio };
}

function linearPredictor(
  { parameters }: Model,
  { columns, offset }: LinearPart,
  first: number,
  count: number,
): Linears {
  const values = offset?.slice() ?? new Float64Array(count);
  const gradient = new Array<Float64Array | undefined>(parameters.values.length).fill(undefined);
  columns.forEach(({ values: entries, rows }, j) => {
    const column = rows ? new Float64Array(count) : entries;
    rows?.forEach((row, k) => (column[row] = entries[k]));
    for (let i = 0; i < count; i++) values[i] += column[i] * parameters.values[first + j];
    gradient[first + j] = column;
  });
  return { values, gradient };
}

/** The target's linear predictor, where that is its log or logit exactly. */
function exactLink({ model, scoping, part }: Target, design: Design): Linears | undefined {
  if (part === "zero") return linearPredictor(model, design.zero!, model.coefficients.length, design.rows);
  const plain = part === "count" || !(design.zero || isTruncated(model.family));
  const typical = scoping.terms.every(({ scope }) => scope === "typical");
  return plain && typical ? linearPredictor(model, design.fixed, 0, design.rows) : undefined;
}

function integratedMeans({ model, scoping, part }: Target, design: Design): Linears {
  // A combination of rows may be estimable, or finite, where single rows are not: that is judged on the result.
  const unmarked = { ...model, warnings: [], parameters: { ...model.parameters, aliases: [] } };
  let rows: Design = { ...design, trials: undefined };
  if (part === "count") {
    const zero = design.zero && { ...design.zero, offset: new Float64Array(design.rows).fill(-Infinity) };
    const family = { truncatedPoisson: "poisson", truncatedNbinom2: "nbinom2" } as const;
    rows = { ...rows, zero, family: family[design.family as keyof typeof family] ?? design.family };
  }
  return forecast(unmarked, scoping, rows, {}, (engine) => {
    const [values, ...gradient] = engine.gradient().map((column) => column.slice());
    return { values, gradient };
  });
}

export function inverseLink({ logit }: Target, value: number): number {
  return logit ? 1 / (1 + Math.exp(-value)) : Math.exp(value);
}

function transform(
  { values, gradient }: Linears,
  map: (value: number) => number,
  slope: (value: number) => number,
): Linears {
  const slopes = values.map(slope);
  const scaled = (column: Float64Array): Float64Array => {
    const product = new Float64Array(column.length);
    for (let i = 0; i < product.length; i++) product[i] = column[i] * slopes[i];
    return product;
  };
  return { values: values.map(map), gradient: gradient.map((column) => column && scaled(column)) };
}

export function toLink({ logit }: Target, means: Linears): Linears {
  const rest = (mean: number): number => (logit ? 1 - mean : 1);
  return transform(
    means,
    (mean) => Math.log(mean / rest(mean)),
    (mean) => 1 / (mean * rest(mean)),
  );
}

/** Each row's mean. A binomial mean is per trial. */
export function rowMeans(target: Target, design: Design): Linears {
  const link = exactLink(target, design);
  if (!link) return integratedMeans(target, design);
  const mean = (value: number): number => inverseLink(target, value);
  return transform(link, mean, (value) => mean(value) * (target.logit ? mean(-value) : 1));
}

/** The log or logit of each row's mean. */
export function rowLinks(target: Target, design: Design): Linears {
  return exactLink(target, design) ?? toLink(target, integratedMeans(target, design));
}
