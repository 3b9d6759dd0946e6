import { mark, release } from "../core/arena";
import { Indices, Vector } from "../core/vector";
import { DEPENDENT_VARIANCE } from "../covariance/unstructured";
import { Need, Part } from "../families/cells";
import { Densities } from "../likelihood/densities";
import { factorSemidefinite } from "../linalg/cholesky";
import { dot, multiply } from "../linalg/level1";
import { asMatrix, asSquare } from "../linalg/matrix";
import { addProduct } from "../linalg/product";
import { SparseCholesky } from "../linalg/sparse/cholesky";
import { Term } from "../model/input";
import { addColumns, addEffects, addProducts, addTotals, entry, partChange } from "../model/linear";
import { Predictor } from "./predictor";

const BLOCK = 256;

/** One random term among the joint effects. */
@final
class Block {
  readonly q: i32;
  /** L and L', for b = L u. */
  readonly root: Vector;
  readonly transposed: Vector;
  /** Z's, with s the rows' scores. At the mode, b = G Z's. */
  readonly scores: Vector;

  constructor(
    readonly t: i32,
    readonly past: Term,
    /** The new rows on the levels of the past, with -1 for none. */
    readonly next: Term,
    /** Where its effects start among all. */
    readonly first: i32,
    root: Vector,
  ) {
    const q = past.columns.length;
    const transposed = Vector.create(q * q);
    factorSemidefinite(root, q, q, DEPENDENT_VARIANCE);
    for (let k = 0; k < q * q; k++) transposed[k / q + (k % q) * q] = root[k] = k % q < k / q ? 0 : root[k];
    this.q = q;
    this.root = root;
    this.transposed = transposed;
    this.scores = Vector.create(i64(past.levels) * q);
  }

  /** Each level's effects in `target` gain the matrix times those in `source`. */
  addTimes(target: Vector, matrix: Vector, source: Vector): void {
    const q = this.q;
    addProduct(asMatrix(target, q, this.past.levels), asSquare(matrix, q), asMatrix(source, q, this.past.levels));
  }
}

/**
 * The normal approximation to the effects given past rows, whose predictors are at the mode: u has the precision matrix
 * H = I + L'Z'WZL. It tells how uncertain the effects leave new rows, and how their modes follow the parameters.
 */
@final
export class Joint {
  /** The variance of each new row's z'b, at known parameters. */
  readonly variance: Vector;
  private readonly blocks: Block[] = [];
  private size: i32 = 0;
  private matrix!: SparseCholesky;
  /** The past rows' second derivatives: in eta, and in eta with zeta and with phi. */
  private readonly d2: Vector;
  private d1z: Vector = Vector.none();
  private d1p: Vector = Vector.none();
  /** The effects of the current row in ascending order, and the place among them of each in turn. */
  private members: Indices = Indices.none();
  private slots: Indices = Indices.none();

  /** `links` holds each term of the new rows on the levels of the past. Terms not marked in `used` count as known. */
  constructor(
    private readonly past: Predictor,
    links: Term[],
    private readonly count: i32,
    used: Indices,
  ) {
    const rows = past.input.rows;
    const estimates = past.estimates;
    this.variance = Vector.create(count);
    this.d2 = Vector.create(rows);
    let width = 0;
    for (let t = 0; t < links.length; t++) {
      if (used.exists && !used[t]) continue;
      const block = new Block(t, past.input.terms[t], links[t], this.size, estimates.matrix(t, estimates.values));
      this.blocks.push(block);
      this.size += block.past.levels * block.q;
      width += block.q;
    }
    this.members = Indices.create(width);
    this.slots = Indices.create(width);
    this.evaluate();
    this.analyse(width);
    const square = Vector.create(width * width);
    const loadings = Vector.create(width);
    this.matrix.reset(1);
    for (let i = 0; i < rows;) {
      const m = this.select(false, i);
      square.fill(0, m * m);
      for (const end = this.runEnd(false, i); i < end; i++) {
        this.load(false, i, loadings);
        for (let a = 0; a < m; a++)
          for (let b = 0; b <= a; b++) square.add(a + b * m, -this.d2[i] * loadings[a] * loadings[b]);
      }
      this.matrix.addClique(this.members, m, square);
    }
    const definite = this.matrix.factor();
    this.matrix.invert();
    for (let i = 0; i < count;) {
      const m = this.select(true, i);
      if (m > 0) this.matrix.readInverse(this.members, m, square);
      for (const end = this.runEnd(true, i); i < end; i++) {
        this.load(true, i, loadings);
        for (let a = 0; a < m; a++) this.variance.add(i, loadings[a] * dot(square.from(a * m), loadings, m));
      }
    }
    if (!definite) this.variance.fill(NaN, count);
  }

  /**
   * Adds to the new rows' predictors the change in their modes along a direction of the parameters. Differentiating
   * b = G Z's gives db = e + L H^-1 L'Z'r, where e = dG Z's, and r is the change in s at effects moved by e alone.
   */
  addShift(direction: Vector, target: Vector): void {
    const input = this.past.input;
    const estimates = this.past.estimates;
    const blocks = this.blocks;
    const rows = input.rows;
    const size = this.size;
    const position = mark();
    const r = Vector.create(rows);
    const totals = Vector.create(size);
    const whitened = Vector.create(size);
    const changes: Vector[] = [];
    addColumns(input.parts[0].columns, direction, r);
    for (let k = 0; k < blocks.length; k++) {
      const block = blocks[k];
      changes.push(levelVector(block.past));
      block.addTimes(changes[k], estimates.matrix(block.t, direction), block.scores);
      addEffects(block.past, changes[k], rows, r);
    }
    multiply(r, r, this.d2, rows);
    if (this.d1p.exists) addProducts(r, partChange(this.past.input, Part.Dispersion, direction), this.d1p, rows);
    if (this.d1z.exists) {
      const zeta = Vector.create(rows);
      addColumns(input.parts[1].columns, direction.from(estimates.layout.parts[1]), zeta);
      addProducts(r, zeta, this.d1z, rows);
    }
    for (let k = 0; k < blocks.length; k++) {
      const block = blocks[k];
      addTotals(block.past, r, rows, totals.from(block.first));
      block.addTimes(whitened.from(block.first), block.transposed, totals.from(block.first));
    }
    const rank = this.matrix.rank;
    for (let e = 0; e < size; e++) totals[rank[e]] = whitened[e];
    this.matrix.solve(totals);
    for (let e = 0; e < size; e++) whitened[e] = totals[rank[e]];
    for (let k = 0; k < blocks.length; k++) {
      blocks[k].addTimes(changes[k], blocks[k].root, whitened.from(blocks[k].first));
      addEffects(blocks[k].next, changes[k], this.count, target);
    }
    release(position);
  }

  private evaluate(): void {
    const rows = this.past.input.rows;
    if (this.past.input.twoPart) this.d1z = Vector.create(rows);
    if (this.past.phi.exists) this.d1p = Vector.create(rows);
    const position = mark();
    const reduced = this.past.reduce(Indices.none());
    const problem = reduced.problem(reduced.input);
    const densities = new Densities(problem, BLOCK);
    const cells = densities.cells;
    const scores = Vector.create(rows);
    for (let first = 0; first < rows; first += BLOCK) {
      const count = min(BLOCK, rows - first);
      cells.eta = problem.eta.from(first);
      densities.evaluateRows(first, count, Need.Hessian);
      scores.from(first).copy(cells.d1, count);
      this.d2.from(first).copy(cells.d2, count);
      if (this.d1z.exists) this.d1z.from(first).copy(cells.d1z, count);
      if (this.d1p.exists) this.d1p.from(first).copy(cells.d1p, count);
    }
    for (let k = 0; k < this.blocks.length; k++) addTotals(this.blocks[k].past, scores, rows, this.blocks[k].scores);
    release(position);
  }

  /** The new rows' effects join the pattern, so that the part of the inverse that they need is computed. */
  private analyse(width: i32): void {
    const rows = this.past.input.rows;
    const starts = Indices.create(rows + this.count + 1);
    const members = Indices.create(i64(rows + this.count) * width);
    let cliques = 0;
    for (let next = 0; next < 2; next++) {
      for (let i = 0, end = next ? this.count : rows; i < end; i = this.runEnd(next == 1, i)) {
        const m = this.list(next == 1, i, members.from(starts[cliques]));
        starts[cliques + 1] = starts[cliques] + m;
        if (m > 1) cliques++;
      }
    }
    this.matrix = new SparseCholesky(this.size, cliques, starts, members);
  }

  /** The first row after i with other levels. */
  private runEnd(next: bool, i: i32): i32 {
    let end = next ? this.count : this.past.input.rows;
    for (let stop = i + 1; stop < end; stop++) {
      for (let k = 0; k < this.blocks.length; k++) {
        const codes = (next ? this.blocks[k].next : this.blocks[k].past).codes;
        if (codes[stop] != codes[i]) end = stop;
      }
    }
    return end;
  }

  /** Writes the effects of a row, and returns how many there are. */
  private list(next: bool, i: i32, target: Indices): i32 {
    let m = 0;
    for (let k = 0; k < this.blocks.length; k++) {
      const block = this.blocks[k];
      const level = (next ? block.next : block.past).codes[i];
      for (let a = 0; level >= 0 && a < block.q; a++) target[m++] = block.first + level * block.q + a;
    }
    return m;
  }

  private select(next: bool, i: i32): i32 {
    const rank = this.matrix.rank;
    const members = this.members;
    const slots = this.slots;
    const m = this.list(next, i, slots);
    for (let a = 0; a < m; a++) {
      let place = 0;
      for (let b = 0; b < m; b++) place += i32(rank[slots[b]] < rank[slots[a]]);
      members[place] = rank[slots[a]];
    }
    for (let a = 0; a < m; a++) {
      let place = 0;
      while (members[place] != rank[slots[a]]) place++;
      slots[a] = place;
    }
    return m;
  }

  /** L'z, in the order of `members`. */
  private load(next: bool, i: i32, loadings: Vector): void {
    for (let k = 0, e = 0; k < this.blocks.length; k++) {
      const block = this.blocks[k];
      const term = next ? block.next : block.past;
      for (let b = 0, q = block.q; term.codes[i] >= 0 && b < q; b++) {
        let loading = 0.0;
        for (let a = b; a < q; a++) loading += block.root[a + b * q] * entry(term.effect(a), i);
        loadings[this.slots[e++]] = loading;
      }
    }
  }
}

/** Zeros for each level's effects. Level -1 may be read too. */
export function levelVector(term: Term): Vector {
  return Vector.create(i64(term.levels + 1) * term.columns.length).from(term.columns.length);
}
