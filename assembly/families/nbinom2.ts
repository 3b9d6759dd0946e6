import { add, div, low, madd, mul, neg, splat, sub } from "../core/lanes";
import { Vector } from "../core/vector";
import { one } from "../math/constants";
import { logSaturated, TABULATED } from "../math/gamma";
import { logRatioLanes, logRemainder } from "../math/log";
import { Rising } from "../math/rising";
import { Cells, Need } from "./cells";
import { aboveCap, LIMIT_PHI } from "./extremes";
import { nbinomValue, NegativeBinomial } from "./nbinom";

/** For each small count: the size last seen, then the constant and its two derivatives. One more entry is scratch. */
const CONSTANTS = memory.data((TABULATED + 1) << 5, 16);

function constantEntry(y: f64, size: f64): Vector {
  const entry = changetype<Vector>(CONSTANTS).from((y < TABULATED ? i32(y) : TABULATED) << 2);
  if (y >= TABULATED || entry[0] != size) {
    const terms = Rising.at(splat(y), splat(size));
    entry[0] = size;
    entry[1] = logSaturated(y) + low(terms.value);
    entry[2] = low(terms.d1);
    entry[3] = low(terms.d2);
  }
  return entry;
}

/** Variance mu + mu^2 / size, with phi the log of the size. */
@final
export class Nbinom2 extends NegativeBinomial {
  constructor() {
    super(-1);
    this.logConcave = true;
  }

  /** As the size and the mean go to 0 together, the counts above 0 follow a logarithmic series. */
  willTruncate(): void {
    this.loosePhi = -LIMIT_PHI / 2;
    this.looseDrift = 1;
  }

  size(mean: f64): f64 {
    return this.dispersion;
  }

  lowSlope(y: f64): f64 {
    return y;
  }

  get quadraticVariance(): f64 {
    return 1 / this.dispersion;
  }

  excessVariance(mean: f64, trials: f64): f64 {
    return mean * mean;
  }

  startingPhi(multiple: f64): f64 {
    return -Math.log(min(max(multiple, 0.1), 5));
  }

  peak(y: f64, size: f64): f64 {
    return y < TABULATED ? constantEntry(y, size)[1] : super.peak(y, size);
  }

  constant(y: f64, trials: f64): f64 {
    const entry = constantEntry(y, this.dispersion);
    this.constantDp = entry[2];
    this.constantDpp = entry[3];
    return entry[1];
  }

  evaluate(cells: Cells, length: i32, need: Need): void {
    const dispersion = splat(this.dispersion);
    for (let i = 0; i < length; i += 2) {
      const size = cells.dispersionAt(i, dispersion);
      const y = cells.y.pair(i);
      const eta = cells.eta.pair(i);
      const mean = cells.mean.pair(i);
      const total = add(y, size);
      const inverse = div(one(), add(size, mean));
      const p = mul(mean, inverse);
      const q = mul(size, inverse);
      const x = mul(sub(y, mean), inverse);
      const log1pX = sub(logRatioLanes(mul(total, inverse), x), aboveCap(eta));
      const d1 = mul(size, x);
      const d2 = neg(mul(total, mul(p, q)));
      cells.value.setPair(i, nbinomValue(y, cells.anchor.pair(i), eta, size, x, log1pX));
      cells.d1.setPair(i, d1);
      cells.d2.setPair(i, d2);
      if (need == Need.Mode) continue;
      const dp = mul(size, logRemainder(log1pX, x));
      const d1p = mul(d1, p);
      cells.dp.setPair(i, dp);
      cells.dpp.setPair(i, madd(d1, div(d1, total), dp));
      cells.d1p.setPair(i, d1p);
      if (need == Need.Hessian) continue;
      cells.d3.setPair(i, mul(d2, sub(q, p)));
      cells.d2p.setPair(i, madd(d2, p, mul(d1p, q)));
    }
  }
}
