// Where the data comes from: the example, or a file that is dropped or chosen.
import { inspectTable, writeCsv } from "countmix";
import { epilepsy } from "countmix/datasets";
import { dataset, reading, type Source, source, specification } from "../state.ts";
import { actions, button, card, fill, h, hint } from "../ui/dom.ts";
import { counted } from "../ui/format.ts";
import { Job, pause } from "../ui/job.ts";
import { badge, busy } from "../ui/states.ts";

const EXAMPLE_FORMULA = "seizures ~ treatment + log(baseline) + age + period + (1 | subject)";
const EXAMPLE_CREDIT = "Seizures of 59 patients on progabide or placebo, from Thall and Vail (1990).";

const job = new Job();

function read({ file, options }: Source): void {
  dataset.set(undefined);
  reading.set({ kind: "busy", message: "Reading…" });
  job.start(
    async (signal) => {
      await pause(20, signal);
      return inspectTable(file ?? writeCsv(epilepsy), options);
    },
    (report) => {
      dataset.set({ file, options, report });
      reading.set({ kind: "done" });
    },
    (error) => reading.set({ kind: "failed", error }),
  );
}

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
  const open = (file?: File): void => {
    source.set({ file, options: {} });
    specification.set({ formula: file ? "" : EXAMPLE_FORMULA, options: {} });
    columns.open = file !== undefined;
  };
  const input = h("input", { type: "file", hidden: true });
  input.onchange = () => {
    if (input.files?.[0]) open(input.files[0]);
    // Choosing the same file again, once it is mended, is then a change too.
    input.value = "";
  };
  const summary = h("div", { className: "source", role: "status" });
  const example = button("Use the example", () => open());

  open();
  acceptDrops(open);
  source.watch(read);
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
      actions(
        button("Open a file", () => input.click(), "primary"),
        example,
        input,
      ),
      hint("or drop a CSV, xlsx, Parquet or Arrow file"),
    ),
  );
}
