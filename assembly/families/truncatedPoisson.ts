import { add, sub } from "../core/lanes";
import { one, zero } from "../math/constants";
import { Random } from "../math/random";
import { samplePoisson } from "../math/samplers";
import { Cells, Need } from "./cells";
import { belowFloor, floored } from "./extremes";
import { FamilyKind } from "./family";
import { Poisson } from "./poisson";
import { ifPossible, Truncated, truncation } from "./truncated";

/** A Poisson count that is not zero. Its hazard is the mean, so eta is the log of the hazard. */
@final
export class TruncatedPoisson extends Truncated {
  constructor() {
    super(FamilyKind.TruncatedPoisson, new Poisson());
  }

  truncate(cells: Cells, length: i32, need: Need): void {
    for (let i = 0; i < length; i += 2) {
      const mean = floored(cells.mean.pair(i));
      const terms = truncation(mean);
      const y = cells.y.pair(i);
      const positive = f64x2.gt(y, zero());
      const gain = sub(terms.value, belowFloor(cells.eta.pair(i)));
      cells.value.setPair(i, ifPossible(positive, add(cells.value.pair(i), gain)));
      cells.d1.setPair(i, v128.and(positive, add(sub(sub(y, one()), mean), terms.rest)));
      cells.d2.setPair(i, v128.and(positive, sub(terms.bend, mean)));
      if (need == Need.Third) cells.d3.setPair(i, v128.and(positive, sub(terms.twist, mean)));
    }
  }

  sampleFromFirst(random: Random, mean: f64, share: f64): f64 {
    return 1 + samplePoisson(random, mean * share);
  }
}
