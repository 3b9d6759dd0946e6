import { hasDispersion, isTruncated, linkOf, traitsOf } from "../core/family.ts";
import type { Integration, Model, VarianceComponent } from "../core/model.ts";
import { checkModel } from "../core/options.ts";
import { grouped } from "../core/text.ts";
import { parameterInterval } from "../inference/intervals.ts";
import { listParameters } from "../inference/parameters.ts";
import { formatFixed, formatInterval, formatNumber } from "./format.ts";
import { coefficientSections } from "./summary-coefficients.ts";
import { smoothNotes, smoothTable } from "./summary-smooths.ts";
import { labelledLines, paragraph, textTable } from "./table.ts";
import type { TextColumn } from "./table.ts";

const METHODS: Record<Integration["method"], string> = {
  none: "none needed",
  laplace: "Laplace approximation",
  "adaptive-quadrature": "adaptive Gauss-Hermite quadrature",
  "nested-quadrature": "nested adaptive quadrature",
  "quadrature-laplace": "quadrature over the largest factor and Laplace over the others",
  "expectation-propagation": "expectation propagation",
  "forward-filter": "a forward filter along each series",
};

export function modelTitle({ family, zeroCoefficients, varianceComponents, nObs, converged }: Model): string {
  const words = [traitsOf(family).title];
  if (isTruncated(family) && zeroCoefficients) words.push("hurdle");
  else if (isTruncated(family)) words.unshift("zero-truncated");
  else if (zeroCoefficients) words.unshift("zero-inflated");
  words.push(varianceComponents.length > 0 ? "mixed model" : "model");
  const fitted = converged ? "fitted by maximum likelihood" : "NOT CONVERGED: do not rely on these estimates";
  const name = words.join(" ");
  return `${name[0].toUpperCase()}${name.slice(1)}, ${nObs > 0 ? fitted : "defined by its parameters"}`;
}

function rowsUsed({ nObs, omitted }: Model): string {
  const reasons = omitted.missing.map(({ column, rows }) => `${grouped(rows)} missing ${column}`);
  if (omitted.empty > 0) reasons.push(`${grouped(omitted.empty)} with no weight, trials or exposure`);
  const leftOut = omitted.rows > 0 ? `${grouped(omitted.rows)} left out (${reasons.join(", ")})` : "none left out";
  return `${grouped(nObs)} used, ${leftOut}`;
}

function integrationUsed({ method, nodes, error }: Integration): string {
  const parts = [METHODS[method]];
  if (nodes !== undefined && method !== "laplace") parts.push(`up to ${nodes} nodes`);
  if (error !== undefined && method !== "none") {
    parts.push(error < 1e-8 ? "estimated error below 1e-8" : `estimated error ${error.toExponential(0)}`);
  }
  return parts.join(", ");
}

function inferenceUsed({ inference, robust }: Model): string {
  const tests = inference === "adjusted" ? "t tests" : "z tests";
  if (!robust) return inference === "adjusted" ? `adjusted for estimated variances, ${tests}` : `asymptotic, ${tests}`;
  return `robust to ${grouped(robust.clusters)} ${robust.cluster ? `clusters of ${robust.cluster}` : "rows"}, ${tests}`;
}

export function overviewEntries(model: Model): [label: string, value: string][] {
  const entries: [string, string][] = [["Formula", model.formula]];
  if (model.zeroInflation) entries.push(["Zero part", model.zeroInflation]);
  if (typeof model.spec.dispersion === "string") entries.push(["Dispersion", model.spec.dispersion]);
  entries.push(["Family", `${model.family}, ${linkOf(model)} link`]);
  if (model.spec.weights) entries.push(["Weights", model.spec.weights]);
  if (model.nObs > 0) {
    const criteria = `AIC ${formatFixed(model.aic, 2)}, BIC ${formatFixed(model.bic, 2)}`;
    const parameters = `${grouped(model.parameters.df)} parameter${model.parameters.df === 1 ? "" : "s"}`;
    entries.push(["Rows", rowsUsed(model)]);
    if (model.varianceComponents.length > 0) entries.push(["Integration", integrationUsed(model.integration)]);
    if (model.varianceComponents.length > 0 || model.robust) entries.push(["Inference", inferenceUsed(model)]);
    entries.push(["Log-likelihood", `${formatFixed(model.logLik, 2)} (${parameters}), ${criteria}`]);
  }
  return entries.map(([label, value]) => [label, value.replace(/\s+/g, " ")]);
}

function groupName({ part, group }: VarianceComponent): string {
  return part === "count" ? group : `${group} (${part} part)`;
}

/** The one number that sets all of a term's correlations, if it has one. It means nothing where the effects do not vary. */
function sharedCorrelation({ sd, rho, range }: VarianceComponent): string | undefined {
  if (rho === undefined && range === undefined) return undefined;
  if (!sd.some(Boolean)) return "";
  return rho === undefined ? `range ${formatNumber(range!)}` : `rho ${formatFixed(rho, 3)}`;
}

/** The restricted SDs are shown if one is this far from the fitted, as a share of the larger. */
const NOTABLE = 0.05;

/** Each effect's restricted SD, if they differ much from the fitted ones. */
function restrictedSds(model: Model): number[] | undefined {
  const { adjustment } = model.parameters;
  const sds = listParameters(model).filter(({ kind }) => kind === "sd");
  const restricted = adjustment && sds.map(({ place }) => Math.sqrt(adjustment.restricted[place]));
  const differs = (sd: number, k: number): boolean =>
    Math.abs(sd - sds[k].estimate) > NOTABLE * Math.max(sd, sds[k].estimate, NOTABLE);
  return restricted?.some(differs) ? restricted : undefined;
}

export function componentNotes(model: Model): string[] {
  const note =
    "With few groups maximum likelihood makes an SD too small. The restricted SD corrects that, and the model's standard errors use it.";
  return restrictedSds(model) && !model.robust ? [note] : [];
}

export function componentColumns(model: Model): TextColumn[] {
  const components = model.varianceComponents;
  const fitted = model.nObs > 0;
  const restricted = restrictedSds(model);
  const column = (heading: string, cell: (component: VarianceComponent, effect: number) => string): TextColumn => ({
    heading,
    cells: components.flatMap((component) => component.terms.map((_, effect) => cell(component, effect))),
  });
  const columns: TextColumn[] = [
    { ...column("Group", (component, effect) => (effect === 0 ? groupName(component) : "")), align: "left" },
    ...(fitted ? [column("Levels", ({ levels }, effect) => (effect === 0 ? grouped(levels) : ""))] : []),
    { ...column("Term", ({ terms }, effect) => terms[effect]), align: "left" },
    column("SD", ({ sd }, effect) => formatNumber(sd[effect])),
    column("Variance", ({ sd }, effect) => formatNumber(sd[effect] ** 2)),
    ...(restricted ? [{ heading: "Restricted SD", cells: restricted.map((sd) => formatNumber(sd)) }] : []),
  ];
  const widths = components.map((each) => (sharedCorrelation(each) === undefined ? each.terms.length - 1 : 1));
  for (let other = 0; other < Math.max(...widths); other++) {
    const cell = (component: VarianceComponent, effect: number): string => {
      const shared = sharedCorrelation(component);
      if (shared !== undefined) return other + effect === 0 ? shared : "";
      if (other >= effect) return "";
      return component.correlated ? formatFixed(component.correlation[effect][other], 3) : "0 (fixed)";
    };
    columns.push(column(other === 0 ? "Correlation" : "", cell));
  }
  return columns;
}

/** The dispersion, unless it has a formula, and the variance that it gives. Empty for a family with none. */
export function dispersionLines(model: Model): string[] {
  const { dispersion, family, spec } = model;
  const variance = traitsOf(family).dispersion?.variance;
  if (variance === undefined) return [];
  const estimated = listParameters(model).find(({ kind }) => kind === "dispersion");
  const { confLow = NaN, confHigh = NaN } = estimated ? parameterInterval(model, estimated) : {};
  const interval = confHigh > confLow ? ` (95% interval ${formatInterval(confLow, confHigh)})` : "";
  const note = typeof spec.dispersion === "number" ? " (fixed)" : interval;
  const given = model.varianceComponents.length > 0 ? "Given the random effects, variance" : "Variance";
  const part = isTruncated(model.family) ? " before truncation" : model.zeroCoefficients ? " in the count part" : "";
  const value = dispersion === undefined ? [] : [`Dispersion: ${formatNumber(dispersion)}${note}`];
  return [...value, `${given}${part} = ${variance}.`];
}

/** A fitted or defined model as plain text, aligned for a fixed-width font. */
export function summary(model: Model): string {
  checkModel(model, "summary");
  const sections = [`${modelTitle(model)}\n${labelledLines(overviewEntries(model))}`, ...coefficientSections(model)];
  if (model.smooths.length > 0)
    sections.push(`Smooth terms\n${textTable(smoothTable(model))}`, paragraph(smoothNotes(model).join(" ")));
  if (model.varianceComponents.length > 0) {
    const notes = componentNotes(model).map((text) => paragraph(text));
    sections.push(`Random effects\n${textTable(componentColumns(model))}`, ...notes);
  }
  if (hasDispersion(model.family)) sections.push(dispersionLines(model).join("\n"));
  if (model.warnings.length > 0) {
    sections.push(["Warnings", ...model.warnings.map(({ message }) => paragraph(message, "- "))].join("\n"));
  }
  return sections.join("\n\n");
}
