import { Indices } from "../../core/vector";

/** The most entries that a factor may have. */
export const ENTRY_LIMIT: f64 = 50_000_000;

/** The pattern of a symmetric matrix, as sets of indices that are all tied to each other. */
export class Cliques {
  constructor(
    readonly size: i32,
    readonly count: i32,
    readonly starts: Indices,
    readonly members: Indices,
  ) {}

  /** The lowest rank in each clique; `size` for an empty one. */
  leaders(rank: Indices): Indices {
    const starts = this.starts;
    const members = this.members;
    const leaders = Indices.create(this.count);
    for (let c = 0; c < this.count; c++) {
      let lowest = this.size;
      for (let at = starts[c], end = starts[c + 1]; at < end; at++) lowest = min(lowest, rank[members[at]]);
      leaders[c] = lowest;
    }
    return leaders;
  }
}

/** Index i is in cliques[starts[i] .. starts[i + 1]). Cliques of one tie nothing together, and are left out. */
export class Incidence {
  readonly starts: Indices;
  readonly cliques: Indices;

  constructor(pattern: Cliques) {
    const members = pattern.members;
    const starts = Indices.create(pattern.size + 1);
    for (let c = 0; c < pattern.count; c++) {
      const end = pattern.starts[c + 1];
      if (end - pattern.starts[c] > 1) for (let at = pattern.starts[c]; at < end; at++) starts.add(members[at], 1);
    }
    for (let i = 0; i < pattern.size; i++) starts.add(i + 1, starts[i]);
    const cliques = Indices.create(starts[pattern.size]);
    for (let c = pattern.count - 1; c >= 0; c--) {
      const end = pattern.starts[c + 1];
      if (end - pattern.starts[c] < 2) continue;
      for (let at = pattern.starts[c]; at < end; at++) {
        const slot = starts[members[at]] - 1;
        starts[members[at]] = slot;
        cliques[slot] = c;
      }
    }
    this.starts = starts;
    this.cliques = cliques;
  }
}

/** Indices filled with -1, which stands for "none". */
export function unset(length: i32): Indices {
  const indices = Indices.create(length);
  indices.fill(-1, length);
  return indices;
}

/** The inverse of a permutation. */
export function inverted(permutation: Indices, size: i32): Indices {
  const inverse = Indices.create(size);
  for (let i = 0; i < size; i++) inverse[permutation[i]] = i;
  return inverse;
}
