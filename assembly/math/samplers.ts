// Exact samplers, each at a cost that does not grow with its mean.
import { expFast } from "./exp";
import { logFast } from "./log";
import { Random } from "./random";
import { binomialDrop, binomialPeak, devianceTerm, logPoisson } from "./saddle";

/** Below this mean, counts are drawn by inversion; from it on, by transformed rejection (Hörmann, 1993). */
const REJECTION_MEAN = 10.0;

/** Inversion for a distribution with P(0) = first and P(k) / P(k - 1) = slope / k - offset. */
function invert(random: Random, first: f64, slope: f64, offset: f64, most: f64): f64 {
  while (true) {
    let rest = random.uniform();
    let probability = first;
    // Rounding can leave a sliver of `rest` beyond the last count; that draw starts again.
    for (let k = 0.0; k <= most; k++) {
      rest -= probability;
      if (rest <= 0) return k;
      probability *= slope / (k + 1) - offset;
    }
  }
}

export function samplePoisson(random: Random, mean: f64): f64 {
  if (mean < REJECTION_MEAN) return invert(random, expFast(-mean), mean, 0, 100);
  if (!isFinite(mean)) return mean;
  const b = 0.931 + 2.53 * sqrt(mean);
  const a = -0.059 + 0.02483 * b;
  const squeeze = 0.9277 - 3.6224 / (b - 2);
  while (true) {
    const u = random.uniform() - 0.5;
    const v = random.uniform();
    const edge = 0.5 - abs(u);
    const k = floor(((2 * a) / edge + b) * u + 0.43 + mean);
    if (edge >= 0.07 && v <= squeeze) return k;
    if (k < 0 || (edge < 0.013 && v > edge)) continue;
    const hat = (1.1239 + 1.1328 / (b - 3.4)) / (a / (edge * edge) + b);
    if (logFast(v * hat) <= logPoisson(k, mean)) return k;
  }
}

/** Successes in `trials`, each of probability p <= 1/2. */
export function sampleBinomial(random: Random, trials: f64, p: f64): f64 {
  if (trials == 1) return f64(random.uniform() < p);
  const q = 1 - p;
  const mean = trials * p;
  if (mean < REJECTION_MEAN) {
    return invert(random, expFast(trials * Math.log1p(-p)), ((trials + 1) * p) / q, p / q, min(trials, 100));
  }
  if (isNaN(mean)) return mean;
  const sd = sqrt(mean * q);
  const b = 1.15 + 2.53 * sd;
  const a = -0.0873 + 0.0248 * b + 0.01 * p;
  const squeeze = 0.92 - 4.2 / b;
  const mode = floor(mean + p);
  while (true) {
    const u = random.uniform() - 0.5;
    const v = random.uniform();
    const edge = 0.5 - abs(u);
    const k = floor(((2 * a) / edge + b) * u + 0.5 + mean);
    if (k < 0 || k > trials) continue;
    if (edge >= 0.07 && v <= squeeze) return k;
    const hat = ((2.83 + 5.1 / b) * sd) / (a / (edge * edge) + b);
    const atMode = binomialPeak(mode, trials) - binomialDrop(mode, trials, p, q);
    if (logFast(v * hat) <= binomialPeak(k, trials) - binomialDrop(k, trials, p, q) - atMode) return k;
  }
}

/** A gamma variable of scale 1 (Marsaglia and Tsang, 2000). */
export function sampleGamma(random: Random, shape: f64): f64 {
  if (shape < 1) return sampleGamma(random, shape + 1) * Math.exp(logFast(random.uniform()) / shape);
  if (!isFinite(shape)) return shape;
  const d = shape - 1.0 / 3;
  const c = 1 / (3 * sqrt(d));
  while (true) {
    const z = random.normal();
    const w = c * z;
    if (w <= -1) continue;
    const cube = (1 + w) * (1 + w) * (1 + w);
    const u = random.uniform();
    const square = z * z;
    if (u < 1 - 0.0331 * square * square) return d * cube;
    // The term is cube - 1 - log(cube), which would round to nothing at a huge shape.
    if (logFast(u) < 0.5 * square - d * devianceTerm(1, cube, -w * (3 + w * (3 + w)))) return d * cube;
  }
}

/** The log of a gamma variable, which at a tiny shape would itself underflow. */
export function sampleLogGamma(random: Random, shape: f64): f64 {
  return logFast(sampleGamma(random, shape + 1)) + logFast(random.uniform()) / shape;
}
