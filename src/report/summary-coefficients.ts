// The coefficient tables of a summary, each with a note on what its ratios are ratios of.
import { linkTraits } from "../core/link.ts";
import type { Estimate, Model } from "../core/model.ts";
import { linearParts } from "../inference/parts.ts";
import type { FittedPart } from "../inference/parts.ts";
import { decimalsToSeparate, formatDf, formatFixed, formatInterval, formatNumber, formatPValue } from "./format.ts";
import { paragraph, textTable } from "./table.ts";
import type { TextColumn } from "./table.ts";

const INTERCEPT = "(Intercept)";

export function partTitle({ name, link, quantity }: FittedPart, model: Model): string {
  if (name !== "count")
    return `${name === "zero" ? "Zero part" : "Dispersion"} (log ${name === "zero" ? quantity : "scale"})`;
  const { scale } = linkTraits(link);
  return `${model.zeroCoefficients ? "Count part" : "Fixed effects"} (${scale}${scale.endsWith("odds") ? "" : " scale"})`;
}

function ratioCells({ estimate, confLow, confHigh }: Estimate): { ratio: string; interval: string } {
  const [low, high] = [Math.exp(confLow), Math.exp(confHigh)];
  const decimals = decimalsToSeparate(low, high);
  const interval = Number.isNaN(low) && Number.isNaN(high) ? "" : formatInterval(low, high, decimals);
  return { ratio: formatNumber(Math.exp(estimate), decimals), interval };
}

export function coefficientColumns({ estimates, ratio }: FittedPart, fitted: boolean): TextColumn[] {
  const column = (heading: string, cell: (row: Estimate) => string): TextColumn => ({
    heading,
    cells: estimates.map((row) => (Number.isNaN(row.estimate) ? "" : cell(row))),
  });
  const ofFinite = (heading: string, cell: (row: Estimate) => string): TextColumn =>
    column(heading, (row) => (Number.isFinite(row.estimate) ? cell(row) : ""));
  const ofRatio = (heading: string, key: "ratio" | "interval"): TextColumn =>
    column(heading, (row) => (row.term === INTERCEPT ? "" : ratioCells(row)[key]));

  const columns: TextColumn[] = [
    { heading: "Term", align: "left", cells: estimates.map(({ term }) => term) },
    {
      heading: fitted ? "Estimate" : "Value",
      cells: estimates.map(({ estimate }) => (Number.isNaN(estimate) ? "aliased" : formatNumber(estimate, 4))),
    },
  ];
  if (fitted) {
    const byT = estimates.some(({ df }) => df < Infinity);
    columns.push(
      ofFinite("Std. error", (row) => formatNumber(row.stdError, 4)),
      ...(byT ? [ofFinite("df", (row) => formatDf(row.df))] : []),
      ofFinite(byT ? "t" : "z", (row) => formatFixed(row.statistic, 2)),
      ofFinite("p", (row) => formatPValue(row.pValue)),
    );
  }
  if (!ratio && fitted) columns.push(column("95% interval", (row) => formatInterval(row.confLow, row.confHigh)));
  if (ratio && estimates.some(({ term }) => term !== INTERCEPT)) {
    const hasIntercept = estimates.some(({ term }) => term === INTERCEPT);
    columns.push(ofRatio(hasIntercept ? ratio : "exp(coef)", "ratio"));
    if (fitted) columns.push(ofRatio("95% interval", "interval"));
  }
  return columns;
}

export function partNotes({ estimates, ratio, quantity, conditional }: FittedPart, fitted: boolean): string[] {
  const intercept = estimates.find(({ term }) => term === INTERCEPT);
  const held = conditional ? ", conditional on the random effects" : "";
  if (!ratio)
    return [`Estimates add to the ${quantity}${held}. They give no ratios: compare probabilities with contrasts.`];
  const sentences = [];
  if (estimates.length > Number(intercept !== undefined)) {
    sentences.push(`${ratio}s multiply the ${quantity}${held}.`);
  }
  if (estimates.some(({ term }) => term.includes(":"))) sentences.push("For an interaction it is a ratio of ratios.");
  const paragraphs = sentences.length > 0 ? [sentences.join(" ")] : [];
  if (!intercept) {
    paragraphs.push("With no intercept, exp(coef) for the levels of the first factor is a baseline, not a ratio.");
  } else if (!Number.isNaN(intercept.estimate)) {
    const { ratio: baseline, interval } = ratioCells(intercept);
    paragraphs.push(
      `exp(Intercept) = ${baseline}${fitted && interval ? ` (${interval})` : ""} is a baseline, not a ratio: the ` +
        `${quantity} when every other term${conditional ? " and random effect" : ""} is 0.`,
    );
  }
  return paragraphs;
}

/** One block of text for each linear predictor that has coefficients. */
export function coefficientSections(model: Model): string[] {
  const fitted = model.nObs > 0;
  return linearParts(model)
    .filter(({ estimates }) => estimates.length > 0)
    .map((part) => {
      const notes = partNotes(part, fitted).map((text) => paragraph(text));
      return [partTitle(part, model), textTable(coefficientColumns(part, fitted)), "", notes.join("\n")].join("\n");
    });
}
