import { Buckets } from "../../core/buckets";
import { Indices } from "../../core/vector";
import { Problem } from "../../design/problem";

/**
 * For factors that are all intercepts and each lie within the next, by the data and whatever the formula says: the
 * children of every level of factor f, at place f - 1. Otherwise null.
 */
export function nesting(problem: Problem): Buckets[] | null {
  const factors = problem.factors;
  const children: Buckets[] = [];
  for (let f = 0; f < factors.length; f++) if (!factors[f].intercept) return null;
  for (let f = 1; f < factors.length; f++) {
    const inner = factors[f - 1];
    const outer = factors[f];
    // A level with no rows gets a parent past the last, which nothing visits.
    const parents = Indices.create(inner.levels);
    parents.fill(outer.levels, inner.levels);
    for (let i = 0; i < problem.rows; i++) {
      const parent = parents[inner.codes[i]];
      if (parent != outer.levels && parent != outer.codes[i]) return null;
      parents[inner.codes[i]] = outer.codes[i];
    }
    children.push(new Buckets(parents, inner.levels, outer.levels + 1));
  }
  return children;
}
