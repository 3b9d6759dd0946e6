// The statistics of one fit, alike for the data and for each replicate. Each is scaled so that its distribution depends
// little on the true parameters, which is what lets replicates from the estimates stand in for those from the truth.
import { Indices, Vector } from "../core/vector";
import { dependenceOf } from "../covariance/dependence";
import { Fit } from "../fit/fit";
import { startingShape } from "../fit/shapes";
import { Effects } from "../likelihood/crossed/effects";
import { dot } from "../linalg/level1";
import { Input } from "../model/input";
import { Simulator } from "../simulate/simulator";
import { binOf, selectRanks } from "./ranks";
import { RowFit } from "./residuals";

/** The start of a record, as `CHECK_FIELD` in `src/wasm/diagnose.ts`. A run of numbers for each probe follows. */
export const enum CheckField {
  Outcome,
  Singular,
  Dispersion,
  Zeros,
  ZerosExpected,
  ZerosVariance,
  UpperTail,
  // The estimates, in brief.
  MeanEta,
  MeanZeta,
  Phi,
  Spread,
  Shape,
  Probes,
}

/** As `PROBES` in `src/wasm/diagnose.ts`, which says what the `codes` of each are. */
export const enum ProbeKind {
  Frequencies,
  Quantiles,
  FittedMean,
  Means,
  Spreads,
  Pairs,
  Shape,
}

export class Probe {
  constructor(
    readonly kind: ProbeKind,
    readonly size: i32,
    readonly codes: Indices,
    readonly numbers: Vector,
    readonly pairs: Indices,
    readonly pairCount: i32,
  ) {}
}

/** Residuals count towards the upper tail from here. */
const TAIL_START = 2.0;
/** Residuals whose squares add up to less are the rounding of a perfect fit, and have no pattern. */
const PERFECT = 1e-3;

/** A predictor or log dispersion that runs off to infinity stops mattering long before. */
function bounded(x: f64): f64 {
  return min(max(x, -5), 5);
}

/** It allocates: make it between a `mark` and a `release`. */
@final
export class Statistics {
  /** By row: the derivative of its log-density in its predictor, nearly, and the variance of that. */
  readonly scores: Vector;
  private readonly information: Vector;
  private readonly pearson: Vector;
  /** Pearson residuals, shrunk where a row holds little information: a 1 at a tiny mean says nothing of the spread. */
  private readonly damped: Vector;
  private readonly quantiles: Vector;
  private readonly input: Input;
  private readonly fitted: Simulator;
  private readonly effects: Effects | null;

  /** `size` counts the user's parameters. */
  constructor(
    private readonly fit: Fit,
    size: i32,
  ) {
    const input = fit.problem.input;
    const values = Vector.create(size);
    fit.values(values);
    const fitted = new Simulator(input, values);
    const effects = input.terms.length > 0 ? fit.modes.effects() : null;
    for (let t = 0; t < input.terms.length; t++) {
      const source = fitted.effects[t];
      effects!.toUser(t, source.values, Vector.create(i64(source.term.levels) * source.q * source.q));
    }
    fitted.applyEffects();
    this.input = input;
    this.fitted = fitted;
    this.effects = effects;
    this.scores = Vector.create(input.rows);
    this.information = Vector.create(input.rows);
    this.pearson = Vector.create(input.rows);
    this.damped = Vector.create(input.rows);
    this.quantiles = Vector.create(input.rows);
  }

  /** Fills a zeroed record. */
  write(probes: Probe[], seed: f64, replicate: f64, record: Vector): void {
    const rows = this.input.rows;
    const row = new RowFit(this.fitted, seed, replicate);
    let expectedSquares = 0.0;
    for (let i = 0; i < rows; i++) {
      row.moveTo(i);
      const weight = row.variance > row.mean ? row.mean / row.variance : 1;
      const zero = row.probability(0);
      this.scores[i] = weight * (row.y - row.mean);
      this.information[i] = weight * weight * row.variance;
      this.pearson[i] = row.pearson;
      this.damped[i] = this.scores[i] / sqrt(1 + this.information[i]);
      expectedSquares += this.information[i] / (1 + this.information[i]);
      this.quantiles[i] = row.quantile();
      record.add(CheckField.Zeros, f64(row.y == 0));
      record.add(CheckField.ZerosExpected, zero);
      record.add(CheckField.ZerosVariance, zero * (1 - zero));
      const excess = row.y > row.mean ? max(row.normalScore(0.5) - TAIL_START, 0) : 0;
      record.add(CheckField.UpperTail, excess * excess);
    }
    this.summariseEstimates(record);
    const squares = dot(this.damped, this.damped, rows);
    record[CheckField.Dispersion] = (squares / expectedSquares) * (rows / this.freedom());
    for (let p = 0, at: i32 = CheckField.Probes; p < probes.length; at += probes[p++].size) {
      const probe = probes[p];
      const target = record.from(at);
      if (probe.kind == ProbeKind.Frequencies) {
        for (let i = 0; i < rows; i++) target.add(binOf(this.input.y[i], probe.numbers, probe.size - 1), 1);
      } else if (probe.kind == ProbeKind.Quantiles) this.orderStatistics(this.quantiles, probe, probe.size, target);
      else if (probe.kind == ProbeKind.FittedMean) this.means(this.fittedBins(probe), probe.size, target);
      else if (probe.kind == ProbeKind.Means) this.means(probe.codes, probe.size, target);
      else if (probe.kind == ProbeKind.Spreads) this.spreads(probe, target);
      else if (probe.kind == ProbeKind.Pairs) target[0] = this.correlation(probe);
      else this.shape(probe.codes[0], target);
    }
  }

  private summariseEstimates(record: Vector): void {
    const problem = this.fit.problem;
    const fitted = this.fitted;
    for (let i = 0; i < problem.rows; i++) {
      record.add(CheckField.MeanEta, bounded(fitted.fixedEta[i]) / problem.rows);
      if (fitted.zeta.exists) record.add(CheckField.MeanZeta, bounded(fitted.zeta[i]) / problem.rows);
      if (fitted.phi.exists) record.add(CheckField.Phi, bounded(fitted.phi[i]) / problem.rows);
    }
    let squares = 0.0;
    for (let c = 0; c < problem.components.length; c++) {
      const structure = problem.components[c].structure;
      const own = this.fit.x.from(problem.components[c].first);
      squares += dot(own, own, structure.roots);
      if (structure.hasShape)
        record.add(CheckField.Shape, Math.atan(own[structure.roots] - startingShape(problem.components[c])));
    }
    record[CheckField.Spread] = bounded(sqrt(squares));
  }

  /** The rows, less the coefficients, less the share of each random effect that its data have determined. */
  private freedom(): f64 {
    const problem = this.fit.problem;
    let left = f64(problem.rows - problem.coefficients);
    for (let f = 0; f < problem.factors.length; f++) {
      const q = problem.factors[f].q;
      if (dependenceOf(problem.factors[f].components[0].structure)) {
        left -= this.leverage(f);
        continue;
      }
      for (let level = 0; level < problem.factors[f].levels; level++) {
        for (let a = 0; a < q; a++) left -= 1 - this.effects!.covariance(f, level)[a * (q + 1)];
      }
    }
    return max(left, 1);
  }

  /** Correlated levels are each well determined by few rows between them, so their share is counted over the rows. */
  private leverage(f: i32): f64 {
    const component = this.fit.problem.factors[f].components[0];
    const sd = this.fit.x[component.first];
    let total = 0.0;
    for (let i = 0; i < this.input.rows; i++)
      total += min(this.information[i] * sd * sd * this.effects!.covariance(f, component.term.codes[i])[0], 1);
    return total;
  }

  private orderStatistics(values: Vector, probe: Probe, count: i32, target: Vector): void {
    const rows = this.input.rows;
    const copy = Vector.create(rows);
    copy.copy(values, rows);
    selectRanks(copy, 0, rows - 1, probe.codes, count);
    for (let k = 0; k < count; k++) target[k] = copy[probe.codes[k]];
  }

  private fittedBins(probe: Probe): Indices {
    const eta = this.fitted.eta;
    const cuts = Vector.create(probe.size);
    const bins = Indices.create(this.input.rows);
    this.orderStatistics(eta, probe, probe.size - 1, cuts);
    for (let i = 0; i < this.input.rows; i++) bins[i] = binOf(eta[i], cuts, probe.size - 1);
    return bins;
  }

  /** Each bin's score over its SD. Taking the larger of two SDs keeps extra spread from passing for a pattern. */
  private means(bins: Indices, count: i32, target: Vector): void {
    const assumed = Vector.create(count);
    const seen = Vector.create(count);
    for (let i = 0; i < this.input.rows; i++) {
      const score = this.scores[i];
      target.add(bins[i], score);
      assumed.add(bins[i], this.information[i]);
      seen.add(bins[i], score * score);
    }
    for (let b = 0; b < count; b++) target[b] /= sqrt(max(max(assumed[b], seen[b]), 1));
  }

  /** Each bin's root mean square residual, over that of all rows. */
  private spreads(probe: Probe, target: Vector): void {
    const meanSquare = max(dot(this.pearson, this.pearson, this.input.rows), PERFECT) / this.input.rows;
    const sizes = Vector.create(probe.size);
    for (let i = 0; i < this.input.rows; i++) {
      target.add(probe.codes[i], this.pearson[i] * this.pearson[i]);
      sizes.add(probe.codes[i], meanSquare);
    }
    for (let b = 0; b < probe.size; b++) target[b] = sqrt(target[b] / sizes[b]);
  }

  /** The weighted sum over pairs of cells of the product of their damped residuals, over the sum of all squares. */
  private correlation(probe: Probe): f64 {
    const rows = this.input.rows;
    const cells = probe.codes;
    let count = rows;
    let residuals = this.damped;
    if (cells.exists) {
      for (let i = 0; i < rows; i++) count = max(count, cells[i] + 1);
      const information = Vector.create(count);
      residuals = Vector.create(count);
      for (let i = 0; i < rows; i++) {
        if (cells[i] < 0) continue;
        residuals.add(cells[i], this.scores[i]);
        information.add(cells[i], this.information[i]);
      }
      for (let cell = 0; cell < count; cell++) residuals[cell] /= sqrt(1 + information[cell]);
    }
    let total = 0.0;
    for (let k = 0; k < probe.pairCount; k++)
      total += probe.numbers[k] * residuals[probe.pairs[2 * k]] * residuals[probe.pairs[2 * k + 1]];
    return total / max(dot(residuals, residuals, count), PERFECT);
  }

  /** For each effect of a term's factor: the skewness and log kurtosis of the modes, each scaled to unit variance. */
  private shape(term: i32, target: Vector): void {
    const problem = this.fit.problem;
    const factor = problem.components[term].factor;
    const f = problem.factors.indexOf(factor);
    const dependence = dependenceOf(problem.components[term].structure);
    for (let a = 0; a < factor.q; a++) {
      let count = 0.0;
      let second = 0.0;
      let third = 0.0;
      let fourth = 0.0;
      for (let level = 0; level < factor.levels; level++) {
        const variance =
          (dependence ? dependence.variance(level) : 1) - this.effects!.covariance(f, level)[a * (factor.q + 1)];
        if (variance < 1e-8) continue;
        const z = this.effects!.mode(f, level)[a] / sqrt(variance);
        count++;
        second += z * z;
        third += z * z * z;
        fourth += z * z * z * z;
      }
      target[2 * a] = (third / second) * sqrt(count / second);
      target[2 * a + 1] = Math.log((fourth * count) / (second * second));
    }
  }
}
