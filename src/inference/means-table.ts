// Predictions on the reference grid, averaged over the columns that are not of interest.
import { CountmixError } from "../core/errors.ts";
import { checkLimit } from "../core/limits.ts";
import type { Model } from "../core/model.ts";
import { checkChoice, invalidOption } from "../core/options.ts";
import { quoteList } from "../core/text.ts";
import { usedColumns } from "../design/columns.ts";
import { fittedFrame } from "../fit/rows.ts";
import {
  axesOf,
  cellCount,
  cellFrequencies,
  cellOf,
  fittedSample,
  gridDesign,
  gridFrame,
  indexOf,
  PREDICTORS,
} from "./grid.ts";
import type { Axis, GridPoint, Sample } from "./grid.ts";
import { combine, headingOf, stack, waldTest } from "./linear.ts";
import type { Linear, Linears } from "./linear.ts";
import type { GridDescription, MeansOptions } from "./means.ts";
import { nestedFactors, possibleCells, tiedColumns } from "./nested-factors.ts";
import type { NestedFactor } from "./nested-factors.ts";
import { fromLink, rowLinks, rowMeans, toLink } from "./target.ts";
import type { Target } from "./target.ts";
import { readLevel } from "./wald.ts";
import type { WaldTest } from "./wald.ts";

/** Cells times parameters. */
const MOST_ENTRIES = 20_000_000;

/** One mean: a weighted sum of some rows of the grid. */
interface Average {
  readonly rows: number[];
  weights: number[];
}

/** How often a cell's levels of some axes occur in the fitted rows. */
function frequencies(sample: Sample, axes: readonly Axis[]): (cell: GridPoint) => number {
  const counts = cellFrequencies(sample, axes);
  return (cell) => counts[indexOf(axes, cell)];
}

/** The cells of the grid that can exist, in order, each with a weight in proportion to its share of its mean. */
function weighCells(
  model: Model,
  grid: readonly Axis[],
  kept: readonly string[],
  nested: readonly NestedFactor[],
  sample?: Sample,
): { cells: number[]; weights: number[]; averagedOver: string[] } {
  const varies = (name: string): boolean =>
    !kept.includes(name) && grid.some((axis) => axis.name === name && axis.values.length > 1);
  const settled = nested.flatMap(({ name, parents, unique }) => (unique && !varies(name) ? parents : []));
  const averaged = (name: string): boolean => varies(name) && !settled.includes(name);
  const named = (names: readonly string[]): Axis[] => grid.filter(({ name }) => names.includes(name));
  const inner = new Map(
    nested.map((each) => [each, sample && frequencies(sample, named([...each.parents, each.name]))]),
  );
  const tied = possibleCells(nested, grid, averaged, (factor, cell) => inner.get(factor)?.(cell) ?? 1);
  const free = grid.filter(({ name }) => !tiedColumns(nested).includes(name));
  checkLimit(
    tied.length * cellCount(free),
    Math.floor(MOST_ENTRIES / (model.parameters.values.length + grid.length)),
    "cells in the grid",
    "Hold some of the factors at one level each, with the option at.",
  );
  const outer = grid.filter(({ name }) => averaged(name) && !nested.some((factor) => factor.name === name));
  const frequency = sample && frequencies(sample, outer);
  let cells = tied.map(({ cell }) => indexOf(grid, cell));
  for (const axis of free) {
    const stride = cellCount(grid.slice(0, grid.indexOf(axis)));
    cells = axis.values.flatMap((_, place) => cells.map((cell) => cell + place * stride));
  }
  const weights = cells.map((cell, k) => tied[k % tied.length].share * (frequency?.(cellOf(grid, cell)) ?? 1));
  return { cells, weights, averagedOver: grid.map(({ name }) => name).filter(averaged) };
}

/** The link of the mean in each cell of the `kept` columns, and tests of their linear combinations. */
export class MeansTable {
  /** Of each mean, the first column changing fastest. */
  readonly levels: readonly GridPoint[];
  readonly description: Omit<GridDescription, "quantity">;
  private readonly model: Model;
  private readonly level: number;
  private readonly links: Linears;
  private readonly means: Linears;
  /** What the links are weighted sums of. */
  private readonly cells: Linears;
  private readonly averages: readonly Average[];

  constructor(target: Target, kept: readonly string[], options: MeansOptions) {
    const { model } = target;
    if (new Set(kept).size < kept.length) throw invalidOption("by", "different columns", kept);
    const byResponse = checkChoice("average", options.average ?? "link", ["link", "response"]) === "response";
    const proportional = checkChoice("weights", options.weights ?? "equal", ["equal", "proportional"]) !== "equal";
    if (proportional) fittedFrame(model, 'weights: "proportional"');
    const sample = fittedSample(model);
    const rest = usedColumns(model.spec, PREDICTORS).filter((name) => !kept.includes(name));
    const grid = axesOf(model, sample, [...rest, ...kept], options.at, kept);
    const [others, axes] = [grid.slice(0, rest.length), grid.slice(rest.length)];
    const nested = nestedFactors(model, sample, options.at);
    const { cells, weights, averagedOver } = weighCells(model, grid, kept, nested, proportional ? sample : undefined);
    if (cells.length === 0) {
      const message = `${quoteList(tiedColumns(nested))} are nested, and the levels in at do not occur together.`;
      throw new CountmixError("invalid-option", message, { option: "at" });
    }
    const byMean = new Map<number, Average>();
    cells.forEach((cell, row) => {
      const mean = Math.floor(cell / cellCount(others));
      if (!byMean.has(mean)) byMean.set(mean, { rows: [], weights: [] });
      byMean.get(mean)!.rows.push(row);
      byMean.get(mean)!.weights.push(weights[row]);
    });
    const order = [...byMean.keys()].sort((a, b) => a - b);
    const averages = order.map((mean) => normalised(byMean.get(mean)!));
    const design = gridDesign(model.spec, gridFrame(grid, cells));
    const rows = (byResponse ? rowMeans : rowLinks)(target, design);
    const sums = stack(averages.map((average) => combine(rows, average.rows, average.weights)));
    const held = others.filter(({ values }) => values.length === 1);
    this.model = model;
    this.level = readLevel(options.level);
    this.levels = order.map((mean) => cellOf(axes, mean));
    this.description = { scope: target.scoping.scope, at: cellOf(held, 0), averagedOver };
    const links = byResponse ? toLink(target.link, sums) : sums;
    this.means = fromLink(model, target.link, links);
    this.links = target.scale === target.link ? links : toLink(target.scale, this.means);
    this.cells = byResponse ? links : rows;
    this.averages = byResponse ? order.map((_, mean) => ({ rows: [mean], weights: [1] })) : averages;
  }

  /** A combination of the means on the target's scale, or if `raw` of the means themselves. */
  combination(means: readonly number[], coefficients: readonly number[], raw = false): Linear {
    return combine(raw ? this.means : this.links, means, coefficients);
  }

  test(means: readonly number[], coefficients: readonly number[], raw = false): WaldTest {
    return waldTest(this.model, this.combination(means, coefficients, raw), this.level, () =>
      headingOf(
        this.model,
        this.cells,
        means.flatMap((mean) => this.averages[mean].rows),
        means.flatMap((mean, k) => this.averages[mean].weights.map((weight) => coefficients[k] * weight)),
      ),
    );
  }
}

function normalised({ rows, weights }: Average): Average {
  const total = weights.reduce((sum, weight) => sum + weight);
  if (total > 0) return { rows, weights: weights.map((weight) => weight / total) };
  const message = 'No fitted row has the values in at, so weights cannot be "proportional".';
  throw new CountmixError("invalid-option", message, { option: "weights" });
}
