import { Vector } from "../core/vector";
import { Structure } from "./structure";

/**
 * Compound symmetry: an SD for each of q >= 2 effects, and one correlation rho. The parameters are the roots of the SDs,
 * which keeps those from changing sign, then an angle. The correlation matrix has the eigenvalues
 *
 *     1 + (q - 1) rho = q cos^2(angle)  along the ones,    1 - rho = q sin^2(angle) / (q - 1)  across them,
 *
 * so its Cholesky factor is smooth in the angle through both ends of the range of rho.
 */
@final
export class Compound extends Structure {
  constructor(size: i32) {
    super(size, size + 1, false);
  }

  writeRoot(theta: Vector, root: Vector): void {
    const q = this.size;
    const along = sqrt(f64(q)) * Math.cos(theta[q]);
    const across = sqrt(f64(q) / (q - 1)) * Math.sin(theta[q]);
    const rho = 1 - across * across;
    // With s_j the root of 1 + j rho, column j has across s_j / s_(j-1) on the diagonal and rho across / (s_j s_(j-1)) below.
    for (let a = 0; a < q; a++) root[a] = theta[a] * theta[a] * (a == 0 ? 1 : rho);
    for (let j = 1, before = 1.0; j < q; j++) {
      const s = j + 1 < q ? sqrt(1 + j * rho) : along;
      for (let a = j; a < q; a++) root[a + j * q] = (theta[a] * theta[a] * across * (a == j ? s : rho / s)) / before;
      before = s;
    }
  }

  fromCovariance(covariance: Vector, theta: Vector): void {
    const q = this.size;
    let shared = 0.0;
    let most = f64.MIN_NORMAL_VALUE;
    for (let a = 0; a < q; a++) {
      theta[a] = sqrt(sqrt(max(covariance[a * (q + 1)], 0)));
      for (let b = 0; b < a; b++) {
        shared += covariance[a + b * q];
        most += theta[a] * theta[a] * theta[b] * theta[b];
      }
    }
    const along = max(1 + ((q - 1) * shared) / most, 0);
    theta[q] = Math.atan2(sqrt(max(q - along, 0)), sqrt(along));
  }

  nearestEdge(k: i32, value: f64): f64 {
    return k < this.size ? 0 : (Math.PI / 2) * nearest(value / (Math.PI / 2));
  }
}
