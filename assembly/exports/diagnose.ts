// Residuals, and the statistics that check a fit. Targets are zeroed vectors.
import { mark, release } from "../core/arena";
import { Indices, Vector } from "../core/vector";
import { RowPicker } from "../design/clusters";
import { OBSERVED } from "../diagnose/residuals";
import { CheckField, Probe, Statistics } from "../diagnose/statistics";
import { Input } from "../model/input";
import { addColumns } from "../model/linear";
import { Analysis } from "../simulate/analysis";
import { Outcome, Refit } from "../simulate/refit";
import { Simulator } from "../simulate/simulator";

export { writeResiduals } from "../diagnose/residuals";

export function createProbes(): Array<Probe> {
  return [];
}

export function addProbe(
  probes: Array<Probe>,
  kind: i32,
  size: i32,
  codes: Indices,
  numbers: Vector,
  pairs: Indices,
  pairCount: i32,
): void {
  probes.push(new Probe(kind, size, codes, numbers, pairs, pairCount));
}

/**
 * Refits one replicate's counts, or the input's own for `OBSERVED`, and fills its record. `parameters` are the fit's,
 * `size` of them. For the input's own counts it returns each row's score.
 */
export function inspectReplicate(
  simulator: Simulator,
  probes: Array<Probe>,
  nodes: i32,
  parameters: Vector,
  size: i32,
  seed: f64,
  replicate: f64,
  record: Vector,
): Vector {
  const position = mark();
  if (replicate != OBSERVED) simulator.draw(seed, replicate, simulator.input.y);
  const refit = new Refit(simulator.input, nodes, parameters, false);
  record[CheckField.Outcome] = refit.outcome;
  if (refit.outcome <= Outcome.Separated) {
    const statistics = new Statistics(refit.fit!, size);
    record[CheckField.Singular] = f64(refit.fit!.singular);
    statistics.write(probes, seed, replicate, record);
    if (replicate == OBSERVED) return statistics.scores;
  }
  release(position);
  return Vector.none();
}

/** For each level, the sum over the coefficients of the square of one Newton step's change, in standard errors. */
export function roughInfluence(
  input: Input,
  scores: Vector,
  covariance: Vector,
  size: i32,
  codes: Indices,
  levels: i32,
  target: Vector,
): void {
  for (let j = 0; j < input.parts[0].columns.length; j++) {
    const variance = covariance[j * (size + 1)];
    if (!(variance > 0)) continue;
    const position = mark();
    const leverage = Vector.create(input.rows);
    const changes = Vector.create(levels);
    addColumns(input.parts[0].columns, covariance.from(j * size), leverage);
    for (let i = 0; i < input.rows; i++) changes.add(codes[i], leverage[i] * scores[i]);
    for (let level = 0; level < levels; level++) target.add(level, (changes[level] * changes[level]) / variance);
    release(position);
  }
}

/** The analysis's record of a fit to all rows but those of one level. */
export function refitWithout(analysis: Analysis, codes: Indices, level: i32, record: Vector): void {
  const input = analysis.input;
  const position = mark();
  const rows = Indices.create(input.rows);
  let count = 0;
  for (let i = 0; i < input.rows; i++) if (codes[i] != level) rows[count++] = i;
  analysis.run(new RowPicker(input).pick(rows, count), record);
  release(position);
}
