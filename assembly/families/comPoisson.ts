// The Conway-Maxwell-Poisson distribution, by its mean (Huang, 2017): P(y) is in proportion to lambda^y / (y!)^nu. With s the
// Poisson log-probability of y at the same mean mu, and x = y - mu,
//   log P(y) = nu s + alpha x + G,
// where alpha makes the mean mu and G makes the total 1. Neither has a formula: `Tilt` finds them, and `Tilts` interpolates.
import { low, splat } from "../core/lanes";
import { Vector } from "../core/vector";
import { logCount, logSaturated } from "../math/gamma";
import { logFast } from "../math/log";
import { Random } from "../math/random";
import { logPoisson } from "../math/saddle";
import { Tilt, TiltEntry, Tilts } from "../math/tilt";
import { Cells, Need } from "./cells";
import { beyondCaps, capped, SMALLEST_MEAN } from "./extremes";
import { Family } from "./family";
import { poissonKernel } from "./poisson";

/** A nu of exp(6) leaves a count only the two values beside a small mean, and one of exp(-30) makes it geometric. */
const TIGHT_PHI = -6.0;
const LOOSE_PHI = 30.0;
const MOST_NU = 403.4287934927351;
const LEAST_NU = 9.357622968840175e-14;

/** An interpolation, or a term of a sum, costs about as much as this many cells of a plain family. */
const STEP_WORK = 5.0;

function nuOf(dispersion: f64): f64 {
  return min(max(1 / dispersion, LEAST_NU), MOST_NU);
}

/** Variance near mu dispersion, with phi the log of the dispersion, which is 1 / nu. */
@final
export class ComPoisson extends Family {
  private readonly tilts: Tilts = new Tilts();
  /** That of the scalar methods, which is always exact. */
  private readonly tilt: Tilt = new Tilt();

  constructor() {
    super();
    this.widens = 1;
    this.tightPhi = TIGHT_PHI;
    this.loosePhi = LOOSE_PHI;
  }

  startingPhi(multiple: f64): f64 {
    return Math.log(min(max(1 + multiple, 0.1), 1e3));
  }

  anchor(y: f64, trials: f64): f64 {
    return logCount(y);
  }

  constant(y: f64, trials: f64): f64 {
    return 0;
  }

  evaluate(cells: Cells, length: i32, need: Need): void {
    const varies = cells.dispersion.exists;
    const shared = nuOf(this.dispersion);
    this.tilts.exact.terms = 0;
    for (let i = 0; i < length; i++) {
      const nu = varies ? nuOf(cells.dispersion[i]) : shared;
      const y = cells.y[i];
      const eta = capped(cells.eta[i]);
      const mean = max(cells.mean[i], SMALLEST_MEAN);
      const x = y - mean;
      const s = logSaturated(y) + low(poissonKernel(splat(y), cells.anchor.both(i), splat(eta), splat(mean)));
      const at = this.tilts.at(eta, nu, need == Need.Mode, varies);
      const a = at[TiltEntry.A];
      cells.value[i] = nu * s + at[TiltEntry.Alpha] * x + at[TiltEntry.G] + beyondCaps(cells.eta[i], y, 0);
      cells.d1[i] = x * a;
      cells.d2[i] = x * at[TiltEntry.A1] - mean * a;
      if (need == Need.Mode) continue;
      // The derivative of nu in phi is -nu, and 0 past either limit.
      const slope = nu == MOST_NU || nu == LEAST_NU ? 0 : -nu;
      const residual = s - at[TiltEntry.MeanS] - at[TiltEntry.SlopeS] * x;
      cells.dp[i] = slope * residual;
      cells.dpp[i] = -slope * (residual + slope * (at[TiltEntry.R] + x * at[TiltEntry.Q]));
      cells.d1p[i] = slope * x * at[TiltEntry.ANu];
      cells.d3[i] = x * at[TiltEntry.A2] - mean * (2 * at[TiltEntry.A1] + a);
      cells.d2p[i] = slope * (x * at[TiltEntry.A1Nu] - mean * at[TiltEntry.ANu]);
    }
    this.extraWork = STEP_WORK * (length + this.tilts.exact.terms);
  }

  private solved(eta: f64): Vector {
    return this.tilt.solve(capped(eta), nuOf(this.dispersion));
  }

  logPmf(y: f64, eta: f64, trials: f64): f64 {
    const at = this.solved(eta);
    const mean = this.tilt.mean;
    const value = nuOf(this.dispersion) * logPoisson(y, mean) + at[TiltEntry.Alpha] * (y - mean) + at[TiltEntry.G];
    return min(value, 0) + beyondCaps(eta, y, -1);
  }

  variance(eta: f64, trials: f64): f64 {
    return Math.exp(eta) / this.solved(eta)[TiltEntry.A];
  }

  deviance(y: f64, eta: f64, trials: f64): f64 {
    return 2 * max(this.logPmf(y, Math.log(y), 0) - this.logPmf(y, eta, 0), 0);
  }

  /** By rejection from a flat top with exponential sides, which covers any log-concave distribution (Devroye, 1987). */
  sample(random: Random, eta: f64, trials: f64): f64 {
    if (eta != capped(eta)) return eta < 0 ? 0 : Math.exp(eta);
    const mode = floor(Math.exp(eta + this.solved(eta)[TiltEntry.Alpha] / nuOf(this.dispersion)));
    const logPeak = this.logPmf(mode, eta, 0);
    const peak = Math.exp(logPeak);
    const top = 1 + 0.5 * peak;
    // Past this, the counts that a double can hold lie further apart than the distribution is wide.
    if (!(mode * f64.EPSILON * peak < 1)) return mode;
    while (true) {
      const drop = random.uniform() * (1 + top) < top ? 0 : -logFast(random.uniform());
      const distance = nearest((drop == 0 ? top * random.uniform() : top + drop) / peak);
      const y = random.uniform() < 0.5 ? mode - distance : mode + distance;
      if (y >= 0 && logFast(random.uniform()) - drop <= this.logPmf(y, eta, 0) - logPeak) return y;
    }
  }
}
