// The independent units of a robust covariance matrix.
import type { Design } from "../core/design.ts";
import { CountmixError } from "../core/errors.ts";
import type { FrameColumn } from "../core/frame.ts";
import { quote } from "../core/text.ts";
import { liesWithin, unitsOf } from "../core/nesting.ts";
import { asLabels, dropUnused } from "../design/labels.ts";

export interface Clustering {
  /** The cluster of each design row. */
  readonly codes: Int32Array;
  readonly count: number;
}

export interface ClusterColumn {
  readonly name: string;
  /** With every input row. */
  readonly column: FrameColumn;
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
    const message = `Robust intervals need independent clusters, but ${quote(connected.effects[0])} correlates all the rows. Use method "profile".`;
    throw new CountmixError("unsupported", message, { option: "method" });
  }
  const units = design.random.map((term) => ({ group: term.group, ...unitsOf(term) }));
  const [outer] = units.toSorted((a, b) => a.levels.length - b.levels.length);
  if (!given && !outer) return { codes: new Int32Array(design.rows).map((_, row) => row), count: design.rows };
  const clusters = given ? fromColumn(given, design) : { codes: outer.codes, count: outer.levels.length };
  const name = quote(given?.name ?? outer.group);
  const crossing = units.find((term) => !liesWithin(term, clusters.codes));
  const remedy = 'Name a cluster column that contains every group, or use method "profile".';
  if (crossing) {
    const message = `Robust intervals need independent clusters, but ${quote(crossing.group)} is crossed with ${name}. ${remedy}`;
    throw new CountmixError("unsupported", message, { option: "cluster" });
  }
  if (clusters.count > 1) return clusters;
  throw new CountmixError("not-estimable", `Robust intervals need several clusters, and ${name} has only one level.`);
}
