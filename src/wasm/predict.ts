// A known model on some rows, in the engine.
import type { Design } from "../core/design.ts";
import type { Model } from "../core/model.ts";
import { PARTS } from "../core/parts.ts";
import type { PartName } from "../core/parts.ts";
import type { Engine, Pointer } from "./engine.ts";
import { withPosteriors, writePredictor } from "./posterior.ts";
import type { Past } from "./posterior.ts";

/** One term of the new rows, on the levels of the past. See `assembly/predict/links.ts`. */
export interface TermLink {
  readonly term: number;
  readonly codes: Int32Array;
  readonly coordinates?: Float64Array;
}

/** One term's fitted effects, where the past is gone. See `assembly/predict/recalled.ts`. */
export interface Recall {
  readonly term: number;
  readonly codes: Int32Array;
  readonly modes: Float64Array;
  readonly covariances: Float64Array;
  readonly shares: Float64Array;
  readonly anchors?: Float64Array;
  readonly lifts?: Float64Array;
}

export type Knowledge =
  | {
      readonly past: Past;
      readonly terms: readonly TermLink[];
      /** Whether the past has rows with the levels of every new row, and if not, how many may be without. */
      readonly complete: boolean;
      readonly mostSolves: number;
    }
  | { readonly past?: undefined; readonly terms: readonly Recall[] };

export interface ForecastPlan {
  /** On the scaled terms, with any held effects in the offsets. */
  readonly design: Design;
  /** The terms that are drawn from the population, and whether as each row's own. */
  readonly population: readonly { readonly term: number; readonly own: boolean }[];
  /** Of the terms whose scope is posterior. */
  readonly learned?: Knowledge;
  /** Of those, and of the terms that are held at their fitted effects, if there are any. */
  readonly whole?: Knowledge;
}

export interface Draws {
  readonly seed?: number;
  readonly draws?: number;
  readonly depth?: number;
  readonly onDraw?: (completed: number) => void;
}

/** Everything here is by design row, and a result is a view that is valid until the engine next allocates. */
export class EngineForecast {
  /** Whether a posterior from past rows is an approximation. */
  readonly approximate: boolean;
  /** Whether some `Knowledge` took too many solves, so that nothing can be read. */
  readonly failed: boolean;
  private readonly engine: Engine;
  private readonly count: number;
  private readonly size: number;
  private readonly rows: Pointer;
  private readonly learned: Pointer;
  private readonly whole: Pointer;

  constructor(engine: Engine, { parameters }: Model, plan: ForecastPlan, posteriors: readonly Pointer[]) {
    const { design, population, learned, whole } = plan;
    this.engine = engine;
    this.count = design.rows;
    this.size = parameters.values.length;
    this.rows = writePredictor(engine, parameters, design);
    for (const { term, own } of population) engine.kernels.integrateTerm(this.rows, term, own);
    this.learned = learned ? this.outlook(learned, posteriors[0], true) : 0;
    this.whole = whole ? this.outlook(whole, posteriors[1], false) : this.learned;
    this.failed = Boolean((learned && !this.learned) || (whole && !this.whole));
    this.approximate = this.learned !== 0 && !engine.kernels.isExact(this.learned);
  }

  /** The mean and the variance. */
  moments(): Float64Array[] {
    const { kernels } = this.engine;
    const means = kernels.createMeans(this.rows, this.learned);
    return this.views(kernels.meanValues(means, false), kernels.meanValues(means, true));
  }

  /** Those, the mean's standard error, the limits that leave `tail` on each side, and their degrees of freedom. */
  intervals(tail: number): Float64Array[] {
    const { engine } = this;
    return this.views(
      ...engine.readIndices(engine.kernels.meanIntervals(this.rows, this.learned, this.whole, tail), 6),
    );
  }

  /** The variance of a part's effects that come from the population. */
  effectVariances(part: PartName): Float64Array {
    return this.views(this.engine.kernels.effectVariances(this.rows, PARTS.indexOf(part)))[0];
  }

  /** The mean, its derivatives in the count part's predictor and the zero part's, then those in each parameter from `first`. */
  gradient(first: number): Float64Array[] {
    const { kernels } = this.engine;
    const means = kernels.createMeans(this.rows, this.learned);
    const slopes = [0, 1].map((part) => {
      const target = this.column();
      kernels.meanSlopes(means, part, target);
      return target;
    });
    const columns = Array.from({ length: this.size - first }, (_, j) =>
      kernels.meanDerivatives(means, this.engine.write(new Float64Array(this.size).fill(1, first + j, first + j + 1))),
    );
    return this.views(kernels.meanValues(means, false), ...slopes, ...columns);
  }

  /** Row by row. `event` is a `Averaged` of `assembly/predict/counts.ts`. */
  probabilities(event: number, counts: readonly number[]): Float64Array {
    const { engine } = this;
    const target = this.column(counts.length);
    engine.kernels.countProbabilities(this.rows, this.learned, event, engine.write(counts), counts.length, target);
    return engine.view(target, this.count * counts.length);
  }

  /** Of each row's own count, alone. */
  logProbabilities(): Float64Array {
    const target = this.column();
    this.engine.kernels.logProbabilities(this.rows, this.learned, target);
    return this.views(target)[0];
  }

  /** With `estimated`, they allow for the parameters. */
  countIntervals(tail: number, estimated: boolean): Float64Array[] {
    const { kernels } = this.engine;
    const [low, high] = [this.column(), this.column()];
    if (estimated) kernels.allowForParameters(this.rows, this.learned, this.whole, tail);
    kernels.countIntervals(this.rows, this.learned, tail, low, high);
    return this.views(low, high);
  }

  covariances(): Float64Array {
    const target = this.column(this.count);
    this.engine.kernels.countCovariances(this.rows, this.learned, target);
    return this.engine.view(target, this.count ** 2);
  }

  /**
   * The columns of a `Ranking` (`assembly/predict/ranking.ts`), and after `draws` joint draws, the number of rows below each
   * and then above each that `depth` of the draws reach or undercut.
   */
  ranking(tail: number, threshold: number, { seed = 0, draws = 0, depth = 0, onDraw }: Draws = {}): Float64Array[] {
    const { engine, count } = this;
    const ranking = engine.kernels.createRanking(this.rows, this.learned, tail, threshold, depth);
    let places = 0;
    for (let r = 0; r < draws; r++) {
      places = engine.kernels.drawRanks(ranking, seed, r);
      onDraw?.(r + 1);
    }
    const kept = engine.readIndices(places, 2 * count * depth);
    return [
      ...[0, 1, 2, 3].map((k) => engine.read(engine.kernels.rankingSummary(ranking) + 8 * k * count, count)),
      new Float64Array(2 * count).map((_, k) => kept[(k + 1) * depth - 1]),
    ];
  }

  /** See `logLikelihoodParts` in `assembly/predict/likelihood.ts`. */
  logLikelihood(free: readonly number[], first: number): { parts: Float64Array; codes: Int32Array; rough: boolean } {
    const { engine, count } = this;
    const [parts, codes] = [this.column(), engine.kernels.createIndices(count)];
    const rough = Boolean(engine.kernels.logLikelihoodParts(this.rows, engine.writeIndices(free), first, parts, codes));
    return { parts: engine.read(parts, count), codes: engine.readIndices(codes, count), rough };
  }

  private outlook(knowledge: Knowledge, posterior: Pointer, adopts: boolean): Pointer {
    const { engine } = this;
    const { kernels } = engine;
    if (knowledge.past) {
      let links = 0;
      for (const { term, codes, coordinates } of knowledge.terms)
        links = kernels.addLink(links, term, engine.writeIndices(codes), engine.write(coordinates));
      return kernels.createLearned(posterior, this.rows, links, knowledge.complete, knowledge.mostSolves, adopts);
    }
    const recalled = kernels.createRecalled(this.rows);
    for (const { term, codes, ...own } of knowledge.terms) {
      const [modes, covariances, shares, anchors, lifts] = [
        own.modes,
        own.covariances,
        own.shares,
        own.anchors,
        own.lifts,
      ].map((each) => engine.write(each));
      kernels.recallTerm(
        recalled,
        term,
        adopts,
        engine.writeIndices(codes),
        modes,
        covariances,
        shares,
        anchors,
        lifts,
      );
    }
    return recalled;
  }

  private column(width = 1): Pointer {
    return this.engine.kernels.createVector(this.count * width);
  }

  private views(...pointers: Pointer[]): Float64Array[] {
    return pointers.map((pointer) => this.engine.view(pointer, this.count));
  }
}

/** Undefined if the plan `failed`. */
export function withForecast<T>(model: Model, plan: ForecastPlan, read: (rows: EngineForecast) => T): T | undefined {
  return withPosteriors(model, [plan.learned?.past, plan.whole?.past], (engine, posteriors) => {
    const rows = new EngineForecast(engine, model, plan, posteriors);
    return rows.failed ? undefined : read(rows);
  });
}
