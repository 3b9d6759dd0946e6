import { add, atMost, madd, mul, splat, sub, total } from "../../core/lanes";
import { Indices } from "../../core/vector";
import { expFast, expLanes } from "../../math/exp";
import { logFast } from "../../math/log";
import { Accuracy, LAPLACE } from "../accuracy";
import { hermiteLogWeights, hermiteNodes } from "../hermite";

/** Enough for the fourth moment of a nearly normal posterior, which the Hessian needs. */
const LEAST_NODES = 8;
/** Past this total mean, Laplace is closer to the truth than rounding lets quadrature be. */
const HUGE_MEAN = 1e8;

/**
 * A Poisson group with a random intercept, which enters only through its total count S and its total mean M:
 *
 *     f(a, sigma) = log of the integral of exp(S (a + sigma u) - exp(a + sigma u)) phi(u) du,    a = log M.
 *
 * In the names of derivatives a digit counts those in a, and s is one in sigma. Under Laplace, f is the integrand's
 * maximum, and `correction` holds the log-determinant term; under quadrature that is 0.
 */
@final
export class PoissonIntegral {
  /** f - S a + S, which stays small when S is large. */
  value: f64 = 0;
  d1: f64 = 0;
  d2: f64 = 0;
  d3: f64 = 0;
  ds: f64 = 0;
  d1s: f64 = 0;
  d2s: f64 = 0;
  dss: f64 = 0;
  /** S - d1: the posterior mean of the group's total mean. */
  expected: f64 = 0;

  correction: f64 = 0;
  c1: f64 = 0;
  cs: f64 = 0;
  c11: f64 = 0;
  c1s: f64 = 0;
  css: f64 = 0;

  /** The mode of u, the total mean there, and minus the second derivative of the log-integrand. */
  mode: f64 = 0;
  mean: f64 = 0;
  precision: f64 = 0;
  error: f64 = 0;

  private readonly rules: Indices;

  constructor(
    private readonly accuracy: Accuracy,
    groups: i32,
    /** Each group's share of the error budget. */
    private readonly share: f64,
  ) {
    this.rules = Indices.create(groups);
    this.rules.fill(accuracy.initial(LEAST_NODES), groups);
  }

  integrate(group: i32, count: f64, mean: f64, sigma: f64): void {
    const accuracy = this.accuracy;
    const laplace = accuracy.nodes == LAPLACE || count > HUGE_MEAN;
    this.findMode(count, mean, sigma, laplace ? 1e-4 : 0.02);
    if (laplace) return this.laplace(count, sigma);
    const allowed = accuracy.budget * this.share + 1e-15 * this.mean;
    for (let nodes = this.rules[group]; ; this.rules[group] = nodes) {
      const peak = this.value;
      this.quadrature(count, sigma, nodes);
      const next = accuracy.refined(nodes, this.error, allowed, true);
      if (next == nodes) return;
      nodes = next;
      this.value = peak;
    }
  }

  /**
   * Halley's method for b = sigma u in sigma^2 (S - M exp(b)) = b, from the answer under a gamma prior. It needs no warm
   * start, and after a step of d its error is of the order of d^3.
   */
  @inline private findMode(count: f64, mean: f64, sigma: f64, lastStep: f64): void {
    const variance = sigma * sigma;
    const ratio = (1 + variance * count) / (1 + variance * mean);
    let b = logFast(ratio);
    let fitted = mean * ratio;
    for (let iteration = 0; iteration < 300; iteration++) {
      const data = variance * fitted;
      const slope = 1 + data;
      const residual = variance * count - data - b;
      const d = min((residual * slope) / (slope * slope + 0.5 * max(residual * data, -slope * slope)), 3);
      b += d;
      if (!(abs(d) > lastStep)) {
        fitted *= 1 + d * (1 + d * (1.0 / 2 + d * (1.0 / 6 + d * (1.0 / 24 + d * (1.0 / 120 + d * (1.0 / 720))))));
        break;
      }
      fitted = mean * expFast(b);
    }
    const mode = abs(sigma) > 1e-10 ? b / sigma : sigma * (count - fitted);
    this.mode = mode;
    this.mean = fitted;
    this.precision = 1 + variance * fitted;
    this.value = count - fitted + count * b - 0.5 * mode * mode;
  }

  private laplace(count: f64, sigma: f64): void {
    const inverse = 1 / this.precision;
    const share = this.mean * inverse;
    const d1 = inverse < 0.5 ? this.mode / sigma : count - this.mean;
    this.error = 0;
    this.expected = this.mean;
    this.d1 = d1;
    this.d2 = -share;
    this.d3 = -share * inverse * inverse;
    this.ds = sigma * d1 * d1;
    this.d1s = -2 * sigma * d1 * share;
    this.d2s = 2 * sigma * (share * share + d1 * this.d3);
    this.dss = d1 * d1 + 2 * sigma * d1 * this.d1s;

    // The correction is -log(H) / 2 with H the precision; h1 and hs are the derivatives of H, over H.
    const h1 = sigma * sigma * share * inverse;
    const hs = 2 * sigma * (share + d1 * h1);
    const hss = 2 * share + h1 * (6 * d1 + 2 * sigma * this.d1s) + 2 * sigma * d1 * hs * inverse * inverse;
    this.correction = -0.5 * logFast(this.precision);
    this.c1 = -0.5 * h1;
    this.cs = -0.5 * hs;
    this.c11 = -0.5 * h1 * (inverse * inverse - h1);
    this.c1s = -0.5 * hs * (inverse * inverse - h1);
    this.css = -0.5 * (hss - hs * hs);
  }

  private quadrature(count: f64, sigma: f64, size: i32): void {
    const nodes = hermiteNodes(size);
    const logWeights = hermiteLogWeights(size);
    const mean = this.mean;
    const width = 1 / sqrt(this.precision);
    // The derivatives in a are cumulants of u over powers of sigma, and also sums of cumulants of the total mean. The
    // first form cancels where the data say little, and the second where they say much.
    const fromPrior = this.precision > (abs(sigma) > 0.1 ? 1 + 1e-6 : 2);

    // With x a node and e = exp(sigma width x) - 1, the log-integrand is (tilt - spread x / 2) x - mean e above its peak.
    const tilt = splat(width * (sigma * count - this.mode));
    const spread = splat(width * width);
    const halfSpread = splat(0.5 * width * width);
    const rate = splat(sigma * width);
    const means = splat(mean);
    const pull = splat(sigma * width * mean);
    const residual = sub(tilt, pull);
    const one = splat(1);
    const cap = splat(1e30);
    let m0 = splat(0);
    let m1 = m0;
    let m2 = m0;
    let m3 = m0;
    let m4 = m0;
    let shift = m0;
    let stretch = m0;
    for (let k = 0; k < size; k += 2) {
      const x = nodes.pair(k);
      const e = sub(atMost(expLanes(mul(rate, x)), cap), one);
      const w = expLanes(sub(madd(sub(tilt, mul(halfSpread, x)), x, logWeights.pair(k)), mul(means, e)));
      const slope = mul(w, sub(residual, madd(pull, e, mul(spread, x))));
      const t = fromPrior ? x : e;
      const square = mul(t, t);
      const wt = mul(w, t);
      const wtt = mul(wt, t);
      m0 = add(m0, w);
      m1 = add(m1, wt);
      m2 = add(m2, wtt);
      m3 = madd(wt, square, m3);
      m4 = madd(wtt, square, m4);
      shift = add(shift, slope);
      stretch = madd(slope, x, stretch);
    }
    const mass = total(m0);
    const norm = 1 / mass;
    this.value += logFast(mass * width);
    this.error = this.accuracy.estimate(total(shift) * norm, total(stretch) * norm + 1, size);
    this.differentiate(
      count,
      sigma,
      fromPrior,
      fromPrior ? width / sigma : mean,
      total(m1) * norm,
      total(m2) * norm,
      total(m3) * norm,
      total(m4) * norm,
    );
  }

  /** From the first four moments of a variable, whose cumulants count in powers of `unit`. */
  @inline private differentiate(
    count: f64,
    sigma: f64,
    fromPrior: bool,
    unit: f64,
    m1: f64,
    m2: f64,
    m3: f64,
    m4: f64,
  ): void {
    const variance = m2 - m1 * m1;
    const third = m3 - m1 * (3 * variance + m1 * m1);
    const fourth = m4 - 3 * variance * variance - m1 * (4 * third + m1 * (6 * variance + m1 * m1));
    const square = unit * unit;
    const k2 = square * variance;
    const k3 = square * unit * third;
    const k4 = square * square * fourth;
    let d1: f64, d2: f64, d3: f64, d4: f64;
    if (fromPrior) {
      const inverse = 1 / sigma;
      d1 = this.mode * inverse + unit * m1;
      d2 = k2 - inverse * inverse;
      d3 = k3;
      d4 = k4;
      this.expected = count - d1;
    } else {
      const k1 = unit * (1 + m1);
      d1 = count - k1;
      d2 = k2 - k1;
      d3 = 3 * k2 - k1 - k3;
      d4 = 7 * k2 - k1 - 6 * k3 + k4;
      this.expected = k1;
    }
    // exp(f) is a normal smoothing in a, so it obeys the heat equation: ds = sigma (d2 + d1^2).
    const heat = d2 + d1 * d1;
    this.d1 = d1;
    this.d2 = d2;
    this.d3 = d3;
    this.ds = sigma * heat;
    this.d1s = sigma * (d3 + 2 * d1 * d2);
    this.d2s = sigma * (d4 + 2 * (d2 * d2 + d1 * d3));
    this.dss = heat + sigma * (this.d2s + 2 * d1 * this.d1s);
    this.correction = this.c1 = this.cs = this.c11 = this.c1s = this.css = 0;
  }
}
