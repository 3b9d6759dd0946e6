// The sections of a report that say what the model found.
import { hasDispersion } from "../../core/family.ts";
import type { Model } from "../../core/model.ts";
import { grouped, quote } from "../../core/text.ts";
import { fixedPart, usedColumns } from "../../design/columns.ts";
import { PREDICTORS } from "../../inference/grid.ts";
import { parameterInterval } from "../../inference/intervals.ts";
import { isShape, listParameters } from "../../inference/parameters.ts";
import { linearParts } from "../../inference/parts.ts";
import type { FittedPart } from "../../inference/parts.ts";
import { medianRateRatio } from "../../inference/variation.ts";
import { formatInterval } from "../../report/format.ts";
import { coefficientColumns, partNotes, partTitle } from "../../report/summary-coefficients.ts";
import { smoothNotes, smoothTable } from "../../report/summary-smooths.ts";
import { componentColumns, componentNotes, dispersionLines } from "../../report/summary.ts";
import { plotPredictions } from "../curves.ts";
import { plotDistributions } from "../distributions.ts";
import { plotRandomEffects } from "../effects.ts";
import { plotSeries, seriesTerm } from "../series.ts";
import { plotRateRatios, ratioFigures, readableRatios } from "../forest.ts";
import { plotSmooths } from "../smooths.ts";
import { plain } from "../text.ts";
import { figureGrid, markup, paragraphs, smallFigure, table, wideFigure } from "./html.ts";
import type { Content } from "./html.ts";
import { wherePossible } from "./optional.ts";

const MOST_SENTENCES = 40;
const MOST_CURVES = 8;

function ratiosInWords(model: Model, { name: part, ratio }: FittedPart): Content {
  const ratios = ratio ? readableRatios(model, { part }) : [];
  if (ratios.length === 0) return false;
  const sentences = ratios
    .slice(0, MOST_SENTENCES)
    .map(
      (each) =>
        markup`<div class="ratio"><p><span>${each.term}</span> <span>${ratioFigures(each)}</span></p><p>${each.sentence}</p></div>\n`,
    );
  return [
    markup`<h2>${ratio}s${model.zeroCoefficients && part !== "dispersion" && ` of the ${part} part`}</h2>\n`,
    wideFigure((width) => plotRateRatios(model, { part, width })),
    sentences,
    paragraphs(
      [
        ratios.length > MOST_SENTENCES &&
          `The other ${grouped(ratios.length - MOST_SENTENCES)} are in the table of coefficients.`,
      ],
      "note",
    ),
  ];
}

export function ratioSections(model: Model): Content {
  return linearParts(model).map((part) => ratiosInWords(model, part));
}

export function coefficientSection(model: Model): Content {
  const fitted = model.nObs > 0;
  const tables = linearParts(model).map(
    (part) =>
      part.estimates.length > 0 && [
        markup`<h3>${partTitle(part, model)}</h3>\n`,
        table(coefficientColumns(part, fitted)),
        paragraphs(partNotes(part, fitted), "note"),
      ],
  );
  const dispersion = hasDispersion(model.family) && [dispersionLines(model).join(". ")];
  return (
    (tables.some(Boolean) || dispersion) && [
      markup`<h2>Coefficients</h2>\n`,
      tables,
      dispersion && paragraphs(dispersion),
    ]
  );
}

export function smoothSection(model: Model): Content {
  return (
    model.smooths.length > 0 && [
      markup`<h2>Smooth terms</h2>\n`,
      table(smoothTable(model)),
      paragraphs(smoothNotes(model), "note"),
      wideFigure((width) => plotSmooths(model, { width })),
    ]
  );
}

function medianSentences(model: Model): Content {
  const quantity = linearParts(model)[0].quantity;
  const related = (name: string): boolean =>
    model.varianceComponents.some(({ group, sites }) => group === name && sites !== undefined);
  const sentences = medianRateRatio(model).map(
    ({ group, label, ratio }) =>
      `Between two levels of ${quote(group)} ${related(group) ? "that are uncorrelated" : "taken at random"} and otherwise alike, the higher ${quantity} is typically ${plain(ratio)} times the lower (the ${label.toLowerCase()}).`,
  );
  return paragraphs(sentences);
}

function shapeSentences(model: Model): string[] {
  return listParameters(model)
    .filter(isShape)
    .flatMap((parameter) => {
      const { kind, estimate, address } = parameter;
      const component = model.varianceComponents[address[0]];
      if (component.sd[0] === 0) return [];
      const { confLow, confHigh } = parameterInterval(model, parameter);
      const interval = confHigh > confLow ? ` (95% Wald interval ${formatInterval(confLow, confHigh)})` : "";
      const what =
        kind === "range" ? "the correlation fades over a range of" : "effects one step apart have a correlation of";
      return `In ${quote(component.terms[0])}, ${what} ${plain(estimate)}${interval}.`;
    });
}

export function variationSection(model: Model, labels: boolean): Content {
  const { varianceComponents: components, nObs } = model;
  if (components.length === 0) return false;
  const columns = componentColumns(model);
  const intervals = listParameters(model).flatMap((parameter) => {
    if (parameter.kind !== "sd") return [];
    const { confLow, confHigh } = parameterInterval(model, parameter);
    return confHigh > confLow ? formatInterval(confLow, confHigh) : "";
  });
  const sd = columns.findIndex(({ heading }) => heading === "SD");
  return [
    markup`<h2>Variation between groups</h2>\n`,
    table(nObs > 0 ? columns.toSpliced(sd + 1, 0, { heading: "95% Wald interval", cells: intervals }) : columns),
    paragraphs([...componentNotes(model), ...shapeSentences(model)]),
    wherePossible("The median ratio", () => medianSentences(model)),
    model.effects && wideFigure((width) => plotRandomEffects(model, { labels, width })),
    seriesTerm(model) >= 0 &&
      wherePossible("The plot of the series", () => wideFigure((width) => plotSeries(model, { labels, width }))),
  ];
}

/** The predictors' columns, without those that only give an exposure. */
export function predictorColumns({ spec }: Model): string[] {
  const parts = [fixedPart(spec), fixedPart(spec, "zero")];
  const inTerms = new Set(parts.flatMap(({ variables }) => variables.flatMap(({ columns }) => columns)));
  const exposures = parts.flatMap(({ offsetColumns }) => offsetColumns);
  return usedColumns(spec, PREDICTORS).filter((name) => inTerms.has(name) || !exposures.includes(name));
}

/** A column that `name` interacts with, whose levels therefore need a curve each. */
function partnerOf({ spec }: Model, name: string): string | undefined {
  const { variables, terms } = fixedPart(spec);
  const columns = new Map(variables.map((variable) => [variable.text, variable.columns]));
  const sets = terms.map((term) => term.variables.flatMap((text) => columns.get(text)!));
  return sets.flatMap((set) => (set.includes(name) ? set : [])).find((other) => other !== name);
}

export function predictionSection(model: Model): Content {
  const names = predictorColumns(model);
  const curves = names
    .slice(0, MOST_CURVES)
    .map((x) =>
      wherePossible(`The prediction by ${quote(x)}`, () =>
        smallFigure((width) => plotPredictions(model, { scope: "marginal", x, by: partnerOf(model, x), width })),
      ),
    );
  const counts = wherePossible("The distribution of a count", () =>
    wideFigure((width) => plotDistributions(model, { width })),
  );
  return [
    markup`<h2>What the model predicts</h2>\n`,
    figureGrid(curves),
    paragraphs(
      [names.length > MOST_CURVES && `The first ${MOST_CURVES} of ${grouped(names.length)} predictors are shown.`],
      "note",
    ),
    counts,
  ];
}
