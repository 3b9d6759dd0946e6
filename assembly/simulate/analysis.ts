// What is done with each replicate's counts, and the record that is kept of it.
import { Indices, Vector } from "../core/vector";
import { Basis } from "../design/basis";
import { RowOrder } from "../design/order";
import { Fit } from "../fit/fit";
import { Separation } from "../fit/separation";
import { Adjustment } from "../inference/adjustment";
import { coefficientGradients } from "../inference/gradients";
import { Pivot, Pivots } from "../inference/pivots";
import { SmoothTests } from "../inference/smooth-test";
import { JointTest } from "../inference/uncertainty";
import { factor, forwardSolve } from "../linalg/cholesky";
import { dot } from "../linalg/level1";
import { normalQuantile } from "../math/normal";
import { Column, Input } from "../model/input";
import { Outcome, Refit } from "./refit";

/** The start of a record. Then come the values, limits, variances and any pivots of the user's parameters. */
const enum RefitField {
  Outcome,
  Singular,
  Statistic,
  /** The F distribution's second degrees of freedom. The statistic is then F times the first. */
  DenominatorDf,
  Values,
}

/** A column that adds less than this share to a linear combination is there by rounding. */
const NEGLIGIBLE = 1e-7;
/** A larger model that fits worse by more than this, in the statistic, has missed its maximum. */
const MISSED = 0.1;

function norm(column: Column): f64 {
  return sqrt(dot(column.values, column.values, column.length));
}

function aliasedIn(columns: Column[], rows: i32): Indices {
  return new Basis(columns, new RowOrder(rows, Indices.none(), 0), Vector.none(), false).aliased;
}

/** Puts NaN in `marks` for each coefficient that is tangled in an alias of `basis`, other than the `known` aliases. */
function markAliases(basis: Basis, known: Indices, marks: Vector): void {
  const columns = basis.columns;
  for (let j = 0; j < columns.length; j++) {
    if (!basis.aliased[j] || known[j]) continue;
    const direction = Vector.create(columns.length);
    const least = NEGLIGIBLE * norm(columns[j]);
    basis.alias(j, direction);
    for (let k = 0; k < columns.length; k++) if (k == j || abs(direction[k]) * norm(columns[k]) > least) marks[k] = NaN;
  }
}

/** Sets the limit of each diverging coefficient: an infinity, or NaN for a difference of two that diverge. */
function markDiverging(fit: Fit, b: i32, separation: Separation, limits: Vector): void {
  const block = fit.problem.blocks[b];
  const columns = block.basis.columns;
  const marks = Vector.create(columns.length);
  const heading = Vector.create(columns.length);
  markAliases(separation.basis, block.basis.aliased, marks);
  separation.heading(heading);
  let fastest = 0.0;
  for (let j = 0; j < columns.length; j++) fastest = max(fastest, abs((heading[j] *= norm(columns[j]))));
  for (let j = 0; j < columns.length; j++) {
    if (isNaN(marks[j])) limits.add(j, abs(heading[j]) > 1e-4 * fastest ? heading[j] * Infinity : NaN);
  }
}

/** A dispersion at a limit, which is the last coefficient, and those of the count part that have drifted with it. */
function markLimit(fit: Fit, values: Vector, limits: Vector): void {
  const problem = fit.problem;
  const phi = problem.layout.coefficients - 1;
  limits[phi] = values[phi] * Infinity;
  if (values[phi] * problem.family.widens < 0 || problem.family.looseDrift == 0) return;
  const block = problem.blocks[0];
  const constant = Vector.create(block.x.size);
  const shares = Vector.create(block.basis.columns.length);
  block.addConstant(1, constant);
  block.basis.toUser(constant, shares);
  for (let j = 0; j < block.basis.columns.length; j++) if (nearest(shares[j]) == 1) limits.add(j, limits[phi]);
}

/** A model to refit, and optionally a test of it. */
@final
export class Analysis {
  /** A smaller model on the same rows, for a likelihood-ratio test. That stands in for a Wald test of an infinite estimate. */
  smaller: Analysis | null = null;
  /** The coefficients under test, and whether the test is Wald's. */
  tested: Indices = Indices.none();
  testedCount: i32 = 0;
  byWald: bool = false;
  /** The smooth under test in their place, or -1. */
  smooth: i32 = -1;
  /** Whether errors and tests allow for the variances being estimated. */
  adjusted: bool = false;
  /** By part, the columns that are aliased whatever the counts. */
  private readonly aliased: Indices[] = [];

  /** `size` counts the user's parameters, and `start` holds some to start from, or is absent. */
  constructor(
    readonly input: Input,
    private readonly nodes: i32,
    private readonly start: Vector,
    private readonly size: i32,
    private readonly errors: bool,
  ) {
    for (let p = 0; p < input.parts.length; p++) this.aliased.push(aliasedIn(input.parts[p].columns, input.rows));
  }

  get width(): i32 {
    return RefitField.Values + (3 + (this.pivots ? Pivot.Count : 0)) * this.size;
  }

  private get pivots(): bool {
    return this.adjusted && this.testedCount == 0;
  }

  /** Makes both models read their counts from one vector, and returns it. */
  shareCounts(): Vector {
    const counts = Vector.create(this.input.rows);
    this.input.y = counts;
    if (this.smaller) this.smaller!.input.y = counts;
    return counts;
  }

  /** Fits `input`, which is this analysis's own or a resample of it, and fills a zeroed record. It allocates. */
  run(input: Input, record: Vector): void {
    const refit = new Refit(input, this.nodes, this.start, this.errors);
    record[RefitField.Outcome] = refit.outcome;
    record[RefitField.Statistic] = NaN;
    record[RefitField.DenominatorDf] = Infinity;
    if (refit.outcome > Outcome.Separated) return;
    const fit = refit.fit!;
    const size = this.size;
    const values = record.from(RefitField.Values);
    const limits = values.from(size);
    record[RefitField.Singular] = f64(fit.singular);
    fit.values(values);
    this.findLimits(refit, values, limits);
    // The adjustment comes first: it needs the problem as the fit left it.
    const adjustment = this.adjusted ? new Adjustment(fit, input.terms.length > 0 ? fit.modes.effects() : null) : null;
    if (this.smaller && !this.byWald) this.compare(fit, this.smaller!, record);
    if (!this.errors) return;
    const covariance = Vector.create(size * size);
    if (adjustment) adjustment.toUser(covariance);
    else fit.covariance(covariance);
    for (let j = 0; j < size; j++) limits[size + j] = covariance[j * (size + 1)];
    if (this.pivots) new Pivots(adjustment!, limits.from(2 * size)).fill();
    if (this.testedCount == 0) return;
    if (this.smooth >= 0) {
      const z = normalQuantile(0.5 * new SmoothTests(fit, adjustment).pValue(this.smooth));
      record[RefitField.Statistic] = z * z;
      return;
    }
    if (this.byWald) record[RefitField.Statistic] = this.wald(values, limits, covariance);
    const standsIn = this.byWald && refit.outcome == Outcome.Separated && isNaN(record[RefitField.Statistic]);
    if (standsIn) this.compare(fit, this.smaller!, record);
    if (adjustment) this.adjustTest(adjustment, this.byWald && !standsIn, record);
  }

  private adjustTest(adjustment: Adjustment, isWald: bool, record: Vector): void {
    const n = adjustment.problem.coefficients;
    const all = coefficientGradients(adjustment.problem);
    const gradients = Vector.create(n * this.testedCount);
    let count = 0;
    for (let k = 0; k < this.testedCount; k++) {
      const own = all.from(this.tested[k] * n);
      if (dot(own, own, n) > 0) gradients.from(n * count++).copy(own, n);
    }
    const test = new JointTest(adjustment.uncertainty.along(gradients, count));
    const statistic = record[RefitField.Statistic];
    record[RefitField.Statistic] = test.fValue(isWald ? statistic : test.fromDeviance(statistic), 1);
    record[RefitField.DenominatorDf] = test.denominatorDf;
  }

  /** What must be added to each finite value to make it the estimate: 0, an infinity, or NaN where there is none. */
  private findLimits(refit: Refit, values: Vector, limits: Vector): void {
    const fit = refit.fit!;
    let first = 0;
    for (let b = 0; b < this.aliased.length; b++) {
      const basis = fit.problem.blocks[b].basis;
      const separation = refit.separations[b];
      markAliases(basis, this.aliased[b], limits.from(first));
      if (separation) markDiverging(fit, b, separation, limits.from(first));
      for (let j = 0; j < basis.columns.length; j++) if (basis.aliased[j]) limits[first + j] = NaN;
      first += basis.columns.length;
    }
    if (fit.atLimit) markLimit(fit, values, limits);
  }

  private compare(fit: Fit, smaller: Analysis, record: Vector): void {
    const refit = new Refit(smaller.input, smaller.nodes, smaller.start, false);
    const statistic = refit.outcome > Outcome.Separated ? NaN : 2 * (fit.logLik - refit.fit!.logLik);
    if (statistic > -MISSED) record[RefitField.Statistic] = max(statistic, 0);
    else if (!this.byWald) record[RefitField.Outcome] = max(refit.outcome, Outcome.NotConverged);
  }

  /** b' V^-1 b over the tested parameters; NaN if one of them has no finite estimate. */
  private wald(values: Vector, limits: Vector, covariance: Vector): f64 {
    const tested = this.tested;
    const count = this.testedCount;
    const b = Vector.create(count);
    const v = Vector.create(count * count);
    for (let j = 0; j < count; j++) {
      if (limits[tested[j]] != 0) return NaN;
      b[j] = values[tested[j]];
      for (let k = 0; k < count; k++) v[k + j * count] = covariance[tested[k] + tested[j] * this.size];
    }
    if (!factor(v, count, count)) return NaN;
    forwardSolve(v, count, count, b);
    return dot(b, b, count);
  }
}
