// Consul's generalised Poisson distribution, by its mean. With c = 1 / sqrt(dispersion), theta = c mu and
// m = theta + (1 - c) y, P(y) = theta m^(y - 1) exp(-m) / y!, which is theta / m times a Poisson probability at mean m.
// A dispersion below 1 rules out the counts whose m is not positive, and the rest then add up to 1 only nearly.
import { expAny } from "../math/exp";
import { logCount, logSaturated } from "../math/gamma";
import { logFast } from "../math/log";
import { Random } from "../math/random";
import { devianceTerm } from "../math/saddle";
import { samplePoisson } from "../math/samplers";
import { Cells, Need } from "./cells";
import { beyondCaps, capped, SMALLEST_MEAN } from "./extremes";
import { Family } from "./family";
import { Tails } from "./search";

/** Below this share of (c - 1) y, a parabola continues log m: no count is quite impossible, so a search can find its way. */
const LEAST_SHARE = 1e-4;
/** Keeps the square of a ratio finite where a Poisson mean is at its floor. */
const LARGEST_RATIO = 1e100;
/** With a mean and a variance above these, the probabilities add up to 1 to rounding at any dispersion. */
const PROPER_MEAN = 100.0;
const PROPER_VARIANCE = 10.0;

/** The m at which the parabola begins, if that is higher. */
function heldAt(y: f64, c: f64, mean: f64): f64 {
  return max(c * mean + (1 - c) * y, LEAST_SHARE * (c - 1) * y);
}

/** The log-density less `logSaturated(y)`. */
function valueAt(y: f64, c: f64, mean: f64, eta: f64): f64 {
  const theta = c * mean;
  const gap = c * (mean - y);
  const beyond = beyondCaps(eta, c == 1 ? y : min(y, 1), 0);
  if (y < 2) return beyond + (y == 0 ? -theta : logFast(theta) - gap);
  const held = heldAt(y, c, mean);
  const short = (theta + (1 - c) * y - held) / held;
  const heldGap = gap - short * held;
  const parabola = -short * (heldGap + 1 + 0.5 * (y - 1) * short);
  return beyond + logFast(theta / held) - devianceTerm(y, held, -heldGap) + parabola;
}

/** Variance mu dispersion, with phi the log of the dispersion. */
@final
export class GenPoisson extends Family {
  /** The log of the total probability, and where it was last worked out. */
  private logTotal: f64 = 0;
  private totalEta: f64 = NaN;
  private totalPhi: f64 = NaN;
  private readonly totals: Tails = new Tails();

  constructor() {
    super();
    this.scales = true;
    this.widens = 1;
  }

  get linearVariance(): f64 {
    return this.dispersion;
  }

  /** Every count is possible from a dispersion of 1 up. */
  startingPhi(multiple: f64): f64 {
    return logFast(min(1 + max(multiple, 0.1), 1e6));
  }

  anchor(y: f64, trials: f64): f64 {
    return logCount(y);
  }

  constant(y: f64, trials: f64): f64 {
    return logSaturated(y);
  }

  evaluate(cells: Cells, length: i32, need: Need): void {
    const shared = 1 / sqrt(this.dispersion);
    for (let i = 0; i < length; i++) {
      const c = cells.dispersion.exists ? 1 / sqrt(cells.dispersion[i]) : shared;
      const y = cells.y[i];
      const mean = max(cells.mean[i], SMALLEST_MEAN);
      const theta = c * mean;
      const gap = c * (mean - y);
      const m = theta + (1 - c) * y;
      // The terms in m are F = (y - 1) log m - m, or just -m below 2. w and v are theta and the gap, over m.
      const held = heldAt(y, c, mean);
      const power = max(y - 1, 0);
      const inverse = y > 1 ? 1 / held : 0;
      const short = (m - held) * inverse;
      const w = theta * inverse;
      const v = max(gap * inverse, -LARGEST_RATIO);
      const slope = y > 1 ? -(gap + (held - m) + 1 + power * short) * inverse : -1;
      cells.value[i] = valueAt(y, c, mean, cells.eta[i]);
      cells.d1[i] = min(y, 1) + slope * theta;
      cells.d2[i] = slope * theta - power * w * w;
      if (need == Need.Mode) continue;
      cells.dp[i] = -0.5 * (min(y, 1) + slope * gap);
      cells.dpp[i] = 0.25 * (slope * gap - power * v * v);
      cells.d1p[i] = 0.5 * (power * w * v - slope * theta);
      if (need == Need.Hessian) continue;
      const third = m < held ? 0 : 2 * power * w * w;
      cells.d3[i] = slope * theta - 3 * power * w * w + third * w;
      cells.d2p[i] = cells.d1p[i] + power * w * w - 0.5 * third * v;
    }
  }

  logPmf(y: f64, eta: f64, trials: f64): f64 {
    const c = 1 / sqrt(this.dispersion);
    const mean = expAny(capped(eta));
    if (eta == Infinity) return -Infinity;
    return logSaturated(y) + valueAt(y, c, mean, eta) - (c > 1 ? this.excessOfTotal(mean, eta) : 0);
  }

  private excessOfTotal(mean: f64, eta: f64): f64 {
    if (mean > PROPER_MEAN && mean * this.dispersion > PROPER_VARIANCE) return 0;
    if (eta == this.totalEta && this.phi == this.totalPhi) return this.logTotal;
    this.totalEta = eta;
    this.totalPhi = this.phi;
    this.logTotal = 0;
    const tails = this.totals;
    const middle = floor(mean);
    return (this.logTotal = logFast(
      tails.beyond(this, middle, eta, 0, false) + tails.beyond(this, middle, eta, 0, true),
    ));
  }

  variance(eta: f64, trials: f64): f64 {
    return expAny(eta) * this.dispersion;
  }

  /** From a dispersion of 1 up, all the generations of a branching process with theta founders and 1 - c offspring each. */
  sample(random: Random, eta: f64, trials: f64): f64 {
    const c = 1 / sqrt(this.dispersion);
    if (c > 1) return super.sample(random, eta, trials);
    let total = 0.0;
    for (let born = samplePoisson(random, c * expAny(eta)); born != 0; born = samplePoisson(random, (1 - c) * born)) {
      total += born;
      if (!isFinite(total)) break;
    }
    return total;
  }
}
