import { even, madd, splat } from "../../core/lanes";
import { Scratch } from "../../core/scratch";
import { Indices, Vector } from "../../core/vector";
import { Need, Part } from "../../families/cells";
import { dot, sum } from "../../linalg/level1";
import { asBlock, asColumn, asMatrix, asSquare } from "../../linalg/matrix";
import { addCrossProduct, addProduct } from "../../linalg/product";
import { expFast } from "../../math/exp";
import { logFast } from "../../math/log";
import { Accuracy, AUTOMATIC, nodesFor } from "../accuracy";
import { EVEN_NODES, MOST_NODES } from "../hermite";
import { RowTerms } from "../rows";
import { productSize } from "./bend";
import { Grid, STAR } from "./grid";
import { GroupMode, tripleDot } from "./mode";
import { addRowSums, balance, normalise } from "./weights";

/** A rule with this many nodes grows no further. */
const LARGEST_GRID = 16000;
/** The Hessian needs fourth moments; the first axis is padded to whole pairs anyway. */
const LEAST_NODES = 3;
const FIRST_NODES = 4;
/** Reaches more than five standard deviations either way. */
export const WIDE_RULE = 12;
/** A rule is cut back only as far as should leave this share of the error that it is allowed. */
const SPARED = 0.3;
/** Too small a rule costs a second try, so one that grows aims at this share. */
const MARGIN = 0.7;
/** The error from which a bent rule's seem to fall, by trial. */
const FIRST_ERROR = 0.04;

/** Adaptive Gauss-Hermite quadrature over one group's effects. Each group keeps its own rule, which grows as needed. */
export class GroupQuadrature {
  readonly grid: Grid;
  /** The posterior weight of each node. */
  weights: Vector = Vector.none();
  /** Nodes by effects: Z' d1, the score in b = L u. */
  effectScores: Vector = Vector.none();
  /** Nodes by effects: the gradient of the log-integrand in u, and in the grid's x. */
  slopes: Vector = Vector.none();
  axisSlopes: Vector = Vector.none();
  error: f64 = 0;
  /** An error that any group may have, whatever the budget. */
  slack: f64 = 0;

  /** Per group and axis: the nodes, and the error that they last left. */
  private readonly rules: Indices;
  private readonly errors: Vector;
  private readonly space: Scratch = new Scratch();

  constructor(
    readonly mode: GroupMode,
    protected readonly accuracy: Accuracy,
    /** Each group's share of the error budget. */
    public share: f64,
    /** Whether rules start from `STAR`. */
    private readonly starred: bool = false,
  ) {
    const q = mode.q;
    const groups = mode.problem.order.groups;
    this.grid = new Grid(mode);
    this.rules = Indices.create(i64(groups) * q);
    this.errors = Vector.create(i64(groups) * q);
    for (let g = 0; g < groups; g++) this.restart(g);
  }

  /** Gives a group the smallest rule. */
  restart(group: i32): void {
    const q = this.mode.q;
    this.rules.from(group * q).fill(this.accuracy.initial(LEAST_NODES), q);
    this.rules[group * q] = this.accuracy.initial(this.starred ? STAR : FIRST_NODES);
    this.errors.from(group * q).fill(0, q);
  }

  /** The log of the integral for the group whose mode was just found. */
  integrate(group: i32, need: Need): f64 {
    const mode = this.mode;
    const rule = this.rules.from(group * mode.q);
    this.grid.axes.select();
    if (this.accuracy.relaxed) this.restart(group);
    // Too few nodes could miss a second peak altogether, and so see no error.
    if (this.accuracy.nodes == AUTOMATIC && rule[0] < WIDE_RULE && mode.allZerosOfMixture) rule[0] = WIDE_RULE;
    const errors = this.errors.from(group * mode.q);
    const allowed = this.allowed;
    // When the budget has just been cut, the last errors already say which rules will not do.
    if (this.accuracy.tightened) this.refine(rule, errors, allowed);
    let value: f64;
    do value = this.measure(rule, need, errors);
    while (this.refine(rule, errors, allowed));
    this.error = sum(errors, mode.q);
    let volume = 1.0;
    for (let a = 0; a < mode.q; a++) volume *= mode.spread[a * (mode.q + 1)];
    return value + logFast(volume);
  }

  /** Takes nodes from a rule whose last errors were far below what is now allowed. */
  shrink(group: i32): void {
    const q = this.mode.q;
    const rule = this.rules.from(group * q);
    const errors = this.errors.from(group * q);
    const each = (SPARED * this.allowed) / q;
    for (let a = 0; a < q && rule[0] != STAR && !this.accuracy.frozen; a++) {
      const least = a == 0 ? FIRST_NODES : LEAST_NODES;
      if (rule[a] == least || rule[a] == EVEN_NODES || !(errors[a] < each)) continue;
      const next = max(least, nodesFor(rule[a], errors[a], each));
      rule[a] = min(rule[a], a == 0 ? even(next) : next);
    }
  }

  /** For the current group. Rounding in the densities, about 1e-16 of the counts times their logs, shows as error too. */
  get allowed(): f64 {
    return max(this.accuracy.budget * this.share, this.slack) + 1e-14 * this.mode.q * this.mode.information;
  }

  /** Makes a group's rule at least as fine as the errors of a rougher one say that it must be. */
  follow(rough: GroupQuadrature, group: i32): void {
    const q = this.mode.q;
    const rule = this.rules.from(group * q);
    const known = rough.rules.from(group * q);
    if (this.errors[group * q] > 0 || known[0] == STAR) return;
    rule.copy(known, q);
    const errors = this.errors.from(group * q);
    errors.copy(rough.errors.from(group * q), q);
    this.refine(rule, errors, this.allowed);
  }

  /** See `balance`. */
  balanceWeights(): void {
    const size = this.grid.size;
    for (let a = 0; a < this.mode.q; a++) balance(this.weights, this.axisSlopes.from(a * size), size);
  }

  /** Writes each row's posterior mean score in one predictor. */
  rowScores(part: Part, target: Vector): void {
    const grid = this.grid;
    const size = grid.size;
    const rows = this.mode.count;
    target.fill(0, rows);
    for (let from = 0; from < rows; from += grid.chunk) {
      const count = grid.load(from, part == Part.Count ? Need.Mode : Need.Hessian);
      addCrossProduct(
        asColumn(target.from(from), count),
        asMatrix(grid.cells.first(part), size, count),
        asColumn(this.weights, size),
      );
    }
  }

  /** The posterior mean score in the factor's parameter k. */
  rootScore(k: i32): f64 {
    const factor = this.mode.factor;
    const size = this.grid.size;
    return tripleDot(
      this.weights,
      this.effectScores.from(factor.row[k] * size),
      this.grid.u.from(factor.column[k] * size),
      size,
    );
  }

  /** E[x_a h_b] + (1 if a is b), with h_b the slope along axis b: 0 under the true posterior. */
  stretch(a: i32, b: i32): f64 {
    const size = this.grid.size;
    return tripleDot(this.weights, this.grid.x.from(a * size), this.axisSlopes.from(b * size), size) + f64(a == b);
  }

  /** Writes the rows' mean scores, adds those of L to the gradient, and writes the mean of `slopes`. */
  addScores(rows: RowTerms, gradient: Vector, slopes: Vector): void {
    const mode = this.mode;
    const blocks = mode.problem.blocks;
    const size = this.grid.size;
    for (let b = 0; b < blocks.length; b++) this.rowScores(blocks[b].part, rows.score[b].from(mode.first));
    for (let k = 0; k < mode.factor.entries; k++) gradient.add(mode.factor.firstSlot + k, this.rootScore(k));
    for (let a = 0; a < mode.q; a++) slopes[a] = dot(this.weights, this.slopes.from(a * size), size);
  }

  /** Applies a rule: returns the log of its sum, and writes the error along each axis. */
  protected measure(rule: Indices, need: Need, errors: Vector): f64 {
    const mode = this.mode;
    const grid = this.grid;
    const q = mode.q;
    grid.place(rule);
    const size = grid.size;
    const weights = this.space.zeros(size * (3 * q + 1));
    this.weights = weights;
    this.effectScores = weights.from(size);
    this.slopes = this.effectScores.from(size * q);
    this.axisSlopes = this.slopes.from(size * q);
    for (let from = 0; from < mode.count; from += grid.chunk) {
      const count = grid.load(from, grid.chunk < mode.count ? Need.Mode : need);
      addRowSums(weights, grid.cells.value, size, count);
      for (let a = 0, end = 0; a < q; a = end) {
        const part = mode.factor.partOf(a);
        end = mode.factor.start(part + 1);
        addProduct(
          asMatrix(this.effectScores.from(a * size), size, end - a),
          asMatrix(grid.cells.first(part), size, count),
          asBlock(mode.effect(a).from(from), count, end - a, mode.factor.stride),
        );
      }
    }
    const minusHalf = splat(-0.5);
    for (let k = 0; k < size; k += 2) {
      let square = splat(0);
      for (let a = 0; a < q; a++) {
        const u = grid.u.pair(k + a * size);
        square = madd(u, u, square);
        this.slopes.setPair(k + a * size, f64x2.neg(u));
      }
      weights.addPair(k, madd(minusHalf, square, grid.logWeights.pair(k)));
    }
    addProduct(asMatrix(this.slopes, size, q), asMatrix(this.effectScores, size, q), asSquare(mode.factor.root, q));
    addProduct(asMatrix(this.axisSlopes, size, q), asMatrix(this.slopes, size, q), asSquare(mode.spread, q));
    const value = normalise(weights, size);
    for (let a = 0; a < this.mode.q; a++) {
      errors[a] = this.accuracy.estimate(
        dot(this.weights, this.axisSlopes.from(a * size), size),
        this.stretch(a, a),
        max(rule[a], LEAST_NODES),
      );
    }
    return value;
  }

  /**
   * Adds nodes to whichever axis has the most error, until the errors that this should leave are within what is allowed, or
   * the grid is full. Returns whether it added any.
   */
  private refine(rule: Indices, errors: Vector, allowed: f64): bool {
    const accuracy = this.accuracy;
    const q = this.mode.q;
    for (let a = 0; a < q; a++) accuracy.mostNodes = max(accuracy.mostNodes, rule[a]);
    const error = sum(errors, q);
    if (!(error > allowed) || accuracy.nodes != AUTOMATIC || accuracy.frozen) return false;
    if (rule[0] == STAR) {
      rule[0] = FIRST_NODES;
      errors.fill(0, q);
      return (accuracy.changed = true);
    }
    // A large error says too little about how fast it falls.
    const aim = max(MARGIN * allowed, q * predicted(error / q, 4, 10));
    let grown = false;
    for (let left = error; left > aim || !grown; grown = true) {
      let worst = 0;
      for (let a = 1; a < q; a++) if (errors[a] > errors[worst]) worst = a;
      const count = rule[worst];
      let next = count + 1 + (count >> 4);
      if (worst == 0) next = even(next);
      if (next > MOST_NODES) next = q == 1 ? EVEN_NODES : MOST_NODES;
      if (next == count || productSize(rule, 0, q) > LARGEST_GRID) break;
      rule[worst] = next;
      errors[worst] = predicted(errors[worst], count, next);
      left = sum(errors, q);
      accuracy.changed = true;
    }
    return grown;
  }
}

/** An axis's error falls geometrically with the pairs of its nodes. An odd node adds little. */
function predicted(error: f64, count: i32, next: i32): f64 {
  return FIRST_ERROR * expFast((logFast(min(error / FIRST_ERROR, 0.5)) * pairsOf(next)) / pairsOf(count));
}

function pairsOf(count: i32): f64 {
  return (count >> 1) + (count > LEAST_NODES ? 0.3 * (count & 1) : 0);
}
