// Checks for correlation that the model leaves out. Each compares the residuals of pairs of cells: rows, times or places.
import type { Design, Labels, RandomTerm, Relations } from "../core/design.ts";
import type { Model } from "../core/model.ts";
import { groupsOf } from "../core/nesting.ts";
import { invalidOption } from "../core/options.ts";
import { STRUCTURES } from "../core/structures.ts";
import { arrangePlaces, arrangeTimes } from "../design/dependence/coordinates.ts";
import { readStructures } from "../design/dependence/option.ts";
import { placesIn } from "../design/dependence/table.ts";
import { formulasOf } from "../design/formulas.ts";
import { asLabels } from "../design/labels.ts";
import { writeBackquoted } from "../formula/deparse.ts";
import { portableValues } from "../wasm/elementary.ts";
import { fittedValues } from "./bins.ts";
import { Columns } from "./columns.ts";
import { nearestPairs } from "./nearest.ts";
import type { DiagnoseOptions } from "./types.ts";

export interface Correlation {
  readonly kind: "serial" | "time" | "space";
  readonly subject?: string;
  /** Each row's cell, or -1. Absent when each row is one. */
  readonly cells?: Int32Array;
  /** Pairs of cells end to end, and a weight for each. */
  readonly pairs: ArrayLike<number>;
  readonly weights: ArrayLike<number>;
  /** Whether the model has a term for this correlation already. */
  readonly modelled: boolean;
  /** The term that would model it, if the columns that it needs have names. */
  readonly addition?: string;
}

/** How many earlier times and how many near places each is compared with. More would mostly add noise. */
const EARLIER_TIMES = 3;
const NEAR_PLACES = 6;

const reads = ({ structure }: RandomTerm): string | undefined => STRUCTURES[structure].reads;

/** Weights that make the statistic a correlation, as in Moran's I. */
function normalised(weights: Float64Array, cells: number): Float64Array {
  const total = weights.reduce((sum, weight) => sum + weight, 0);
  return weights.map((weight) => (weight * cells) / total);
}

/** For each row, the one before it in its series, or -1. Ties in time keep the order of the data. */
function previousRows({ codes, levels }: Labels, times?: Float64Array): Int32Array {
  const sequence = codes.map((_, row) => row);
  if (times) sequence.sort((a, b) => times[a] - times[b] || a - b);
  const latest = new Int32Array(levels.length).fill(-1);
  const previous = new Int32Array(codes.length);
  for (const row of sequence) {
    previous[row] = latest[codes[row]];
    latest[codes[row]] = row;
  }
  return previous;
}

/** Pairs of times weighted by exp(-gap / median gap). Undefined where successive rows say the same: at one even step. */
function unevenPairs(
  groups: Labels,
  times: Float64Array,
): Pick<Correlation, "cells" | "pairs" | "weights"> | undefined {
  const { codes: cells, levels, dependence } = arrangeTimes({ groups, coordinates: [times] });
  const points = dependence.coordinates!;
  const [pairs, gaps, steps]: number[][] = [[], [], []];
  for (let site = 1; site < levels.length; site++) {
    for (let lag = 1; lag <= EARLIER_TIMES && points[2 * (site - lag)] === points[2 * site]; lag++) {
      pairs.push(site - lag, site);
      gaps.push(points[2 * site + 1] - points[2 * (site - lag) + 1]);
      if (lag === 1) steps.push(gaps.at(-1)!);
    }
  }
  const sorted = Float64Array.from(steps).toSorted();
  // Calendar months differ in length by a ninth, and still count as even.
  const even = sorted.at(-1)! < 1.2 * sorted[0];
  if (steps.length === 0 || (even && levels.length === cells.length)) return undefined;
  const median = sorted[sorted.length >> 1];
  const weights = portableValues(
    "exp",
    Float64Array.from(gaps, (gap) => -gap / median),
  );
  return { cells, pairs, weights: normalised(weights, levels.length) };
}

function seriesTerm(name: string, times: Float64Array, previous: Int32Array, group?: string): string {
  const stepwise =
    times.every(Number.isInteger) &&
    previous.filter((before, row) => times[row] - times[before] === 1).length * 2 >
      previous.filter((before) => before >= 0).length;
  return `${stepwise ? "ar1" : "ou"}(${writeBackquoted(name)}${group === undefined ? "" : ` | ${group}`})`;
}

/** The grouping factors whose rows follow each other in time, the finest first; `undefined` is all the rows. */
function seriesOf({ random, rows }: Design, ordered: boolean): (RandomTerm | undefined)[] {
  const isSingle = (term: RandomTerm): boolean => reads(term) === "times" && !term.sites!.groups;
  const grouped = random
    .filter((term) => !isSingle(term))
    .filter((term, k, all) => all.findIndex(({ group }) => group === term.group) === k)
    .toSorted((a, b) => groupsOf(b).levels.length - groupsOf(a).levels.length);
  const unrepeated = grouped.every((term) => new Set(groupsOf(term).codes).size === rows);
  return random.length === 0 || random.some(isSingle) || (ordered && unrepeated) ? [...grouped, undefined] : grouped;
}

function inTime(model: Model, design: Design, columns: Columns, order: DiagnoseOptions["order"]): Correlation[] {
  const given = order === undefined ? undefined : columns.numbers(order, "order");
  const { random } = formulasOf(model.spec);
  return seriesOf(design, order !== undefined).flatMap((term) => {
    const subject = term?.group;
    const groups = term ? groupsOf(term) : { codes: new Int32Array(design.rows), levels: [""] };
    const own = design.random.find((each) => reads(each) === "times" && (each.sites!.groups && each.group) === subject);
    const times = given ?? own?.sites!.coordinates[0];
    const previous = previousRows(groups, times);
    const clock = own
      ? undefined
      : typeof order === "string"
        ? { name: order, times: given! }
        : columns.rising(previous);
    const written = random
      .find(({ group }) => group === subject)
      ?.factors.map(({ text }) => text)
      .join(":");
    const addition = clock && written !== "" ? seriesTerm(clock.name, clock.times, previous, written) : undefined;
    const common = { subject, modelled: own !== undefined, addition };
    const later = previous.map((_, row) => row).filter((row) => previous[row] >= 0);
    const pairs = new Int32Array(2 * later.length).map((_, k) => (k % 2 ? later[k >> 1] : previous[later[k >> 1]]));
    const uneven = times && unevenPairs(groups, times);
    return [
      { kind: "serial", ...common, pairs, weights: new Float64Array(later.length).fill(1) },
      ...(uneven ? [{ kind: "time", ...common, ...uneven } as const] : []),
    ];
  });
}

function inSpace(subject: string, cells: Int32Array, pairs: ArrayLike<number>): Omit<Correlation, "modelled"> {
  const weights = normalised(new Float64Array(pairs.length / 2).fill(1), new Set(cells).size);
  return { kind: "space", subject, cells, pairs, weights };
}

function onPlane({ random }: Design, columns: Columns, given: DiagnoseOptions["coordinates"]): Correlation[] {
  const own = random.find((term) => reads(term) === "places");
  if (given === undefined && !own) return [];
  if (given !== undefined && !(Array.isArray(given) && given.length === 2)) {
    throw invalidOption("coordinates", 'two columns, such as ["east", "north"]', given);
  }
  const coordinates = given?.map((each) => columns.numbers(each, "coordinates")) ?? own!.sites!.coordinates;
  const { codes, dependence } = arrangePlaces({ coordinates });
  const names = given?.filter((each) => typeof each === "string") ?? [];
  const addition = names.length === 2 && !own ? `matern(${names.map(writeBackquoted).join(", ")})` : undefined;
  const subject = names.length === 2 ? names.join(":") : given ? "places" : own!.group;
  return [
    { ...inSpace(subject, codes, nearestPairs(dependence.coordinates!, NEAR_PLACES)), modelled: !!own, addition },
  ];
}

function onMap(design: Design, columns: Columns, { group, labels, edges }: Relations): Correlation {
  const { codes, levels } = asLabels(columns.named(group, "structures"), group);
  const places = placesIn(labels, levels);
  const cells = Int32Array.from(fittedValues(codes, design), (code) => places[code] ?? -1);
  const seen = new Set(cells);
  const pairs = edges!.filter((_, k) => seen.has(edges![k]) && seen.has(edges![k ^ 1]));
  const modelled = design.random.some((term) => reads(term) === "neighbours" && term.group === group);
  const addition = modelled ? undefined : `car(${writeBackquoted(group)})`;
  return { ...inSpace(group, cells, pairs), modelled, addition };
}

export function planCorrelations(model: Model, design: Design, options: DiagnoseOptions): Correlation[] {
  const columns = new Columns(model.frame!, design, options.data);
  const tables =
    readStructures(options.structures) ??
    model.spec.structures?.filter(({ group }) => columns.names.includes(group)) ??
    [];
  return [
    ...inTime(model, design, columns, options.order),
    ...onPlane(design, columns, options.coordinates),
    ...tables.filter(({ edges }) => edges).map((map) => onMap(design, columns, map)),
  ];
}
