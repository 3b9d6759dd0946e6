// The traces of a working model with any random effects, from solves with V alone.
import { Indices, Vector } from "../core/vector";
import { dependenceOf } from "../covariance/dependence";
import { Gaussian } from "../latent/gaussian";
import { backSolve } from "../linalg/cholesky";
import { dot, largest, multiply } from "../linalg/level1";
import { asSquare, transposed } from "../linalg/matrix";
import { addProduct } from "../linalg/product";
import { Random } from "../math/random";
import { addProducts } from "../model/linear";
import { Operators, Response } from "./operators";
import { Route, Traces, WorkingModel } from "./working";

/** Probes times levels. A trace's relative error is at most about the root of 2 over this, and mostly far less. */
const LEAST_COVER = 128.0;
/** Probes times levels times sites, which a small model can afford, and which makes its traces exact. */
const SMALL_WORK = 5e5;
/** Correlated levels may count as only a few, however many there are. */
const FIELD_PROBES = 24;
/**
 * Where the coefficients absorb this share of a field's trace, its range is long, and the restricted information is a
 * small difference that a rough trace would swamp. It then gets this many probes.
 */
const DELICATE_SHARE = 0.05;
const DELICATE_PROBES = 512;

/**
 * What involves X is exact, and takes a solve for each coefficient and parameter. The other traces are sums of e'A e over
 * probes e. Each level has a random sign in one probe, so with a probe for every level the sum is exact, and the more
 * levels there are the fewer probes they need.
 */
@final
export class GeneralRoute extends Route {
  private readonly operators: Operators;
  /** The parameters other than the dispersion: the factor of each, and which of its own it is. */
  private count: i32 = 0;
  private readonly factors: Indices;
  private readonly entries: Indices;
  /** A solved vector, and one for a derivative of V times that. */
  private readonly base: Response;
  private readonly moved: Response;
  /** In the order of u: a probe; Z'V^-1 of `base` and of `moved`; and each derivative of the covariance times the first. */
  private readonly probe: Vector;
  private readonly totals: Vector;
  private readonly movedTotals: Vector;
  private readonly images: Vector[] = [];
  /** By row: scratch, and the weights times the widening times what is left of `base`. */
  private readonly line: Vector;
  private readonly weighted: Vector;
  private readonly widened: Vector;

  constructor(model: WorkingModel, traces: Traces, gaussian: Gaussian) {
    super(model, traces);
    const problem = model.problem;
    const operators = new Operators(model, gaussian);
    const size = operators.sites.size;
    this.operators = operators;
    this.factors = Indices.create(model.parameters);
    this.entries = Indices.create(model.parameters);
    this.base = new Response(operators.sites, model.parts);
    this.moved = new Response(operators.sites, 1);
    this.probe = Vector.create(size);
    this.totals = Vector.create(size);
    this.movedTotals = Vector.create(size);
    this.line = Vector.create(problem.rows);
    this.weighted = Vector.create(problem.rows);
    this.widened = Vector.create(problem.rows);
    for (let f = 0; f < problem.factors.length; f++) {
      const factor = problem.factors[f];
      for (let k = 0; k < factor.entries + i32(factor.components[0].structure.hasShape); k++) {
        this.factors[this.count] = f;
        this.entries[this.count++] = k;
        if (k == this.images.length) this.images.push(Vector.create(size));
      }
    }
  }

  fill(): void {
    const model = this.model;
    if (!this.operators.sound) return;
    for (let a = 0; a < this.operators.sites.axes; a++)
      this.operators.sites.total(model.scores[a], this.base.totals[a]);
    this.findImages(model.problem.factors.length);
    for (let k = 0; k < this.count; k++) this.traces.observed[k] = this.withImage(k, this.totals);
    this.addCoefficients();
    for (let f = 0; f < model.problem.factors.length; f++) {
      this.probeFactor(f, FIELD_PROBES);
      if (this.isDelicate(f)) this.probeFactor(f, DELICATE_PROBES);
    }
    for (let side = 1.0; model.widening.exists && side >= -1; side -= 2) this.probeRows(side);
  }

  writeBends(changes: Vector, count: i32, target: Vector): void {
    const model = this.model;
    const operators = this.operators;
    const p = model.coefficients;
    const image = Vector.create(operators.sites.size);
    for (let j = 0; j < p && operators.sound; j++) {
      this.solveColumn(j);
      this.base.clear();
      for (let m = 0; m < count; m++) {
        const change = changes.from(m * model.parameters);
        this.moved.clear();
        this.addChanged(change, this.totals, image, this.moved);
        operators.solve(this.moved);
        for (let f = 0; f < model.problem.factors.length; f++) operators.gather(f, this.moved.totals, this.movedTotals);
        this.addChanged(change, this.movedTotals, image, this.base);
      }
      operators.solve(this.base);
      this.addLoss(this.base, target.from(j * p));
    }
    this.restoreColumns(target);
  }

  /** target += Z D effects, for a change D in their covariance. */
  private addChanged(change: Vector, effects: Vector, image: Vector, target: Response): void {
    for (let k = 0; k < this.count; k++) {
      if (change[k] == 0) continue;
      this.operators.differentiate(this.factors[k], this.entries[k], effects, image);
      this.operators.scatter(this.factors[k], image, target, change[k]);
    }
  }

  /** With C = (R R')^-1, solves for column j of X R^-T. */
  private solveColumn(j: i32): void {
    const model = this.model;
    const blocks = model.problem.blocks;
    const p = model.coefficients;
    const column = Vector.create(p);
    column[j] = 1;
    backSolve(model.root, p, p, column);
    this.base.clear(true);
    for (let b = 0; b < model.parts; b++) blocks[b].x.addTimes(column.from(blocks[b].first), this.base.byRow[b]);
    this.solveBase(model.problem.factors.length);
  }

  /** From a product with those columns to one with X. */
  private restoreColumns(matrix: Vector): void {
    const p = this.model.coefficients;
    const copy = Vector.create(p * p);
    copy.copy(matrix, p * p);
    matrix.fill(0, p * p);
    addProduct(asSquare(matrix, p), asSquare(copy, p), transposed(asSquare(this.model.root, p)));
  }

  private addCoefficients(): void {
    const model = this.model;
    const traces = this.traces;
    const p = model.coefficients;
    const size = model.parameters;
    for (let j = 0; j < p; j++) {
      this.solveColumn(j);
      for (let k = 0; k < size; k++) {
        this.moved.clear(k == this.count);
        if (k < this.count) this.operators.scatter(this.factors[k], this.images[this.entries[k]], this.moved);
        else {
          this.base.expand(0, this.line);
          multiply(this.moved.byRow[0], this.line, model.widening, model.problem.rows);
        }
        this.operators.solve(this.moved);
        this.addPairs(k, this.moved, traces.absorbed);
        if (k == this.count) traces.absorbed.add(k * (size + 1), this.withWidened(this.moved));
        this.addLoss(this.moved, traces.loss(k).from(j * p));
      }
    }
    for (let k = 0; k < size; k++) this.restoreColumns(traces.loss(k));
  }

  /** target += X' V^-1 v, once v is solved. */
  private addLoss(v: Response, target: Vector): void {
    const model = this.model;
    const rows = model.problem.rows;
    for (let b = 0; b < model.parts; b++) {
      this.weighted.fill(0, rows);
      for (let a = 0; a < this.operators.sites.axes; a++) {
        v.expand(a, this.line);
        addProducts(this.weighted, model.weight(a, b), this.line, rows);
      }
      const block = model.problem.blocks[b];
      block.x.addTransposed(this.weighted, target.from(block.first));
    }
  }

  private isDelicate(f: i32): bool {
    const model = this.model;
    const factor = model.problem.factors[f];
    const at = model.firstOf(factor) * (model.parameters + 1);
    const field = dependenceOf(factor.components[0].structure) != null;
    return field && this.traces.absorbed[at] > DELICATE_SHARE * this.traces.products[at];
  }

  private clearTraces(f: i32): void {
    const size = this.model.parameters;
    for (let k = 0; k < this.count; k++) {
      if (this.factors[k] != f) continue;
      this.traces.expected[k] = 0;
      for (let l = 0; l <= k; l++) this.traces.products[k + l * size] = 0;
      if (this.model.widening.exists) this.traces.products[this.count + k * size] = 0;
    }
  }

  /** The rows of the traces that belong to a factor. It has fewer levels than those before it, so its probes serve better. */
  private probeFactor(f: i32, fieldProbes: i32): void {
    const model = this.model;
    const operators = this.operators;
    const traces = this.traces;
    const factor = model.problem.factors[f];
    const q = factor.q;
    const length = factor.levels * q;
    const field = dependenceOf(factor.components[0].structure) != null;
    const probes = this.probesFor(factor.levels, field ? fieldProbes : 1, operators.sites.count);
    const own = this.probe.from(operators.sites.firsts[f]);
    const image = Vector.create(operators.sites.size);
    const random = new Random();
    this.clearTraces(f);
    for (let round = 0; round < probes * q; round++) {
      const effect = round % q;
      own.fill(0, length);
      for (let at = round; at < length; at += probes * q) own[at] = copysign(1.0, random.uniform() - 0.5);
      this.base.clear();
      operators.scatter(f, this.probe, this.base);
      this.solveBase(f + 1);
      for (let k = model.firstOf(factor); k < this.count && this.factors[k] == f; k++) {
        const entry = this.entries[k];
        if (!field && factor.row[entry] != effect && factor.column[entry] != effect) continue;
        traces.expected.add(k, this.withImage(k, this.probe));
        // The derivative in an independent effect's variance leaves its probe as it is.
        const solved = !field && factor.row[entry] == factor.column[entry] ? this.base : this.moved;
        if (solved == this.moved) {
          operators.differentiate(f, entry, this.probe, image);
          solved.clear();
          operators.scatter(f, image, solved);
          operators.solve(solved);
        }
        this.addPairs(k, solved, traces.products);
        if (model.widening.exists) traces.products.add(this.count + k * model.parameters, this.withWidened(solved));
      }
    }
  }

  /** The rows whose widening has this sign. It is negative at the small means of a truncated family. */
  private probeRows(side: f64): void {
    const model = this.model;
    const rows = model.problem.rows;
    const last = this.count;
    const weights = model.weight(0, 0);
    const probes = this.probesFor(rows, 1, rows);
    const random = new Random();
    for (let round = 0; round < probes; round++) {
      this.base.clear(true);
      const own = this.base.byRow[0];
      for (let i = round; i < rows; i += probes) {
        const sign = random.uniform() - 0.5;
        if (side * model.widening[i] > 0) own[i] = copysign(sqrt((side * model.widening[i]) / weights[i]), sign);
      }
      if (largest(own, rows) == 0) continue;
      this.solveBase(0);
      this.traces.products.add(last * (last + 2), side * this.withWidened(this.base));
      multiply(this.line, this.line, weights, rows);
      this.traces.expected.add(last, side * dot(this.line, own, rows));
    }
  }

  private probesFor(levels: i32, least: i32, length: i32): i32 {
    return min(levels, max(least, i32(ceil(max(LEAST_COVER, SMALL_WORK / length) / levels))));
  }

  /** Solves `base`, and readies its products with the derivatives of V in the first factors and in the dispersion. */
  private solveBase(factors: i32): void {
    const model = this.model;
    this.operators.solve(this.base);
    this.findImages(factors);
    if (!model.widening.exists) return;
    this.base.expand(0, this.widened);
    multiply(this.widened, this.widened, model.widening, model.problem.rows);
    multiply(this.widened, this.widened, model.weight(0, 0), model.problem.rows);
  }

  private findImages(factors: i32): void {
    for (let k = 0; k < this.count && this.factors[k] < factors; k++) {
      if (this.entries[k] == 0) this.operators.gather(this.factors[k], this.base.totals, this.totals);
      this.operators.differentiate(this.factors[k], this.entries[k], this.totals, this.images[this.entries[k]]);
    }
  }

  /** Adds (V^-1 base)' V_l (V^-1 solved) to entry (k, l) of a matrix, for each l up to k other than the dispersion. */
  private addPairs(k: i32, solved: Response, target: Vector): void {
    const totals = solved == this.base ? this.totals : this.movedTotals;
    for (let l = 0; l <= min(k, this.count - 1); l++) {
      if (this.entries[l] == 0 && solved != this.base) this.operators.gather(this.factors[l], solved.totals, totals);
      target.add(k + l * this.model.parameters, this.withImage(l, totals));
    }
  }

  private withImage(k: i32, effects: Vector): f64 {
    const firsts = this.operators.sites.firsts;
    const first = firsts[this.factors[k]];
    return dot(this.images[this.entries[k]].from(first), effects.from(first), firsts[this.factors[k] + 1] - first);
  }

  /** The same for the dispersion. It leaves the rows of `solved` in `line`. */
  private withWidened(solved: Response): f64 {
    solved.expand(0, this.line);
    return dot(this.line, this.widened, this.model.problem.rows);
  }
}
