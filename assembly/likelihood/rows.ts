import { mark, release } from "../core/arena";
import { Indices, Vector } from "../core/vector";
import { Problem } from "../design/problem";
import { addNotZero } from "../families/zeros";
import { mirror } from "../linalg/eigen";
import { sum } from "../linalg/level1";

/** Counts from this up are too various to be worth tallying. */
const TALLIED = 1024;

/**
 * Derivatives of the log-likelihood in each row's linear predictors. Every likelihood fills these; the chain rule through
 * the design matrices, and the terms that no random effect touches, are then the same for all.
 */
@final
export class RowTerms {
  /** The first derivative, per block. */
  readonly score: Vector[] = [];
  /** False where the zero part has random effects, so that `Densities` must hold log(1 - pi). */
  addsNotZero: bool = true;
  /** In the order of `weight`. Empty unless `curved`. */
  readonly weights: Vector[] = [];
  /** The rows whose constants count. */
  private readonly counted: Problem;
  private constant: f64 = NaN;
  private readonly logs: Vector;
  /** After `tallyCounts`: the rows that stand for those with the same count, and the weight of them all. */
  private standing: Indices = Indices.none();
  private tallies: Vector = Vector.none();
  private visited: i32;

  /** `curved`: whether there are second derivatives too. `original`: the problem that this one was `pooled` from. */
  constructor(
    readonly problem: Problem,
    private readonly curved: bool,
    original: Problem,
  ) {
    const counted = problem.family.linear ? original : problem;
    this.counted = counted;
    this.visited = counted.rows;
    this.logs = problem.input.twoPart ? Vector.create(problem.rows) : Vector.none();
    for (let b = 0; b < problem.blocks.length; b++) {
      this.score.push(Vector.create(problem.rows));
      if (curved) for (let a = 0; a <= b; a++) this.weights.push(Vector.create(problem.rows));
    }
  }

  /** Minus the second derivative in blocks a and b, for a <= b. */
  @inline weight(a: i32, b: i32): Vector {
    return this.weights[(b * (b + 1)) / 2 + a];
  }

  /** Where all rows share phi and have no trials, the family's constants need working out only once for each count. */
  tallyCounts(): void {
    const problem = this.counted;
    const places = Indices.create(TALLIED);
    this.standing = Indices.create(problem.rows);
    this.tallies = Vector.create(problem.rows);
    this.visited = 0;
    for (let i = 0; i < problem.rows; i++) {
      const y = problem.y[i];
      // Places count from 1, so that 0 is a count not yet seen.
      let place = y < TALLIED ? places[i32(y)] : 0;
      if (place == 0) {
        this.standing[this.visited] = i;
        place = ++this.visited;
        if (y < TALLIED) places[i32(y)] = place;
      }
      this.tallies.add(place - 1, problem.weightOf(i));
    }
  }

  clearScores(): void {
    for (let b = 0; b < this.score.length; b++) this.score[b].fill(0, this.problem.rows);
  }

  /** gradient += X' score, block by block. */
  addScores(gradient: Vector): void {
    const blocks = this.problem.blocks;
    for (let b = 0; b < blocks.length; b++) blocks[b].x.addTransposed(this.score[b], gradient.from(blocks[b].first));
  }

  /** Adds to the information of each part after the count's the products of its rows' scores, which estimate it. */
  addOuterProducts(information: Vector): void {
    const problem = this.problem;
    const size = problem.slots;
    const position = mark();
    const squares = Vector.create(problem.rows);
    for (let b = 1; b < problem.blocks.length; b++) {
      const block = problem.blocks[b];
      const score = this.score[b];
      for (let i = 0; i < problem.rows; i++)
        squares[i] = score[i] == 0 ? 0 : (score[i] * score[i]) / problem.weightOf(i);
      block.x.addGram(squares, block.x, information.from(block.first * (size + 1)), size);
    }
    release(position);
    mirror(information, size);
  }

  /** Adds all that is held to the gradient and the information, of which it reads the lower triangle and fills both. */
  finish(gradient: Vector, information: Vector): f64 {
    const problem = this.problem;
    const blocks = problem.blocks;
    const size = problem.slots;
    const value = this.familyConstants() + (problem.input.twoPart && this.addsNotZero ? this.notZeroComponent() : 0);
    this.addScores(gradient);
    if (!this.curved) return value;
    for (let b = 0; b < blocks.length; b++) {
      for (let a = 0; a <= b; a++) {
        blocks[b].x.addGram(
          this.weight(a, b),
          blocks[a].x,
          information.from(blocks[b].first + blocks[a].first * size),
          size,
        );
      }
    }
    mirror(information, size);
    return value;
  }

  private familyConstants(): f64 {
    const problem = this.counted;
    const family = problem.family;
    const dispersed = family.hasDispersion;
    if (!dispersed && !isNaN(this.constant)) return this.constant;
    const position = mark();
    if (!dispersed && !problem.trials.exists) this.tallyCounts();
    const last = problem.blocks.length - 1;
    const score = this.score[last];
    const curvature = this.curved ? this.weight(last, last) : Vector.none();
    let value = 0.0;
    const standing = this.standing;
    for (let k = 0, visited = this.visited; k < visited; k++) {
      const i = standing.exists ? standing[k] : k;
      const y = problem.y[i];
      if (y == 0) continue;
      const weight = standing.exists ? this.tallies[k] : problem.weightOf(i);
      family.phi = problem.phiOf(i);
      value += weight * family.constant(y, problem.trialsOf(i));
      if (!dispersed) continue;
      score.add(i, weight * family.constantDp);
      if (curvature.exists) curvature.add(i, -weight * family.constantDpp);
    }
    release(position);
    return (this.constant = value);
  }

  /** The log(1 - pi) that every row of a two-part model has. */
  private notZeroComponent(): f64 {
    const problem = this.problem;
    const curvature = this.curved ? this.weight(1, 1) : Vector.none();
    this.logs.fill(0, problem.rows);
    addNotZero(problem.rows, problem.zeta, problem.weights, this.logs, this.score[1], curvature, 1);
    return sum(this.logs, problem.rows);
  }
}
