// Each level of a group against what is expected of it: a funnel plot, and the ranks with their uncertainty.
import { type GroupRate, groupRates, type Model, writeCsv } from "countmix";
import { plotGroupRates } from "countmix/plot";
import { INTERCEPT, linearParts } from "../library.ts";
import { tableKind } from "../model/tables.ts";
import type { Fitted } from "../state.ts";
import { actions, type Child, fill, h, hint, lazyDisclosure } from "../ui/dom.ts";
import { downloadButton } from "../ui/download.ts";
import { field, fields, plainChoices, select } from "../ui/fields.ts";
import { Figure } from "../ui/figure.ts";
import { fixed, number, percent } from "../ui/format.ts";
import { busy, failure } from "../ui/states.ts";
import { estimateColumns, table } from "../ui/table.ts";
import { fitJob } from "./job.ts";
import { fileName } from "./names.ts";

/** From each end of the ranking. */
const LISTED = 5;

/** Those with one effect that moves all of a level's rows: an intercept, or an area's or a relative's. */
function ratedGroups(model: Model): string[] {
  const rated = model.varianceComponents.filter(
    ({ part, terms, structure }) => part === "count" && (terms[0] === INTERCEPT || tableKind(structure)),
  );
  return linearParts(model)[0].ratio ? [...new Set(rated.map(({ group }) => group))] : [];
}

function describe({ dataset }: Fitted, rates: readonly GroupRate[]): Child[] {
  const sorted = rates.toSorted((a, b) => b.ratio - a.ratio);
  const rows = sorted.filter((_, k) => k < LISTED || k >= sorted.length - LISTED);
  return [
    new Figure((width) => plotGroupRates(rates, { type: "funnel", width })).element,
    table("Group rates", rows, [
      { heading: rates[0].group, cell: ({ level }) => level },
      { heading: "Observed", numeric: true, cell: ({ observed }) => fixed(observed) },
      { heading: "Expected", numeric: true, cell: ({ expected }) => number(expected) },
      ...estimateColumns<GroupRate>("Ratio", ({ ratio }) => ratio),
      { heading: "Chance above 1", numeric: true, cell: ({ exceedance }) => percent(exceedance) },
      {
        heading: "Rank",
        numeric: true,
        cell: (row) => `${fixed(row.rank)} (${fixed(row.rankLow)} to ${fixed(row.rankHigh)})`,
      },
    ]),
    hint(
      rows.length < rates.length &&
        `These are the ${LISTED} highest and the ${LISTED} lowest of ${fixed(rates.length)}. `,
      "A ratio is drawn towards 1 where there is little data. Rank 1 is the lowest, and a rank comes with its 95% interval.",
    ),
    actions(
      downloadButton("All group rates as CSV", fileName(dataset, "group-rates.csv"), () => writeCsv(rates), "small"),
    ),
  ];
}

export function ratesSection(fit: Fitted): Child {
  const groups = ratedGroups(fit.model);
  const render = (): HTMLElement => {
    const [job, body] = [fitJob(), h("div", { className: "stack tight" })];
    const show = (group: string): void => {
      fill(body, busy("Ranking…"));
      job.start(
        (signal) => groupRates(fit.model, { group, signal }),
        (rates) => fill(body, ...describe(fit, rates)),
        (error) => fill(body, failure(error)),
      );
    };
    show(groups[0]);
    const menu = groups.length > 1 && fields(field("Rates of", select(plainChoices(groups), groups[0], show)));
    return h("div", { className: "stack tight" }, menu, body);
  };
  return groups.length > 0 && lazyDisclosure("Group rates, with a funnel plot", render);
}
