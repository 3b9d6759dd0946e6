import { Indices, Vector } from "../../core/vector";
import { logDeterminant } from "../cholesky";
import { Cliques } from "./cliques";
import { inverseScratch, invertSupernodes } from "./inverse";
import { factorSupernodes, solveSupernodes } from "./numeric";
import { Storage } from "./storage";
import { Supernodes } from "./symbolic";

/**
 * A sparse positive definite matrix that is a sum of dense cliques, with its Cholesky factor and part of its inverse.
 * The constructor chooses an order; every method takes indices renumbered by `rank`, and cliques' members ascending.
 */
export class SparseCholesky {
  /** Each index's position in the order of elimination. */
  readonly rank: Indices;
  /** The entries of the factor, and the operations of one factorisation, leaving out zeros stored for speed. */
  readonly entries: f64;
  readonly flops: f64;
  private lower: Storage;
  private inverse: Storage;
  private scratch: Vector;

  /** Clique c is members[starts[c] .. starts[c + 1]). Fails, before allocating it, if the factor would be too large. */
  constructor(size: i32, cliques: i32, starts: Indices, members: Indices) {
    const nodes = new Supernodes(new Cliques(size, cliques, starts, members));
    const slots = Indices.create(size);
    this.rank = nodes.rank;
    this.entries = nodes.entries;
    this.flops = nodes.flops;
    this.lower = new Storage(nodes, slots);
    this.inverse = new Storage(nodes, slots);
    this.scratch = Vector.create(inverseScratch(nodes));
  }

  /** The matrix becomes `diagonal` times the identity. */
  reset(diagonal: f64): void {
    const nodes = this.lower.nodes;
    for (let s = 0; s < nodes.count; s++) {
      const stride = nodes.width(s) + nodes.depth(s);
      for (let j = 0; j < nodes.width(s); j++) {
        const column = this.lower.matrix(s).from(j + j * stride);
        column.fill(0, stride - j);
        column[0] = diagonal;
      }
    }
  }

  /** Adds the lower triangle of an m x m block of stride m, on a clique or a subset of one. */
  @inline addClique(members: Indices, m: i32, block: Vector): void {
    this.lower.scatter(members, m, block);
  }

  /** Replaces the matrix by its factor; false if it is not positive definite. */
  factor(): bool {
    return factorSupernodes(this.lower, this.scratch);
  }

  solve(x: Vector): void {
    solveSupernodes(this.lower, x, this.scratch);
  }

  logDeterminant(): f64 {
    const nodes = this.lower.nodes;
    let total = 0.0;
    for (let s = 0; s < nodes.count; s++) {
      total += logDeterminant(this.lower.matrix(s), nodes.width(s) + nodes.depth(s), nodes.width(s));
    }
    return total;
  }

  /** Computes the inverse on the pattern of the factor, which is kept. */
  invert(): void {
    invertSupernodes(this.inverse, this.lower, this.scratch);
  }

  /** Fills both triangles of an m x m block of the inverse, for a clique, a subset of one or a single index. */
  @inline readInverse(members: Indices, m: i32, block: Vector): void {
    this.inverse.gather(members, m, block);
  }
}
