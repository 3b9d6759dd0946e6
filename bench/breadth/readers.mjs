// Every reader of a model, on every kind of model, as a multiple of the time of its fit.
import { CountmixError, fitSync } from "countmix";
import { count, duration, multiple, printTable, progress } from "../harness/report.mjs";
import { fitted, modelCalls, quickly } from "./calls.mjs";
import { inputs } from "./inputs.mjs";

const SHOWN = 4;

/** A model keeps what it has worked out, so each call gets a copy that has kept nothing. Refusals give NaN. */
async function firstCall(call, given) {
  try {
    return (await quickly(() => call({ ...given, model: { ...given.model } }))).seconds;
  } catch (error) {
    if (error instanceof CountmixError) return NaN;
    throw error;
  }
}

export default async function ({ seed, scale, only }) {
  const rows = [];
  for (const name of Object.keys(inputs)) {
    const calls = Object.entries(modelCalls).filter(([call]) => only?.test(`${name}: ${call}`) ?? true);
    if (calls.length === 0) continue;
    progress(`readers, ${name}`);
    const given = fitted(name, { seed, scale });
    const fit = (await quickly(() => fitSync(given.formula, given.data, given.options))).seconds;
    const times = [];
    for (const [call, task] of calls) times.push([call, await firstCall(task, given)]);
    const slowest = times.filter(([, seconds]) => seconds >= 0).toSorted((a, b) => b[1] - a[1]);
    for (const [call, seconds] of slowest.slice(0, SHOWN))
      rows.push([name, count(given.model.nObs), duration(fit), call, duration(seconds), multiple(seconds / fit)]);
  }
  printTable("The slowest readers of each model", ["Input", "Rows", "Fit", "Call", "Time", "Of the fit"], rows);
}
