// Gauss-Hermite rules for the standard normal, each computed on first use.
import { Vector } from "../core/vector";

export const MOST_NODES = 200;
/**
 * Past an SD of 4, a group of zeros has an edge that is too sharp for any of them. The one rule beyond is therefore the
 * trapezoid, which spends no nodes on the far tails and is three times as dense.
 */
export const EVEN_NODES = 600;
const EVEN_STEP = 0.07;

/** Rule k takes 2 (k + 1) places, after all smaller rules. */
const TABLE = memory.data(8 * (MOST_NODES + 1) * (MOST_NODES + 2) + 16 * (EVEN_NODES + 1), 16);

/** The nodes x of the rule with `count` points, ascending. A spare node of no weight follows, to fill the last pair. */
@inline
export function hermiteNodes(count: i32): Vector {
  const place = min(count, MOST_NODES + 1);
  const nodes = changetype<Vector>(TABLE).from(place * (place + 1));
  if (nodes[2 * count + 1] == 0) compute(count, nodes, nodes.from(count + 1));
  return nodes;
}

/** log w + x^2 / 2, so that the integral of f / sqrt(2 pi) is about the sum of f(x) times the exponentials of these. */
@inline
export function hermiteLogWeights(count: i32): Vector {
  return hermiteNodes(count).from(count + 1);
}

function compute(count: i32, nodes: Vector, logWeights: Vector): void {
  if (count == EVEN_NODES) {
    for (let k = 0; k < count; k++) nodes[k] = EVEN_STEP * (k - 0.5 * (count - 1));
    logWeights.fill(Math.log(EVEN_STEP / sqrt(2 * Math.PI)), count);
  } else findRoots(count, nodes, logWeights);
  logWeights[count] = -1e300;
}

/**
 * Newton's method on the orthonormal polynomial p_n, from above its largest root. Dividing out the roots already found
 * (Maehly) makes each search approach the next root from above, where it cannot fail. Then w = 1 / p_n'(x)^2.
 */
function findRoots(count: i32, nodes: Vector, logWeights: Vector): void {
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
}
