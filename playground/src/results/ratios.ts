// The fixed effects: as ratios, in words, and as coefficients.
import { confint, type Interval, type RateRatio, rateRatios } from "countmix";
import { plotRateRatios, plotSmooths } from "countmix/plot";
import { linearParts, type FittedPart } from "../library.ts";
import type { Fitted } from "../state.ts";
import { actions, button, card, type Child, disclosure, fill, h, hint } from "../ui/dom.ts";
import { Figure } from "../ui/figure.ts";
import { fixed, number } from "../ui/format.ts";
import { busy, failure } from "../ui/states.ts";
import { dfColumn, estimateColumns, P_COLUMN, table } from "../ui/table.ts";
import { inPageWords } from "../ui/words.ts";
import { fitJob } from "./job.ts";
import { coefficientsOf } from "./names.ts";

const DF_HINT =
  "df: the degrees of freedom of the t distribution behind a test. Few groups give few, and wider intervals.";

function coefficientTable(label: string, { estimates }: FittedPart): HTMLElement {
  const df = dfColumn(estimates);
  return table(label, estimates, [
    { heading: "Coefficient", cell: ({ term }) => term },
    { heading: "Estimate", numeric: true, cell: ({ estimate }) => number(estimate) },
    { heading: "Std. error", numeric: true, cell: ({ stdError }) => number(stdError) },
    { heading: df ? "t" : "z", numeric: true, cell: ({ statistic }) => number(statistic) },
    df,
    P_COLUMN,
  ]);
}

function partSection(fit: Fitted, part: FittedPart): Child[] {
  const { model, dataset } = fit;
  const coefficients = coefficientsOf(fit, part);
  const ratios = part.ratio ? rateRatios(model, { part: part.name }) : [];
  const names = Object.fromEntries([...coefficients].map(([term, { name }]) => [term, name]));
  const plotted = ratios.some(({ term }) => !coefficients.get(term)!.inCurve);
  const of = part.name === "count" ? "" : ` of the ${part.name} part`;
  const sentences = ratios.map(({ sentence }) => h("li", {}, inPageWords(sentence, dataset)));
  const tables = disclosure(
    `Tables${of}, with p-values`,
    ratios.length > 0 &&
      table(`Ratios${of}`, ratios, [
        { heading: "Comparison", cell: ({ term }) => names[term] },
        ...estimateColumns<RateRatio>(ratios[0].label, ({ ratio }) => ratio),
        dfColumn(ratios),
        P_COLUMN,
      ]),
    coefficientTable(`Coefficients${of}`, part),
    dfColumn(part.estimates) && hint(DF_HINT),
  );
  const title = of ? undefined : "";
  return [
    plotted && new Figure((width) => plotRateRatios(model, { part: part.name, labels: names, width, title })).element,
    !part.ratio && hint(`These are changes in the ${part.quantity}. For ratios, see “Means and contrasts”.`),
    coefficients.size + model.smooths.length === 0 && !of && hint("Add a predictor to see its ratio."),
    ratios.length > 0 && disclosure(`The ratios${of} in words`, h("ul", {}, ...sentences)),
    Object.assign(tables, { open: !plotted && !of }),
  ];
}

function otherIntervals({ model }: Fitted): HTMLElement {
  const [job, outcome] = [fitJob(), h("div")];
  const show = (label: string, rows: Interval[]): HTMLElement =>
    table(label, rows, [
      { heading: "Parameter", cell: ({ term }) => term },
      ...estimateColumns<Interval>("Estimate", ({ estimate }) => estimate),
      dfColumn(rows),
    ]);
  const offer = (label: string, method: "profile" | "robust"): HTMLElement =>
    button(label, () => {
      fill(outcome, busy(`${label}…`));
      job.start(
        (signal) => confint(model, { method, signal }),
        (rows) => fill(outcome, h("h3", {}, label), show(label, rows)),
        (error) => fill(outcome, failure(error)),
      );
    });
  return disclosure(
    "Profile and robust intervals",
    hint("Profile intervals follow the likelihood. Robust ones allow for a wrong family, and need many groups."),
    actions(offer("Profile intervals", "profile"), offer("Robust intervals", "robust")),
    outcome,
  );
}

export function curvesCard({ model }: Fitted): HTMLElement | undefined {
  if (model.smooths.length === 0) return undefined;
  return card(
    "Smooth curves",
    new Figure((width) => plotSmooths(model, { width, title: "" })).element,
    table("Smooth curves", model.smooths, [
      { heading: "Curve", cell: ({ term, part }) => (part === "count" ? term : `${term}, in the ${part} part`) },
      { heading: "Effective df", numeric: true, cell: ({ edf }) => fixed(edf, 1) },
      P_COLUMN,
    ]),
    hint("A straight line has 1 effective degree of freedom. p tests whether the curve is flat."),
  );
}

export function ratiosCard(fit: Fitted): HTMLElement {
  const parts = linearParts(fit.model);
  const title = parts[0].ratio ? `${parts[0].ratio}s` : "Coefficients";
  return card(title, ...parts.flatMap((part) => partSection(fit, part)), otherIntervals(fit));
}
