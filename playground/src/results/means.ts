// The model on the scale of the counts: the mean at each value of a column, and how those means compare.
import { contrasts, marginalMeans, type MarginalMean, type MeansOptions, toRows, writeCsv } from "countmix";
import { plotPredictions } from "countmix/plot";
import { columnsOf, codeSpec } from "../library.ts";
import { factorLevels, variablesOf } from "../model/options.ts";
import { columnCalled, type Fitted } from "../state.ts";
import { actions, card, fill, h, hint } from "../ui/dom.ts";
import { downloadButton } from "../ui/download.ts";
import { type Choice, field, fields, plainChoices, select } from "../ui/fields.ts";
import { Figure } from "../ui/figure.ts";
import { capitalised } from "../ui/format.ts";
import { attempt } from "../ui/states.ts";
import { dfColumn, estimateColumns, P_COLUMN, table } from "../ui/table.ts";
import { valueWords } from "../ui/words.ts";
import { fileName, groupNames } from "./names.ts";

/** With more levels than this, each is set against the first, and not against every other. */
const MOST_FOR_PAIRS = 6;
const MEASURES: Choice<"ratio" | "difference">[] = [
  ["ratio", "Ratios"],
  ["difference", "Differences"],
];

interface Choices {
  by: string;
  within: string;
  scope: "marginal" | "typical";
  measure: "ratio" | "difference";
}

/** They outlive a fit, so that a change of model can be followed in the same table. */
const chosen: Choices = { by: "", within: "", scope: "marginal", measure: "ratio" };

/** A number is taken at its quartiles. */
function quartiles({ model, dataset }: Fitted, column: string): MeansOptions["at"] {
  const cells = dataset.report.data[columnCalled(column, dataset)!.name];
  if (factorLevels(model).has(column) || !(cells instanceof Float64Array)) return {};
  const sorted = (cells as Float64Array).filter(Number.isFinite).sort();
  const values = new Set([1, 2, 3].map((quarter) => sorted[Math.floor((quarter * sorted.length) / 4)]));
  return { [column]: values.size > 1 ? [...values] : [sorted[0], sorted.at(-1)!] };
}

/** To three digits, or to a tenth where that is finer, as for a year. */
function rounded(value: unknown): unknown {
  if (typeof value !== "number") return value;
  return Number(Math.abs(value) < 100 ? value.toPrecision(3) : value.toFixed(1));
}

function outcome(fit: Fitted, { by, within, scope, measure }: Choices): HTMLElement {
  const { model, dataset } = fit;
  const columns = within ? [by, within] : [by];
  const at = Object.assign({}, ...columns.map((column) => quartiles(fit, column)));
  const means = marginalMeans(model, { scope, by: columns, at });
  const levels = [...new Set(means.rows.map((row) => row.levels[by]))];
  const compare = levels.length > MOST_FOR_PAIRS ? "reference" : "pairwise";
  const compared = contrasts(model, { scope, by, within: within || undefined, at, measure, compare });
  const describe = (cell: MarginalMean["levels"]): string =>
    Object.entries(cell)
      .map(([column, value]) => `${column} = ${valueWords(rounded(value), column, dataset)}`)
      .join(", ");
  const isDate = columnCalled(by, dataset)?.type === "date";
  const contrastName = ({ contrast, within }: (typeof compared.rows)[0]): string =>
    (isDate ? contrast.replace(/-?[\d.]+/g, (days) => valueWords(days, by, dataset)) : contrast) +
    (describe(within) && `, where ${describe(within)}`);
  const csv = (name: string, result: object): HTMLElement =>
    downloadButton(
      `${capitalised(name)} as CSV`,
      fileName(dataset, `${name}.csv`),
      () => writeCsv(toRows(result)),
      "small",
    );
  return h(
    "div",
    { className: "stack tight" },
    !factorLevels(model).has(by) &&
      new Figure((width) => plotPredictions(model, { scope, x: by, by: within || undefined, width, title: "" }))
        .element,
    table("Means", means.rows, [
      { heading: "Where", cell: (row) => describe(row.levels) },
      ...estimateColumns<MarginalMean>(capitalised(means.quantity), ({ mean }) => mean),
      dfColumn(means.rows),
    ]),
    table("Contrasts", compared.rows, [
      { heading: "Contrast", cell: contrastName },
      ...estimateColumns<(typeof compared.rows)[0]>(compared.label, (row) =>
        "ratio" in row ? row.ratio : row.difference,
      ),
      dfColumn(compared.rows),
      P_COLUMN,
    ]),
    hint(
      describe(means.at) && `At ${describe(means.at)}. `,
      means.averagedOver.length > 0 && `Averaged equally over ${means.averagedOver.join(", ")}. `,
      compared.rows.length > 1 && "The p-values allow for the number of contrasts, by Holm's method.",
    ),
    actions(csv("means", means), csv("contrasts", compared)),
  );
}

export function meansCard(fit: Fitted): HTMLElement | undefined {
  const { model } = fit;
  const variables = codeSpec(model.spec)
    .parts.filter(({ name }) => name !== "dispersion")
    .flatMap(variablesOf);
  const columns = columnsOf(variables.map(({ variable }) => variable));
  if (columns.length === 0) return undefined;
  const groups = groupNames(model).join(" and ");
  const [controls, body] = [h("div"), h("div")];
  const render = (): void => {
    const by = columns.includes(chosen.by) ? chosen.by : columns[0];
    const others = columns.filter((column) => column !== by);
    const now = { ...chosen, by, within: others.includes(chosen.within) ? chosen.within : "" };
    const menu = <Key extends keyof Choices>(label: string, key: Key, choices: Choice<Choices[Key]>[]): HTMLElement =>
      field(
        label,
        select(choices, now[key], (value) => ((chosen[key] = value), render())),
      );
    fill(
      controls,
      fields(
        menu("Compare values of", "by", plainChoices(columns)),
        others.length > 0 && menu("Separately by", "within", [["", "Nothing"], ...plainChoices(others)]),
        groups !== "" &&
          menu("Means are for", "scope", [
            ["marginal", "The population"],
            ["typical", `A typical ${groups}`],
          ]),
        menu("Compare as", "measure", MEASURES),
      ),
    );
    fill(
      body,
      attempt(() => outcome(fit, now)),
    );
  };
  render();
  return card("Means and contrasts", controls, body);
}
