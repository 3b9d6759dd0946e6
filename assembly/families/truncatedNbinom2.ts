import { add, div, madd, mul, neg, splat, sub } from "../core/lanes";
import { Vector } from "../core/vector";
import { one, zero } from "../math/constants";
import { log1pLanes, logRemainder } from "../math/log";
import { Cells, Need } from "./cells";
import { aboveCap, belowFloor, floored } from "./extremes";
import { Nbinom2 } from "./nbinom2";
import { Truncated } from "./truncated";
import { ifPossible, truncation } from "./truncation";

/** Adds to a derivative in the lanes marked `positive`, and clears it in the others. */
@inline
function adjust(derivative: Vector, i: i32, positive: v128, change: v128): void {
  derivative.setPair(i, v128.and(positive, add(derivative.pair(i), change)));
}

/** An `Nbinom2` count that is not zero. Its hazard is size log(1 + mu / size), whose own derivatives keep every digit. */
@final
export class TruncatedNbinom2 extends Truncated {
  constructor() {
    super(new Nbinom2());
  }

  evaluate(cells: Cells, length: i32, need: Need): void {
    this.base.evaluate(cells, length, need);
    const dispersion = splat(this.dispersion);
    for (let i = 0; i < length; i += 2) {
      const eta = cells.eta.pair(i);
      const mean = floored(cells.mean.pair(i));
      const size = cells.dispersionAt(i, dispersion);
      const odds = div(mean, size);
      const rate = add(log1pLanes(odds), aboveCap(eta));
      const terms = truncation(mul(size, rate));
      const y = cells.y.pair(i);
      const positive = f64x2.gt(y, zero());
      const q = div(one(), add(one(), odds));
      const p = mul(odds, q);
      // log h = eta + g(eta - phi). g1, g2 and g3 are the derivatives of g; v = 1 + g1 is that of log h in eta.
      const overRate = div(one(), rate);
      const v = mul(p, overRate);
      const g1 = mul(logRemainder(neg(rate), neg(p)), overRate);
      const qLessV = neg(add(p, g1));
      const g2 = mul(v, qLessV);
      const wG2 = mul(terms.w, g2);
      const bendV = mul(terms.bend, v);
      cells.value.setPair(i, ifPossible(positive, add(cells.value.pair(i), sub(terms.value, belowFloor(eta)))));
      // (y - mu) q - w v, arranged to keep its digits at y = 1 and a tiny mean.
      cells.d1.setPair(i, v128.and(positive, madd(sub(sub(y, one()), mean), q, madd(terms.rest, v, qLessV))));
      adjust(cells.d2, i, positive, sub(mul(bendV, v), wG2));
      if (need == Need.Mode) continue;
      adjust(cells.dp, i, positive, mul(terms.w, g1));
      adjust(cells.dpp, i, positive, sub(mul(terms.bend, mul(g1, g1)), wG2));
      adjust(cells.d1p, i, positive, sub(wG2, mul(bendV, g1)));
      if (need == Need.Hessian) continue;
      const wG3 = mul(terms.w, sub(mul(g2, qLessV), mul(v, madd(p, q, g2))));
      const inLogHazard = madd(terms.twist, mul(v, v), mul(terms.bend, g2));
      const shared = sub(mul(add(bendV, bendV), g2), wG3);
      adjust(cells.d3, i, positive, madd(inLogHazard, v, shared));
      adjust(cells.d2p, i, positive, neg(madd(inLogHazard, g1, shared)));
    }
  }
}
