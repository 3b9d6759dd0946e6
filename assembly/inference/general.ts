// The traces of a working model with any random effects, from solves with V alone.
import { Indices, Vector } from "../core/vector";
import { RowOrder } from "../design/order";
import { Gaussian } from "../latent/gaussian";
import { backSolve } from "../linalg/cholesky";
import { addScaled, dot, largest, multiply } from "../linalg/level1";
import { asSquare, transposed } from "../linalg/matrix";
import { addProduct } from "../linalg/product";
import { Random } from "../math/random";
import { Operators } from "./operators";
import { Route, Traces, WorkingModel } from "./working";

/** Probes times levels. A trace's relative error is at most about the root of 2 over this, and mostly far less. */
const LEAST_COVER = 128.0;
/** Probes times levels times sites, which a small model can afford, and which makes its traces exact. */
const SMALL_WORK = 5e5;
/**
 * Correlated levels may count as only a few, however many there are. The first probes show how many: where those times the
 * probes fall short of the cover, more are taken, up to the most.
 */
const FIRST_PROBES = 2;
const FIELD_COVER = 1000.0;
const MOST_PROBES = 24.0;
/**
 * Where the coefficients absorb this share of a field's trace, its range is long, and the restricted information is a
 * small difference that a rough trace would swamp. It then gets this many probes.
 */
const DELICATE_SHARE = 0.05;
const DELICATE_PROBES = 512;

/**
 * What involves X is exact, and takes a solve for each coefficient and parameter. The other traces are sums of e'A e over
 * probes e. Each level has a random sign in one probe. The sum is exact if no probe has two levels that the data connect,
 * and otherwise the more levels there are the fewer probes they need.
 */
@final
export class GeneralRoute extends Route {
  private readonly operators: Operators;
  /** How many parameters there are beside the dispersion. */
  private readonly count: i32;
  /** By part and row: a vector that is projected, and one for a derivative of V times that. */
  private readonly base: Vector[] = [];
  private readonly moved: Vector[] = [];
  /** In the order of u: the effects that fit `base`, an E times some effects, N times that, and scratch. */
  private readonly effects: Vector;
  private readonly image: Vector;
  private readonly explained: Vector;
  private readonly work: Vector;
  /** By axis and site. */
  private readonly fit: Vector[];
  /** By effect: which of the independent sets it is in. */
  private readonly sets: Indices;
  private readonly setCount: i32;
  /** The weights times the widening, by row and by site; and scratch by row. */
  private widened: Vector = Vector.none();
  private widenedSites: Vector = Vector.none();
  private line: Vector = Vector.none();

  constructor(model: WorkingModel, traces: Traces, gaussian: Gaussian) {
    super(model, traces);
    const rows = model.problem.rows;
    const operators = new Operators(model, gaussian);
    const sites = operators.sites;
    this.operators = operators;
    this.count = operators.derivatives.length;
    this.effects = Vector.create(sites.size);
    this.image = Vector.create(sites.size);
    this.explained = Vector.create(sites.size);
    this.work = Vector.create(sites.size);
    this.fit = sites.vectors(sites.axes);
    const connections = gaussian.prior.connect(sites);
    this.sets = connections.number();
    this.setCount = connections.count;
    for (let b = 0; b < model.parts; b++) {
      this.base.push(Vector.create(rows));
      this.moved.push(Vector.create(rows));
    }
    if (!model.widening.exists) return this;
    this.widened = Vector.create(rows);
    this.widenedSites = Vector.create(sites.count);
    this.line = Vector.create(rows);
    multiply(this.widened, model.widening, model.weight(0, 0), rows);
    sites.total(this.widened, this.widenedSites);
  }

  fill(): void {
    const model = this.model;
    const derivatives = this.operators.derivatives;
    if (!this.operators.sound) return;
    this.operators.findModes(this.effects);
    for (let k = 0; k < this.count; k++)
      this.traces.observed[k] = derivatives[k].form(this.effects, this.effects, this.work);
    for (let j = 0; j < model.coefficients; j++) this.addColumn(j);
    for (let k = 0; k < model.parameters; k++) this.restoreColumns(this.traces.loss(k));
    for (let k = 0; k < this.count; k++) if (derivatives[k].entry == 0) this.probe(k);
    for (let side = 1.0; model.widening.exists && side >= -1; side -= 2) this.probeRows(side);
  }

  writeBends(changes: Vector, count: i32, target: Vector): void {
    const model = this.model;
    const operators = this.operators;
    const size = operators.sites.size;
    const twice = Vector.create(size);
    for (let j = 0; j < model.coefficients && operators.sound; j++) {
      this.projectColumn(j);
      twice.fill(0, size);
      for (let m = 0; m < count; m++) {
        const change = changes.from(m * model.parameters);
        if (largest(change, this.count) == 0) continue;
        this.image.fill(0, size);
        this.addChanged(change, this.effects, this.image);
        operators.explain(this.image, this.explained, null);
        this.addChanged(change, this.explained, twice);
      }
      this.explain(twice);
      this.addLoss(target.from(j * model.coefficients));
    }
    this.restoreColumns(target);
  }

  /** target += E effects, for the E of a change in the parameters. */
  private addChanged(change: Vector, effects: Vector, target: Vector): void {
    for (let k = 0; k < this.count; k++)
      if (change[k] != 0) this.operators.derivatives[k].addTimes(change[k], effects, target);
  }

  /** With C = (R R')^-1, projects column j of X R^-T. */
  private projectColumn(j: i32): void {
    const model = this.model;
    const blocks = model.problem.blocks;
    const p = model.coefficients;
    const column = Vector.create(p);
    column[j] = 1;
    backSolve(model.root, p, p, column);
    this.clear(this.base);
    for (let b = 0; b < model.parts; b++) blocks[b].x.addTimes(column.from(blocks[b].first), this.base[b]);
    this.operators.project(this.base, this.effects);
  }

  /** From a product with those columns to one with X. */
  private restoreColumns(matrix: Vector): void {
    const p = this.model.coefficients;
    const copy = Vector.create(p * p);
    copy.copy(matrix, p * p);
    matrix.fill(0, p * p);
    addProduct(asSquare(matrix, p), asSquare(copy, p), transposed(asSquare(this.model.root, p)));
  }

  private addColumn(j: i32): void {
    const model = this.model;
    const traces = this.traces;
    const derivatives = this.operators.derivatives;
    this.projectColumn(j);
    for (let k = 0; k < model.parameters; k++) {
      if (k < this.count) {
        this.image.fill(0, this.operators.sites.size);
        derivatives[k].addTimes(1, this.effects, this.image);
        this.explain(this.image);
      } else {
        this.clear(this.moved);
        multiply(this.moved[0], this.base[0], model.widening, model.problem.rows);
        this.operators.project(this.moved, this.explained);
        traces.absorbed.add(k * (k + 2), this.widenedProduct(this.base[0], this.moved[0]));
      }
      for (let l = 0; l <= min(k, this.count - 1); l++)
        traces.absorbed.add(k + l * model.parameters, derivatives[l].form(this.effects, this.explained, this.work));
      this.addLoss(traces.loss(k).from(j * model.coefficients));
    }
  }

  /** Makes `explained` N g, and `moved` what is left of Z~ K g by its projection. */
  private explain(g: Vector): void {
    this.operators.explain(g, this.explained, this.fit);
    this.clear(this.moved);
    for (let a = 0; a < this.fit.length; a++) this.operators.addToRows(this.fit[a], this.moved[a]);
  }

  /** target += X'W `moved`. */
  private addLoss(target: Vector): void {
    for (let b = 0; b < this.model.parts; b++) {
      const block = this.model.problem.blocks[b];
      block.x.addTransposed(this.operators.weigh(this.moved, b), target.from(block.first));
    }
  }

  /** The rows of the traces that belong to the factor whose first parameter this is. */
  private probe(first: i32): void {
    const traces = this.traces;
    const own = this.operators.derivatives[first];
    const sets = Indices.create(own.factor.levels);
    for (let level = 0; level < own.factor.levels; level++) sets[level] = this.sets[own.first + level * own.factor.q];
    const levels = new RowOrder(own.factor.levels, sets, this.setCount);
    const at = first * (this.model.parameters + 1);
    const probes = this.probesFor(levels, own.dependence ? FIRST_PROBES : 1, this.operators.sites.count);
    this.probeFactor(first, levels, probes);
    if (!own.dependence) return;
    const units = (traces.expected[first] * traces.expected[first]) / traces.products[at];
    const more = min(levels.largest, i32(units * MOST_PROBES > FIELD_COVER ? ceil(FIELD_COVER / units) : MOST_PROBES));
    if (more > probes) this.probeFactor(first, levels, more);
    if (traces.absorbed[at] > DELICATE_SHARE * traces.products[at] && max(more, probes) < levels.largest)
      this.probeFactor(first, levels, min(levels.largest, DELICATE_PROBES));
  }

  /**
   * Each E of the factor is the expected sum, over the probes, of a b' made symmetric, for two of a few vectors: the probe
   * times each column of L^-1, or in a field the probe and each E times it. The factor has fewer levels than those before
   * it, so its probes serve better for the traces that they share.
   */
  private probeFactor(first: i32, levels: RowOrder, probes: i32): void {
    const operators = this.operators;
    const sites = operators.sites;
    const traces = this.traces;
    const size = this.model.parameters;
    const own = operators.derivatives[first];
    const factor = own.factor;
    const q = factor.q;
    const end = first + factor.entries + i32(factor.components[0].structure.hasShape);
    const dispersed = this.widened.exists;
    const probe = Vector.create(own.length);
    const vectors: Vector[] = [];
    const explained: Vector[] = [];
    const fits: Vector[][] = [];
    for (let a = 0; a < (own.dependence ? end - first + 1 : q); a++) {
      vectors.push(Vector.create(sites.size));
      explained.push(Vector.create(sites.size));
      fits.push(sites.vectors(dispersed ? sites.axes : 0));
    }
    for (let k = first; k < end; k++) {
      traces.expected[k] = 0;
      for (let l = 0; l <= k; l++) traces.products[k + l * size] = 0;
      if (dispersed) traces.products[this.count + k * size] = 0;
    }
    const random = new Random();
    for (let round = 0; round < probes; round++) {
      for (let k = round; k < factor.levels; k += probes) probe[k] = random.uniform() - 0.5;
      for (let a = 0; a < vectors.length; a++) {
        const vector = vectors[a].from(own.first);
        vector.fill(0, own.length);
        if (own.dependence && a > 0) operators.derivatives[first + a - 1].addTimes(1, vectors[0], vectors[a]);
        else {
          for (let k = round; k < factor.levels; k += probes) {
            const level = levels.inputRow(k);
            if (own.dependence) vector[level] = copysign(1.0, probe[k]);
            else addScaled(vector.from(level * q), copysign(1.0, probe[k]), own.inverse.from(a * q), q);
          }
        }
        operators.explain(vectors[a], explained[a], dispersed ? fits[a] : null);
      }
      for (let k = first; k < end; k++) {
        const a = own.dependence ? k - first + 1 : factor.row[k - first];
        const b = own.dependence ? 0 : factor.column[k - first];
        const copies = own.dependence || a == b ? 1.0 : 2.0;
        traces.expected.add(k, copies * dot(vectors[a].from(own.first), explained[b].from(own.first), own.length));
        for (let l = 0; l <= k; l++)
          traces.products.add(
            k + l * size,
            copies * operators.derivatives[l].form(explained[a], explained[b], this.work),
          );
        if (!dispersed) continue;
        multiply(this.line, fits[a][0], fits[b][0], sites.count);
        traces.products.add(this.count + k * size, copies * dot(this.line, this.widenedSites, sites.count));
      }
    }
  }

  /** The rows whose widening has this sign. It is negative at the small means of a truncated family. */
  private probeRows(side: f64): void {
    const model = this.model;
    const rows = model.problem.rows;
    const last = this.count;
    const weights = model.weight(0, 0);
    const sites = this.operators.sites;
    const sets = Indices.create(rows);
    for (let i = 0; i < rows; i++) sets[i] = this.sets[sites.index[sites.siteOf[i] * sites.width]];
    const order = new RowOrder(rows, sets, this.setCount);
    const probes = this.probesFor(order, 1, rows);
    const random = new Random();
    const own = this.moved[0];
    for (let round = 0; round < probes; round++) {
      own.fill(0, rows);
      for (let k = round; k < rows; k += probes) {
        const i = order.inputRow(k);
        const sign = random.uniform() - 0.5;
        if (side * model.widening[i] > 0) own[i] = copysign(sqrt((side * model.widening[i]) / weights[i]), sign);
      }
      if (largest(own, rows) == 0) continue;
      this.clear(this.base);
      this.base[0].copy(own, rows);
      this.operators.project(this.base, this.effects);
      this.traces.products.add(last * (last + 2), side * this.widenedProduct(this.base[0], this.base[0]));
      multiply(this.line, this.base[0], weights, rows);
      this.traces.expected.add(last, side * dot(this.line, own, rows));
    }
  }

  /** `levels` has them set by set, so that as many probes as the largest set has levels keep each set's apart. */
  private probesFor(levels: RowOrder, least: i32, length: i32): i32 {
    return min(levels.largest, max(least, i32(ceil(max(LEAST_COVER, SMALL_WORK / length) / levels.rows))));
  }

  private widenedProduct(a: Vector, b: Vector): f64 {
    multiply(this.line, a, b, this.model.problem.rows);
    return dot(this.line, this.widened, this.model.problem.rows);
  }

  private clear(v: Vector[]): void {
    for (let b = 0; b < v.length; b++) v[b].fill(0, this.model.problem.rows);
  }
}
