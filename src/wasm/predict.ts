// A known model on some rows, in the engine.
import { join } from "../core/arrays.ts";
import type { Design } from "../core/design.ts";
import { rowLimits } from "../core/estimable.ts";
import type { Model } from "../core/model.ts";
import { scaledCovariance, scaleTerms, workingValues } from "../core/scaled.ts";
import type { Engine, Pointer } from "./engine.ts";
import { writeInput } from "./input.ts";

/** What one random term adds to the predictors, level by level. Anything absent is zeros. */
export interface TermPart {
  readonly means?: Float64Array;
  readonly covariances?: Float64Array;
  /** 1 at each level whose covariance matrix is the population's. */
  readonly fresh?: Int32Array;
  /** The uncertainty in `means`, for want of past rows. */
  readonly doubts?: Float64Array;
}

export interface Rows {
  readonly design: Design;
  readonly terms: readonly TermPart[];
}

/** The rows from which effects are learned. */
export interface Past extends Rows {
  /** By term: for each level of the new rows, its place among the levels here, or -1. */
  readonly places: readonly Int32Array[];
  /** By term: 1 if its effects are integrated over, and 0 if they are held at `means`. */
  readonly free: readonly number[];
}

/** Everything here is by design row, and a result is a view that is valid until the engine next allocates. */
export class EngineForecast {
  /** Whether the posterior is an approximation. */
  readonly approximate: boolean = false;
  private readonly engine: Engine;
  private readonly model: Model;
  private readonly rows: Rows;
  private readonly next: Pointer;
  private readonly past: Pointer = 0;
  private readonly links: Pointer = 0;
  private readonly posterior: Pointer = 0;
  private estimates: Pointer = 0;

  constructor(engine: Engine, model: Model, rows: Rows, past?: Past) {
    const { kernels } = engine;
    this.engine = engine;
    this.model = model;
    this.rows = rows;
    this.next = this.predictor(rows);
    if (!past) return;
    this.past = this.predictor(past);
    this.links = kernels.linkRows(this.past, this.next, engine.writeIndices(join(Int32Array, past.places)));
    if (!past.free.includes(1)) return;
    this.posterior = kernels.createPosterior(this.past, this.next, this.links, engine.writeIndices(past.free));
    this.approximate = !kernels.posteriorIsExact(this.posterior);
  }

  /** The mean, the variance, the mean's standard error, and the ends of an interval of `z` of those. */
  means(z: number): Float64Array[] {
    const { kernels } = this.engine;
    const means = kernels.createMeans(this.next, this.posterior);
    const joint = this.past && kernels.createJoint(this.past, this.next, this.links);
    let doubt = joint && kernels.jointVariance(joint);
    this.rows.terms.forEach(({ doubts }, term) => {
      if (doubts) kernels.addTermVariances(this.next, term, this.engine.write(doubts), (doubt ||= this.column()));
    });
    const [error, low, high] = [this.column(), this.column(), this.column()];
    kernels.meanIntervals(means, z, joint, doubt, error, low, high);
    return this.views(kernels.meanValues(means, false), kernels.meanValues(means, true), error, low, high);
  }

  /** The mean, its derivatives in the count part's predictor and the zero part's, then those in each parameter from `first`. */
  gradient(first: number): Float64Array[] {
    const { kernels } = this.engine;
    const { values } = this.model.parameters;
    const means = kernels.createMeans(this.next, this.posterior);
    const slopes = [false, true].map((zeroPart) => {
      const target = this.column();
      kernels.meanSlopes(means, zeroPart, target);
      return target;
    });
    const columns = Array.from(values.subarray(first), (_, j) => {
      const direction = this.engine.write(values.map((_value, k) => Number(k === first + j)));
      const target = this.column();
      kernels.meanDerivatives(means, direction, this.rows.design.rows, target);
      return target;
    });
    return this.views(kernels.meanValues(means, false), ...slopes, ...columns);
  }

  /** Row by row. `event` is a `Quantity` of `assembly/predict/counts.ts`. */
  probabilities(event: number, counts: readonly number[]): Float64Array {
    const { engine } = this;
    const target = this.column(counts.length);
    engine.kernels.countProbabilities(this.next, this.posterior, event, engine.write(counts), counts.length, target);
    return engine.view(target, this.rows.design.rows * counts.length);
  }

  countIntervals(tail: number): Float64Array[] {
    const [low, high] = [this.column(), this.column()];
    this.engine.kernels.countIntervals(this.next, this.posterior, tail, low, high);
    return this.views(low, high);
  }

  covariances(): Float64Array {
    const { rows } = this.rows.design;
    const target = this.column(rows);
    this.engine.kernels.countCovariances(this.next, target);
    return this.engine.view(target, rows * rows);
  }

  /** See `logLikelihoodParts` in `assembly/predict/likelihood.ts`. */
  logLikelihood(free: readonly number[], first: number): { parts: Float64Array; codes: Int32Array; rough: boolean } {
    const { engine } = this;
    const { rows } = this.rows.design;
    const [parts, codes] = [this.column(), engine.kernels.createIndices(rows)];
    const rough = Boolean(engine.kernels.logLikelihoodParts(this.next, engine.writeIndices(free), first, parts, codes));
    return { parts: engine.read(parts, rows), codes: engine.readIndices(codes, rows), rough };
  }

  private predictor({ design, terms }: Rows): Pointer {
    const { engine } = this;
    const { model } = this;
    const input = writeInput(engine, scaleTerms(model, design));
    this.estimates ||= engine.kernels.createEstimates(
      input,
      engine.write(workingValues(model)),
      engine.write(scaledCovariance(model)),
      engine.write(model.parameters.scaled?.basis),
    );
    const [countLimits, zeroLimits] = rowLimits(model.parameters, design).map((limits) => engine.write(limits));
    const rows = engine.kernels.createPredictor(input, this.estimates, countLimits ?? 0, zeroLimits ?? 0);
    for (const { means, covariances, fresh } of terms) {
      engine.kernels.addPredictorTerm(rows, engine.write(means), engine.write(covariances), engine.writeIndices(fresh));
    }
    return rows;
  }

  private column(width = 1): Pointer {
    return this.engine.kernels.createVector(this.rows.design.rows * width);
  }

  private views(...pointers: Pointer[]): Float64Array[] {
    return pointers.map((pointer) => this.engine.view(pointer, this.rows.design.rows));
  }
}
