// Keeps the fit in step with the data and the specification. A fit that they have outrun is cancelled.
import { CountmixError, fit } from "countmix";
import { type Dataset, dataset, fitted, type Fitted, fitting, type Specification, specification } from "../state.ts";
import { Job, pause } from "../ui/job.ts";
import { outlineOf } from "./roles.ts";
import { neededTables, structuresOf } from "./tables.ts";

/** How long a typist may pause before the formula is tried. */
const TYPING_MILLISECONDS = 300;

const job = new Job();

/** A reference level rests while its factor is out of the formula, and so is there when the factor comes back. */
async function fitTo(data: Dataset, { formula, options }: Specification, signal: AbortSignal): Promise<Fitted> {
  const start = performance.now();
  try {
    const model = await fit(formula, data.report.data, {
      ...options,
      signal,
      onProgress: ({ iteration }) => fitting.set({ kind: "busy", message: `Fitting… step ${iteration}` }),
    });
    return { formula, options, dataset: data, model, seconds: (performance.now() - start) / 1000 };
  } catch (error) {
    const { option, column } = error instanceof CountmixError ? error.details : {};
    const references = Object.entries(options.reference ?? {});
    const kept = references.filter(([name]) => option !== "reference" || name !== column);
    if (kept.length === references.length) throw error;
    const reference = kept.length > 0 ? Object.fromEntries(kept) : undefined;
    return fitTo(data, { formula, options: { ...options, reference } }, signal);
  }
}

function refit(): void {
  const [data, spec] = [dataset.value, specification.value];
  const outline = outlineOf(spec.formula);
  const lacksCount = outline !== undefined && !outline.left;
  job.cancel();
  if (lacksCount || fitted.value?.dataset !== data) fitted.set(undefined);
  if (lacksCount || !data) return fitting.set({ kind: "idle" });

  fitting.set({ kind: "busy", message: "Fitting…" });
  job.start(
    async (signal) => {
      await pause(document.activeElement instanceof HTMLTextAreaElement ? TYPING_MILLISECONDS : 0, signal);
      return fitTo(
        data,
        { ...spec, options: { ...spec.options, structures: structuresOf(neededTables(spec)) } },
        signal,
      );
    },
    (result) => {
      fitted.set(result);
      fitting.set({ kind: "done" });
    },
    (error) => fitting.set({ kind: "failed", error }),
  );
}

export function keepFitted(): void {
  dataset.watch(refit);
  specification.watch(refit);
}
