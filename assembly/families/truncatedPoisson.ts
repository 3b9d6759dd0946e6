import { add, sub } from "../core/lanes";
import { one, zero } from "../math/constants";
import { Cells, Need } from "./cells";
import { belowFloor, floored } from "./extremes";
import { Poisson, poissonKernel } from "./poisson";
import { Truncated } from "./truncated";
import { ifPossible, truncation } from "./truncation";

/** A Poisson count that is not zero. Its hazard is the mean, so eta is the log of the hazard. */
@final
export class TruncatedPoisson extends Truncated {
  constructor() {
    super(new Poisson());
  }

  evaluate(cells: Cells, length: i32, need: Need): void {
    for (let i = 0; i < length; i += 2) {
      const mean = floored(cells.mean.pair(i));
      const terms = truncation(mean);
      const y = cells.y.pair(i);
      const positive = f64x2.gt(y, zero());
      const eta = cells.eta.pair(i);
      const whole = poissonKernel(y, cells.anchor.pair(i), eta, mean);
      cells.value.setPair(i, ifPossible(positive, add(whole, sub(terms.value, belowFloor(eta)))));
      cells.d1.setPair(i, v128.and(positive, add(sub(sub(y, one()), mean), terms.rest)));
      cells.d2.setPair(i, v128.and(positive, sub(terms.bend, mean)));
      if (need == Need.Third) cells.d3.setPair(i, v128.and(positive, sub(terms.twist, mean)));
    }
  }
}
