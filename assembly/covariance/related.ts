import { Connections } from "../core/connections";
import { fail } from "../core/host";
import { Status } from "../core/status";
import { Vector } from "../core/vector";
import { DenseDependence, NUGGET } from "./dense";

/** A singular matrix that was rounded in a file has negative eigenvalues, of about this share of its mean variance. */
const ROUNDING = 5e-5;

/** A given covariance matrix, such as a phylogeny's. Its parameter is the SD of a typical level, whatever the units. */
@final
export class Related extends DenseDependence {
  private unit: f64 = 1;

  constructor(
    levels: i32,
    private readonly matrix: Vector,
  ) {
    super(levels, false);
    let mean = 0.0;
    for (let j = 0; j < levels; j++) mean += matrix[j * (levels + 1)] / levels;
    this.unit = sqrt(mean);
    for (let share = NUGGET; !this.invertCovariance(share * mean); share *= 20)
      if (share > ROUNDING) fail(Status.NotSemidefinite, levels);
    const connections = new Connections(levels);
    for (let k = 0; k < this.links; k++)
      if (this.covariance(this.right[k], this.left[k]) != 0) connections.join(this.left[k], this.right[k]);
    this.sets.copy(connections.number(), levels);
  }

  writeRoot(theta: Vector, root: Vector): void {
    root[0] = theta[0] / this.unit;
  }

  fromCovariance(covariance: Vector, theta: Vector): void {
    theta[0] = this.unit * sqrt(max(covariance[0], 0));
  }

  covariance(a: i32, b: i32): f64 {
    return this.matrix[a + b * this.levels];
  }
}
