// The values at which a plot holds the columns that it does not vary.
import { hasTrials } from "../core/family.ts";
import type { Model } from "../core/model.ts";
import { invalidOption } from "../core/options.ts";
import { formatDate } from "../data/dates.ts";
import { trialColumns, usedColumns } from "../design/columns.ts";
import { formulasOf } from "../design/formulas.ts";
import { axesOf, PREDICTORS, sampleColumn } from "../inference/grid.ts";
import type { At, Axis, Sample, Value } from "../inference/grid.ts";
import { extent } from "./scales.ts";
import { brief, plain } from "./text.ts";
import type { Words } from "./words.ts";

const MOST_LISTED = 8;
/** A mean within this share of its column's range from 0 is that of a centred column, and the rest is rounding. */
const ROUNDING = 1e-5;

function isRounding(sample: Sample | undefined, name: string, value: Value): boolean {
  const column = sample && sampleColumn(sample, name);
  if (column?.kind !== "numeric" || typeof value !== "number") return false;
  const [low, high] = extent(column.values);
  return low < 0 && high > 0 && Math.abs(value) < ROUNDING * Math.min(-low, high);
}

/**
 * One value for each predictor but the `free` ones: what `at` says, or else a factor's reference level and a number's
 * mean. `at` may also name a group or give the trials.
 */
export function heldAxes(model: Model, sample: Sample | undefined, at: At = {}, free: readonly string[] = []): Axis[] {
  if (typeof at !== "object" || at === null) throw invalidOption("at", "an object, such as { age: 30 }", at);
  const predictors = usedColumns(model.spec, PREDICTORS);
  const extras = [...groupColumns(model), ...trialColumns(model.spec)];
  const isExtra = (name: string): boolean => extras.includes(name) && !predictors.includes(name);
  const entries = Object.entries(at).filter(([name]) => !free.includes(name));
  for (const [name, value] of entries) {
    if ([value].flat().length !== 1) throw invalidOption(`at for "${brief(name)}"`, "one value", value);
  }
  const names = predictors.filter((name) => !free.includes(name));
  const axes = axesOf(model, sample, names, Object.fromEntries(entries.filter(([name]) => !isExtra(name))));
  return [
    ...axes.map(({ name, values: [value] }) => ({
      name,
      values: [!Object.hasOwn(at, name) && isRounding(sample, name, value) ? 0 : value],
    })),
    ...entries.flatMap(([name, value]) => (isExtra(name) ? { name, values: [value].flat() as Value[] } : [])),
  ];
}

export function holdsDates({ spec }: Model, name = ""): boolean {
  return spec.dates?.includes(name) ?? false;
}

/** A value of a column, or a level of it as a grouping factor. */
export function valueLabel(model: Model, name: string, value: Value, words: Words): string {
  return words.level(name, valueText(model, name, value));
}

export function valueText(model: Model, name: string, value: Value): string {
  if (holdsDates(model, name) && Number.isFinite(Number(value))) return formatDate(Math.floor(Number(value)));
  return typeof value === "number"
    ? plain(value, Number.isInteger(value) ? 15 : Math.abs(value) < 100 ? 4 : 6)
    : String(value);
}

export function heldSentence(model: Model, axes: readonly Axis[], words: Words): string | undefined {
  if (axes.length === 0) return undefined;
  const listed = axes
    .slice(0, MOST_LISTED)
    .map(
      ({ name, values }) =>
        `${brief(words.name(name))}\u00a0=\u00a0${brief(valueLabel(model, name, values[0], words))}`,
    );
  const more = axes.length - listed.length;
  return `At ${listed.join(", ")}${more > 0 ? `, and ${more} more held at their mean or reference level` : ""}.`;
}

/** The columns that only label groups. */
export function groupColumns({ spec }: Model): string[] {
  const predictors = usedColumns(spec, PREDICTORS);
  return usedColumns(spec, { response: false }).filter((name) => !predictors.includes(name));
}

/** What is counted, as the formula names it. */
export function responseName({ spec }: Model, words: Words): string {
  const { response } = formulasOf(spec);
  return response && !spec.weightsAreTrials
    ? brief(words.name(response.count.text))
    : hasTrials(spec.family)
      ? "successes"
      : "count";
}
