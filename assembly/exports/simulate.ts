// Simulating and refitting a range of replicates. Targets are zeroed vectors, which the replicates fill in turn.
import { mark, release } from "../core/arena";
import { Indices, Vector } from "../core/vector";
import { Input } from "../model/input";
import { addEffects } from "../model/linear";
import { Estimates } from "../predict/estimates";
import { Means } from "../predict/means";
import { Posterior } from "../predict/posterior";
import { Predictor } from "../predict/predictor";
import { Analysis } from "../simulate/analysis";
import { Resampler } from "../simulate/resampler";
import { Sampler } from "../simulate/sampler";
import { Simulator, Stream } from "../simulate/simulator";

export function createSimulator(input: Input, parameters: Vector): Simulator {
  return new Simulator(input, parameters);
}

export function holdEffects(simulator: Simulator, term: i32, effects: Vector): void {
  simulator.effects[term].hold(effects);
}

export function createSampler(posterior: Posterior): Sampler {
  return new Sampler(posterior);
}

export function linkSampler(sampler: Sampler, term: i32, places: Indices, levels: i32): void {
  sampler.link(term, places, levels);
}

export function drawReplicates(
  simulator: Simulator,
  sampler: Sampler | null,
  seed: f64,
  first: f64,
  count: i32,
  target: Vector,
): void {
  for (let r = 0; r < count; r++) {
    simulator.drawEffects(seed, first + r, Stream.Effects);
    if (sampler) sampler.draw(seed, first + r).write(simulator);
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

export function setTest(
  analysis: Analysis,
  adjusted: bool,
  smaller: Analysis | null,
  tested: Indices,
  count: i32,
  byWald: bool,
): void {
  analysis.adjusted = adjusted;
  analysis.byWald = byWald;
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
      const term = input.terms[t];
      addEffects(term, effects.from(next), input.rows, rows.predictor(term.part));
      if (marginal[t]) rows.integrate(t, false, Vector.none());
      next += input.terms[t].levels * input.terms[t].columns.length;
    }
    target.from(r * input.rows).copy(new Means(rows, null).mean, input.rows);
    release(position);
  }
}
