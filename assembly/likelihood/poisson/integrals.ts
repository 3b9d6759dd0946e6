import { add, atMost, choose, div, high, madd, mul, neg, splat, sub, total } from "../../core/lanes";
import { Indices, Vector } from "../../core/vector";
import { constantAt, one, two } from "../../math/constants";
import { expLanes } from "../../math/exp";
import { logLanes } from "../../math/log";
import { Accuracy, LAPLACE } from "../accuracy";
import { EVEN_NODES, hermiteLogWeights, hermiteNodes } from "../hermite";
import { expExcess, findIntercepts } from "./mode";

/** Enough for the fourth moment of a nearly normal posterior, which the Hessian needs. */
const LEAST_NODES = 8;
/** Past this total mean the nodes lie so close that exp(x) - 1 - x must come from its series. */
const HUGE_MEAN = 1e7;
/** Keeps the fourth power of a node's mean finite. */
const LARGEST_EXPONENT = memory.data<f64>([69]);
/** exp(y) - 1 - y at each node of one group. */
const EXCESSES = memory.data(8 * (EVEN_NODES + 1), 16);
/** Groups go through each stage this many at a time. */
const BATCH = 32;
/** The results that quadrature fills: they lie `stride` apart, from `value` to `error`. */
export const QUADRATURE_RESULTS = 9;

/** Where each group's rule starts, for `PoissonIntegrals.integrate`. */
export function initialRules(accuracy: Accuracy, groups: i32): Indices {
  const rules = Indices.create(groups);
  rules.fill(accuracy.initial(LEAST_NODES), groups);
  return rules;
}

/**
 * Poisson groups with a random intercept, each of which enters only through its total count S and its total mean M:
 *
 *     f(a, sigma) = log of the integral of exp(S (a + sigma u) - exp(a + sigma u)) phi(u) du,    a = log M.
 *
 * Results have one entry per group. In the names of derivatives a digit counts those in a, and s is one in sigma. Under
 * Laplace, f is the integrand's maximum and c is the log-determinant term; under quadrature c is 0.
 */
export class PoissonIntegrals {
  /** f - S a + S, which stays small when S is large. */
  readonly value: Vector;
  /** S - d1: the posterior mean of the group's total mean. */
  readonly expected: Vector;
  readonly d2: Vector;
  readonly d3: Vector;
  readonly d1s: Vector;
  readonly d2s: Vector;
  /** These two are of f + c. */
  readonly ds: Vector;
  readonly dss: Vector;
  readonly error: Vector;
  readonly c: Vector;
  readonly c1: Vector;
  readonly c11: Vector;
  readonly c1s: Vector;
  /** The mode of u, and the SD of the normal approximation there. */
  readonly mode: Vector;
  readonly width: Vector;
  protected readonly stride: i32;

  /** For the groups of one batch: the total mean at the mode, and sums over nodes of 1, t, ..., t^4. */
  private readonly fitted: Vector = Vector.create(BATCH);
  private readonly moments: Vector = Vector.create(5 * BATCH);

  constructor(
    protected readonly accuracy: Accuracy,
    capacity: i32,
    /** Each group's share of the error budget. */
    private readonly share: f64,
  ) {
    const stride = (capacity | 7) + 3;
    const block = Vector.create(15 * i64(stride));
    this.value = block;
    this.expected = block.from(stride);
    this.d2 = block.from(2 * stride);
    this.d3 = block.from(3 * stride);
    this.d1s = block.from(4 * stride);
    this.d2s = block.from(5 * stride);
    this.ds = block.from(6 * stride);
    this.dss = block.from(7 * stride);
    this.error = block.from(8 * stride);
    this.c = block.from(9 * stride);
    this.c1 = block.from(10 * stride);
    this.c11 = block.from(11 * stride);
    this.c1s = block.from(12 * stride);
    this.mode = block.from(13 * stride);
    this.width = block.from(14 * stride);
    this.stride = stride;
  }

  /** Writes what quadrature gave for group g, `step` apart. */
  copyResults(g: i32, target: Vector, step: i32): void {
    for (let j = 0; j < QUADRATURE_RESULTS; j++) target[j * step] = this.value[g + j * this.stride];
  }

  /** Integrates `size` groups, and grows their `rules` where needed. */
  integrate(counts: Vector, means: Vector, rules: Indices, size: i32, sigma: f64): void {
    const laplace = this.accuracy.nodes == LAPLACE;
    // Below this every result is its limit at 0 to rounding, and dividing by sigma is safe above it.
    if (abs(sigma) < 1e-40) sigma = 1e-40;
    for (let first = 0; first < size; first += BATCH) {
      const batch = min(BATCH, size - first);
      const own = counts.from(first);
      findIntercepts(
        own,
        means.from(first),
        batch,
        sigma * sigma,
        laplace ? 1e-4 : 0.02,
        this.mode.from(first),
        this.fitted,
      );
      this.describePeaks(own, first, batch, sigma);
      if (laplace) {
        this.differentiatePeaks(own, first, batch, sigma);
      } else {
        for (let g = 0; g < batch; g++) this.sumNodes(own[g], first, g, rules.from(first + g), sigma);
        this.differentiateMoments(own, first, batch, sigma);
      }
    }
  }

  /** `mode` holds b = sigma u on entry. */
  private describePeaks(counts: Vector, first: i32, batch: i32, sigma: f64): void {
    const variance = splat(sigma * sigma);
    const inverse = splat(1 / sigma);
    const minusHalf = splat(-0.5);
    for (let g = 0, i = first; g < batch; g += 2, i += 2) {
      const count = counts.pair(g);
      const b = this.mode.pair(i);
      const u = mul(b, inverse);
      this.mode.setPair(i, u);
      this.width.setPair(i, div(one(), f64x2.sqrt(madd(variance, this.fitted.pair(g), one()))));
      this.value.setPair(i, madd(mul(minusHalf, u), u, madd(count, b, sub(count, this.fitted.pair(g)))));
    }
  }

  private differentiatePeaks(counts: Vector, first: i32, batch: i32, sigma: f64): void {
    const sigmas = splat(sigma);
    const twice = splat(2 * sigma);
    const minusHalf = splat(-0.5);
    for (let g = 0, i = first; g < batch; g += 2, i += 2) {
      const mean = this.fitted.pair(g);
      const width = this.width.pair(i);
      const inverse = mul(width, width);
      const square = mul(inverse, inverse);
      const share = mul(mean, inverse);
      const d1 = choose(f64x2.lt(inverse, neg(minusHalf)), div(this.mode.pair(i), sigmas), sub(counts.pair(g), mean));
      const d3 = neg(mul(share, square));
      const pull = mul(twice, d1);
      const d1s = neg(mul(pull, share));
      // c = -log(H) / 2 with H = 1 / width^2; h1, hs and hss are derivatives of H, over H.
      const h1 = mul(mul(sigmas, sigmas), mul(share, inverse));
      const hs = mul(twice, madd(d1, h1, share));
      const hss = madd(two(), share, madd(h1, madd(splat(6), d1, mul(twice, d1s)), mul(mul(pull, hs), square)));
      const bend = mul(minusHalf, sub(square, h1));
      this.expected.setPair(i, mean);
      this.d2.setPair(i, neg(share));
      this.d3.setPair(i, d3);
      this.d1s.setPair(i, d1s);
      this.d2s.setPair(i, mul(twice, madd(share, share, mul(d1, d3))));
      this.ds.setPair(i, madd(mul(sigmas, d1), d1, mul(minusHalf, hs)));
      this.dss.setPair(i, madd(d1, d1, madd(pull, d1s, mul(minusHalf, sub(hss, mul(hs, hs))))));
      this.c.setPair(i, logLanes(width));
      this.c1.setPair(i, mul(minusHalf, h1));
      this.c11.setPair(i, mul(h1, bend));
      this.c1s.setPair(i, mul(hs, bend));
    }
  }

  /** Applies the rule of group `first + g`, and larger ones until its error is small enough. */
  @inline private sumNodes(count: f64, first: i32, g: i32, rule: Indices, sigma: f64): void {
    const accuracy = this.accuracy;
    const excesses = changetype<Vector>(EXCESSES);
    const mean = this.fitted[g];
    const width = this.width[first + g];
    const fromPrior = sigma * sigma * mean > priorThreshold(sigma);
    const huge = mean > HUGE_MEAN;
    // At a node x, with y = sigma width x, the log-integrand is (tilt - spread x / 2) x - mean (exp(y) - 1 - y) above its peak.
    const tilt = splat(width * (sigma * (count - mean) - this.mode[first + g]));
    const spread = splat(width * width);
    const halfSpread = splat(0.5 * width * width);
    const rate = splat(sigma * width);
    const means = splat(mean);
    const pull = splat(sigma * width * mean);
    for (let size = 0; size != rule[0];) {
      size = rule[0];
      const nodes = hermiteNodes(size);
      const logWeights = hermiteLogWeights(size);
      // A pass of their own, so that no node waits for two exponentials in a row.
      for (let k = 0; k < size; k += 2) {
        const y = atMost(mul(rate, nodes.pair(k)), constantAt(LARGEST_EXPONENT, 0));
        excesses.setPair(k, huge ? expExcess(y) : sub(sub(expLanes(y), one()), y));
      }
      let m0 = splat(0);
      let m1 = m0;
      let m2 = m0;
      let m3 = m0;
      let m4 = m0;
      let shift = m0;
      let stretch = m0;
      for (let k = 0; k < size; k += 2) {
        const x = nodes.pair(k);
        const y = atMost(mul(rate, x), constantAt(LARGEST_EXPONENT, 0));
        const excess = excesses.pair(k);
        const growth = add(excess, y);
        const w = expLanes(sub(madd(sub(tilt, mul(halfSpread, x)), x, logWeights.pair(k)), mul(means, excess)));
        const slope = mul(w, sub(tilt, madd(pull, growth, mul(spread, x))));
        const t = fromPrior ? x : growth;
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
        // To the right the integrand falls doubly exponentially, which leaves many nodes of a large rule with no weight.
        if (2 * k > size && high(w) < 1e-20) break;
      }
      const mass = total(m0);
      const moments = this.moments.from(g);
      moments[0] = mass;
      moments[BATCH] = total(m1);
      moments[2 * BATCH] = total(m2);
      moments[3 * BATCH] = total(m3);
      moments[4 * BATCH] = total(m4);
      const error = accuracy.estimate(total(shift), total(stretch) + mass, size) / mass;
      this.error[first + g] = error;
      const allowed = accuracy.budget * this.share + 1e-15 * min(mean, HUGE_MEAN);
      rule[0] = accuracy.refined(size, error, allowed, true, EVEN_NODES);
    }
  }

  private differentiateMoments(counts: Vector, first: i32, batch: i32, sigma: f64): void {
    const moments = this.moments;
    const sigmas = splat(sigma);
    const inverse = splat(1 / sigma);
    const variances = splat(sigma * sigma);
    const threshold = splat(priorThreshold(sigma));
    const three = splat(3);
    for (let g = 0, i = first; g < batch; g += 2, i += 2) {
      const count = counts.pair(g);
      const mean = this.fitted.pair(g);
      const width = this.width.pair(i);
      const norm = div(one(), moments.pair(g));
      const m1 = mul(moments.pair(g + BATCH), norm);
      const shifted = mul(m1, m1);
      const second = sub(mul(moments.pair(g + 2 * BATCH), norm), shifted);
      const triple = mul(three, second);
      const third = sub(mul(moments.pair(g + 3 * BATCH), norm), mul(m1, add(triple, shifted)));
      const lower = madd(m1, madd(splat(4), third, mul(m1, madd(two(), triple, shifted))), mul(triple, second));
      const fourth = sub(mul(moments.pair(g + 4 * BATCH), norm), lower);

      // The cumulants k of u / sigma, or of the total mean.
      const fromPrior = f64x2.gt(mul(variances, mean), threshold);
      const unit = choose(fromPrior, mul(width, inverse), mean);
      const square = mul(unit, unit);
      const k1 = madd(unit, m1, choose(fromPrior, mul(this.mode.pair(i), inverse), mean));
      const k2 = mul(square, second);
      const k3 = mul(mul(square, unit), third);
      const k4 = mul(mul(square, square), fourth);
      const rest = sub(count, k1);
      const excess = sub(k2, k1);
      const d1 = choose(fromPrior, k1, rest);
      const d2 = choose(fromPrior, sub(k2, mul(inverse, inverse)), excess);
      const d3 = choose(fromPrior, k3, sub(madd(two(), k2, excess), k3));
      const d4 = choose(fromPrior, k4, add(madd(add(three, three), sub(k2, k3), excess), k4));

      // exp(f) is a normal smoothing in a, so it obeys the heat equation: ds = sigma (d2 + d1^2).
      const heat = madd(d1, d1, d2);
      const twice = add(d1, d1);
      const d1s = mul(sigmas, madd(twice, d2, d3));
      const d2s = mul(sigmas, madd(twice, d3, madd(add(d2, d2), d2, d4)));
      this.value.addPair(i, logLanes(mul(moments.pair(g), width)));
      this.expected.setPair(i, choose(fromPrior, rest, k1));
      this.d2.setPair(i, d2);
      this.d3.setPair(i, d3);
      this.d1s.setPair(i, d1s);
      this.d2s.setPair(i, d2s);
      this.ds.setPair(i, mul(sigmas, heat));
      this.dss.setPair(i, madd(sigmas, madd(twice, d1s, d2s), heat));
    }
  }
}

/**
 * The derivatives in a are cumulants of u over powers of sigma, and also sums of cumulants of the total mean. The first
 * form cancels where the data say little, and the second where they say much. This is the sigma^2 M at which to change.
 */
@inline
function priorThreshold(sigma: f64): f64 {
  return abs(sigma) > 0.1 ? 1e-6 : 1;
}
