import { expFast } from "../../math/exp";
import { Random } from "../../math/random";
import { Cells, Need } from "../cells";
import { LARGEST_MEAN } from "../extremes";
import { Family } from "../family";
import { BASE_CELLS, Wrapper } from "../wrapper";
import { Link } from "./link";

/** A family under another link than its own: it is evaluated at the canonical predictor t, and the chain rule follows. */
@final
export class Linked extends Wrapper {
  private readonly own: Cells = new Cells(BASE_CELLS);

  constructor(family: Family, link: Link) {
    super(family);
    this.link = link;
  }

  protected evaluateChunk(cells: Cells, first: i32, count: i32, need: Need): void {
    const own = this.own;
    const link = this.link;
    this.share(own, cells, first);
    // Until they are worked out, the cells' derivatives hold those of t.
    for (let i = 0, j = first; i < count; i++, j++) {
      own.eta[i] = link.canonical(cells.eta[j]);
      own.mean[i] = min(expFast(own.eta[i]), LARGEST_MEAN);
      cells.d1[j] = link.d1;
      cells.d2[j] = link.d2;
      cells.d3[j] = link.d3;
    }
    this.base.evaluate(own, count, need);
    for (let i = 0, j = first; i < count; i++, j++) {
      const t1 = cells.d1[j];
      const t2 = cells.d2[j];
      cells.value[j] = own.value[i];
      cells.d1[j] = own.d1[i] * t1;
      cells.d2[j] = own.d2[i] * t1 * t1 + own.d1[i] * t2;
      if (need == Need.Mode) continue;
      cells.dp[j] = own.dp[i];
      cells.dpp[j] = own.dpp[i];
      cells.d1p[j] = own.d1p[i] * t1;
      cells.d3[j] = t1 * (own.d3[i] * t1 * t1 + 3 * own.d2[i] * t2) + own.d1[i] * cells.d3[j];
      cells.d2p[j] = own.d2p[i] * t1 * t1 + own.d1p[i] * t2;
    }
  }

  logPmf(y: f64, eta: f64, trials: f64): f64 {
    return this.base.logPmf(y, this.link.canonical(eta), trials);
  }

  variance(eta: f64, trials: f64): f64 {
    return this.base.variance(this.link.canonical(eta), trials);
  }

  tail(y: f64, eta: f64, trials: f64, upper: bool): f64 {
    return this.base.tail(y, this.link.canonical(eta), trials, upper);
  }

  deviance(y: f64, eta: f64, trials: f64): f64 {
    return this.base.deviance(y, this.link.canonical(eta), trials);
  }

  sample(random: Random, eta: f64, trials: f64): f64 {
    return this.base.sample(random, this.link.canonical(eta), trials);
  }
}
