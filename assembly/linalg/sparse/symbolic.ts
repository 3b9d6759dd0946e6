// The pattern of the factor, as supernodes: runs of columns that share their rows, each stored as one dense matrix.
import { mark, release } from "../../core/arena";
import { fail } from "../../core/host";
import { Status } from "../../core/status";
import { Indices } from "../../core/vector";
import { square } from "../../math/power";
import { Cliques, ENTRY_LIMIT, Incidence, inverted } from "./cliques";
import { orderByDegree } from "./ordering";
import { Tree } from "./tree";

/**
 * Whether a column with `needed` entries below the diagonal should join a supernode in which it would have `stored`.
 * Dense arithmetic on zeros is cheaper than scattering: allow a few anywhere, and many where few columns can follow.
 */
function worthJoining(needed: f64, stored: f64, descendants: f64): bool {
  return stored - needed <= 2 + stored / 8 || descendants * (stored * stored - needed * needed) <= 8 * needed * needed;
}

/** A column with no more entries than this below its diagonal is best left on its own, with the places of its updates listed. */
const THIN = 6;

const MANY_CLIQUES = 20_000;

/** The operations of one factorisation. Past the budget it stops seeking a good order, and overstates them. */
export function countOperations(pattern: Cliques, budget: f64): f64 {
  // Fewer cliques cost less to factor and far less to order, and a quarter of them may already pass the budget.
  if (pattern.count > MANY_CLIQUES && budget < Infinity) {
    const position = mark();
    const fewer = countOperations(
      new Cliques(pattern.size, pattern.count >> 2, pattern.starts, pattern.members),
      budget,
    );
    release(position);
    if (fewer > budget) return fewer;
  }
  const rank = Indices.create(pattern.size);
  const incidence = new Incidence(pattern);
  orderByDegree(pattern, incidence, rank, budget);
  const below = new Tree(pattern, incidence, rank).below;
  let operations = 0.0;
  for (let j = 0; j < pattern.size; j++) operations += square(f64(below[j] + 1));
  return operations;
}

export class Supernodes {
  readonly rank: Indices;
  entries: f64 = 0;
  flops: f64 = 0;
  count: i32 = 0;
  /** The supernode of each column. */
  readonly owner: Indices;
  /** Supernode s has columns first[s] to first[s + 1] - 1, and its matrix starts at valueStart[s]. */
  readonly first: Indices;
  readonly valueStart: Indices;
  private rowStart: Indices;
  private rows: Indices = Indices.none();
  /** The most rows that any supernode has below its columns. */
  deepest: i32 = 0;
  /** For each thin supernode in turn, the place of every pair of its rows, by columns of their lower triangle. */
  updates: Indices = Indices.none();
  updateCount: i32 = 0;

  constructor(pattern: Cliques) {
    const size = pattern.size;
    this.rank = Indices.create(size);
    this.owner = Indices.create(size);
    this.first = Indices.create(size + 1);
    this.valueStart = Indices.create(size + 1);
    this.rowStart = Indices.create(size + 1);

    let position = mark();
    const incidence = new Incidence(pattern);
    orderByDegree(pattern, incidence, this.rank);
    const tree = new Tree(pattern, incidence, this.rank);
    for (let j = 0; j < size; j++) {
      const height = f64(tree.below[j] + 1);
      this.entries += height;
      this.flops += height * height;
    }
    if (this.entries > ENTRY_LIMIT) fail(Status.FactorTooLarge, this.entries);
    this.partition(tree, size);
    release(position);

    this.rows = Indices.create(this.rowStart[this.count]);
    position = mark();
    if (this.deepest > 0) this.listRows(pattern);
    release(position);
    this.listUpdates();
  }


  @inline width(s: i32): i32 {
    return this.first[s + 1] - this.first[s];
  }

  /** The number of rows below the columns. The supernode's matrix has a stride of width + depth. */
  @inline depth(s: i32): i32 {
    return this.rowStart[s + 1] - this.rowStart[s];
  }

  /** Those rows, ascending. */
  @inline rowsOf(s: i32): Indices {
    return this.rows.from(this.rowStart[s]);
  }


  @inline isThin(s: i32): bool {
    return this.width(s) == 1 && this.depth(s) <= THIN;
  }

  /** Where entry (i, j) lies among the values, for ranks i >= j. It is -1 off the pattern. */
  position(i: i32, j: i32): i32 {
    const s = this.owner[j];
    const width = this.width(s);
    const depth = this.depth(s);
    const column = this.valueStart[s] + (j - this.first[s]) * (width + depth);
    if (i < this.first[s + 1]) return column + i - this.first[s];
    const rows = this.rowsOf(s);
    let low = 0;
    for (let high = depth; low < high;) {
      const middle = (low + high) >> 1;
      if (rows[middle] < i) low = middle + 1;
      else high = middle;
    }
    return low < depth && rows[low] == i ? column + width + low : -1;
  }

  private listUpdates(): void {
    for (let s = 0; s < this.count; s++)
      if (this.isThin(s)) this.updateCount += (this.depth(s) * (this.depth(s) + 1)) / 2;
    this.updates = Indices.create(this.updateCount);
    for (let s = 0, next = 0; s < this.count; s++) {
      const rows = this.rowsOf(s);
      const depth = this.isThin(s) ? this.depth(s) : 0;
      for (let j = 0; j < depth; j++)
        for (let i = j; i < depth; i++) this.updates[next++] = this.position(rows[i], rows[j]);
    }
  }

  private partition(tree: Tree, size: i32): void {
    const lastOf = Indices.create(size);
    // The short last columns of a dense block belong with it.
    const alone = Indices.create(size);
    for (let j = 0; j < size; j++)
      alone[j] = i32(tree.below[j] <= THIN && (j == 0 || tree.parent[j - 1] != j || alone[j - 1] != 0));
    // Finding places in a small factor that is a quarter full costs more than factoring it whole.
    const whole = size <= 100 && 8 * this.entries >= size * size;
    for (let j = size - 1, last = whole ? j : -1; j >= 0; j--) {
      const joins =
        whole ||
        (!alone[j] &&
          tree.parent[j] <= last &&
          worthJoining(tree.below[j], last - j + tree.below[last], tree.descendants[j]));
      if (!joins) last = j;
      lastOf[j] = last;
    }
    for (let j = 0; j < size; j++) {
      const s = this.count;
      this.owner[j] = s;
      if (lastOf[j] != j) continue;
      const depth = tree.below[j];
      this.first[s + 1] = j + 1;
      this.rowStart[s + 1] = this.rowStart[s] + depth;
      this.valueStart[s + 1] = this.valueStart[s] + this.width(s) * (this.width(s) + depth);
      this.deepest = max(this.deepest, depth);
      this.count++;
    }
  }

  /** Row i is in every supernode on the way up from the leader of one of its cliques. */
  private listRows(pattern: Cliques): void {
    const incidence = new Incidence(pattern);
    const leaders = pattern.leaders(this.rank);
    const order = inverted(this.rank, pattern.size);
    const listed = Indices.create(this.count);
    for (let i = 0; i < pattern.size; i++) {
      for (let slot = incidence.starts[order[i]], end = incidence.starts[order[i] + 1]; slot < end; slot++) {
        for (let s = this.owner[leaders[incidence.cliques[slot]]]; s != this.owner[i];) {
          const rows = this.rowsOf(s);
          if (listed[s] > 0 && rows[listed[s] - 1] == i) break;
          rows[listed[s]] = i;
          listed.add(s, 1);
          s = this.owner[rows[0]];
        }
      }
    }
  }
}
