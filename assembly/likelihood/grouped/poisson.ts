import { atMost, splat } from "../../core/lanes";
import { Scratch } from "../../core/scratch";
import { Indices, Vector } from "../../core/vector";
import { Need } from "../../families/cells";
import { dot, scale } from "../../linalg/level1";
import { asBlock, asMatrix, asSquare, transposed } from "../../linalg/matrix";
import { addCrossProduct, addProduct } from "../../linalg/product";
import { expLanes } from "../../math/exp";
import { RowTerms } from "../rows";
import { AxisRules, productSize } from "./bend";
import { GroupMode } from "./mode";
import { GroupQuadrature } from "./quadrature";
import { normalise } from "./weights";

/** Keeps the product of two halves' means finite. */
const LARGEST_EXPONENT = 230.0;

/** The product rule over some of a group's axes. */
@final
class Half {
  from: i32 = 0;
  to: i32 = 0;
  size: i32 = 0;
  /** Nodes by its axes, then a column of ones. */
  x: Vector = Vector.none();
  /** Nodes by terms: its factor of each row's mean, its share of each u, and two more. */
  terms: Vector = Vector.none();
  /** The same shape: the other half's terms, summed with the posterior weights at each of this one's nodes. */
  sums: Vector = Vector.none();
  private readonly space: Scratch = new Scratch();

  /** `tilt` is the gradient in u of the sum of y eta. The second half holds what belongs to no axis. */
  lay(mode: GroupMode, axes: AxisRules, rule: Indices, from: i32, to: i32, tilt: Vector): void {
    const q = mode.q;
    const rows = mode.count;
    const second = from > 0;
    const size = productSize(rule, from, to);
    const width = rows + q + 2;
    const terms = this.space.zeros(size * (2 * width + q + 1));
    const x = terms.from(2 * size * width);
    const u = terms.from(size * rows);
    const own = u.from(size * (q + i32(second)));
    this.from = from;
    this.to = to;
    this.size = size;
    this.x = x;
    this.terms = terms;
    this.sums = terms.from(size * width);
    axes.lay(rule, from, to, x, own);
    x.from(size * (to - from)).fill(1, size);
    u.from(size * (q + i32(!second))).fill(1, size);
    for (let a = 0; a < q && second; a++) u.from(a * size).fill(mode.u[a], size);
    addProduct(
      asMatrix(u, size, q),
      asMatrix(x, size, to - from),
      transposed(asMatrix(mode.spread.from(from * q), q, to - from)),
    );
    for (let k = 0; k < size; k++) {
      let loss = -own[k];
      for (let a = 0; a < q; a++) loss += u[k + a * size] * (0.5 * u[k + a * size] - tilt[a]);
      own[k] = loss;
    }
    const problem = mode.problem;
    for (let i = 0; i < rows && second; i++) {
      const row = mode.first + i;
      terms.from(i * size).fill(mode.eta[row] + (problem.weights.exists ? Math.log(problem.weights[row]) : 0), size);
    }
    addProduct(
      asMatrix(terms, size, rows),
      asMatrix(u, size, q),
      transposed(asBlock(mode.loadings, rows, q, mode.factor.stride)),
    );
    // An odd number of cells spills into u.
    const first = u[0];
    for (let k = 0; k < size * rows; k += 2) terms.setPair(k, expLanes(atMost(terms.pair(k), splat(LARGEST_EXPONENT))));
    u[0] = first;
  }
}

/**
 * The same rules as `GroupQuadrature`, for Poisson counts. Split the axes in two: a row's mean is a product of one factor
 * for each half, and so is each term of u'u. The log-integrand on the whole grid is then one matrix product, and its
 * posterior means are two more, which leaves a node of the grid one `exp`, and a cell three multiplications.
 */
@final
export class PoissonQuadrature extends GroupQuadrature {
  private readonly first: Half = new Half();
  private readonly second: Half = new Half();
  private readonly work: Scratch = new Scratch();
  /** Posterior means, with a column for each x and then one for 1: of each row's score, of Z' score, and of u. */
  private scores: Vector = Vector.none();
  private effectMeans: Vector = Vector.none();
  private uMeans: Vector = Vector.none();

  addScores(rows: RowTerms, gradient: Vector, slopes: Vector): void {
    const mode = this.mode;
    const axes = mode.factor;
    const q = mode.q;
    rows.score[0].from(mode.first).copy(this.scores.from(q * mode.count), mode.count);
    slopes.copy(this.uMeans.from(q * q), q);
    for (let k = 0; k < axes.entries; k++) {
      const means = this.effectMeans.from(axes.row[k]);
      const c = axes.column[k];
      let score = mode.u[c] * means[q * q];
      for (let a = c; a < q; a++) score += mode.spread[c + a * q] * means[a * q];
      gradient.add(axes.firstSlot + k, score);
    }
  }

  protected measure(rule: Indices, need: Need, errors: Vector): f64 {
    const mode = this.mode;
    const problem = mode.problem;
    const q = mode.q;
    const rows = mode.count;
    const first = this.first;
    const second = this.second;
    const middle = (q + 1) / 2;
    const size = productSize(rule, 0, middle) * productSize(rule, middle, q);
    const zeroed = size + q + (rows + 2 * q) * (q + 1);
    const weights = this.work.take(zeroed + rows);
    const tilt = weights.from(size);
    const counts = weights.from(zeroed);
    weights.fill(0, zeroed);
    this.scores = tilt.from(q);
    this.effectMeans = this.scores.from(rows * (q + 1));
    this.uMeans = this.effectMeans.from(q * (q + 1));
    problem.work += size * (1 + 0.2 * rows);
    let value = 0.0;
    for (let i = 0, row = mode.first; i < rows; i++, row++) {
      counts[i] = problem.weightOf(row) * problem.y[row];
      value += counts[i] * (mode.eta[row] - problem.anchor[row] + 1);
    }
    for (let a = 0; a < q; a++) tilt[a] = dot(counts, mode.loading(a), rows);
    first.lay(mode, this.grid.axes, rule, 0, middle, tilt);
    second.lay(mode, this.grid.axes, rule, middle, q, tilt);

    const width = rows + q + 2;
    const grid = asMatrix(weights, first.size, second.size);
    const firstTerms = asMatrix(first.terms, first.size, width);
    const secondTerms = asMatrix(second.terms, second.size, width);
    addProduct(grid, firstTerms, transposed(secondTerms), -1);
    value += normalise(weights, size);
    addProduct(asMatrix(first.sums, first.size, width), grid, secondTerms);
    addCrossProduct(asMatrix(second.sums, second.size, width), grid, firstTerms);
    // Each half's column of ones overwrites the next column, so the order matters.
    this.takeMeans(first, counts);
    this.takeMeans(second, counts);

    // From here `uMeans` has those of the gradient in u, L' Z' score - u.
    const effectMeans = asMatrix(this.effectMeans, q, q + 1);
    addCrossProduct(
      effectMeans,
      asBlock(mode.effect(0), rows, q, mode.factor.stride),
      asMatrix(this.scores, rows, q + 1),
    );
    scale(this.uMeans, -1, q * (q + 1));
    addCrossProduct(asMatrix(this.uMeans, q, q + 1), asSquare(mode.factor.root, q), effectMeans);
    for (let a = 0; a < q; a++) {
      const axis = mode.spread.from(a * q);
      errors[a] = this.accuracy.estimate(
        dot(axis, this.uMeans.from(q * q), q),
        dot(axis, this.uMeans.from(a * q), q) + 1,
        rule[a],
      );
    }
    return value;
  }

  /** Writes the columns of `scores` and `uMeans` for a half's axes, and in the next column, their plain means. */
  private takeMeans(half: Half, counts: Vector): void {
    const q = this.mode.q;
    const rows = this.mode.count;
    const size = half.size;
    const columns = half.to - half.from + 1;
    const x = asMatrix(half.x, size, columns);
    const marginal = half.sums.from(size * (rows + q + i32(half.from > 0)));
    for (let j = 0; j < rows + q; j++) {
      const sums = half.sums.from(j * size);
      const terms = half.terms.from(j * size);
      if (j < rows) for (let k = 0; k < size; k++) sums[k] = counts[j] * marginal[k] - terms[k] * sums[k];
      else for (let k = 0; k < size; k++) sums.add(k, terms[k] * marginal[k]);
    }
    const scores = this.scores.from(half.from * rows);
    const uMeans = this.uMeans.from(half.from * q);
    scores.fill(0, rows);
    uMeans.fill(0, q);
    addCrossProduct(asMatrix(scores, rows, columns), asMatrix(half.sums, size, rows), x);
    addCrossProduct(asMatrix(uMeans, q, columns), asMatrix(half.sums.from(rows * size), size, q), x);
  }
}
