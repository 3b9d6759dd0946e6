// Where a model misses: the means to follow the advice of a check.
import { type Diagnosis, residuals } from "countmix";
import { plotInfluence, plotResiduals } from "countmix/plot";
import { MOST_LISTED } from "../data/columns.ts";
import { usedColumns } from "../library.ts";
import { columnCalled, type Fitted, usableColumns } from "../state.ts";
import { h } from "../ui/dom.ts";
import { field, fields, plainChoices, select } from "../ui/fields.ts";
import { Figure } from "../ui/figure.ts";
import { capitalised, fixed } from "../ui/format.ts";
import { table } from "../ui/table.ts";
import { rowNumber, valueWords } from "../ui/words.ts";

const LARGEST = 5;
/** The response comes first among a model's columns. A few more help to tell which row it is. */
const COLUMNS_SHOWN = 3;

function largestTable({ model, dataset }: Fitted): HTMLElement {
  const values = residuals(model, { type: "quantile" });
  const size = (row: number): number => Math.abs(values[row]) || 0;
  const least = values
    .map((_, row) => size(row))
    .sort()
    .at(-Math.min(LARGEST, model.nObs))!;
  const rows = [...values.keys()].filter((row) => size(row) >= least).sort((a, b) => size(b) - size(a));
  const columns = usedColumns(model.spec).slice(0, COLUMNS_SHOWN);
  return table("Largest residuals", rows.slice(0, LARGEST), [
    { heading: "Largest residuals", cell: (row) => capitalised(Object.values(rowNumber(row + 1, dataset)).join(" ")) },
    ...columns.map((column) => {
      const cells = dataset.report.data[columnCalled(column, dataset)!.name];
      return { heading: column, cell: (row: number) => valueWords(cells[row], column, dataset) };
    }),
    { heading: "Quantile residual", numeric: true, cell: (row) => fixed(values[row], 2) },
  ]);
}

/** Without groups the levels are rows of the data, which the page numbers as the file does. */
function influencePlots({ model, dataset }: Fitted, diagnosis: Diagnosis): HTMLElement[] {
  const numbered = diagnosis.influence.map((each) => {
    if (model.varianceComponents.length > 0 && each.group !== "row") return each;
    const levels = each.levels.map((own) => ({ ...own, level: rowNumber(Number(own.level), dataset).number }));
    return { ...each, group: rowNumber(1, dataset).noun, levels };
  });
  const shown = { ...diagnosis, influence: numbered };
  return numbered
    .filter(({ levels, terms }) => levels.length > 0 && terms.length > 0)
    .map(({ group }) => new Figure((width) => plotInfluence(shown, { group, width })).element);
}

export function residualSection(fit: Fitted, diagnosis?: Diagnosis): HTMLElement {
  const { model, dataset } = fit;
  const figure = new Figure();
  const draw = (column: string): void =>
    figure.show((width) => plotResiduals(model, { width, ...(column && { column, data: dataset.report.data }) }));
  const columns = plainChoices(
    usableColumns()
      .slice(0, MOST_LISTED)
      .map(({ name }) => name),
  );
  draw("");
  return h(
    "div",
    { className: "stack tight" },
    fields(field("Plot residuals against", select([["", "The fitted mean"], ...columns], "", draw))),
    h("div", { className: "pair" }, figure.element, ...(diagnosis ? influencePlots(fit, diagnosis) : [])),
    largestTable(fit),
  );
}
