// The order of elimination, chosen so that the factor stays sparse.
import { mark, release } from "../../core/arena";
import { Indices } from "../../core/vector";
import { Cliques, ENTRY_LIMIT, Incidence, unset } from "./cliques";
import { Elimination } from "./elimination";

/**
 * Counts the neighbours of each variable that has weight, giving up on one as soon as it has more than `cap`.
 * False if the matrix itself has more entries than a factor may.
 */
function countNeighbours(pattern: Cliques, incidence: Incidence, weight: Indices, cap: i32, degree: Indices): bool {
  const members = pattern.members;
  const seen = unset(pattern.size);
  let entries = 0.0;
  for (let v = 0; v < pattern.size && entries <= ENTRY_LIMIT; v++) {
    if (!weight[v]) continue;
    seen[v] = v;
    let count = 0;
    for (let slot = incidence.starts[v]; slot < incidence.starts[v + 1] && count <= cap; slot++) {
      const clique = incidence.cliques[slot];
      for (let at = pattern.starts[clique], end = pattern.starts[clique + 1]; at < end; at++) {
        const neighbour = members[at];
        count += i32(seen[neighbour] != v) & weight[neighbour];
        seen[neighbour] = v;
      }
    }
    degree[v] = count;
    entries += 0.5 * count;
  }
  return entries <= ENTRY_LIMIT;
}

/** Fills `rank` with each index's position in the order. Near-dense rows take no part in the search, and come last. */
export function orderByDegree(pattern: Cliques, incidence: Incidence, rank: Indices, budget: f64 = Infinity): void {
  const position = mark();
  const size = pattern.size;
  const weight = Indices.create(size);
  const degree = Indices.create(size);
  const cap = i32(10 * sqrt(f64(size)));
  weight.fill(1, size);
  rank.fill(-1, size);
  let ranked = 0;
  if (countNeighbours(pattern, incidence, weight, cap, degree)) {
    let dense = 0;
    for (let v = 0; v < size; v++) {
      weight[v] = i32(degree[v] <= cap);
      dense += 1 - weight[v];
    }
    if (dense < size) {
      if (dense > 0) countNeighbours(pattern, incidence, weight, cap, degree);
      const elimination = new Elimination(pattern, incidence, weight, degree, rank);
      elimination.run(budget);
      ranked = elimination.ranked;
    }
  }
  for (let v = 0; v < size; v++) if (rank[v] < 0 && degree[v] <= cap) rank[v] = ranked++;
  for (let v = 0; v < size; v++) if (rank[v] < 0) rank[v] = ranked++;
  release(position);
}
