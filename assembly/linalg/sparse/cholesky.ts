import { Indices, Vector } from "../../core/vector";
import { Cliques } from "./cliques";
import { inverseScratch, invertSupernodes } from "./inverse";
import { backSolveSupernodes, factorSupernodes, forwardSolveSupernodes } from "./numeric";
import { Storage } from "./storage";
import { Supernodes } from "./symbolic";

/**
 * A sparse positive definite matrix that is a sum of dense cliques, with its Cholesky factor and part of its inverse.
 * The constructor chooses an order; methods take indices renumbered by `rank` unless they say otherwise, and cliques'
 * members ascending.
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
  constructor(
    readonly size: i32,
    cliques: i32,
    starts: Indices,
    members: Indices,
  ) {
    const nodes = new Supernodes(new Cliques(size, cliques, starts, members));
    const slots = Indices.create(size);
    this.rank = nodes.rank;
    this.entries = nodes.entries;
    this.flops = nodes.flops;
    this.lower = new Storage(nodes, slots);
    this.inverse = new Storage(nodes, slots);
    this.scratch = Vector.create(inverseScratch(nodes));
  }

  /** The lower triangle of the matrix, and of its inverse on the same pattern. */
  @inline get values(): Vector {
    return this.lower.values;
  }


  @inline get inverseValues(): Vector {
    return this.inverse.values;
  }

  /** Where an entry lies in those, by its indices as they were given, in either order. It is -1 off the factor's pattern. */
  position(i: i32, j: i32): i32 {
    return this.lower.nodes.position(max(this.rank[i], this.rank[j]), min(this.rank[i], this.rank[j]));
  }

  clear(): void {
    this.values.fill(0, this.lower.nodes.valueStart[this.lower.nodes.count]);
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

  /** The same for the block `scale` x x'. */
  @inline addOuter(members: Indices, m: i32, scale: f64, x: Vector): void {
    this.lower.scatterOuter(members, m, scale, x);
  }

  /** Replaces the matrix by its factor; false if it is not positive definite. */
  factor(): bool {
    return factorSupernodes(this.lower, this.scratch);
  }

  solve(x: Vector): void {
    forwardSolveSupernodes(this.lower, x, this.scratch);
    this.backSolve(x);
  }

  /** The same for an x in the order that was given. */
  solveUnranked(x: Vector, work: Vector): void {
    const rank = this.rank;
    const size = this.size;
    for (let j = 0; j < size; j++) work[rank[j]] = x[j];
    this.solve(work);
    for (let j = 0; j < size; j++) x[j] = work[rank[j]];
  }

  /** Solves L'x = b, which turns standard normal noise into a draw with this precision. */
  backSolve(x: Vector): void {
    backSolveSupernodes(this.lower, x, this.scratch);
  }

  logDeterminant(): f64 {
    const nodes = this.lower.nodes;
    let logarithm = 0.0;
    let product = 1.0;
    for (let s = 0; s < nodes.count; s++) {
      const step = nodes.width(s) + nodes.depth(s) + 1;
      const matrix = this.lower.matrix(s);
      for (let j = 0; j < nodes.width(s); j++) {
        product *= matrix[j * step];
        if (product < 1e100 && product > 1e-100) continue;
        logarithm += Math.log(product);
        product = 1;
      }
    }
    return 2 * (logarithm + Math.log(product));
  }

  /** Computes the inverse on the pattern of the factor, which is kept. */
  invert(): void {
    invertSupernodes(this.inverse, this.lower, this.scratch);
  }

  inverseDiagonal(j: i32): f64 {
    return this.inverseValues[this.lower.nodes.position(j, j)];
  }

  /** Fills both triangles of an m x m block of the inverse, for a clique, a subset of one or a single index. */
  @inline readInverse(members: Indices, m: i32, block: Vector): void {
    this.inverse.gather(members, m, block);
  }

  /** target += such a block times x. */
  @inline addInverseTimes(members: Indices, m: i32, x: Vector, target: Vector): void {
    this.inverse.gatherTimes(members, m, x, target);
  }
}
