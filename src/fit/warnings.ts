// What a fit has to say about itself. No message holds a group's label: models are saved without them.
import type { Design, LinearPart } from "../core/design.ts";
import type { VarianceComponent, Warning } from "../core/model.ts";
import { quote, quoteList } from "../core/text.ts";
import type { Aliases, Outcome } from "../wasm/fit.ts";

/** An error in the log-likelihood that could sway a comparison of models. */
const NOTICEABLE_ERROR = 0.05;

export function aliasWarning(aliases: Aliases, { columns }: LinearPart, zero: boolean): Warning {
  const names = [...aliases.keys()].map((column) => columns[column].name);
  const several = names.length > 1;
  const message =
    `${zero ? "In the zero part, " : ""}${quoteList(names)} cannot be estimated: in these rows ` +
    `${several ? "each" : "it"} is constant, empty, or a combination of earlier columns. The model was fitted without ${several ? "them" : "it"}.`;
  return { code: "aliased", message };
}

function describeSingular({ group, levels, terms, sd, correlation }: VarianceComponent): string[] {
  const flat = terms.filter((_, a) => sd[a] === 0);
  const few = levels < 5 ? `, which has only ${levels} level${levels > 1 ? "s" : ""}` : "";
  if (flat.length > 0) return [`the SD of ${quoteList(flat)} is 0 for ${quote(group)}${few}`];
  const tied = correlation.some((row, a) => row.some((value, b) => a !== b && Math.abs(value) === 1));
  return tied ? [`a correlation is at its bound for ${quote(group)}${few}`] : [];
}

function singularWarning(components: readonly VarianceComponent[]): Warning {
  const causes = components.flatMap(describeSingular);
  const message =
    `The fit is singular: ${causes.join("; ") || "one random effect is a combination of the others"}. ` +
    "This is the maximum, and it is valid; the data give no sign of that variation, so a simpler random term fits as well.";
  return { code: "singular", message };
}

/** One binary outcome per level cannot show variation between levels, whatever the curvature of the likelihood says. */
function hasSingleTrials({ family, trials, weights, rows, random }: Design): boolean {
  const single = family === "binomial" && !weights && (trials?.every((count) => count === 1) ?? true);
  return single && random.some(({ levels }) => levels.length === rows);
}

export function outcomeWarnings(
  outcome: Outcome,
  design: Design,
  components: readonly VarianceComponent[],
  automatic: boolean,
): Warning[] {
  const warnings: Warning[] = [];
  if (!outcome.converged) {
    const message =
      `The search for the maximum stopped after ${outcome.iterations} iterations without settling, so the estimates and ` +
      "their errors are unreliable. The data may hold too little for this model: try fewer random effects or a simpler family.";
    warnings.push({ code: "not-converged", message });
  }
  if (outcome.singular) warnings.push(singularWarning(components));
  if (outcome.atLimit) {
    const message =
      "The counts vary no more than Poisson counts do, so the dispersion is at its Poisson limit. The Poisson family gives the same fit.";
    warnings.push({ code: "boundary", message });
  }
  if (outcome.unidentified || hasSingleTrials(design)) {
    const message =
      "The data cannot tell some of the variances apart: other values fit as well. Look for two terms with the same groups, " +
      "a slope on a column that is constant within groups, or a single binary outcome per group.";
    warnings.push({ code: "unidentified", message });
  }
  const { error = 0 } = outcome.integration;
  if (automatic && error > NOTICEABLE_ERROR + 1e-6 * Math.abs(outcome.logLik)) {
    const message = `Even at the most nodes allowed, the log-likelihood may be off by ${error.toPrecision(1)}: some groups' effects are far from normal given their data.`;
    warnings.push({ code: "integration", message });
  }
  return warnings;
}
