import { even, madd, mul, splat, sub, total } from "../../core/lanes";
import { Scratch } from "../../core/scratch";
import { Vector } from "../../core/vector";
import { Need, Part } from "../../families/cells";
import { dot, multiply } from "../../linalg/level1";
import { asBlock, asMatrix, asSquare, transposed } from "../../linalg/matrix";
import { addCrossProduct, addProduct } from "../../linalg/product";
import { RowTerms } from "../rows";
import { LocalColumns } from "./local";
import { GroupMode, tripleDot } from "./mode";
import { GroupQuadrature } from "./quadrature";
import { factorAndSpread } from "./small";

/**
 * The first two derivatives of one group's log-likelihood, from the nodes that it was integrated on.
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
export class GroupDerivatives {
  readonly local: LocalColumns;
  /** In the local parameters. */
  score: Vector = Vector.none();
  /** The lower triangle of their Hessian, less the part that passes through the rows' weights. */
  hessian: Vector = Vector.none();
  /** A, local parameters by effects. */
  regression: Vector = Vector.none();
  private readonly mode: GroupMode;
  /** R^-T, for N_uu = R R'. */
  private readonly spread: Vector;
  private readonly space: Scratch = new Scratch();
  private readonly rowSpace: Scratch = new Scratch();
  /** Nodes by local parameters: h_theta, then s. */
  private scores: Vector = Vector.none();
  /** E[Hessian of h]: (local parameters, u) by (the entries of L, u). */
  private mixed: Vector = Vector.none();
  /** Nodes by monomials: the weights times 1, times each u_a, and times each u_a u_b. */
  private monomials: Vector = Vector.none();

  constructor(
    readonly quadrature: GroupQuadrature,
    private readonly rows: RowTerms,
  ) {
    const mode = quadrature.mode;
    this.mode = mode;
    this.spread = Vector.create(mode.q * mode.q);
    this.local = new LocalColumns(mode.problem, mode.factor.entries);
  }

  /** For the group that was just integrated. Also writes its rows' weights. */
  find(group: i32): void {
    this.local.select(group);
    const quadrature = this.quadrature;
    const grid = quadrature.grid;
    const factor = this.mode.factor;
    const q = factor.q;
    const nodes = grid.size;
    const size = this.local.size;
    const mixedSize = (size + q) * (factor.entries + q);
    const zeroed = nodes * size + mixedSize + size * (size + q + 1);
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
    this.score = this.mixed.from(mixedSize);
    this.hessian = this.score.from(size);
    this.regression = this.hessian.from(size * size);
    this.combine();
  }

  /** Adds what `find` found to the lower triangle of the information, and to the gradient if there is one. */
  addTo(gradient: Vector, information: Vector): void {
    const index = this.local.index;
    const slots = this.mode.problem.slots;
    const hessian = this.hessian;
    for (let j = 0, size = this.local.size; j < size; j++) {
      const column = information.from(index[j] * slots);
      if (gradient.exists) gradient.add(index[j], this.score[j]);
      for (let i = j; i < size; i++) column.add(index[i], -hessian[i + j * size]);
    }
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
    const blocks = mode.problem.blocks;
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
      const start = factor.start(part);
      const axes = factor.start(part + 1) - start;
      this.local.addTimes(b, first, count, cells.first(part), this.scores, nodes);
      for (let a = 0; a <= b; a++) {
        const other = blocks[a].part;
        if (a < b || axes == 0) this.writeWeights(cells.second(other, part), this.rows.weight(a, b).from(first), count);
      }
      for (let axis = 0, k = 0; axis < q;) {
        // The effects of one part at a time.
        const other = factor.partOf(axis);
        const end = factor.start(other + 1);
        const width = axes > 0 && other <= part ? quadratic : q + 1;
        moments.fill(0, count * width);
        addCrossProduct(
          asMatrix(moments, count, width),
          asMatrix(cells.second(min(other, part), max(other, part)), nodes, count),
          asMatrix(this.monomials, nodes, width),
        );
        // A row's predictor moves by z_r u_c with entry (r, c) of L, and by its loadings with u.
        for (; k < roots && factor.row[k] < end; k++) {
          const z = mode.effect(factor.row[k]).from(from);
          multiply(terms.from(k * count), z, moments.from((1 + factor.column[k]) * count), count);
          if (width == quadratic) this.addRootPairs(k, part, from, count, moments.from((q + 1) * count));
        }
        for (; axis < end; axis++)
          multiply(terms.from((roots + axis) * count), mode.loading(axis).from(from), moments, count);
        const weight = this.rows.weight(b, b).from(first);
        if (other == part) for (let i = 0; i < count; i++) weight[i] = -moments[i];
      }
      this.local.addTransposed(b, first, count, terms, roots + q, this.mixed, height);
      if (axes == 0) continue;
      addCrossProduct(
        asBlock(this.mixed.from(size + start), axes, roots + q, height),
        asBlock(mode.loading(start).from(from), count, axes, factor.stride),
        asMatrix(terms, count, roots + q),
      );
    }
  }

  private writeWeights(second: Vector, target: Vector, count: i32): void {
    const nodes = this.quadrature.grid.size;
    const weights = this.quadrature.weights;
    for (let i = 0; i < count; i++, second = second.from(nodes)) {
      let sums = splat(0);
      for (let k = 0; k < nodes; k += 2) sums = sub(sums, mul(second.pair(k), weights.pair(k)));
      target[i] = total(sums);
    }
  }

  /** The second derivatives in entry k of L and those from k on that lie in `part`, from each row's E[d2 u_a u_b]. */
  private addRootPairs(k: i32, part: Part, from: i32, count: i32, moments: Vector): void {
    const mode = this.mode;
    const factor = mode.factor;
    const corner = this.mixed.from(this.local.size - factor.entries + k);
    const z = mode.effect(factor.row[k]).from(from);
    for (let l = k; l < factor.entries; l++) {
      if (factor.partOf(factor.row[l]) != part) continue;
      const a = max(factor.column[k], factor.column[l]);
      const moment = moments.from(((a * (a + 1)) / 2 + min(factor.column[k], factor.column[l])) * count);
      corner.add(l * (this.local.size + factor.q), tripleDot(z, mode.effect(factor.row[l]).from(from), moment, count));
    }
  }

  /** The formulas above. */
  private combine(): void {
    const regression = this.regression;
    const hessian = this.hessian;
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
    const spread = this.spread;
    if (!factorAndSpread(inverse, height, q, spread)) spread.fill(0, q * q);
    const weights = quadrature.weights;
    const rootWeights = this.monomials;
    const slopes = quadrature.slopes;
    for (let k = 0; k < nodes; k += 2) rootWeights.setPair(k, f64x2.sqrt(weights.pair(k)));
    // Each column holds a parameter's centred s, then its row of W, for A N_u,theta = W W'.
    const length = nodes + even(q);
    const table = this.rowSpace.take(length * size);
    for (let j = 0; j < size; j++) {
      const column = table.from(j * length);
      column.setPair(length - 2, splat(0));
      for (let b = 0; b < q; b++) {
        let entry = 0.0;
        for (let a = 0; a <= b; a++) entry -= withU[j + a * height] * spread[a + b * q];
        column[nodes + b] = entry;
        for (let a = 0; a <= b; a++) regression.add(j + a * size, entry * spread[a + b * q]);
      }
    }
    addProduct(
      asMatrix(this.scores, nodes, size),
      asMatrix(slopes, nodes, q),
      transposed(asMatrix(regression, size, q)),
      -1,
    );
    for (let j = 0; j < size; j++) {
      const score = this.scores.from(j * nodes);
      const column = table.from(j * length);
      let sums = splat(0);
      for (let k = 0; k < nodes; k += 2) sums = madd(score.pair(k), weights.pair(k), sums);
      const mean = total(sums);
      const means = splat(mean);
      this.score[j] = mean;
      for (let k = 0; k < nodes; k += 2) column.setPair(k, mul(sub(score.pair(k), means), rootWeights.pair(k)));
    }
    const columns = asMatrix(table, length, size);
    addCrossProduct(asSquare(hessian, size), columns, columns, true);
    for (let j = 0; j < size; j++) {
      for (let k = max(0, j - size + roots); k < roots; k++)
        hessian.add(size - roots + k + j * size, mixed[j + k * height]);
    }
  }
}
