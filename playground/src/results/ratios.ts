// The fixed effects: as ratios, in words, and as coefficients.
import { type Estimate, type Model, type RateRatio, rateRatios } from "countmix";
import { plotRateRatios } from "countmix/plot";
import { card, type Child, disclosure, h, hint } from "../ui/dom.ts";
import { Figure } from "../ui/figure.ts";
import { number, pValue, ratio } from "../ui/format.ts";
import { table } from "../ui/table.ts";

function ratioTable(label: string, ratios: RateRatio[]): HTMLElement {
  const show = (row: RateRatio, value: number): string => ratio(value, row.confLow, row.confHigh);
  return table(label, ratios, [
    { heading: "Term", cell: ({ term }) => term },
    { heading: ratios[0].label, numeric: true, cell: (row) => h("b", {}, show(row, row.ratio)) },
    {
      heading: "95% interval",
      numeric: true,
      cell: (row) => `${show(row, row.confLow)} to ${show(row, row.confHigh)}`,
    },
    { heading: "p", numeric: true, cell: (row) => pValue(row.pValue) },
  ]);
}

function coefficientTable(label: string, estimates: readonly Estimate[]): HTMLElement {
  return table(label, estimates, [
    { heading: "Coefficient", cell: ({ term }) => term },
    { heading: "Estimate", numeric: true, cell: ({ estimate }) => number(estimate) },
    { heading: "Std. error", numeric: true, cell: ({ stdError }) => number(stdError) },
    {
      heading: estimates.some(({ df }) => df < Infinity) ? "t" : "z",
      numeric: true,
      cell: ({ statistic }) => number(statistic),
    },
    { heading: "p", numeric: true, cell: (row) => pValue(row.pValue) },
  ]);
}

function ratioPart(model: Model, part: "count" | "zero"): Child[] {
  const ratios = rateRatios(model, { part });
  const estimates = part === "count" ? model.coefficients : model.zeroCoefficients!;
  const of = part === "count" ? "" : " of the zero part";
  // The columns of a polynomial or spline mean nothing alone, and the plot leaves them out.
  const plotted = ratios.some(({ term }) => !/\b(poly|ns)\(/.test(term));
  return [
    plotted && new Figure((width) => plotRateRatios(model, { part, width, title: of ? undefined : "" })).element,
    ratios.length === 0 && part === "count" && hint("Add a predictor to see its ratio."),
    ratios.length > 0 &&
      disclosure(`The ratios${of} in words`, h("ul", {}, ...ratios.map(({ sentence }) => h("li", {}, sentence)))),
    Object.assign(
      disclosure(
        `Tables${of}, with p-values`,
        ratios.length > 0 && ratioTable(`Ratios${of}`, ratios),
        coefficientTable(`Coefficients${of}`, estimates),
      ),
      { open: !plotted && part === "count" },
    ),
  ];
}

export function ratiosCard(model: Model): HTMLElement {
  const title = model.family === "binomial" ? "Odds ratios" : "Rate ratios";
  return card(title, ...ratioPart(model, "count"), ...(model.zeroCoefficients ? ratioPart(model, "zero") : []));
}
