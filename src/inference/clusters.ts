// The independent units of a robust covariance matrix.
import type { Design } from "../core/design.ts";
import { CountmixError } from "../core/errors.ts";
import type { Data, FrameColumn } from "../core/frame.ts";
import type { Model } from "../core/model.ts";
import { invalidOption } from "../core/options.ts";
import { grouped, quote } from "../core/text.ts";
import { liesWithin, unitsOf } from "../core/nesting.ts";
import { toFrame } from "../data/frame.ts";
import { asLabels, dropUnused } from "../design/labels.ts";
import { fittedFrame } from "../fit/rows.ts";

export interface Clustering {
  /** The cluster of each design row. */
  readonly codes: Int32Array;
  readonly count: number;
  /** Absent for single rows. */
  readonly name?: string;
}

export interface ClusterColumn {
  readonly name: string;
  /** With every input row. */
  readonly column: FrameColumn;
}

export interface ClusterOptions {
  /** The column that names the independent clusters. By default the outermost grouping factor. */
  cluster?: string;
  /** The data that the model was fitted to, where `cluster` is a column that the model does not use. */
  data?: Data;
}

/** The column that the options name, if they name one. */
export function readCluster(
  model: Model,
  { cluster: name, data }: ClusterOptions,
  purpose: string,
): ClusterColumn | undefined {
  if (name === undefined && data === undefined) return undefined;
  if (typeof name !== "string") throw invalidOption("cluster", "the name of a column", name);
  const fitted = fittedFrame(model, purpose);
  const frame = data === undefined ? fitted : toFrame(data, [name]);
  const column = frame.columns.get(name);
  if (!column) {
    const message = `The model does not use a column ${quote(name)}, so it has not kept one. Pass the fitted data as the option data.`;
    throw new CountmixError("unknown-column", message, { option: "cluster", column: name });
  }
  if (frame.rows === fitted.rows) return { name, column };
  const message = `data has ${grouped(frame.rows)} rows, but the model was given ${grouped(fitted.rows)}. Pass the same data.`;
  throw new CountmixError("invalid-data", message, { option: "data" });
}

function fromColumn({ name, column }: ClusterColumn, { kept }: Design): Clustering {
  const all = asLabels(column, name);
  const codes = kept ? kept.map((row) => all.codes[row]) : all.codes;
  const blank = codes.indexOf(-1);
  if (blank >= 0) {
    const row = (kept?.[blank] ?? blank) + 1;
    const message = `The cluster column ${quote(name)} is missing in row ${row}. Give every fitted row a cluster.`;
    throw new CountmixError("invalid-data", message, { column: name, row });
  }
  const used = dropUnused({ codes, levels: all.levels });
  return { codes: used.codes, count: used.levels.length };
}

/** The named column; by default the outermost grouping factor, or single rows where there is none. */
export function clustersOf(design: Design, given?: ClusterColumn): Clustering {
  const connected = design.random.find((term) => term.sites && unitsOf(term).levels.length === 1);
  if (connected) {
    const message = `Robust errors need independent clusters, but ${quote(connected.effects[0])} correlates all the rows. Use the model's own errors.`;
    throw new CountmixError("unsupported", message, { option: "method" });
  }
  const units = design.random.map((term) => ({ group: term.group, ...unitsOf(term) }));
  const [outer] = units.toSorted((a, b) => a.levels.length - b.levels.length);
  if (!given && !outer) return { codes: new Int32Array(design.rows).map((_, row) => row), count: design.rows };
  const clusters = given ? fromColumn(given, design) : { codes: outer.codes, count: outer.levels.length };
  const name = quote(given?.name ?? outer.group);
  const crossing = units.find((term) => !liesWithin(term, clusters.codes));
  const remedy = "Name a cluster column that contains every group, or use the model's own errors.";
  if (crossing) {
    const message = `Robust errors need independent clusters, but ${quote(crossing.group)} is crossed with ${name}. ${remedy}`;
    throw new CountmixError("unsupported", message, { option: "cluster" });
  }
  if (clusters.count > 1) return { ...clusters, name: given?.name ?? outer.group };
  throw new CountmixError("not-estimable", `Robust errors need several clusters, and ${name} has only one level.`);
}
