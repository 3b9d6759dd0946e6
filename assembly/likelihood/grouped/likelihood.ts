import { mul, splat, sub } from "../../core/lanes";
import { Scratch } from "../../core/scratch";
import { Vector } from "../../core/vector";
import { Problem } from "../../design/problem";
import { Need, Part } from "../../families/cells";
import { factor, invert } from "../../linalg/cholesky";
import { dot, multiply } from "../../linalg/level1";
import { asBlock, asMatrix, asSquare, transposed } from "../../linalg/matrix";
import { addCrossProduct, addProduct } from "../../linalg/product";
import { Accuracy, shareOf } from "../accuracy";
import { Likelihood, Method } from "../likelihood";
import { LocalColumns } from "./local";
import { GroupMode, tripleDot } from "./mode";
import { GroupQuadrature } from "./quadrature";

/**
 * One grouping factor with any effects and any family, by quadrature, with the Hessian from the same nodes.
 *
 * For h(theta, u) the log-integrand, the score is E[h_theta] and the Hessian is E[h_theta,theta] + Cov(h_theta). Those two
 * terms nearly cancel when a group's data say much, which would magnify the rule's error. But the integral is unchanged if
 * u moves with theta as its mode does, and then, with N = -E[Hessian of h] and A = N_theta,u N_uu^-1,
 *
 *     s = h_theta - A h_u,    score = E[s],    information = N_theta,theta - A N_u,theta - Cov(s),
 *
 * in which s has no linear term in u and Cov(s) is a small correction.
 */
@final
export class GroupedLikelihood extends Likelihood {
  private readonly mode: GroupMode;
  private readonly quadrature: GroupQuadrature;
  private readonly local: LocalColumns;
  private readonly space: Scratch = new Scratch();
  private readonly rowSpace: Scratch = new Scratch();
  /** Nodes by local parameters: h_theta, then s. */
  private scores: Vector = Vector.none();
  /** E[Hessian of h]: (local parameters, u) by (the entries of L, u). */
  private mixed: Vector = Vector.none();
  /** Nodes by monomials: the weights times 1, times each u_a, and times each u_a u_b. */
  private monomials: Vector = Vector.none();

  constructor(problem: Problem, accuracy: Accuracy) {
    super(problem, accuracy, Method.Quadrature, true);
    const mode = new GroupMode(problem);
    this.mode = mode;
    this.quadrature = new GroupQuadrature(mode, accuracy, shareOf(problem.order.groups));
    this.local = new LocalColumns(problem);
  }

  protected integrate(gradient: Vector, information: Vector): f64 {
    const mode = this.mode;
    let value = 0.0;
    mode.prepare();
    this.rows.clearScores();
    for (let g = 0; g < this.problem.order.groups && isFinite(value); g++) {
      // The nodes need only be centred roughly.
      mode.centre(g, 1e-2);
      if (mode.count == 0) continue;
      value += this.quadrature.integrate(g, Need.Hessian);
      this.accuracy.error += this.quadrature.error;
      this.local.select(g);
      this.addGroup(gradient, information);
    }
    return value;
  }

  private addGroup(gradient: Vector, information: Vector): void {
    const quadrature = this.quadrature;
    const grid = quadrature.grid;
    const factor = this.mode.factor;
    const q = factor.q;
    const nodes = grid.size;
    const size = this.local.size;
    const mixedSize = (size + q) * (factor.entries + q);
    const zeroed = nodes * size + mixedSize + size * (size + q);
    this.scores = this.space.take(zeroed + (nodes * (q + 1) * (q + 2)) / 2);
    this.scores.fill(0, zeroed);
    this.mixed = this.scores.from(nodes * size);
    this.monomials = this.scores.from(zeroed);

    this.fillMonomials();
    for (let from = 0; from < this.mode.count; from += grid.chunk) this.addRows(from, grid.load(from, Need.Hessian));
    const roots = size - factor.entries;
    for (let k = 0; k < factor.entries; k++) {
      const effectScore = quadrature.effectScores.from(factor.row[k] * nodes);
      multiply(this.scores.from((roots + k) * nodes), effectScore, grid.u.from(factor.column[k] * nodes), nodes);
      this.mixed.add(size + factor.column[k] + k * (size + q), dot(quadrature.weights, effectScore, nodes));
    }
    this.combine(gradient, information, this.mixed.from(mixedSize), this.mixed.from(mixedSize + size * q));
  }

  private fillMonomials(): void {
    const q = this.mode.q;
    const nodes = this.quadrature.grid.size;
    const u = this.quadrature.grid.u;
    const monomials = this.monomials;
    monomials.copy(this.quadrature.weights, nodes);
    for (let a = 0, next = q + 1; a < q; a++) {
      const linear = monomials.from((1 + a) * nodes);
      multiply(linear, monomials, u.from(a * nodes), nodes);
      for (let b = 0; b <= a; b++) multiply(monomials.from(next++ * nodes), linear, u.from(b * nodes), nodes);
    }
  }

  /** Adds a chunk of rows to `scores` and `mixed`, and writes their expected second derivatives. */
  private addRows(from: i32, count: i32): void {
    const mode = this.mode;
    const factor = mode.factor;
    const blocks = this.problem.blocks;
    const cells = this.quadrature.grid.cells;
    const nodes = this.quadrature.grid.size;
    const q = factor.q;
    const roots = factor.entries;
    const size = this.local.size;
    const height = size + q;
    const first = mode.first + from;
    const quadratic = ((q + 1) * (q + 2)) / 2;
    const moments = this.rowSpace.take(count * (quadratic + roots + q));
    const terms = moments.from(count * quadratic);
    for (let b = 0; b < blocks.length; b++) {
      const part = blocks[b].part;
      const width = b == 0 ? quadratic : q + 1;
      this.local.addTimes(b, first, count, cells.first(part), this.scores, nodes);
      moments.fill(0, count * width);
      addCrossProduct(
        asMatrix(moments, count, width),
        asMatrix(cells.second(Part.Count, part), nodes, count),
        asMatrix(this.monomials, nodes, width),
      );
      // A row's predictor moves by z_r u_c with entry (r, c) of L, and by its loadings with u.
      for (let k = 0; k < roots; k++) {
        multiply(
          terms.from(k * count),
          mode.effect(factor.row[k]).from(from),
          moments.from((1 + factor.column[k]) * count),
          count,
        );
      }
      for (let a = 0; a < q; a++) multiply(terms.from((roots + a) * count), mode.loading(a).from(from), moments, count);
      this.local.addTransposed(b, first, count, terms, roots + q, this.mixed, height);

      const weight = this.rows.weight(0, b).from(first);
      for (let i = 0; i < count; i++) weight[i] = -moments[i];
      for (let a = 1; a <= b; a++) {
        const second = cells.second(blocks[a].part, part);
        const target = this.rows.weight(a, b).from(first);
        for (let i = 0; i < count; i++) target[i] = -dot(second.from(i * nodes), this.monomials, nodes);
      }
      if (b > 0) continue;
      addCrossProduct(
        asBlock(this.mixed.from(size), q, roots + q, height),
        asBlock(mode.loadings.from(from), count, q, factor.stride),
        asMatrix(terms, count, roots + q),
      );
      this.addRootPairs(from, count, moments.from((q + 1) * count));
    }
  }

  /** The second derivatives in two entries of L, from each row's E[d2 u_a u_b]. */
  private addRootPairs(from: i32, count: i32, moments: Vector): void {
    const mode = this.mode;
    const factor = mode.factor;
    const height = this.local.size + factor.q;
    const corner = this.mixed.from(this.local.size - factor.entries);
    for (let k = 0; k < factor.entries; k++) {
      for (let l = 0; l <= k; l++) {
        const a = max(factor.column[k], factor.column[l]);
        const moment = moments.from(((a * (a + 1)) / 2 + min(factor.column[k], factor.column[l])) * count);
        const entry = tripleDot(
          mode.effect(factor.row[k]).from(from),
          mode.effect(factor.row[l]).from(from),
          moment,
          count,
        );
        corner.add(l + k * height, entry);
      }
    }
  }

  /** The formulas above. `regression` (A) and `taken` (what comes off the information) start as zeros. */
  private combine(gradient: Vector, information: Vector, regression: Vector, taken: Vector): void {
    const quadrature = this.quadrature;
    const q = this.mode.q;
    const roots = this.mode.factor.entries;
    const nodes = quadrature.grid.size;
    const size = this.local.size;
    const height = size + q;
    const mixed = this.mixed;
    const withU = mixed.from(roots * height);
    const inverse = withU.from(size);
    for (let a = 0; a < q; a++) {
      for (let k = 0; k < roots; k++) withU[size - roots + k + a * height] = mixed[size + a + k * height];
      for (let b = 0; b < q; b++) inverse[a + b * height] = f64(a == b) - inverse[a + b * height];
    }
    // A rule that is still too coarse for a mixture can leave N_uu indefinite. Any A is valid, and 0 needs no inverse.
    if (factor(inverse, height, q)) {
      invert(inverse, height, q);
      addProduct(asMatrix(regression, size, q), asBlock(withU, size, q, height), asBlock(inverse, q, q, height), -1);
      addProduct(
        asMatrix(this.scores, nodes, size),
        asMatrix(quadrature.slopes, nodes, q),
        transposed(asMatrix(regression, size, q)),
        -1,
      );
      addProduct(asSquare(taken, size), asMatrix(regression, size, q), transposed(asBlock(withU, size, q, height)), -1);
    }

    const index = this.local.index;
    const weights = quadrature.weights;
    const rootWeights = this.monomials;
    for (let k = 0; k < nodes; k += 2) rootWeights.setPair(k, f64x2.sqrt(weights.pair(k)));
    for (let j = 0; j < size; j++) {
      const score = this.scores.from(j * nodes);
      const mean = dot(weights, score, nodes);
      const means = splat(mean);
      gradient.add(index[j], mean);
      for (let k = 0; k < nodes; k += 2) score.setPair(k, mul(sub(score.pair(k), means), rootWeights.pair(k)));
    }
    addCrossProduct(
      asSquare(taken, size),
      asMatrix(this.scores, nodes, size),
      asMatrix(this.scores, nodes, size),
      true,
    );
    for (let j = 0; j < size; j++) {
      const column = information.from(index[j] * this.problem.slots);
      for (let k = max(0, j - size + roots); k < roots; k++)
        taken.add(size - roots + k + j * size, mixed[j + k * height]);
      for (let i = j; i < size; i++) column.add(index[i], -taken[i + j * size]);
    }
  }
}
