// Which mean of a model is wanted, and its value and gradient in the rows of a design.
import type { Design } from "../core/design.ts";
import { CountmixError } from "../core/errors.ts";
import type { Family } from "../core/family.ts";
import { isTruncated, traitsOf } from "../core/family.ts";
import type { Link, RatioName } from "../core/link.ts";
import { linkTraits, ratioLink } from "../core/link.ts";
import type { Model } from "../core/model.ts";
import { checkChoice } from "../core/options.ts";
import { partOf } from "../core/parts.ts";
import { quote } from "../core/text.ts";
import { forecast, readOptions } from "../predict/forecast.ts";
import type { ScopeOptions, Scoping } from "../predict/scope.ts";
import type { Entries } from "../wasm/inference.ts";
import { sampleMean } from "./grid.ts";
import { combine, limitOf } from "./linear.ts";
import type { Linear, Linears } from "./linear.ts";
import { countedRows, linearParts } from "./parts.ts";
import { linkValues } from "../wasm/links.ts";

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
  /** The scale on which means are averaged, and that on which they are compared. */
  readonly link: Link;
  readonly scale: Link;
  /** What a mean is, and what a ratio compares. */
  readonly mean: string;
  readonly quantity: string;
  readonly label: RatioName;
}

export function readTarget(model: Model, options: TargetOptions, keys: readonly string[]): Target {
  const scoping = readOptions(model, options, ["part", "level", ...keys]);
  if (scoping.labelled.length > 0) {
    const message =
      `This describes no one level of ${quote(scoping.labelled[0])}, so the scope must be "marginal", "typical", or ` +
      '"conditional" with one set of effects for all rows. For a fitted group, use predict().';
    throw new CountmixError("invalid-option", message, { option: "scope" });
  }
  const parts = linearParts(model).filter(({ name }) => name !== "dispersion");
  const part = checkChoice("part", options.part ?? "overall", [
    "overall",
    ...parts.map(({ name }) => name),
  ]) as Target["part"];
  const own = parts[Number(part === "zero")];
  const { link } = own;
  const scale = ratioLink(link);
  const { trials, ratio } = linkTraits(scale);
  const target = { model, scoping, part, link, scale, label: ratio!.name };
  if (part === "zero") return { ...target, mean: own.quantity.replace("odds", "probability"), quantity: own.quantity };
  const before = part === "overall" && parts.length > 1 && !trials ? "overall " : "";
  const after = part === "count" ? countedRows(model) : "";
  const [mean, quantity] = [trials ? "probability of success" : ratio!.quantity, ratio!.quantity];
  return { ...target, mean: before + mean + after, quantity: before + quantity + after };
}

/** A value for each row, with its gradient by the chain rule, so that a sparse column stays sparse. */
interface Chained {
  readonly values: Float64Array;
  /** The derivatives in the count part's predictor and in the zero part's; absent where they are 0. */
  readonly slopes: readonly (Float64Array | undefined)[];
  /** The derivatives in each parameter after the coefficients; none if they are all 0. */
  readonly rest: readonly Float64Array[];
}

/** The target's linear predictor, where that is its link exactly. */
function exactLink({ model, scoping, part }: Target, design: Design): Chained | undefined {
  const plain = part === "count" || !(partOf(design, "zero") || isTruncated(model.family));
  if (part !== "zero" && !(plain && scoping.terms.every(({ scope }) => scope === "typical"))) return undefined;
  const { columns, offset } = partOf(design, part === "zero" ? part : "count")!;
  const coefficients = model.parameters.values.subarray(part === "zero" ? design.parts[0].columns.length : 0);
  const values = offset?.slice() ?? new Float64Array(design.rows);
  columns.forEach(({ values: entries, rows }, j) => {
    for (let k = 0; k < entries.length; k++) values[rows ? rows[k] : k] += entries[k] * coefficients[j];
  });
  const ones = new Float64Array(design.rows).fill(1);
  return { values, slopes: part === "zero" ? [undefined, ones] : [ones], rest: [] };
}

function integratedMeans({ model, scoping, part }: Target, design: Design): Chained {
  // A combination of rows may be estimable, or finite, where single rows are not: that is judged on the result.
  const unmarked = { ...model, parameters: { ...model.parameters, aliases: [], diverging: [] } };
  let rows: Design = { ...design, trials: undefined };
  if (part === "count") {
    const parts = design.parts.map((own) =>
      own.name === "zero" ? { ...own, offset: new Float64Array(design.rows).fill(-Infinity) } : own,
    );
    rows = { ...rows, parts, family: (traitsOf(design.family).untruncated as Family) ?? design.family };
  }
  const coefficients = design.parts[0].columns.length + (partOf(design, "zero")?.columns.length ?? 0);
  return forecast(unmarked, scoping, rows, {}, (engine) => {
    const [values, countSlope, zeroSlope, ...rest] = engine.gradient(coefficients).map((column) => column.slice());
    return { values, slopes: [countSlope, zeroSlope], rest };
  });
}

function chainedMeans(target: Target, design: Design): Chained {
  const link = exactLink(target, design);
  if (!link) return integratedMeans(target, design);
  const values = linkValues(target.link, "inverse", link.values);
  const slope = linkValues(target.link, "slope", link.values);
  return { values, slopes: link.slopes.map((ones) => ones && slope), rest: [] };
}

/** For each coefficient, what `apply` makes of its column and its part's slope. */
function byCoefficient<T>(
  design: Design,
  { slopes }: Chained,
  apply: (column: Entries, slope: Float64Array) => T,
): (T | undefined)[] {
  return [design.parts[0], partOf(design, "zero")].flatMap(
    (part, k) => part?.columns.map((column) => slopes[k] && apply(column, slopes[k])) ?? [],
  );
}

function byRow({ model }: Target, design: Design, chained: Chained): Linears {
  const columns = byCoefficient(design, chained, ({ values, rows }, slope): Float64Array => {
    const column = new Float64Array(design.rows);
    for (let k = 0; k < values.length; k++) {
      const row = rows ? rows[k] : k;
      column[row] = values[k] * slope[row];
    }
    return column;
  }).concat(chained.rest);
  return { values: chained.values, gradient: Array.from(model.parameters.values, (_, j) => columns[j]) };
}

/** The chain rule, for a function of each row that has these `values` and `slopes`. */
function transformed({ gradient }: Linears, values: Float64Array, slopes: Float64Array): Linears {
  const scaled = (column: Float64Array): Float64Array => {
    const product = new Float64Array(column.length);
    for (let i = 0; i < product.length; i++) product[i] = column[i] * slopes[i];
    return product;
  };
  return { values, gradient: gradient.map((column) => column && scaled(column)) };
}

export function toLink(link: Link, means: Linears): Linears {
  const links = linkValues(link, "apply", means.values);
  const slopes = linkValues(link, "slope", links).map((slope) => 1 / slope);
  return transformed(means, links, slopes);
}

/** A mean that is heading for a finite limit, as that of a level with no events is, is put there and has no error. */
export function fromLink(model: Model, link: Link, links: Linears): Linears {
  const limits = links.values.map((value, row) => value + limitOf(model, combine(links, [row], [1]).gradient));
  const reached = linkValues(link, "inverse", limits).map((mean, row) =>
    Number.isFinite(mean) ? limits[row] : links.values[row],
  );
  return transformed(links, linkValues(link, "inverse", reached), linkValues(link, "slope", reached));
}

/** Each row's mean. A binomial mean is per trial. */
export function rowMeans(target: Target, design: Design): Linears {
  return byRow(target, design, chainedMeans(target, design));
}

/** The link of each row's mean. */
export function rowLinks(target: Target, design: Design): Linears {
  const link = exactLink(target, design);
  return link ? byRow(target, design, link) : toLink(target.link, rowMeans(target, design));
}

/** The average of `rowMeans` by the rows' `shares`, in time proportional to the design's entries. */
export function averageMean(target: Target, design: Design, shares: Float64Array): Linear {
  const average = (values: Float64Array): number => sampleMean({ shares }, values);
  const means = chainedMeans(target, design);
  const slopes = byCoefficient(design, means, ({ values, rows }, slope) => {
    let sum = 0;
    for (let k = 0; k < values.length; k++) {
      const row = rows ? rows[k] : k;
      if (shares[row] > 0) sum += shares[row] * values[k] * slope[row];
    }
    return sum;
  }).concat(means.rest.map(average));
  return { value: average(means.values), gradient: target.model.parameters.values.map((_, j) => slopes[j] ?? 0) };
}
