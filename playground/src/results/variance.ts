// How much the groups differ, and the counts within them.
import { medianRateRatio, type Model } from "countmix";
import { plotRandomEffects } from "countmix/plot";
import { card, hint } from "../ui/dom.ts";
import { Figure } from "../ui/figure.ts";
import { fixed, number } from "../ui/format.ts";
import { table } from "../ui/table.ts";

/** A row for each random effect, with its correlations with the earlier effects of its term. */
export function varianceRows({ varianceComponents }: Model) {
  return varianceComponents.flatMap(({ group, levels, terms, sd, correlation, correlated }) =>
    terms.map((term, k) => ({
      group,
      levels,
      term,
      sd: sd[k],
      correlations: correlated ? correlation[k].slice(0, k) : [],
    })),
  );
}

function describeDispersion({ family, dispersion }: Model): string {
  const variance = family === "nbinom1" ? "mean × (1 + dispersion)" : "mean + mean² / dispersion";
  return `The dispersion is ${number(dispersion!)}: the negative binomial's variance is ${variance}.`;
}

export function varianceCard(model: Model): HTMLElement {
  const rows = varianceRows(model);
  const correlated = rows.some(({ correlations }) => correlations.length > 0);
  const quantity = model.family === "binomial" ? "odds" : "rate";
  const spreads = medianRateRatio(model).map(({ group, ratio }) =>
    hint(
      `Of two levels of “${group}” taken at random, one has ${number(ratio)} times the other's ${quantity}, at the median.`,
    ),
  );
  return card(
    "Variance components",
    rows.length === 0
      ? hint("There are no random effects. If rows share a patient, site or plot, give that column the role “Group”.")
      : table("Standard deviations", rows, [
          { heading: "Group", cell: ({ group }) => group },
          { heading: "Effect", cell: ({ term }) => term },
          { heading: "Levels", numeric: true, cell: ({ levels }) => fixed(levels) },
          { heading: "SD", numeric: true, cell: ({ sd }) => number(sd) },
          ...(correlated
            ? [
                {
                  heading: "Correlation",
                  numeric: true,
                  cell: (row: (typeof rows)[0]) => row.correlations.map((r) => fixed(r, 2)).join(", "),
                },
              ]
            : []),
        ]),
    ...spreads,
    model.dispersion !== undefined && hint(describeDispersion(model)),
    rows.length > 0 && new Figure((width) => plotRandomEffects(model, { width })).element,
  );
}
