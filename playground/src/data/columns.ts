// How each column was read, with the means to correct it.
import { type ColumnReport, CountmixError, type TableReport } from "countmix";
import { type Dataset, dataset, reading, setReadOptions, source } from "../state.ts";
import { actions, button, type Child, disclosure, fill, h, hint } from "../ui/dom.ts";
import { type Choice, field, fields, plainChoices, select } from "../ui/fields.ts";
import { fixed } from "../ui/format.ts";
import { failure, troubleNotice, warning } from "../ui/states.ts";
import { table } from "../ui/table.ts";
import { correctionList, forColumn, TYPES } from "./corrections.ts";
import { DELIMITERS, readingOptions } from "./options.ts";
import { fileTrouble } from "./remedies.ts";

/** More rows of controls than this would stall the page. Any column can still be typed into the formula. */
export const MOST_LISTED = 300;
/** Where `inspectTable` stops counting different values. */
const MOST_DISTINCT = 10_000;

function typeChooser({ name, type, numerals, problem }: ColumnReport): HTMLElement {
  const { types = {} } = source.value.options;
  const stated = Object.hasOwn(types, name);
  const open: Choice<string>[] =
    !stated && (problem || numerals) ? [["", problem ? "Unsettled" : "Numeric label"]] : [];
  const chooser = select([...open, ...TYPES], stated ? types[name] : open.length > 0 ? "" : type, (chosen) =>
    setReadOptions(forColumn(source.value.options, "types", name, chosen || undefined)),
  );
  return Object.assign(chooser, { ariaLabel: `Type of ${name}`, ariaInvalid: String(problem !== undefined) });
}

function describeFile({ format, delimiter, decimal, headerRow, sheet, columns }: TableReport): string {
  const separator = DELIMITERS.find(([mark]) => mark === delimiter)?.[1] ?? "Character";
  const facts = [
    format === "text" ? `${separator}-separated text` : `Format: ${format}`,
    sheet && `sheet “${sheet}”`,
    decimal && `decimal ${decimal === "," ? "comma" : "point"}`,
    headerRow && `names on line ${headerRow}`,
    columns.length > MOST_LISTED && `the first ${MOST_LISTED} columns are listed`,
  ];
  return `${facts.filter(Boolean).join(", ")}.`;
}

function sheetChooser({ sheet = "", sheets = [] }: TableReport): Child {
  const choose = (name: string): void => setReadOptions({ sheet: name });
  return sheets.length > 1 && fields(field("Sheet", select(plainChoices(sheets), sheet, choose)));
}

function describeColumns(data: Dataset): Child[] {
  const { report, lost = [] } = data;
  const columns = report.columns.slice(0, MOST_LISTED);
  return [
    hint(
      source.value.file ? describeFile(report) : "Four two-week periods; the baseline counts the eight weeks before.",
    ),
    sheetChooser(report),
    lost.length > 0 && warning(`The corrections for ${lost.join(" and ")} no longer apply, and were dropped.`),
    ...columns.map(({ problem }) => problem && troubleNotice(fileTrouble(problem))),
    correctionList(data),
    table("Columns", columns, [
      { heading: "Column", cell: ({ name }) => name },
      { heading: "Read as", cell: source.value.file ? typeChooser : ({ type }) => new Map(TYPES).get(type) },
      { heading: "Missing", numeric: true, cell: ({ missing }) => fixed(missing) },
      {
        heading: "Distinct",
        numeric: true,
        cell: ({ distinct }) => fixed(distinct) + (distinct < MOST_DISTINCT ? "" : "+"),
      },
      {
        heading: "First values",
        cell: ({ examples }) => h("span", { className: "values" }, ...examples.map((text) => h("code", {}, text))),
      },
    ]),
  ];
}

export function columnsCard(): HTMLDetailsElement {
  const [body, form] = [h("div", { className: "stack tight", tabIndex: -1 }), h("div")];
  const reset = button("Reset the corrections", () => source.set({ file: source.value.file, options: {} }));
  const options = disclosure("Reading options", form, actions(reset));
  const element = Object.assign(disclosure("How the columns were read", body, options), { className: "card columns" });
  let shown = source.value.file;

  reading.watch((status) => {
    const report = dataset.value?.report;
    element.ariaBusy = String(status.kind === "busy");
    options.hidden = !source.value.file;
    const isNew = shown !== source.value.file;
    if (status.kind === "busy") {
      if (isNew) fill(body);
      options.open &&= !isNew;
      return;
    }
    shown = source.value.file;
    // Whoever has moved on to the next box may already be typing in it.
    const typing = form.querySelector<HTMLInputElement>("input:focus");
    fill(form, readingOptions(source.value.options, report));
    const successor = form.querySelector<HTMLInputElement>("input:focus");
    const isEntered = source.value.options.missing?.includes(typing?.value.trim() ?? "");
    if (typing && successor && !isNew && !isEntered) successor.value = typing.value;
    if (dataset.value) fill(body, ...describeColumns(dataset.value));
    if (status.kind !== "failed") return;
    const trouble = status.error instanceof CountmixError ? fileTrouble(status.error) : undefined;
    fill(body, trouble ? troubleNotice(trouble) : failure(status.error));
    element.open = true;
    options.open ||= !trouble?.fixes.length;
  });
  return element;
}
