import { add, atMost, choose, div, madd, mul, neg, splat, sub } from "../core/lanes";
import { one } from "../math/constants";
import { logSaturated } from "../math/gamma";
import { logRatioLanes, logRemainder } from "../math/log";
import { Rising } from "../math/rising";
import { Cells, Need } from "./cells";
import { belowFloor, floored } from "./extremes";
import { nbinomValue, NegativeBinomial } from "./nbinom";

/** Variance mu (1 + dispersion), with phi the log of the dispersion. The size, mu / dispersion, moves with eta. */
@final
export class Nbinom1 extends NegativeBinomial {
  constructor() {
    super(1);
  }

  size(mean: f64): f64 {
    return mean / this.dispersion;
  }

  lowSlope(y: f64): f64 {
    return min(y, 1);
  }

  get linearVariance(): f64 {
    return 1 + this.dispersion;
  }

  startingPhi(multiple: f64): f64 {
    return Math.log(min(max(multiple, 0.1), 1e6));
  }

  constant(y: f64, trials: f64): f64 {
    return logSaturated(y);
  }

  evaluate(cells: Cells, length: i32, need: Need): void {
    const dispersion = splat(this.dispersion);
    for (let i = 0; i < length; i += 2) {
      const y = cells.y.pair(i);
      const mean = floored(cells.mean.pair(i));
      const size = div(mean, cells.dispersionAt(i, dispersion));
      // The log of the size is eta - phi, so each derivative in phi turns the sign of these terms.
      const terms = Rising.at(y, size);
      const eta = cells.eta.pair(i);
      const below = belowFloor(eta);
      const total = add(y, size);
      const inverse = div(one(), add(size, mean));
      const x = mul(sub(y, mean), inverse);
      const log1pX = logRatioLanes(mul(total, inverse), x);
      const overTotal = div(one(), total);
      const share = mul(y, overTotal);
      const value = nbinomValue(y, cells.anchor.pair(i), sub(eta, below), size, x, log1pX);
      const curvature = mul(size, sub(log1pX, share));
      cells.value.setPair(i, madd(atMost(y, one()), below, add(value, terms.value)));
      cells.d1.setPair(i, madd(size, log1pX, terms.d1));
      cells.d2.setPair(i, add(curvature, terms.d2));
      if (need == Need.Mode) continue;
      const pull = mul(size, x);
      const remainder = mul(size, logRemainder(log1pX, x));
      // r log(1 + x) - r x r / (r + y), in the form that does not cancel: the first for a small size.
      const smallSize = sub(mul(size, log1pX), mul(pull, mul(size, overTotal)));
      const cross = choose(f64x2.lt(size, y), smallSize, madd(pull, share, remainder));
      cells.dp.setPair(i, neg(add(remainder, terms.d1)));
      cells.dpp.setPair(i, add(madd(pull, mul(pull, overTotal), remainder), terms.d2));
      cells.d1p.setPair(i, neg(add(cross, terms.d2)));
      if (need == Need.Hessian) continue;
      const bend = mul(size, mul(share, share));
      cells.d3.setPair(i, add(sub(curvature, bend), terms.d3));
      cells.d2p.setPair(i, sub(sub(bend, cross), terms.d3));
    }
  }
}
