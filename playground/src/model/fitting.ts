// Keeps the fit in step with the data and the specification. A fit that they have outrun is cancelled.
import { CountmixError, fit } from "countmix";
import { dataset, fitted, fitting, setFitOptions, specification } from "../state.ts";
import { Job, pause } from "../ui/job.ts";
import { split } from "./formula-text.ts";

/** How long a typist may pause before the formula is tried. */
const TYPING_MILLISECONDS = 300;

const job = new Job();

function failed(error: unknown): void {
  const { option, column } = error instanceof CountmixError ? error.details : {};
  const unsettled = dataset.value!.report.columns.find(({ name }) => name === column)?.problem;
  const references = Object.entries(specification.value.options.reference ?? {});
  const kept = references.filter(([name]) => option !== "reference" || name !== column);
  // A reference level goes when its factor leaves the formula.
  if (kept.length < references.length) {
    return setFitOptions({ reference: kept.length > 0 ? Object.fromEntries(kept) : undefined });
  }
  const shown = unsettled && new CountmixError(unsettled.code, unsettled.message, { column });
  fitting.set({ kind: "failed", error: shown ?? error });
}

function refit(): void {
  const [data, { formula, options }] = [dataset.value, specification.value];
  const incomplete = split(formula, "~")[0] === "";
  job.cancel();
  if (incomplete || fitted.value?.dataset !== data) fitted.set(undefined);
  if (incomplete || !data) return fitting.set({ kind: "idle" });

  fitting.set({ kind: "busy", message: "Fitting…" });
  job.start(
    async (signal) => {
      await pause(document.activeElement instanceof HTMLTextAreaElement ? TYPING_MILLISECONDS : 0, signal);
      const start = performance.now();
      const model = await fit(formula, data.report.data, {
        ...options,
        signal,
        onProgress: ({ iteration }) => fitting.set({ kind: "busy", message: `Fitting… step ${iteration}` }),
      });
      return { formula, options, dataset: data, model, seconds: (performance.now() - start) / 1000 };
    },
    (result) => {
      fitted.set(result);
      fitting.set({ kind: "done" });
    },
    failed,
  );
}

export function keepFitted(): void {
  dataset.watch(refit);
  specification.watch(refit);
}
