// The elimination tree, in which a column's parent is its first row below the diagonal in the factor.
// Eliminating a clique's leader ties the rest together, so only the ties between leader and members need be followed.
import { Indices } from "../../core/vector";
import { Cliques, Incidence, inverted, unset } from "./cliques";

/** The parent of each column under the order `rank`; `size` for a root. */
function findParents(pattern: Cliques, incidence: Incidence, rank: Indices): Indices {
  const size = pattern.size;
  const order = inverted(rank, size);
  const parent = Indices.create(size);
  const ancestor = Indices.create(size);
  const latest = unset(pattern.count);
  for (let i = 0; i < size; i++) {
    parent[i] = size;
    ancestor[i] = size;
    for (let slot = incidence.starts[order[i]], end = incidence.starts[order[i] + 1]; slot < end; slot++) {
      const clique = incidence.cliques[slot];
      for (let j = latest[clique]; j >= 0 && j < i;) {
        const next = ancestor[j];
        ancestor[j] = i;
        if (next == size) parent[j] = i;
        j = next;
      }
      latest[clique] = i;
    }
  }
  return parent;
}

export class Tree {
  /** `size` for a root. */
  readonly parent: Indices;
  /** The columns in each column's subtree, itself included. They are numbered consecutively, up to it. */
  readonly descendants: Indices;
  /** The entries in each column of the factor, below the diagonal. */
  readonly below: Indices;

  /** Changes `rank` to a postorder of the tree, which leaves the fill as it was. */
  constructor(pattern: Cliques, incidence: Incidence, rank: Indices) {
    this.parent = Indices.create(pattern.size);
    this.descendants = Indices.create(pattern.size);
    this.below = Indices.create(pattern.size + 1);
    this.renumber(findParents(pattern, incidence, rank), pattern.size, rank);
    this.countBelow(pattern, rank);
  }

  private renumber(parent: Indices, size: i32, rank: Indices): void {
    const descendants = Indices.create(size + 1);
    for (let j = 0; j < size; j++) {
      descendants.add(j, 1);
      descendants.add(parent[j], descendants[j]);
    }
    // From the top down, each child takes the highest numbers that its parent has left.
    const number = Indices.create(size + 1);
    const free = Indices.create(size + 1);
    number[size] = size;
    free[size] = size - 1;
    for (let j = size - 1; j >= 0; j--) {
      number[j] = free[parent[j]];
      free.add(parent[j], -descendants[j]);
      free[j] = number[j] - 1;
      this.parent[number[j]] = number[parent[j]];
      this.descendants[number[j]] = descendants[j];
    }
    for (let v = 0; v < size; v++) rank[v] = number[rank[v]];
  }

  /**
   * Row i of the factor is the union of the paths to i from the columns tied to it. Put +1 on each such column, and -1
   * where its path meets those before it: sums over subtrees then count rows, in time that does not depend on the fill.
   */
  private countBelow(pattern: Cliques, rank: Indices): void {
    const size = pattern.size;
    const below = this.below;
    const leaders = pattern.leaders(rank);
    const firstLed = unset(size + 1);
    const nextLed = Indices.create(pattern.count);
    for (let c = 0; c < pattern.count; c++) {
      nextLed[c] = firstLed[leaders[c]];
      firstLed[leaders[c]] = c;
    }
    const previous = unset(size);
    const ancestor = Indices.create(size);
    ancestor.copy(this.parent, size);
    for (let j = 0; j < size; j++) {
      const firstDescendant = j - this.descendants[j] + 1;
      for (let c = firstLed[j]; c >= 0; c = nextLed[c]) {
        for (let at = pattern.starts[c], end = pattern.starts[c + 1]; at < end; at++) {
          const i = rank[pattern.members[at]];
          const earlier = previous[i];
          previous[i] = j;
          if (i == j || earlier >= firstDescendant) continue;
          below.add(j, 1);
          below.add(earlier < 0 ? i : climb(ancestor, earlier, j), -1);
        }
      }
      below.add(this.parent[j], below[j]);
    }
  }
}

/** The first ancestor of `column` that is at least `bound`. Bounds never fall, so the path is shortened for next time. */
function climb(ancestor: Indices, column: i32, bound: i32): i32 {
  let top = column;
  while (top < bound) top = ancestor[top];
  while (column < bound) {
    const next = ancestor[column];
    ancestor[column] = top;
    column = next;
  }
  return top;
}
