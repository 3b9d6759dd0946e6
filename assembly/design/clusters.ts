// The parts of an `Input` that share no random effect, and so are independent.
import { Buckets, sortedBy } from "../core/buckets";
import { Connections } from "../core/connections";
import { Indices, Vector } from "../core/vector";
import { Dependence, dependenceOf } from "../covariance/dependence";
import { Column, Input, Term } from "../model/input";

/** Rows are in one cluster when a chain of shared or correlated levels joins them. With no random term, each row is its own. */
@final
export class Clusters {
  count: i32 = 0;
  /** The cluster of each row, numbered by first appearance. */
  readonly codes: Indices;
  private members: Buckets | null = null;
  private picker: RowPicker | null = null;

  constructor(input: Input) {
    const rows = input.rows;
    const connections = new Connections(rows);
    for (let t = 0; t < input.terms.length; t++) {
      const term = input.terms[t];
      const dependence = dependenceOf(term.structure);
      const seen = Indices.create(term.levels);
      for (let i = 0; i < rows; i++) {
        const set = dependence ? dependence.sets[term.codes[i]] : term.codes[i];
        if (seen[set] == 0) seen[set] = i + 1;
        connections.join(i, seen[set] - 1);
      }
    }
    const codes = connections.number();
    this.codes = codes;
    this.count = connections.count;
    this.members = new Buckets(codes, rows, connections.count);
    this.picker = new RowPicker(input);
  }

  size(cluster: i32): i32 {
    return this.members!.starts[cluster + 1] - this.members!.starts[cluster];
  }

  /** In ascending order. */
  rows(cluster: i32): Indices {
    return this.members!.items.from(this.members!.starts[cluster]);
  }

  /** The cluster as an input of its own, with every column and only its own levels. It may be released after use. */
  subset(cluster: i32): Input {
    return this.leading(cluster, this.size(cluster));
  }

  /** The same for its first `count` rows. */
  leading(cluster: i32, count: i32): Input {
    return this.picker!.pick(this.rows(cluster), count);
  }
}

/** Takes rows out of an input, in time that does not depend on how many others it has. */
@final
export class RowPicker {
  private readonly parts: ColumnPicker[] = [];
  /** By level: its number among the picked rows, plus 1. All 0 between calls. */
  private readonly renumbered: Indices;

  constructor(private readonly input: Input) {
    let levels = 0;
    for (let t = 0; t < input.terms.length; t++) levels = max(levels, input.terms[t].levels);
    this.renumbered = Indices.create(levels);
    for (let p = 0; p < input.parts.length; p++) this.parts.push(new ColumnPicker(input.parts[p].columns, input.rows));
  }

  pick(rows: Indices, count: i32): Input {
    const input = this.input;
    const part = input.blank(count);
    part.y = gather(input.y, rows, count);
    part.trials = gather(input.trials, rows, count);
    part.weights = gather(input.weights, rows, count);
    for (let p = 0; p < input.parts.length; p++) {
      const whole = input.parts[p];
      this.parts[p].pick(rows, count, part.addPart(whole.part, gather(whole.offset, rows, count)).columns);
    }
    for (let t = 0; t < input.terms.length; t++) {
      const whole = input.terms[t];
      let first = 0;
      while (input.terms[first].codes != whole.codes) first++;
      const term =
        first < t ? whole.blank(part.terms[first].codes, part.terms[first].levels) : this.renumber(whole, rows, count);
      for (let a = 0; a < whole.columns.length; a++) term.columns.push(gather(whole.effect(a), rows, count));
      part.terms.push(term);
    }
    return part;
  }

  private renumber(term: Term, rows: Indices, count: i32): Term {
    const renumbered = this.renumbered;
    const codes = Indices.create(count);
    const dependence = dependenceOf(term.structure);
    if (dependence) {
      for (let k = 0; k < count; k++) codes[k] = term.codes[rows[k]];
      return selectLevels(term, dependence, codes, Indices.create(count), count);
    }
    let levels = 0;
    for (let k = 0; k < count; k++) {
      const level = term.codes[rows[k]];
      if (renumbered[level] == 0) renumbered[level] = ++levels;
      codes[k] = renumbered[level] - 1;
    }
    for (let k = 0; k < count; k++) renumbered[term.codes[rows[k]]] = 0;
    return term.blank(codes, levels);
  }
}

/**
 * A dependent term, as yet without columns, for `count` rows at these levels. It renumbers `codes`. If the term is
 * divisible, it keeps only those levels, and rows of different `copies` get independent ones. If not, it keeps all.
 */
export function selectLevels(term: Term, dependence: Dependence, codes: Indices, copies: Indices, count: i32): Term {
  if (!dependence.divisible) return term.blank(codes, term.levels);
  const byLevel = sortedBy(codes, count);
  const owned = Indices.create(count);
  for (let k = 0; k < count; k++) owned[k] = copies[byLevel[k]];
  const order = sortedBy(owned, count);
  const levels = Indices.create(count);
  const owners = Indices.create(count);
  let kept = 0;
  for (let k = 0; k < count; k++) {
    const i = byLevel[order[k]];
    if (k == 0 || codes[i] != levels[kept - 1] || copies[i] != owners[kept - 1]) {
      levels[kept] = codes[i];
      owners[kept++] = copies[i];
    }
    codes[i] = kept - 1;
  }
  return new Term(term.part, codes, kept, dependence.select(levels, owners, kept));
}

function gather(values: Vector, rows: Indices, count: i32): Vector {
  if (!values.exists) return values;
  const picked = Vector.create(count);
  for (let k = 0; k < count; k++) picked[k] = values[rows[k]];
  return picked;
}

/** The entries of the sparse columns, by row. */
@final
export class SparseRows {
  /** Row i has entries `starts[i] .. starts[i + 1]`. */
  readonly starts: Indices;
  readonly columns: Indices;
  readonly values: Vector;

  constructor(source: Column[], rows: i32) {
    const starts = Indices.create(rows + 2);
    for (let j = 0; j < source.length; j++) {
      if (source[j].rows.exists) for (let k = 0; k < source[j].length; k++) starts.add(source[j].rows[k] + 2, 1);
    }
    for (let i = 0; i < rows; i++) starts.add(i + 2, starts[i + 1]);
    this.starts = starts;
    this.columns = Indices.create(starts[rows + 1]);
    this.values = Vector.create(starts[rows + 1]);
    for (let j = 0; j < source.length; j++) {
      const column = source[j];
      for (let k = 0; column.rows.exists && k < column.length; k++) {
        const next = column.rows[k] + 1;
        this.columns[starts[next]] = j;
        this.values[starts[next]] = column.values[k];
        starts.add(next, 1);
      }
    }
  }
}


@final
class ColumnPicker {
  private readonly sparse: SparseRows;

  constructor(
    private readonly source: Column[],
    rows: i32,
  ) {
    this.sparse = new SparseRows(source, rows);
  }

  pick(rows: Indices, count: i32, target: Column[]): void {
    const source = this.source;
    const sparse = this.sparse;
    const lengths = Indices.create(source.length);
    for (let k = 0; k < count; k++) {
      for (let e = sparse.starts[rows[k]]; e < sparse.starts[rows[k] + 1]; e++) lengths.add(sparse.columns[e], 1);
    }
    for (let j = 0; j < source.length; j++) {
      target.push(
        source[j].rows.exists
          ? new Column(Vector.create(lengths[j]), Indices.create(lengths[j]), lengths[j])
          : new Column(gather(source[j].values, rows, count), Indices.none(), count),
      );
      target[j].smooth = source[j].smooth;
      target[j].penalty = source[j].penalty;
      lengths[j] = 0;
    }
    for (let k = 0; k < count; k++) {
      for (let e = sparse.starts[rows[k]]; e < sparse.starts[rows[k] + 1]; e++) {
        const j = sparse.columns[e];
        target[j].rows[lengths[j]] = k;
        target[j].values[lengths[j]] = sparse.values[e];
        lengths.add(j, 1);
      }
    }
  }
}
