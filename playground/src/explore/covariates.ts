// A control for each column that a prediction needs.
import { trialColumns, usedColumns } from "../library.ts";
import { factorLevels } from "../model/options.ts";
import { columnCalled, type Fitted } from "../state.ts";
import { type Choice, field, select, slider } from "../ui/fields.ts";
import { valueWords } from "../ui/words.ts";
import { stopsOf } from "./stops.ts";

export type Value = number | string | boolean;

const MOST_CHOICES = 1000;

function numberSlider(
  name: string,
  sorted: Float64Array,
  words: (value: number) => string,
  set: (value: number) => void,
): HTMLElement {
  const stops = stopsOf(sorted);
  return slider(name, {
    min: 0,
    max: stops.length - 1,
    step: 1,
    value: stops.findIndex((stop) => stop >= sorted[sorted.length >> 1]),
    describe: (k) => words(stops[k]),
    onInput: (k) => set(stops[k]),
  });
}

/** Each control calls `set` with its first value at once. */
export function covariateControls(
  { model, dataset }: Fitted,
  set: (column: string, value: Value) => void,
): HTMLElement[] {
  const factors = factorLevels(model);
  const needed = new Set([...usedColumns(model.spec, { response: false, groups: false }), ...trialColumns(model.spec)]);
  return [...needed].map((name) => {
    const { name: stored, type, numerals } = columnCalled(name, dataset)!;
    const values = Array.from<Value | null>(dataset.report.data[stored]).filter((value) => value !== null);
    const isNumeric = type === "number" || type === "date";
    if (!factors.has(name) && (isNumeric || numerals)) {
      const sorted = Float64Array.from(values, Number).filter(Number.isFinite).sort();
      return numberSlider(
        name,
        sorted,
        (value) => valueWords(value, name, dataset),
        (value) => set(name, value),
      );
    }
    const levels = factors.get(name) ?? [...new Set(values)].slice(0, MOST_CHOICES).map(String).sort();
    const choose = (level: string): void =>
      set(name, isNumeric ? Number(level) : type === "boolean" ? level.toUpperCase() === "TRUE" : level);
    choose(levels[0]);
    return field(
      name,
      select(
        levels.map((level): Choice<string> => [level, valueWords(level, name, dataset)]),
        levels[0],
        choose,
      ),
    );
  });
}
