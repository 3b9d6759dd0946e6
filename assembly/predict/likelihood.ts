import { mark, release } from "../core/arena";
import { Indices, Vector } from "../core/vector";
import { Clusters } from "../design/clusters";
import { AUTOMATIC } from "../likelihood/accuracy";
import { chooseLikelihood } from "../likelihood/choose";
import { Method } from "../likelihood/likelihood";
import { entry } from "../model/linear";
import { Predictor } from "./predictor";
import { Reduced } from "./reduced";

/**
 * The log-likelihood of the rows from `first` on, given those before, with the terms marked in `free` integrated out. It is
 * written in parts that add up to it: each cluster's at its last row. `codes` gets the cluster of every row. Returns
 * whether some integral was an approximation, or ran out of nodes.
 */
export function logLikelihoodParts(rows: Predictor, free: Indices, first: i32, parts: Vector, codes: Indices): bool {
  const input = rows.input;
  const reduced = new Reduced(rows, free);
  const independent = reduced.input.terms.length == 0;
  for (let i = first; i < input.rows; i++) {
    codes[i] = i;
    if (!independent && !rows.atLimit(i)) continue;
    const own = rows.distribution(i).logPmf(input.y[i]);
    parts[i] = isNaN(rows.eta[i]) ? NaN : entry(input.weights, i) * own;
  }
  if (independent) return false;
  const clusters = new Clusters(reduced.input);
  codes.copy(clusters.codes, input.rows);
  let approximate = false;
  for (let c = 0; c < clusters.count; c++) {
    const members = clusters.rows(c);
    const size = clusters.size(c);
    let earlier = 0;
    while (earlier < size && members[earlier] < first) earlier++;
    for (let count = size; earlier < size && count > 0; count = count == size ? earlier : 0) {
      const position = mark();
      const problem = reduced.problem(clusters.leading(c, count));
      const likelihood = chooseLikelihood(problem, AUTOMATIC);
      likelihood.tolerance = 1e-7;
      const value = likelihood.evaluate(reduced.x, Vector.create(problem.size)) + likelihood.remainder();
      parts.add(members[size - 1], count == size ? value : -value);
      const method = likelihood.method;
      approximate =
        approximate || !(method == Method.Quadrature || method == Method.NestedQuadrature || method == Method.Filter);
      approximate = approximate || likelihood.accuracy.error > 1e-6 * max(1, 0.01 * abs(value));
      release(position);
    }
  }
  return approximate;
}
