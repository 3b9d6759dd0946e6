// The sections of a report that say whether the model reproduces the counts.
import type { Model } from "../../core/model.ts";
import { grouped } from "../../core/text.ts";
import { residuals } from "../../diagnostics/residuals.ts";
import type { Check, Diagnosis } from "../../diagnostics/types.ts";
import { fittedDesign } from "../../fit/rows.ts";
import { formatFixed } from "../../report/format.ts";
import { plotQQ, plotRootogram } from "../envelopes.ts";
import { isMeasured, plotInfluence } from "../influence.ts";
import { drawResiduals } from "../residuals.ts";
import type { ResidualPlotOptions } from "../residuals.ts";
import { plain } from "../text.ts";
import { followedTerm, plotTrajectories } from "../trajectories.ts";
import { predictorColumns } from "./estimates.ts";
import { figureGrid, markup, paragraphs, smallFigure, table, wideFigure } from "./html.ts";
import type { Content } from "./html.ts";
import { wherePossible } from "./optional.ts";

const MOST_COVARIATES = 8;

export function verdict({ checks }: Diagnosis): string {
  const flagged = checks.filter((check) => check.flagged);
  if (checks.length === 0) return "These data leave no room for a check of the fit.";
  if (flagged.length === 0)
    return `None of the ${checks.length} checks of the fit is flagged. That does not prove the model right.`;
  const list = flagged.map(({ label }) => label[0].toLowerCase() + label.slice(1)).join("; ");
  return `${flagged.length} of ${checks.length} checks of the fit ${flagged.length === 1 ? "is" : "are"} flagged: ${list}. Read the estimates with that in mind.`;
}

function checkTable(checks: readonly Check[]): Content {
  const column = (heading: string, cell: (check: Check) => string) => ({ heading, cells: checks.map(cell) });
  const figure = (value: number): string => (Math.abs(value) >= 100 ? plain(Math.round(value), 15) : plain(value));
  const chance = (p: number): string => (p < 0.001 ? plain(p, 1) : formatFixed(p, 3));
  return table([
    { ...column("Check", ({ label }) => label), align: "left" },
    column("Flagged", ({ flagged }) => (flagged ? "▲ yes" : "no")),
    column("Observed", ({ observed }) => figure(observed)),
    column("Expected", ({ expected }) => figure(expected)),
    column("95% of refits", ({ low, high }) => `${figure(low)} to ${figure(high)}`),
    column("p", ({ pValue }) => chance(pValue)),
    column("Adjusted p", ({ adjustedPValue }) => chance(adjustedPValue)),
  ]);
}

export function checkSection(diagnosis: Diagnosis, labels: boolean): Content {
  const { checks, skipped, replicates, seed, warnings, influence } = diagnosis;
  const findings = checks
    .filter(({ pValue }) => pValue <= 0.05)
    .sort((a, b) => Number(b.flagged) - Number(a.flagged))
    .map(
      ({ label, message, flagged }) =>
        markup`<p><strong class="${flagged ? "flag" : "doubt"}">${label}.</strong> ${message}</p>\n`,
    );
  const measures = [...new Set(checks.map(({ statistic }) => statistic))].map(
    (statistic) =>
      markup`<li>${checks.flatMap((check) => (check.statistic === statistic ? check.label : [])).join("; ")}: <em>${statistic}</em></li>\n`,
  );
  const influential = influence
    .filter(isMeasured)
    .map(({ group }) => smallFigure((width) => plotInfluence(diagnosis, { group, labels, width })));
  return [
    paragraphs([
      `Each check compares the data with ${grouped(replicates)} data sets that were simulated from the fit and refitted (seed ${seed}). A check is flagged when its p-value, adjusted for the number of checks, is at most 0.05.`,
      ...warnings.map(({ message }) => message),
    ]),
    checks.length > 0 && checkTable(checks),
    findings,
    measures.length > 0 && markup`<p class="note">What the checks measure:</p><ul class="note">${measures}</ul>\n`,
    paragraphs(
      [...new Set(skipped.map(({ reason }) => reason))].map(
        (reason) =>
          `Not checked: ${skipped.flatMap((each) => (each.reason === reason ? each.label : [])).join("; ")}. ${reason}`,
      ),
      "note",
    ),
    wideFigure((width) => plotRootogram(diagnosis, { width })),
    figureGrid([smallFigure((width) => plotQQ(diagnosis, { width })), ...influential]),
  ];
}

export function residualSection(model: Model, options: { labels: boolean; seed: number; x?: string }): Content {
  const { labels, seed, x } = options;
  const values = residuals(model, { type: "quantile", seed });
  const columns = predictorColumns(model);
  const axes: ResidualPlotOptions[] = [
    { against: "fitted" },
    { against: "order" },
    ...columns.slice(0, MOST_COVARIATES).map((column) => ({ column })),
  ];
  const plots = axes.map((axis) =>
    wherePossible("A plot", () => smallFigure((width) => drawResiduals(model, values, { ...axis, width }))),
  );
  return [
    markup`<h2>Residuals</h2>\n`,
    paragraphs(["Under the model, quantile residuals scatter evenly around 0, and few lie beyond −2 or 2."]),
    figureGrid(plots),
    paragraphs(
      [
        columns.length > MOST_COVARIATES &&
          `The first ${MOST_COVARIATES} of ${grouped(columns.length)} predictors are shown.`,
      ],
      "note",
    ),
    followedTerm(fittedDesign(model, "The report")) &&
      wherePossible("The plot of trajectories", () =>
        wideFigure((width) => plotTrajectories(model, { scope: "conditional", x, seed, labels, width })),
      ),
  ];
}
