// Where the data comes from: the example, or a file that is dropped or chosen.
import { namedColumns } from "../model/parts.ts";
import { restart } from "../model/revisions.ts";
import { columnCalled, dataset, reading, source, specification } from "../state.ts";
import { actions, button, card, fill, h, hint } from "../ui/dom.ts";
import { fileButton } from "../ui/fields.ts";
import { counted } from "../ui/format.ts";
import { badge, busy } from "../ui/states.ts";
import { keepRead, openFile } from "./read.ts";

const EXAMPLE_FORMULA = "seizures ~ treatment + log(baseline) + age + period + (1 | subject)";
const EXAMPLE_CREDIT = "Seizures of 59 patients on progabide or placebo, from Thall and Vail (1990).";

function acceptDrops(open: (file: File) => void): void {
  const hasFiles = (event: DragEvent): boolean => event.dataTransfer?.types.includes("Files") ?? false;
  addEventListener("dragover", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    document.body.classList.add("dragging");
  });
  addEventListener("dragleave", (event) => event.relatedTarget || document.body.classList.remove("dragging"));
  addEventListener("drop", (event) => {
    if (!hasFiles(event)) return;
    event.preventDefault();
    document.body.classList.remove("dragging");
    location.hash = "#fit";
    open(event.dataTransfer!.files[0]);
  });
}

function describe(): (HTMLElement | false | undefined)[] {
  const [{ file }, status, report] = [source.value, reading.value, dataset.value?.report];
  const problems = report?.columns.filter(({ problem }) => problem).length ?? 0;
  return [
    h("strong", { className: "name" }, file?.name ?? "Example: an epilepsy trial"),
    status.kind === "busy" && busy(status.message),
    status.kind === "failed" && badge("Not read", "bad"),
    report &&
      hint(`${counted(report.rows, "row")}, ${counted(report.columns.length, "column")}. `, !file && EXAMPLE_CREDIT),
    problems > 0 && badge(`${counted(problems, "column")} to settle`, "bad"),
  ];
}

/** `columns` shows how the data was read; it opens for each new file. */
export function dataCard(columns: HTMLDetailsElement): HTMLElement {
  let isNew = false;
  const open = (file?: File): void => {
    isNew = file !== undefined && (isNew || file.name !== source.value.file?.name);
    openFile(file);
    if (!file) restart({ formula: EXAMPLE_FORMULA, options: {} });
    columns.open = file !== undefined;
  };
  // The model stays for the same file, and for another that has its columns. Undo brings back one that did not.
  dataset.watch((data) => {
    if (!data || !isNew) return;
    isNew = false;
    const fits = namedColumns(specification.value).every((name) => columnCalled(name, data));
    if (!fits) restart({ formula: "", options: {} }, [specification.value]);
  });
  const summary = h("div", { className: "source", role: "status" });
  const example = button("Use the example", () => open());

  open();
  acceptDrops(open);
  keepRead();
  reading.watch(() => {
    fill(summary, ...describe());
    example.hidden = !source.value.file;
  });
  return card(
    "Data",
    summary,
    h(
      "div",
      { className: "drop" },
      actions(...fileButton("Open a file", open, "primary"), example),
      hint("or drop a CSV, xlsx, Parquet or Arrow file"),
    ),
  );
}
