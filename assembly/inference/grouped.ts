// The traces of a working model whose groups are independent, in one pass over them.
import { Vector } from "../core/vector";
import { Factor } from "../design/factor";
import { LocalColumns } from "../likelihood/grouped/local";
import { mirror } from "../linalg/eigen";
import { addScaled, dot, multiply } from "../linalg/level1";
import { asSquare, transposed } from "../linalg/matrix";
import { addProduct } from "../linalg/product";
import { Route, Traces, WorkingModel } from "./working";

/**
 * In a group, with B = Z'WZ, F = X'WZ and E = (I + B G)^-1:  M = Z'V^-1 Z = E B,  U = X'V^-1 Z = F E',  and
 * V^-1 = W - W Z R Z'W with R = G E. The dispersion needs B and F with W times the widening, and times its square, too.
 */
@final
export class GroupedRoute extends Route {
  private readonly factor: Factor;
  private readonly q: i32;
  private readonly local: LocalColumns;
  /** The group's rows, and how many coefficients it has: the height of F and U. */
  private first: i32 = 0;
  private count: i32 = 0;
  private height: i32 = 0;
  /** By power of the widening. */
  private readonly b: Vector[] = [];
  private readonly f: Vector[] = [];
  private readonly weighted: Vector;
  private readonly g: Vector;
  private readonly e: Vector;
  private readonly m: Vector;
  private readonly u: Vector;
  /** C U, and U'C U. */
  private readonly cu: Vector;
  private readonly ucu: Vector;
  private readonly totals: Vector;
  /** Scratch of the shape of F, and of B. */
  private readonly tall: Vector[] = [];
  private readonly small: Vector[] = [];

  constructor(model: WorkingModel, traces: Traces) {
    super(model, traces);
    const problem = model.problem;
    const factor = problem.factors[0];
    const q = factor.q;
    this.factor = factor;
    this.q = q;
    this.local = new LocalColumns(problem);
    this.weighted = Vector.create(i64(problem.order.largest) * q);
    this.g = Vector.create(q * q);
    this.e = Vector.create(q * q);
    this.m = Vector.create(q * q);
    this.u = Vector.create(model.coefficients * q);
    this.cu = Vector.create(model.coefficients * q);
    this.ucu = Vector.create(q * q);
    this.totals = Vector.create(q);
    for (let power = 0; power < 3; power++) {
      this.b.push(Vector.create(q * q));
      this.f.push(Vector.create(model.coefficients * q));
      this.tall.push(Vector.create(model.coefficients * q));
      this.small.push(Vector.create(q * q));
    }
    addProduct(asSquare(this.g, q), asSquare(factor.root, q), transposed(asSquare(factor.root, q)));
  }

  fill(): void {
    const model = this.model;
    const order = model.problem.order;
    const dispersed = model.widening.exists;
    const once = dispersed ? this.addRows(model.weight(0, 0), 1) : Vector.none();
    const twice = dispersed ? this.addRows(once, 2) : Vector.none();
    for (let group = 0; group < order.groups; group++) {
      this.select(group);
      this.addEffects();
      if (!dispersed) continue;
      this.gather(1, once);
      this.gather(2, twice);
      this.addDispersion();
    }
    for (let k = 0; k < model.parameters; k++) mirror(this.traces.loss(k), model.coefficients);
  }

  writeBends(changes: Vector, count: i32, target: Vector): void {
    const q = this.q;
    const factor = this.factor;
    const matrices = Vector.create(count * q * q);
    for (let m = 0; m < count; m++) {
      const matrix = matrices.from(m * q * q);
      for (let k = 0; k < factor.entries; k++)
        matrix[factor.row[k] + factor.column[k] * q] = changes[k + m * this.model.parameters];
      mirror(matrix, q);
    }
    const middle = this.ucu;
    for (let group = 0; group < this.model.problem.order.groups; group++) {
      this.select(group);
      middle.fill(0, q * q);
      for (let at = 0; at < count * q * q; at += q * q) {
        const change = asSquare(matrices.from(at), q);
        this.small[0].fill(0, q * q);
        addProduct(asSquare(this.small[0], q), change, asSquare(this.m, q));
        addProduct(asSquare(middle, q), asSquare(this.small[0], q), change);
      }
      this.times(this.cu, this.u, this.height, middle, false);
      for (let at = 0; at < q * this.height; at += this.height)
        this.addOuter(target, 1, this.u.from(at), this.cu.from(at));
    }
    mirror(target, this.model.coefficients);
  }

  /** Finds a group's E, M and U. */
  private select(group: i32): void {
    const model = this.model;
    const starts = model.problem.order.starts;
    this.first = starts[group];
    this.count = starts[group + 1] - this.first;
    this.local.select(group);
    this.height = this.local.size;
    while (this.height > 0 && this.local.index[this.height - 1] >= model.coefficients) this.height--;
    this.gather(0, model.weight(0, 0));
    if (model.parts > 1) this.addColumns(1, model.weight(0, 1), this.f[0]);
    this.invertShifted();
    this.times(this.m, this.e, this.q, this.b[0], false);
    this.times(this.u, this.f[0], this.height, this.e, true);
  }

  private gather(power: i32, weights: Vector): void {
    const q = this.q;
    const count = this.count;
    this.f[power].fill(0, this.height * q);
    this.addColumns(0, weights, this.f[power]);
    const b = this.b[power];
    for (let j = 0; j < q; j++) {
      for (let i = j; i < q; i++)
        b[i + j * q] = b[j + i * q] = dot(this.weighted.from(j * count), this.effect(i), count);
    }
  }

  /** target += X' diag(weights) Z over a block's columns. */
  private addColumns(block: i32, weights: Vector, target: Vector): void {
    const count = this.count;
    for (let a = 0; a < this.q; a++)
      multiply(this.weighted.from(a * count), weights.from(this.first), this.effect(a), count);
    this.local.addTransposed(block, this.first, count, this.weighted, this.q, target, this.height);
  }


  @inline private effect(a: i32): Vector {
    return this.factor.effect(a).from(this.first);
  }

  private addEffects(): void {
    const q = this.q;
    const height = this.height;
    const factor = this.factor;
    const traces = this.traces;
    const size = this.model.parameters;
    const m = this.m;
    this.timesCovariance(this.u, this.cu);
    this.cross(this.ucu, this.u, this.cu);
    for (let a = 0; a < q; a++) this.totals[a] = dot(this.model.scores[0].from(this.first), this.effect(a), this.count);
    for (let k = 0; k < factor.entries; k++) {
      const a = factor.row[k];
      const b = factor.column[k];
      const copies = a == b ? 1.0 : 2.0;
      traces.expected.add(k, copies * m[a + b * q]);
      traces.observed.add(k, copies * this.totals[a] * this.totals[b]);
      this.addOuter(traces.loss(k), copies, this.u.from(a * height), this.u.from(b * height));
      for (let l = 0; l <= k; l++) {
        traces.products.add(k + l * size, this.sandwich(k, l, m));
        traces.absorbed.add(k + l * size, this.sandwich(k, l, this.ucu));
      }
    }
  }

  /** With K = F R, V^-1 X is W (X - Z K'), and J = F1 - K B1 is its product with Z and the widening. */
  private addDispersion(): void {
    const q = this.q;
    const height = this.height;
    const traces = this.traces;
    const size = this.model.parameters;
    const last = size - 1;
    const k = this.tall[0];
    const j = this.tall[1];
    const other = this.tall[2];
    const r = this.small[0];
    const half = this.small[1];
    const whole = this.small[2];
    this.times(r, this.g, q, this.e, false);
    this.times(k, this.f[0], height, r, false);
    this.times(other, k, height, this.b[1], false);
    j.copy(this.f[1], height * q);
    addScaled(j, -1, other, height * q);
    addScaled(this.f[1], 1, j, height * q);
    for (let a = 0; a < q; a++) this.addOuter(traces.loss(last), -1, k.from(a * height), this.f[1].from(a * height));
    traces.expected.add(last, -dot(r, this.b[1], q * q));

    this.times(half, r, q, this.b[1], false);
    this.times(whole, half, q, r, false);
    traces.products.add(last * (size + 1), dot(whole, this.b[1], q * q) - 2 * dot(r, this.b[2], q * q));
    this.times(half, this.e, q, this.b[1], false);
    this.times(whole, half, q, this.e, true);
    this.addEntries(traces.products.from(last), whole);

    this.cross(half, j, this.cu);
    this.times(whole, this.e, q, half, false);
    this.addEntries(traces.absorbed.from(last), whole);
    this.timesCovariance(j, other);
    this.cross(half, j, other);
    this.timesCovariance(k, other);
    this.cross(whole, k, other);
    const both = 2 * dot(other, this.f[2], height * q) - dot(whole, this.b[2], q * q);
    traces.absorbed.add(last * (size + 1), -both - dot(half, r, q * q));
  }

  /** Adds tr(G_k Y) for each entry k along a row of a matrix over the parameters. */
  private addEntries(row: Vector, y: Vector): void {
    const factor = this.factor;
    for (let k = 0; k < factor.entries; k++) {
      const a = factor.row[k];
      const b = factor.column[k];
      row.add(k * this.model.parameters, y[a + b * this.q] + (a == b ? 0 : y[b + a * this.q]));
    }
  }

  /** tr(G_k M G_l Y), for a symmetric Y. */
  @inline private sandwich(k: i32, l: i32, y: Vector): f64 {
    const m = this.m;
    const a = this.factor.row[k];
    const b = this.factor.column[k];
    const c = this.factor.row[l] * this.q;
    const d = this.factor.column[l] * this.q;
    const all = m[b + c] * y[a + d] + m[b + d] * y[a + c] + m[a + c] * y[b + d] + m[a + d] * y[b + c];
    return all * (a == b ? 0.5 : 1) * (c == d ? 0.5 : 1);
  }

  /** E by Gauss-Jordan elimination. As I - B R it would be lost to rounding beside large counts. */
  private invertShifted(): void {
    const q = this.q;
    const e = this.e;
    const a = this.small[0];
    this.times(a, this.b[0], q, this.g, false);
    e.fill(0, q * q);
    for (let j = 0; j < q; j++) a.add(j * (q + 1), (e[j * (q + 1)] = 1));
    for (let j = 0; j < q; j++) {
      // Adding the column with the largest entry serves as well as a swap.
      let best = j;
      for (let i = j + 1; i < q; i++) if (abs(a[j + i * q]) > abs(a[j + best * q])) best = i;
      if (best > j) this.addColumn(j, copysign(1.0, a[j + best * q] * a[j * (q + 1)]), best);
      const inverse = 1 / a[j * (q + 1)];
      for (let i = j * q; i < (j + 1) * q; i++) {
        a[i] *= inverse;
        e[i] *= inverse;
      }
      for (let i = 0; i < q; i++) if (i != j) this.addColumn(i, -a[j + i * q], j);
    }
  }

  private addColumn(target: i32, multiple: f64, source: i32): void {
    const q = this.q;
    addScaled(this.small[0].from(target * q), multiple, this.small[0].from(source * q), q);
    addScaled(this.e.from(target * q), multiple, this.e.from(source * q), q);
  }

  /** target = A S or A S', for A of q columns and S square. These are too small for the blocked product to pay. */
  @inline private times(target: Vector, a: Vector, rows: i32, s: Vector, transpose: bool): void {
    const q = this.q;
    for (let j = 0; j < q; j++) {
      for (let i = 0; i < rows; i++) {
        let total = 0.0;
        for (let k = 0; k < q; k++) total += a[i + k * rows] * s[transpose ? j + k * q : k + j * q];
        target[i + j * rows] = total;
      }
    }
  }

  /** target = A'B, for two of the shape of F. */
  private cross(target: Vector, a: Vector, b: Vector): void {
    const q = this.q;
    const height = this.height;
    for (let j = 0; j < q; j++)
      for (let i = 0; i < q; i++) target[i + j * q] = dot(a.from(i * height), b.from(j * height), height);
  }

  private timesCovariance(source: Vector, target: Vector): void {
    const height = this.height;
    const index = this.local.index;
    for (let j = 0; j < height; j++) {
      const line = this.model.covariance.from(index[j] * this.model.coefficients);
      for (let at = 0; at < this.q * height; at += height) {
        let total = 0.0;
        for (let i = 0; i < height; i++) total += line[index[i]] * source[at + i];
        target[at + j] = total;
      }
    }
  }

  /** The lower triangle of a matrix over the coefficients += multiple (a b' + b a') / 2. */
  private addOuter(target: Vector, multiple: f64, a: Vector, b: Vector): void {
    const index = this.local.index;
    for (let j = 0, height = this.height; j < height; j++) {
      const line = target.from(index[j] * this.model.coefficients);
      const left = 0.5 * multiple * a[j];
      const right = 0.5 * multiple * b[j];
      for (let i = j; i < height; i++) line.add(index[i], left * b[i] + right * a[i]);
    }
  }
}
