import { Indices, Vector } from "../core/vector";
import { Random } from "../math/random";
import { Structure } from "./structure";

/**
 * One effect a level, correlated across levels: b = L u, where L is the SD and u is normal with a sparse precision Q.
 * All that it says is at the shape last set. It allocates nothing after it is made, so several problems may share it.
 */
export abstract class Dependence extends Structure {
  /** Q has `couplings[k]` at levels `left[k]` < `right[k]`, for k below `links`. */
  readonly diagonal: Vector;
  readonly couplings: Vector;
  readonly left: Indices;
  readonly right: Indices;
  links: i32 = 0;
  /** Of Q, among the effects that keep the constraints. */
  logDeterminant: f64 = 0;
  /** Levels in different sets are independent. In each of the first `constraints` sets, the effects sum to zero. */
  readonly sets: Indices;
  constraints: i32 = 0;
  /** The variance that the last `conditional` left. */
  residual: f64 = 1;
  protected shape: f64 = NaN;

  constructor(
    readonly levels: i32,
    mostLinks: i64,
    direct: bool = true,
  ) {
    super(1, 1, direct);
    this.diagonal = Vector.create(levels);
    this.couplings = Vector.create(mostLinks);
    this.left = Indices.create(mostLinks);
    this.right = Indices.create(mostLinks);
    this.sets = Indices.create(levels);
  }

  writeRoot(theta: Vector, root: Vector): void {
    root[0] = theta[0];
  }

  fromCovariance(covariance: Vector, theta: Vector): void {
    theta[0] = sqrt(max(covariance[0], 0));
  }

  nearestEdge(k: i32, value: f64): f64 {
    return k == 0 ? 0 : NaN;
  }

  isBoundary(k: i32): bool {
    return k == 0;
  }

  /** Writes parameters to start from, at which a typical level has about this variance. */
  start(variance: f64, theta: Vector): void {
    theta[0] = sqrt(variance);
    if (this.hasShape) theta[1] = this.startingShape;
  }

  /** A shape at which near levels are well correlated, and far ones are not. */
  get startingShape(): f64 {
    return 0;
  }

  /** Takes the engine's parameter, as `shapeFromUser` gives it. */
  setShape(shape: f64): void {
    if (!this.hasShape || shape == this.shape) return;
    this.shape = shape;
    this.update();
  }

  /** Fills Q and its log-determinant at a new shape. */
  protected update(): void {}

  /** The derivative in the shape of (log det Q - tr(Q M)) / 2, for a symmetric M that is given on the pattern of Q. */
  pullBack(diagonal: Vector, linked: Vector): f64 {
    return 0;
  }

  /** Of u. */
  variance(level: i32): f64 {
    return 1;
  }

  abstract correlation(a: i32, b: i32): f64;

  /** Writes a draw of u. */
  abstract draw(random: Random, target: Vector): void;

  /**
   * Given u, the effect at new coordinates is normal about the sum of `weights[k] * u[levels[k]]`, with the variance
   * `residual`. Returns how many weights there are. Without coordinates, a new level is independent.
   */
  conditional(coordinates: Vector, levels: Indices, weights: Vector): i32 {
    return 0;
  }

  /** Whether each level is linked only to those just before and after it. */
  get chained(): bool {
    return false;
  }

  /** The most weights that it writes. */
  get mostWeights(): i32 {
    return this.levels;
  }

  /** Whether `select` can be called. If not, some of a term's rows keep all its levels. */
  get divisible(): bool {
    return false;
  }

  /** The structure of `count` of its levels. Those of different `copies` are independent. Both ascend, copies first. */
  select(levels: Indices, copies: Indices, count: i32): Dependence {
    return this;
  }

  protected link(a: i32, b: i32): void {
    this.left[this.links] = min(a, b);
    this.right[this.links++] = max(a, b);
  }
}

export function dependenceOf(structure: Structure): Dependence | null {
  return structure instanceof Dependence ? (structure as Dependence) : null;
}
