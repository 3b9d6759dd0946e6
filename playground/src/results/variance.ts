// How much the groups differ, and the counts within them.
import { medianRateRatio, type Model, type VarianceComponent } from "countmix";
import { plotRandomEffects, plotSeries } from "countmix/plot";
import { linearParts, STRUCTURES, traitsOf } from "../library.ts";
import type { Fitted } from "../state.ts";
import { card, hint } from "../ui/dom.ts";
import { Figure } from "../ui/figure.ts";
import { fixed, number, quoted } from "../ui/format.ts";
import { table } from "../ui/table.ts";
import { ratesSection } from "./rates.ts";

/** Of one effect: with the earlier effects of its term, or across the term's times or places. */
function describeCorrelation(
  { rho, range, correlated, correlation, sites }: VarianceComponent,
  effect: number,
): string {
  if (range !== undefined) return `range ${number(range)}`;
  if (sites !== undefined) return rho === undefined ? "" : `${fixed(rho, 2)} a step apart`;
  return correlated
    ? correlation[effect]
        .slice(0, effect)
        .map((r) => fixed(r, 2))
        .join(", ")
    : "";
}

function componentTable({ varianceComponents }: Model): HTMLElement {
  const rows = varianceComponents.flatMap((component) =>
    component.terms.map((term, k) => ({
      ...component,
      term,
      sd: component.sd[k],
      tie: describeCorrelation(component, k),
    })),
  );
  return table("Standard deviations", rows, [
    { heading: "Group", cell: ({ group, part }) => (part === "count" ? group : `${group}, in the ${part} part`) },
    { heading: "Effect", cell: ({ term }) => term },
    { heading: "Levels", numeric: true, cell: ({ levels }) => fixed(levels) },
    { heading: "SD", numeric: true, cell: ({ sd }) => number(sd) },
    rows.some(({ tie }) => tie) && { heading: "Correlation", numeric: true, cell: ({ tie }) => tie },
  ]);
}

function describeDispersion({ family, dispersion }: Model): string {
  const variance = traitsOf(family).dispersion!.variance.replaceAll("^2", "²").replaceAll("*", "×");
  return `The dispersion is ${number(dispersion!)}. The family's variance is ${variance}.`;
}

export function varianceCard(fit: Fitted): HTMLElement {
  const { model } = fit;
  const components = model.varianceComponents;
  const spreads = (linearParts(model)[0].ratio ? medianRateRatio(model) : []).map(({ group, label, ratio }) =>
    hint(`${label} ${number(ratio)}: the higher against the lower of two levels of ${quoted(group)}, taken at random.`),
  );
  const isSeries = ({ structure }: VarianceComponent): boolean => STRUCTURES[structure].reads === "times";
  const plain = components.find((component) => !isSeries(component));
  return card(
    "Variance components",
    components.length === 0
      ? hint("There are no random effects. If rows share a patient, site or plot, give that column the role “Group”.")
      : componentTable(model),
    ...spreads,
    model.dispersion !== undefined && hint(describeDispersion(model)),
    plain &&
      new Figure((width) => plotRandomEffects(model, { group: plain.group, term: plain.terms[0], width })).element,
    components.some(isSeries) && new Figure((width) => plotSeries(model, { width })).element,
    ratesSection(fit),
  );
}
