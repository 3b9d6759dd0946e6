// Simulating and refitting a range of replicates. Targets are zeroed vectors, which the replicates fill in turn.
import { mark, release } from "../core/arena";
import { Indices, Vector } from "../core/vector";
import { Input } from "../model/input";
import { Estimates } from "../predict/estimates";
import { Means } from "../predict/means";
import { Predictor } from "../predict/predictor";
import { Analysis } from "../simulate/analysis";
import { Posterior } from "../simulate/posterior";
import { Resampler } from "../simulate/resampler";
import { Simulator, Stream } from "../simulate/simulator";

export function createSimulator(input: Input, parameters: Vector): Simulator {
  return new Simulator(input, parameters);
}

export function setLevelEffects(simulator: Simulator, term: i32, means: Vector, covariances: Vector): void {
  simulator.effects[term].setLevels(means, covariances);
}

export function createPosteriorSampler(fitted: Simulator): Posterior {
  return new Posterior(fitted);
}

export function linkPosterior(posterior: Posterior, term: i32, places: Indices, levels: i32): void {
  posterior.link(term, places, levels);
}

export function drawReplicates(
  simulator: Simulator,
  posterior: Posterior | null,
  seed: f64,
  first: f64,
  count: i32,
  target: Vector,
): void {
  for (let r = 0; r < count; r++) {
    simulator.drawEffects(seed, first + r, Stream.Effects);
    if (posterior) posterior.draw(seed, first + r, simulator);
    simulator.drawCounts(seed, first + r, target.from(r * simulator.input.rows));
  }
}

export function createResampler(input: Input, codes: Indices, groups: i32, inside: Indices): Resampler {
  return new Resampler(input, codes, groups, inside);
}

export function takeGroups(resampler: Resampler, picks: Indices, count: i32): Input {
  return resampler.take(picks, count);
}

export function createAnalysis(input: Input, nodes: i32, start: Vector, size: i32, errors: bool): Analysis {
  return new Analysis(input, nodes, start, size, errors);
}

export function setTest(analysis: Analysis, smaller: Analysis | null, tested: Indices, count: i32): void {
  analysis.smaller = smaller;
  analysis.tested = tested;
  analysis.testedCount = count;
}

export function refitSimulated(
  analysis: Analysis,
  simulator: Simulator,
  seed: f64,
  first: f64,
  count: i32,
  target: Vector,
): void {
  const counts = analysis.shareCounts();
  const position = mark();
  for (let r = 0; r < count; r++) {
    simulator.draw(seed, first + r, counts);
    analysis.run(analysis.input, target.from(r * analysis.width));
    release(position);
  }
}

export function refitResampled(
  analysis: Analysis,
  resampler: Resampler,
  seed: f64,
  first: f64,
  count: i32,
  target: Vector,
): void {
  const position = mark();
  for (let r = 0; r < count; r++) {
    analysis.run(resampler.draw(seed, first + r), target.from(r * analysis.width));
    release(position);
  }
}

/**
 * Each row's mean under each of `count` sets of `size` parameters. Term t is integrated over the population, and has one
 * level, if `marginal[t]`. `effects` holds the effects of each term in turn.
 */
export function replicateMeans(
  input: Input,
  parameters: Vector,
  size: i32,
  count: i32,
  effects: Vector,
  marginal: Indices,
  target: Vector,
): void {
  const position = mark();
  for (let r = 0; r < count; r++) {
    const estimates = new Estimates(input, parameters.from(r * size), Vector.none(), Vector.none());
    const rows = new Predictor(input, estimates);
    for (let t = 0, next = 0; t < input.terms.length; t++) {
      rows.addTerm(
        effects.from(next),
        marginal[t] ? estimates.matrix(t, estimates.values) : Vector.none(),
        Indices.none(),
      );
      next += input.terms[t].levels * input.terms[t].columns.length;
    }
    target.from(r * input.rows).copy(new Means(rows, null).mean, input.rows);
    release(position);
  }
}
