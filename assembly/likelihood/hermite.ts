// Gauss-Hermite rules for the standard normal, each computed on first use.
import { Vector } from "../core/vector";

export const MOST_NODES = 200;

/** Rule k takes 2 (k + 1) places, after all smaller rules. */
const TABLE = memory.data(8 * (MOST_NODES + 1) * (MOST_NODES + 2), 16);

/** The nodes x of the rule with `count` points, ascending. A spare node of no weight follows, to fill the last pair. */
@inline
export function hermiteNodes(count: i32): Vector {
  const nodes = changetype<Vector>(TABLE).from(count * (count + 1));
  if (nodes[2 * count + 1] == 0) compute(count, nodes, nodes.from(count + 1));
  return nodes;
}

/** log w + x^2 / 2, so that the integral of f / sqrt(2 pi) is about the sum of f(x) times the exponentials of these. */
@inline
export function hermiteLogWeights(count: i32): Vector {
  return hermiteNodes(count).from(count + 1);
}

/**
 * Newton's method on the orthonormal polynomial p_n, from above its largest root. Dividing out the roots already found
 * (Maehly) makes each search approach the next root from above, where it cannot fail. Then w = 1 / p_n'(x)^2.
 */
function compute(count: i32, nodes: Vector, logWeights: Vector): void {
  let x = 2 * sqrt(f64(count));
  for (let k = count - 1; 2 * k + 1 >= count; k--) {
    let slope = 0.0;
    for (let step = Infinity; abs(step) > 1e-14; x -= step) {
      let value = 1.0;
      let before = 0.0;
      for (let n = 0; n < count; n++) {
        const next = (x * value - sqrt(f64(n)) * before) / sqrt(f64(n + 1));
        before = value;
        value = next;
      }
      slope = sqrt(f64(count)) * before;
      let found = 0.0;
      for (let j = k + 1; j < count; j++) found += 1 / (x - nodes[j]);
      step = value / (slope - found * value);
    }
    const logWeight = 0.5 * x * x - 2 * Math.log(abs(slope));
    nodes[count - 1 - k] = -x;
    nodes[k] = x;
    logWeights[count - 1 - k] = logWeight;
    logWeights[k] = logWeight;
    x -= 1 / sqrt(f64(count));
  }
  logWeights[count] = -1e300;
}
