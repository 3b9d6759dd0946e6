// The normalising of the Conway-Maxwell-Poisson distribution: see `families/comPoisson.ts` for mu, nu, s, x, alpha and G.
// It is an exponential family in x and s, so every derivative is a moment. With V the variance, let r be what is left of
// s after regression on x. At a fixed mean, the derivative in nu of log P(y) is r, and that of any E[g] is E[g r].
import { madd } from "../core/lanes";
import { Vector } from "../core/vector";
import { zero } from "./constants";
import { LOG_SQRT_2PI, logFactorial } from "./gamma";
import { logPoisson } from "./saddle";
import { Summation } from "./summation";

/** What depends on eta and nu alone. The first four are enough to find a mode. */
export const enum TiltEntry {
  Alpha,
  G,
  /** A = mu / V, and its first two derivatives in eta. */
  A,
  A1,
  A2,
  /** The derivatives of A and A1 in nu. */
  ANu,
  A1Nu,
  /** r = s - `MeanS` - `SlopeS` x. */
  MeanS,
  SlopeS,
  /** E[r^2], and E[x r^2] / V. */
  R,
  Q,
}
const FIELDS = 12;
const MODE_FIELDS = 4;

/** Where mu nu and mu / nu both pass this, a series in 1 / mu is good to about its inverse square. */
const ASYMPTOTIC_MEAN = 1e6;
/** Below this mean, y eta - log y! keeps 13 digits. */
const PLAIN_MEAN = 50.0;
/** Where nu passes this many times the mean, nearly all counts are one of the two beside it. */
const TWO_VALUES = 6.0;
/** The mean is matched when it misses by the first of these, or by the second and gets no closer. */
const EXACT = 3e-14;
const NEAR = 1e-8;
/** Where mu nu passes the first, terms the second many SDs apart give every sum to rounding. */
const BELL = 100.0;
const STRIDE = 0.6;
const MOST_STEPS = 200;

/** The fields at one eta and nu, from sums over the counts. */
@final
export class Tilt extends Summation {
  mean: f64 = 0;
  /** How many terms have been summed. */
  terms: f64 = 0;
  private readonly fields: Vector = Vector.create(FIELDS);
  private eta: f64 = NaN;
  private nu: f64 = NaN;
  private alpha: f64 = 0;
  /** Terms are measured from that of the count just below the mean. */
  private centre: f64 = 0;
  private centreS: f64 = 0;
  private s: f64 = 0;
  /** The sums of x^k for k from 0 to 4; of s x^k to 3; of s^2 x^k to 1. */
  private readonly sums: Vector = Vector.create(11);

  /** The result is overwritten by the next call. */
  solve(eta: f64, nu: f64): Vector {
    if (eta == this.eta && nu == this.nu) return this.fields;
    this.eta = eta;
    this.nu = nu;
    this.mean = Math.exp(eta);
    if (this.mean * min(nu, 1 / nu) < ASYMPTOTIC_MEAN) this.differentiate(this.matchMean());
    else this.expand();
    return this.fields;
  }

  protected logTerm(y: f64): f64 {
    this.terms++;
    this.s = this.poisson(y) - this.centreS;
    return this.nu * this.s + this.alpha * (y - this.centre);
  }

  private poisson(y: f64): f64 {
    const plain = this.mean < PLAIN_MEAN && y == floor(y);
    return plain ? y * this.eta - this.mean - logFactorial(y) : logPoisson(y, this.mean);
  }

  protected note(y: f64, term: f64): void {
    const sums = this.sums;
    const x = y - this.mean;
    const s = this.s;
    sums.add(9, term * s * s);
    sums.add(10, term * s * s * x);
    for (let k = 0; k < 4; k++, term *= x) {
      sums.add(k, term);
      sums.add(5 + k, term * s);
    }
    sums.add(4, term);
  }

  /**
   * Halley's method on the log of the mean, within bounds that follow from lambda = E[y^nu]. Leaves the moments in `sums`,
   * and returns the log of the total.
   */
  private matchMean(): f64 {
    const nu = this.nu;
    const mean = this.mean;
    const sums = this.sums;
    const centre = (this.centre = floor(mean));
    this.centreS = this.poisson(centre);
    let low = nu < 1 ? (nu - 1) * Math.log(2 + 1 / mean) : max(0, (1 - nu) * this.eta);
    let high = nu < 1 ? min(0, (1 - nu) * this.eta) : nu * Math.log1p(2 / mean);
    this.alpha = min(max(this.guess(), low), high);
    const stride = mean * nu > BELL ? max(floor(STRIDE * sqrt(mean / nu)), 1) : 1;
    let rest = 0.0;
    for (let steps = 0, previous = Infinity; ; steps++) {
      sums.fill(0, 11);
      if (stride > 1)
        rest =
          this.stroll(centre + stride, stride, Infinity) +
          this.stroll(centre - stride, -stride, floor(centre / stride));
      else rest = this.walk(centre + 1, Infinity) + (centre > 0 ? this.walk(centre - 1, 0) : 0);
      this.s = 0;
      this.note(centre, 1);
      for (let k = 1; k < 11; k++) sums[k] /= 1 + rest;
      const shift = sums[1];
      const variance = sums[2] - shift * shift;
      const slope = variance / (mean + shift);
      const newton = -Math.log1p(shift / mean) / slope;
      const bend = (sums[3] - shift * (3 * variance + shift * shift)) / variance - slope;
      // In standard deviations. Rounding may stop it from shrinking.
      const miss = abs(newton) * sqrt(1 + variance);
      if (miss < EXACT || (miss < NEAR && miss > 0.1 * previous) || !(high > low) || steps == MOST_STEPS) break;
      previous = miss;
      if (shift < 0) low = this.alpha;
      else high = this.alpha;
      const next = this.alpha + newton / max(1 + 0.5 * newton * bend, 0.5);
      this.alpha = next >= low && next <= high ? next : 0.5 * (low + high);
    }
    return Math.log1p(rest) + Math.log(stride);
  }

  private guess(): f64 {
    const nu = this.nu;
    const mean = this.mean;
    const next = this.centre + 1;
    // Exact for a geometric or a Poisson count, and as the mean goes to 0 or to infinity.
    if (nu < TWO_VALUES * next) return (nu - 1) * Math.log1p((0.5 + 0.5 / (1 + nu * mean)) / mean);
    // The odds of the count above the mean against that below, until a third count matters as much.
    const odds = Math.log((mean - this.centre) / (next - mean));
    return (
      nu * (Math.log(next) - this.eta) +
      min(max(odds, 0.5 * nu * Math.log1p(-1 / next)), 0.5 * nu * Math.log1p(1 / next))
    );
  }

  private differentiate(logTotal: f64): void {
    const sums = this.sums;
    const fields = this.fields;
    const variance = sums[2];
    const skew = sums[3] / variance;
    const peak = sums[4] / variance;
    const meanS = sums[5];
    const slope = sums[6] / variance;
    // E[x^2 r] / V and E[x^3 r] / V: the derivatives in nu of the second and third moments, over V.
    const second = sums[7] / variance - meanS - slope * skew;
    const third = sums[8] / variance - meanS * skew - slope * peak;
    const a = this.mean / variance;
    // u is the derivative of log V in eta.
    const u = a * skew;
    const u1 = u + a * a * (peak - 3 * variance) - 2 * u * u;
    fields[TiltEntry.Alpha] = this.alpha;
    fields[TiltEntry.G] = -this.nu * this.centreS - this.alpha * (this.centre - this.mean) - logTotal;
    fields[TiltEntry.A] = a;
    fields[TiltEntry.A1] = a * (1 - u);
    fields[TiltEntry.A2] = a * ((1 - u) * (1 - u) - u1);
    fields[TiltEntry.ANu] = -a * second;
    fields[TiltEntry.A1Nu] = -a * (second * (1 - 3 * u) + a * third);
    fields[TiltEntry.MeanS] = meanS + this.centreS;
    fields[TiltEntry.SlopeS] = slope;
    fields[TiltEntry.R] = sums[9] - meanS * meanS - slope * sums[6];
    fields[TiltEntry.Q] = sums[10] / variance - slope * (2 * meanS + 2 * second + slope * skew);
  }

  /** From Z = exp(nu m) (2 pi m)^((1 - nu) / 2) (1 + (nu^2 - 1) / (24 nu m)) / sqrt(nu), with m = lambda^(1 / nu). */
  private expand(): void {
    const nu = this.nu;
    const fields = this.fields;
    const half = 0.5 / this.mean;
    const logWidth = LOG_SQRT_2PI + 0.5 * this.eta;
    fields[TiltEntry.Alpha] = fields[TiltEntry.A1] = (nu - 1) * half;
    fields[TiltEntry.G] = (nu - 1) * logWidth + 0.5 * Math.log(nu) + ((nu - 3 + 2 / nu) * half) / 6;
    fields[TiltEntry.A] = nu - (nu - 1) * half;
    fields[TiltEntry.A2] = (1 - nu) * half;
    fields[TiltEntry.ANu] = 1 - half;
    fields[TiltEntry.A1Nu] = half;
    fields[TiltEntry.MeanS] = -logWidth - 0.5 / nu - ((1 - 2 / (nu * nu)) * half) / 6;
    fields[TiltEntry.SlopeS] = -half;
    fields[TiltEntry.R] = (0.5 - (2 * half) / (3 * nu)) / (nu * nu);
    fields[TiltEntry.Q] = 0;
  }
}

/** A panel of eta is this wide, and has a Chebyshev series of this many terms for each field. */
const WIDTH = 0.5;
const TERMS = 16;
/** cos(pi (j + 1/2) / `TERMS`) */
const NODES = memory.data<f64>([
  0.9951847266721969, 0.9569403357322088, 0.881921264348355, 0.773010453362737, 0.6343932841636455, 0.4713967368259978,
  0.29028467725446233, 0.09801714032956077, -0.09801714032956065, -0.29028467725446216, -0.4713967368259977,
  -0.6343932841636454, -0.773010453362737, -0.8819212643483549, -0.9569403357322088, -0.9951847266721968,
]);
/** The share of a field that the last terms of its series may be, or else the panel is not used. */
const ROUGHNESS = 1e-12;
const PANELS = 256;
/** A panel's nu, place and visits, which are -1 once it is built and -2 if that failed. Its series follow. */
const HEADER = 4;
const PANEL_SIZE = HEADER + TERMS * FIELDS;

/** The fields for many cells. They are interpolated within panels of eta, each at one nu. */
@final
export class Tilts {
  readonly exact: Tilt = new Tilt();
  private readonly fields: Vector = Vector.create(FIELDS);
  private readonly panels: Vector = Vector.create(PANELS * PANEL_SIZE);
  private readonly basis: Vector = Vector.create(TERMS);

  /** Where nu `varies` by row, a panel is built only once it has cost as much as building it would. */
  at(eta: f64, nu: f64, forMode: bool, varies: bool): Vector {
    const place = floor(eta / WIDTH);
    const hash = i32((reinterpret<u64>(nu) * 0x9e3779b97f4a7c15) >> 56) + i32(place);
    const panel = this.panels.from((hash & (PANELS - 1)) * PANEL_SIZE);
    if (panel[0] != nu || panel[1] != place) {
      panel[0] = nu;
      panel[1] = place;
      panel[2] = 0;
    }
    if (panel[2] >= 0) panel[2] = varies && panel[2] < TERMS ? panel[2] + 1 : this.build(panel) ? -1 : -2;
    if (panel[2] != -1) return this.exact.solve(eta, nu);
    const basis = this.chebyshev(2 * (eta / WIDTH - place) - 1);
    for (let f = 0, count = forMode ? MODE_FIELDS : FIELDS; f < count; f += 2) {
      let sum = zero();
      for (let k = TERMS - 1; k >= 0; k--) sum = madd(basis.both(k), panel.pair(HEADER + k * FIELDS + f), sum);
      this.fields.setPair(f, sum);
    }
    return this.fields;
  }

  private chebyshev(t: f64): Vector {
    const basis = this.basis;
    for (let k = 0, current = 1.0, previous = t; k < TERMS; k++) {
      basis[k] = current;
      current = 2 * t * current - previous;
      previous = basis[k];
    }
    return basis;
  }

  /** Returns whether the series have converged. */
  private build(panel: Vector): bool {
    const series = panel.from(HEADER);
    series.fill(0, TERMS * FIELDS);
    for (let j = 0; j < TERMS; j++) {
      const t = load<f64>(NODES + (j << 3));
      const fields = this.exact.solve(WIDTH * (panel[1] + 0.5 * (t + 1)), panel[0]);
      const basis = this.chebyshev(t);
      for (let k = 0; k < TERMS; k++) {
        const weight = ((k == 0 ? 1 : 2) * basis[k]) / TERMS;
        for (let f = 0; f < FIELDS; f++) series.add(k * FIELDS + f, weight * fields[f]);
      }
    }
    const last = series.from((TERMS - 2) * FIELDS);
    for (let f: i32 = TiltEntry.Alpha; f <= TiltEntry.G; f++)
      if (!(abs(last[f]) + abs(last[f + FIELDS]) < ROUGHNESS * (1 + abs(series[f])))) return false;
    return true;
  }
}
