// Taking the results away: files, a table for a paper, and the code that makes them again.
import { modelTable, type ModelTableOptions, saveModel, writeCsv } from "countmix";
import { report } from "countmix/plot";
import { variantName } from "../model/families.ts";
import { type Fitted, fitted, fitting } from "../state.ts";
import { codeBlock } from "../ui/code.ts";
import { actions, button, card, disclosure, fill, h, hint, lazyDisclosure } from "../ui/dom.ts";
import { download, downloadButton } from "../ui/download.ts";
import { attempt, busy, failure } from "../ui/states.ts";
import { currentDiagnosis, SEED } from "./checks.ts";
import { tableFiles } from "./files.ts";
import { fileName } from "./names.ts";
import { fitScript } from "./script.ts";

const FORMATS: Record<NonNullable<ModelTableOptions["format"]>, [label: string, extension: string]> = {
  html: ["For Word (HTML)", "html"],
  latex: ["LaTeX", "tex"],
  markdown: ["Markdown", "md"],
  text: ["Plain text", "txt"],
};

function paperTable({ model, options, dataset }: Fitted): HTMLElement {
  const write = (format: string): string =>
    modelTable({ [variantName(options)]: model }, { format } as ModelTableOptions);
  // Without a declared encoding, a file on disk is not read as UTF-8.
  const asFile = (format: string): string => (format === "html" ? '<meta charset="utf-8">\n' : "") + write(format);
  const buttons = Object.entries(FORMATS).map(([format, [label, extension]]) =>
    downloadButton(label, fileName(dataset, `table.${extension}`), () => asFile(format)),
  );
  const preview = h("pre", { className: "preview", tabIndex: 0, role: "group", ariaLabel: "The table" }, write("text"));
  return h("div", { className: "stack tight" }, preview, actions(...buttons));
}

export function exportsCard(fit: Fitted): HTMLElement {
  const { model, dataset } = fit;
  const state = h("div", { role: "status" });
  const saveReport = async (): Promise<void> => {
    if (state.querySelector(".busy")) return;
    fill(state, busy("Writing the report, once the checks have ended…"));
    try {
      const diagnosis = await currentDiagnosis();
      if (fitted.value !== fit || fitting.value.kind !== "done") return;
      download(
        fileName(dataset, "report.html"),
        await report(model, { diagnosis, seed: SEED, data: dataset.report.data }),
      );
      fill(state);
    } catch (error) {
      fill(state, failure(error));
    }
  };
  const tables = tableFiles(model);
  return card(
    "Download and reproduce",
    actions(
      button("Download the report", saveReport, "primary"),
      downloadButton("Download the model", fileName(dataset, "model.json"), () => saveModel(model)),
    ),
    state,
    hint("The report is one HTML file that works offline. The model is JSON, with no rows and no group labels."),
    h("h3", {}, "Tables, as CSV"),
    actions(
      ...tables.map(({ label, ending, rows }) =>
        downloadButton(label, fileName(dataset, ending), () => writeCsv(rows())),
      ),
    ),
    lazyDisclosure("A table for a paper", () => attempt(() => paperTable(fit))),
    Object.assign(disclosure("The same in Node", codeBlock(fitScript(fit, tables))), { open: true }),
  );
}
