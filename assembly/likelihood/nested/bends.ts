import { madd, mul, splat, sub } from "../../core/lanes";
import { Scratch } from "../../core/scratch";
import { Vector } from "../../core/vector";
import {
  asBlock,
  asColumn,
  asMatrix,
  asSquare,
  columnsOf,
  dataOf,
  Matrix,
  rowsOf,
  transposed,
} from "../../linalg/matrix";
import { addProduct } from "../../linalg/product";
import { addLower, SHIFT, Sums } from "./sums";

/** Where a mixture leaves the log-integrand flatter than this in u, u does not follow the parameters. */
const LEAST_CURVATURE = 0.1;

/**
 * What a unit's Hessian has beside the mean of that of the tier below, as in `GroupDerivatives`. The shift below is
 * shift + sigma u, so a derivative in sigma is u times that in the shift.
 */
@final
export class Bends {
  private readonly space: Scratch = new Scratch();

  /** `own` is the place of sigma among the local parameters. */
  constructor(
    private readonly sums: Sums,
    private readonly own: i32,
  ) {}

  /** `nodes` has a column of the sums below for each u, and `means` their mean, with the score in sigma added. */
  add(nodes: Matrix, means: Vector, weights: Vector, u: Vector, sigma: f64, hessian: Vector): void {
    const sums = this.sums;
    const size = sums.size;
    const own = this.own;
    const count = columnsOf(nodes);
    const height = rowsOf(nodes);
    const centred = this.space.take(2 * (size + 1) * (count + 2));
    const weighted = centred.from((size + 1) * (count + 2));
    const mixed = centred.from((size + 1) * count);
    const scores = sums.gradient(dataOf(nodes));
    const withShift = sums.hessian(dataOf(nodes));
    const centre = sums.gradient(means);
    let twice = 0.0;
    for (let k = 0; k < count; k++) {
      weighted[k] = weights[k] * u[k];
      twice += weighted[k] * u[k] * withShift[k * height + SHIFT];
    }
    mixed.fill(0, size);
    addProduct(asColumn(mixed, size), asBlock(withShift, size, count, height), asColumn(weighted, count));
    for (let j = 0; j < size; j++) addLower(hessian, size, own, j, j == own ? twice : mixed[j]);

    // From here `mixed` is the mean second derivative in each parameter and u.
    const withU = sigma * mixed[SHIFT] + centre[SHIFT];
    for (let j = 0; j < size; j++) mixed[j] = sigma * sums.hessian(means)[j];
    mixed[own] = withU;
    const curvature = 1 - sigma * mixed[SHIFT];
    const inverse = curvature > LEAST_CURVATURE ? 1 / curvature : 0;
    // One product adds the covariance of the scores, and with `mixed` as one more column, what moving u adds.
    for (let k = 0; k < count; k++) {
      const score = scores.from(k * height);
      const left = weighted.from(k * (size + 1));
      const right = centred.from(k * (size + 1));
      const move = splat(inverse * (sigma * score[SHIFT] - u[k]));
      const weight = weights.both(k);
      for (let j = 0; j < size; j += 2) {
        const entry = madd(move, mixed.pair(j), sub(score.pair(j), centre.pair(j)));
        right.setPair(j, entry);
        left.setPair(j, mul(weight, entry));
      }
      right.add(own, u[k] * score[SHIFT]);
      left[own] = weights[k] * right[own];
    }
    for (let j = 0; j < size; j++) weighted[j + count * (size + 1)] = inverse * mixed[j];
    addProduct(
      asSquare(hessian, size),
      asBlock(weighted, size, count + 1, size + 1),
      transposed(asBlock(centred, size, count + 1, size + 1)),
    );
  }
}
