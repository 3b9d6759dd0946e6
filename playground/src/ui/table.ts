import { type Child, h } from "./dom.ts";

export interface Column<Row> {
  readonly heading: string;
  readonly cell: (row: Row) => Child;
  readonly numeric?: boolean;
  /** Left out on a phone, so that the columns that matter more stay in sight. */
  readonly minor?: boolean;
}

/** The first column heads its rows. A table too wide for the screen scrolls by itself, also from the keyboard. */
export function table<Row>(label: string, rows: readonly Row[], columns: readonly Column<Row>[]): HTMLElement {
  const classes = ({ numeric, minor }: Column<Row>): string => `${numeric ? "numeric" : ""} ${minor ? "minor" : ""}`;
  const head = columns.map((column) => h("th", { scope: "col", className: classes(column) }, column.heading));
  const line = (row: Row): HTMLElement =>
    h(
      "tr",
      {},
      h("th", { scope: "row" }, columns[0].cell(row)),
      ...columns.slice(1).map((column) => h("td", { className: classes(column) }, column.cell(row))),
    );
  return h(
    "div",
    { className: "scroll", tabIndex: 0, role: "group", ariaLabel: label },
    h("table", {}, h("thead", {}, h("tr", {}, ...head)), h("tbody", {}, ...rows.map(line))),
  );
}

/** A row of headline figures. */
export function figures(...entries: (readonly [string, string] | false)[]): HTMLElement {
  const items = entries.map((entry) => entry && h("div", {}, h("dt", {}, entry[0]), h("dd", {}, entry[1])));
  return h("dl", { className: "figures" }, ...items);
}
