import { formatDf } from "../library.ts";
import { type Child, h } from "./dom.ts";
import { pValue, ratio } from "./format.ts";

export interface Column<Row> {
  readonly heading: string;
  readonly cell: (row: Row) => Child;
  readonly numeric?: boolean;
}

/** With more columns than this, a phone shows each row as a block of labelled values. */
const NARROW = 3;

/** The first column heads its rows. A table too wide for the screen scrolls by itself, also from the keyboard. */
export function table<Row>(label: string, rows: readonly Row[], given: readonly (Column<Row> | false)[]): HTMLElement {
  const columns = given.filter((column) => column !== false);
  const classOf = ({ numeric }: Column<Row>): string => (numeric ? "numeric" : "");
  const head = columns.map((column) => h("th", { scope: "col", className: classOf(column) }, column.heading));
  const cell = (row: Row, column: Column<Row>): HTMLElement => {
    const element = h("td", { className: classOf(column) }, column.cell(row));
    element.dataset.label = column.heading;
    return element;
  };
  const line = (row: Row): HTMLElement =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, columns[0].cell(row)),
      ...columns.slice(1).map((column) => cell(row, column)),
    );
  const className = columns.length > NARROW ? "wide" : "";
  return h(
    "div",
    { className: "scroll", tabIndex: 0, role: "group", ariaLabel: label },
    h("table", { className }, h("thead", {}, h("tr", {}, ...head)), h("tbody", {}, ...rows.map(line))),
  );
}

interface Limits {
  readonly confLow: number;
  readonly confHigh: number;
}

/** An estimate and its interval, with the digits that tell the limits apart. */
export function estimateColumns<Row extends Limits>(heading: string, estimate: (row: Row) => number): Column<Row>[] {
  const show = (row: Row, value: number): string => ratio(value, row.confLow, row.confHigh);
  return [
    { heading, numeric: true, cell: (row) => h("b", {}, show(row, estimate(row))) },
    {
      heading: "95% interval",
      numeric: true,
      cell: (row) => `${show(row, row.confLow)} to ${show(row, row.confHigh)}`,
    },
  ];
}

/** It is left out where every row's distribution is the normal. */
export function dfColumn<Row extends { readonly df: number }>(rows: readonly Row[]): Column<Row> | false {
  return rows.some(({ df }) => df < Infinity) && { heading: "df", numeric: true, cell: ({ df }) => formatDf(df) };
}

export const P_COLUMN: Column<{ readonly pValue: number }> = {
  heading: "p",
  numeric: true,
  cell: (row) => pValue(row.pValue),
};

/** A row of headline figures. */
export function figures(...entries: (readonly [string, string] | false)[]): HTMLElement {
  const items = entries.map((entry) => entry && h("div", {}, h("dt", {}, entry[0]), h("dd", {}, entry[1])));
  return h("dl", { className: "figures" }, ...items);
}
