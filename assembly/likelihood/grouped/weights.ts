// Posterior weights on the nodes of a rule.
import { add, atLeast, high, low, mul, splat, sub, total } from "../../core/lanes";
import { Vector } from "../../core/vector";
import { dot } from "../../linalg/level1";
import { asBlock, asColumn, asMatrix, transposed } from "../../linalg/matrix";
import { addProduct } from "../../linalg/product";
import { expLanes } from "../../math/exp";
import { logFast } from "../../math/log";
import { tripleDot } from "./mode";

const ONE = changetype<Vector>(memory.data<f64>([1]));

/** target += the sum of the columns of A, which is height by count. */
export function addRowSums(target: Vector, a: Vector, height: i32, count: i32): void {
  addProduct(asColumn(target, height), asMatrix(a, height, count), transposed(asBlock(ONE, 1, count, 0)));
}

/** Turns an even number of log weights into weights that sum to 1. Returns the log of what they summed to. */
export function normalise(weights: Vector, size: i32): f64 {
  let peaks = weights.pair(0);
  for (let k = 2; k < size; k += 2) peaks = atLeast(peaks, weights.pair(k));
  const peak = max(low(peaks), high(peaks));
  peaks = splat(peak);
  // Weights below exp(-200) become 0: they would only breed subnormal numbers, or meet overflowing derivatives.
  const floor = splat(-200);
  let sums = splat(0);
  for (let k = 0; k < size; k += 2) {
    const relative = sub(weights.pair(k), peaks);
    const weight = v128.andnot(expLanes(relative), f64x2.lt(relative, floor));
    weights.setPair(k, weight);
    sums = add(sums, weight);
  }
  const mass = total(sums);
  const norm = splat(1 / mass);
  for (let k = 0; k < size; k += 2) weights.setPair(k, mul(weights.pair(k), norm));
  return peak + logFast(mass);
}

/**
 * Tilts the weights so that `slope`, the derivative of the log-integrand along an axis, has mean exactly 0, as it does
 * under the true posterior. Scores are nearly multiples of it, and large ones when the data say much, so this removes most
 * of the rule's error from their means.
 */
export function balance(weights: Vector, slope: Vector, size: i32): void {
  const mean = dot(weights, slope, size);
  const variance = tripleDot(weights, slope, slope, size) - mean * mean;
  if (!(variance > 0)) return;
  const tilt = mean / variance;
  for (let k = 0; k < size; k++) weights[k] *= 1 - tilt * (slope[k] - mean);
}
