// The data behind a curve.
import { hasTrials } from "../core/family.ts";
import type { Model } from "../core/model.ts";
import { fittedDesign } from "../fit/rows.ts";
import { gridData, sampleColumn } from "../inference/grid.ts";
import type { Axis, Sample, Value } from "../inference/grid.ts";
import type { SmoothCurve } from "../inference/smooths.ts";
import { designOf, forecast } from "../predict/forecast.ts";
import { readScope } from "../predict/scope.ts";
import { binnedMeans } from "./cloud.ts";
import { evenlySpaced, extent } from "./scales.ts";

export const MOST_OBSERVED = 1500;
const BINS = 30;

export interface Observation {
  /** A number, or the place of a level. */
  readonly x: number;
  readonly y: number;
  /** The place of its curve. */
  readonly series: number;
}

/** A column by design row. Logicals are booleans, as in a grid. */
function valuesOf(sample: Sample, name: string): (row: number) => Value {
  const column = sampleColumn(sample, name);
  if (column.kind === "numeric") return (row) => column.values[row];
  return (row) => (column.logical ? column.codes[row] === 1 : column.levels[column.codes[row]]);
}

/** The place of a value on an axis, or -1. With `nearest`, a number goes to the closest. */
function placeOn({ values }: Axis, value: Value, nearest: boolean): number {
  if (!nearest || typeof value !== "number") return values.findIndex((each) => String(each) === String(value));
  const gaps = values.map((each) => Math.abs(Number(each) - value));
  return gaps.indexOf(Math.min(...gaps));
}

/**
 * Some fitted counts, rescaled to the exposure or trials of the curve at their place. `axes` are x, then any `by`, then the
 * held columns. `along` says whether x is a number line, and `by` whether there are curves for levels or for numbers.
 */
export function observations(
  model: Model,
  sample: Sample,
  axes: readonly Axis[],
  { along, by }: { along: boolean; by?: "levels" | "numbers" },
): Observation[] {
  const { y, trials, rows, parts } = sample.design;
  const [xs, groups] = axes.slice(0, by ? 2 : 1).map(({ name }) => valuesOf(sample, name));
  const [low, high] = extent(axes[0].values.map(Number));
  const own = Int32Array.from({ length: rows }, (_, row) => row).filter((row) => {
    const inside = along ? Number(xs(row)) >= low && Number(xs(row)) <= high : placeOn(axes[0], xs(row), false) >= 0;
    return inside && (!by || placeOn(axes[1], groups(row), by === "numbers") >= 0);
  });
  const grid = designOf(model, gridData(axes), { response: false, groups: [] }, false);
  return evenlySpaced(own.length, MOST_OBSERVED).map((k) => {
    const row = own[k];
    const step = placeOn(axes[0], xs(row), along);
    const series = by ? placeOn(axes[1], groups(row), by === "numbers") : 0;
    const cell = series * axes[0].values.length + step;
    const scaling = hasTrials(model.family)
      ? (grid.trials?.[cell] ?? 1) / trials![row]
      : Math.exp((grid.parts[0].offset?.[cell] ?? 0) - (parts[0].offset?.[row] ?? 0));
    return { x: along ? Number(xs(row)) : step, y: y![row] * scaling, series };
  });
}

/** For each curve, in bins of its variable: how far the linear predictor would have to move to meet the bin's total. */
export function binnedResiduals(model: Model, curves: readonly SmoothCurve[]): { x: number; y: number }[][] {
  const design = fittedDesign(model, "The option observed");
  const { columns } = forecast(model, readScope(model, { scope: "conditional" }), design, {}, (rows) => ({
    columns: rows.gradient(model.parameters.values.length).map((values) => values.slice()),
  }));
  const weighted = (values: Float64Array): Float64Array => values.map((value, i) => value * (design.weights?.[i] ?? 1));
  const sums = [design.y!.map((count, i) => count - columns[0][i]), columns[1]].map(weighted);
  return curves.map(({ part, times, places }) => {
    if (part !== "count" || times) return [];
    const all = places();
    const own = (values: Float64Array): Float64Array => values.filter((_, i) => !Number.isNaN(all[i]));
    const xs = own(all);
    const bins = Math.min(BINS, Math.ceil(xs.length / 5));
    const [gaps, slopes] = sums.map((values) => binnedMeans(xs, own(values), extent(xs), bins));
    return gaps.map(({ x, y }, k) => ({ x, y: y / slopes[k].y }));
  });
}
