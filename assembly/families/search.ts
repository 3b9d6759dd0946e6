// What any family can find by searching, where it has no formula.
import { expAny } from "../math/exp";
import { Summation } from "../math/summation";
import { Family } from "./family";

const GOLDEN = 0.3819660112501051;
/** A log-probability is flat to rounding this near its peak in eta. */
const NARROWEST = 1e-8;
/** A stride that takes any mean out of the range of doubles. */
const LONGEST = 2048.0;
/** Up to here, adding probabilities one by one costs less than bisecting on tails. */
const SHORT_WALK = 24.0;

/** The largest log P(y) at any eta, by golden section within a bracket found by doubling. */
export function bestLogPmf(family: Family, y: f64, trials: f64): f64 {
  let middle = family.link.apply((y + 0.5) / (family.hasTrials ? trials + 1 : 1));
  let best = family.logPmf(y, middle, trials);
  let stride = family.logPmf(y, middle + 1, trials) > best ? 1.0 : -1.0;
  let near = middle - stride;
  for (; abs(stride) < LONGEST; stride *= 2) {
    const value = family.logPmf(y, middle + stride, trials);
    if (!(value > best)) break;
    best = value;
    near = middle;
    middle += stride;
  }
  for (let far = middle + stride; abs(far - near) > NARROWEST;) {
    const onFar = abs(far - middle) > abs(near - middle);
    const next = middle + GOLDEN * ((onFar ? far : near) - middle);
    const value = family.logPmf(y, next, trials);
    const better = value > best;
    if (better == onFar) near = better ? middle : next;
    else far = better ? middle : next;
    if (better) middle = next;
    best = max(best, value);
  }
  return best;
}

/** The least y with P(Y > y) <= u. */
export function invertTails(family: Family, u: f64, eta: f64, trials: f64): f64 {
  let low = family.least;
  for (let above = 1.0; low < min(SHORT_WALK, family.most(trials)); low++) {
    above -= expAny(family.logPmf(low, eta, trials));
    if (above <= u) return low;
  }
  let high = low;
  for (; isFinite(high) && family.upperTail(high, eta, trials) > u; high = 2 * high + 1) low = high + 1;
  for (let middle = floor(0.5 * (low + high)); low <= middle && middle < high; middle = floor(0.5 * (low + high))) {
    if (family.upperTail(middle, eta, trials) <= u) high = middle;
    else if (low == middle + 1) break;
    else low = middle + 1;
  }
  return high;
}

/** A tail that is above this has a complement too small to take from it. */
const NEARLY_ALL = 0.99;

/** Tails by summing probabilities. The family's `logPmf` must be smooth in y between whole numbers. */
@final
export class Tails extends Summation {
  private family: Family | null = null;
  private eta: f64 = 0;
  private trials: f64 = 0;

  /** `Family.tail`, from the side that lies away from the mean. */
  tail(family: Family, y: f64, eta: f64, trials: f64, upper: bool): f64 {
    if (y >= family.most(trials)) return f64(!upper);
    if (abs(eta) == Infinity) return f64(eta > 0 == upper);
    const above = y >= family.mean(eta, trials);
    const outer = min(this.beyond(family, y, eta, trials, above), 1);
    if (above == upper) return outer;
    return outer > NEARLY_ALL ? this.beyond(family, y, eta, trials, upper) : 1 - outer;
  }

  /** The sum of the probabilities above y, or of those up to it. */
  beyond(family: Family, y: f64, eta: f64, trials: f64, upper: bool): f64 {
    this.family = family;
    this.eta = eta;
    this.trials = trials;
    return upper ? this.walk(y + 1, family.most(trials)) : this.walk(y, 0);
  }

  protected logTerm(y: f64): f64 {
    return this.family!.logPmf(y, this.eta, this.trials);
  }
}
