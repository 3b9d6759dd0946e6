// A control for each column that a prediction needs.
import { factorLevels } from "../model/options.ts";
import { columnsIn, readBar, readSides } from "../model/formula-text.ts";
import type { Fitted } from "../state.ts";
import { field, plainChoices, select, slider } from "../ui/fields.ts";

export type Value = number | string | boolean;

const MILLISECONDS_A_DAY = 86_400_000;
const MOST_CHOICES = 1000;

function neededColumns({ formula, options, model, dataset }: Fitted): string[] {
  const { response, terms } = readSides(formula);
  const predictors = terms.flatMap((term) => readBar(term)?.effects ?? term).flatMap(columnsIn);
  // Trials are successes plus failures, unless the successes cancel, as in cbind(y, n - y).
  const inPair = /^cbind\b/.test(response) ? columnsIn(response) : [];
  const trials = inPair.filter((name) => inPair.indexOf(name) === inPair.lastIndexOf(name));
  if (model.spec.weightsAreTrials) trials.push(options.weights!);
  const names = new Set([...predictors, ...columnsIn(options.zeroInflation ?? ""), ...trials]);
  return [...names].filter((name) => Object.hasOwn(dataset.report.data, name));
}

/** Runs over the values in the data and starts at their median. Its stops are round numbers. */
function numberSlider(name: string, sorted: Float64Array, isDate: boolean, set: (value: number) => void): HTMLElement {
  const [least, most] = [sorted[0], sorted.at(-1)!];
  const fine = 10 ** Math.floor(Math.log10((most - least) / 50 || 1));
  const step = sorted.every(Number.isInteger) ? Math.max(1, fine / 100) : fine;
  const round = (steps: number): number => Number((steps * step).toPrecision(12));
  const [min, max] = least === most ? [least, most] : [round(Math.ceil(least / step)), round(Math.floor(most / step))];
  const describe = (value: number): string =>
    isDate ? new Date(value * MILLISECONDS_A_DAY).toISOString().slice(0, 10) : String(value);
  return slider(name, { min, max, step, value: sorted[sorted.length >> 1], describe, onInput: set });
}

/** Each control calls `set` with its first value at once. */
export function covariateControls(fit: Fitted, set: (column: string, value: Value) => void): HTMLElement[] {
  const { data, columns } = fit.dataset.report;
  const factors = factorLevels(fit.model);
  return neededColumns(fit).map((name) => {
    const { type, numerals } = columns.find((column) => column.name === name)!;
    const values = Array.from<Value | null>(data[name]).filter((value) => value !== null);
    const isNumeric = type === "number" || type === "date";
    if (!factors.has(name) && (isNumeric || numerals)) {
      const sorted = Float64Array.from(values, Number).filter(Number.isFinite).sort();
      return numberSlider(name, sorted, type === "date", (value) => set(name, value));
    }
    const levels = factors.get(name) ?? [...new Set(values)].slice(0, MOST_CHOICES).map(String).sort();
    const choose = (level: string): void =>
      set(name, isNumeric ? Number(level) : type === "boolean" ? level.toUpperCase() === "TRUE" : level);
    choose(levels[0]);
    return field(name, select(plainChoices(levels), levels[0], choose));
  });
}
