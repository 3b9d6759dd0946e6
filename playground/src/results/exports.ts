// Taking the results away: files, and the code that makes them again.
import { type Model, randomEffects, rateRatios, saveModel, writeCsv } from "countmix";
import { report } from "countmix/plot";
import { type Fitted, fitted, fitting } from "../state.ts";
import { codeBlock } from "../ui/code.ts";
import { actions, button, card, fill, h, hint } from "../ui/dom.ts";
import { busy, failure } from "../ui/states.ts";
import { currentDiagnosis } from "./checks.ts";
import { download, fileName } from "./download.ts";
import { fitScript } from "./script.ts";
import { varianceRows } from "./variance.ts";

function tables(model: Model): [string, readonly object[]][] {
  return [
    ["Ratios", rateRatios(model)],
    ["Coefficients", model.coefficients],
    ["Zero-part coefficients", model.zeroCoefficients ?? []],
    ["Variance components", varianceRows(model).map((row) => ({ ...row, correlations: row.correlations.join(" ") }))],
  ];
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
      download(fileName(dataset, "report.html"), await report(model, { diagnosis }));
      fill(state);
    } catch (error) {
      fill(state, failure(error));
    }
  };
  const csv = (label: string, rows: () => readonly object[]): HTMLElement =>
    button(label, () => download(fileName(dataset, `${label.toLowerCase().replace(" ", "-")}.csv`), writeCsv(rows())));
  return card(
    "Download and reproduce",
    actions(
      button("Download the report", saveReport, "primary"),
      button("Download the model", () => download(fileName(dataset, "model.json"), saveModel(model))),
    ),
    state,
    hint("The report is one HTML file that works offline. The model is JSON, with no rows and no group labels."),
    h("h3", {}, "Tables, as CSV"),
    actions(
      ...tables(model).map(([label, rows]) => rows.length > 0 && csv(label, () => rows)),
      model.varianceComponents.length > 0 && csv("Random effects", () => randomEffects(model)),
    ),
    h("h3", {}, "The same in Node"),
    codeBlock(fitScript(fit)),
  );
}
