// Taking the results away: files, and the code that makes them again.
import { type Model, randomEffects, rateRatios, saveModel, writeCsv } from "countmix";
import type { Fitted } from "../state.ts";
import { codeBlock } from "../ui/code.ts";
import { actions, button, card, fill, h, hint } from "../ui/dom.ts";
import { failure } from "../ui/states.ts";
import { fitScript } from "./script.ts";
import { varianceRows } from "./variance.ts";

const TYPES: Record<string, string> = { csv: "text/csv", html: "text/html", json: "application/json" };

function save(name: string, content: string): void {
  const href = URL.createObjectURL(new Blob([content], { type: TYPES[name.split(".").at(-1)!] }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function tables(model: Model): [string, readonly object[]][] {
  const parts = model.zeroCoefficients ? (["count", "zero"] as const) : (["count"] as const);
  const estimates = { count: model.coefficients, zero: model.zeroCoefficients ?? [] };
  return [
    ["Ratios", parts.flatMap((part) => rateRatios(model, { part }).map((row) => ({ part, ...row })))],
    ["Coefficients", parts.flatMap((part) => estimates[part].map((row) => ({ part, ...row })))],
    ["Variance components", varianceRows(model).map((row) => ({ ...row, correlations: row.correlations.join(" ") }))],
  ];
}

export function exportsCard(fit: Fitted): HTMLElement {
  const { model } = fit;
  const stem = fit.dataset.file?.name.replace(/\.[^.]*$/, "") ?? "epilepsy";
  const problem = h("div");
  const download = (label: string, ending: string, content: () => string | Promise<string>, className = "") =>
    button(
      label,
      async () => {
        try {
          save(`${stem}-${ending}`, await content());
          fill(problem);
        } catch (error) {
          fill(problem, failure(error));
        }
      },
      className,
    );
  const csv = (label: string, rows: () => readonly object[]): HTMLElement =>
    download(`${label} (CSV)`, `${label.toLowerCase().replace(" ", "-")}.csv`, () => writeCsv(rows()));
  return card(
    "Download and reproduce",
    actions(
      download("Model (JSON)", "model.json", () => saveModel(model)),
      ...tables(model).map(([label, rows]) => rows.length > 0 && csv(label, () => rows)),
      model.varianceComponents.length > 0 && csv("Random effects", () => randomEffects(model)),
    ),
    problem,
    hint("The model file holds no rows and no group labels. This script repeats the fit in Node:"),
    codeBlock(fitScript(fit)),
  );
}
