// What a fit has to say about itself. No message holds a group's label: models are saved without them.
import type { Design, LinearPart } from "../core/design.ts";
import { isTruncated } from "../core/family.ts";
import type { VarianceComponent, Warning } from "../core/model.ts";
import { partOf } from "../core/parts.ts";
import { STRUCTURES } from "../core/structures.ts";
import { quote, quoteList } from "../core/text.ts";
import type { Aliases, Outcome } from "../wasm/fit.ts";
import { hasConfoundedVariances } from "./confounded.ts";

/** An error in the log-likelihood that could sway a comparison of models. */
const NOTICEABLE_ERROR = 0.05;
/** An approximation's error could move the estimates when it is this share of the root of the number of levels. */
const NOTICEABLE_SHARE = 0.5;

export const TOO_LITTLE_DATA =
  "The data may hold too little for this model: try fewer random effects or a simpler family.";

export function aliasWarning(aliases: Aliases, { name, columns }: LinearPart): Warning {
  const names = [...aliases.keys()].map((column) => {
    const own = columns[column];
    return own.penalty === undefined ? own.name : `the straight line in ${own.term}`;
  });
  const several = names.length > 1;
  const message =
    `${name === "count" ? "" : `In the ${name} part, `}${quoteList(names)} cannot be estimated: in these rows ` +
    `${several ? "each" : "it"} is constant, empty, or a combination of earlier columns. The model was fitted without ${several ? "them" : "it"}.`;
  return { code: "aliased", message };
}

function groupOf({ part, group, levels }: VarianceComponent): string {
  return (
    quote(group) +
    (part === "count" ? "" : ` in the ${part} part`) +
    (levels < 5 ? `, which has only ${levels} level${levels > 1 ? "s" : ""}` : "")
  );
}

function describeZeroSds(component: VarianceComponent): string[] {
  const flat = component.terms.filter((_, a) => component.sd[a] === 0);
  return flat.length > 0 ? [`the SD of ${quoteList(flat)} is 0 for ${groupOf(component)}`] : [];
}

function describeTies(component: VarianceComponent): string[] {
  const { terms, correlation } = component;
  for (const [a, row] of correlation.entries()) {
    const b = row.findIndex((value, k) => k > a && Math.abs(value) === 1);
    if (b >= 0)
      return [`the correlation of ${quote(terms[a])} and ${quote(terms[b])} is ${row[b]} for ${groupOf(component)}`];
  }
  return [];
}

function singularWarning(components: readonly VarianceComponent[]): Warning {
  const zeros = components.flatMap(describeZeroSds);
  const ties = components.flatMap(describeTies);
  if (zeros.length + ties.length === 0) ties.push("one random effect is a combination of the others");
  let message = `The fit is singular: ${[...zeros, ...ties].join("; ")}. This is the maximum, and it is valid.`;
  if (zeros.length > 0) message += " The data give no sign of that variation, so a simpler random term fits as well.";
  if (ties.length > 0) {
    message +=
      " The effects vary, but the data give no sign that they vary separately. " +
      "confint shows how far from its bound a correlation could be, and || in place of | fits none.";
  }
  return { code: "singular", message };
}

/** What a term has become at an edge of its rho or range, if it is at one. */
function describeEdge({ structure, sd, rho, range }: VarianceComponent): string | undefined {
  const { shape, reads } = STRUCTURES[structure];
  if (!shape || sd[0] === 0) return undefined;
  if (rho === -1) return "its effects only alternate in sign. A term for odd and even times may fit as well";
  if (range === 0)
    return `its effects are independent. A random intercept for each ${reads === "times" ? "time" : "place"} fits as well`;
  if (rho === 1 || range === Infinity)
    return "its effects do not change with distance. A random intercept fits as well";
  return undefined;
}

function edgeWarnings(component: VarianceComponent): Warning[] {
  const edge = describeEdge(component);
  if (edge === undefined) return [];
  const { terms, rho, range } = component;
  const value = rho === undefined ? `range is ${range === 0 ? 0 : "infinite"}` : `correlation is ${rho}`;
  const message = `In ${quote(terms[0])} for ${groupOf(component)} the ${value}, so ${edge}. This is the maximum, and it is valid.`;
  return [{ code: "boundary", message }];
}

function notConvergedWarning(outcome: Outcome, design: Design, automatic: boolean): Warning {
  const mixture = partOf(design, "zero") !== undefined && !isTruncated(design.family);
  const remedy = automatic ? "Use fewer random effects." : 'Use quadrature: "auto", the default.';
  if (outcome.approximation.failed) {
    const message =
      "Laplace's approximation has failed, so the estimates and their errors are unreliable: at its maximum the " +
      `groups' effects are far from normal given their data, as happens with rare events or zero inflation. ${remedy}`;
    return { code: "not-converged", message };
  }
  const cause =
    mixture && outcome.integration.method.endsWith("laplace")
      ? `With zero inflation, a group of zeros can have a flat or two-peaked posterior, where Laplace's approximation is unbounded. ${remedy}`
      : TOO_LITTLE_DATA;
  const message =
    `The search for the maximum stopped after ${outcome.iterations} iterations without settling, so the estimates and ` +
    `their errors are unreliable. ${cause}`;
  return { code: "not-converged", message };
}

export function outcomeWarnings(
  outcome: Outcome,
  design: Design,
  components: readonly VarianceComponent[],
  automatic: boolean,
): Warning[] {
  const warnings: Warning[] = [];
  if (!outcome.converged) warnings.push(notConvergedWarning(outcome, design, automatic));
  if (outcome.singular) warnings.push(singularWarning(components));
  warnings.push(...components.flatMap(edgeWarnings));
  if (outcome.unidentified || hasConfoundedVariances(design.random)) {
    const message =
      "The data cannot tell some of the variances apart: other values fit as well. Look for two terms with the same groups, " +
      "a slope on a column that is constant within groups, or too few rows in each group for its effects.";
    warnings.push({ code: "unidentified", message });
  }
  const { error = 0 } = outcome.integration;
  const { error: left, levels } = outcome.approximation;
  const unresolved = error - left > NOTICEABLE_ERROR + 1e-6 * Math.abs(outcome.logLik);
  if (automatic && (unresolved || left > NOTICEABLE_SHARE * Math.sqrt(levels))) {
    const message = `${unresolved ? "Even at the most nodes allowed, the" : "The"} log-likelihood may be off by ${Number(error.toPrecision(1))}: some groups' effects are far from normal given their data.`;
    warnings.push({ code: "integration", message });
  }
  return warnings;
}
