import { Indices, Vector } from "../core/vector";
import { triangle } from "../covariance/structure";
import { Input, Term } from "./input";

/**
 * Where the user's parameters lie in one vector, as in `src/core/parameters.ts`: each part's coefficients, then for each
 * random term the lower triangle of its covariance matrix G, row by row, and its shape if it has one.
 */
@final
export class Layout {
  /** The first parameter of each of the input's parts, and of each of its terms. */
  readonly parts: Indices;
  readonly terms: Indices;
  readonly coefficients: i32;
  readonly size: i32;

  constructor(input: Input) {
    const parts = Indices.create(input.parts.length);
    const terms = Indices.create(input.terms.length);
    let size = 0;
    for (let p = 0; p < input.parts.length; size += input.parts[p++].columns.length) parts[p] = size;
    this.coefficients = size;
    for (let t = 0; t < input.terms.length; size += termSize(input.terms[t++])) terms[t] = size;
    this.parts = parts;
    this.terms = terms;
    this.size = size;
  }
}

/** How many of the user's parameters a term has. */
export function termSize(term: Term): i32 {
  return triangle(term.structure.size) + i32(term.structure.hasShape);
}

/** A new full matrix from its lower triangle, stored row by row. */
export function unpacked(lower: Vector, size: i32): Vector {
  const matrix = Vector.create(size * size);
  for (let a = 0, k = 0; a < size; a++)
    for (let b = 0; b <= a; b++) matrix[a + b * size] = matrix[b + a * size] = lower[k++];
  return matrix;
}
