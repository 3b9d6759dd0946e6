import { Vector } from "../core/vector";
import { Structure } from "./structure";

/** Uncorrelated effects: the parameters are their SDs. */
export class Diagonal extends Structure {
  constructor(size: i32) {
    super(size, size, true);
  }

  hasEntry(a: i32, b: i32): bool {
    return a == b;
  }

  writeRoot(theta: Vector, root: Vector): void {
    for (let a = 0; a < this.size; a++) root[a * (this.size + 1)] = theta[a];
  }

  fromCovariance(covariance: Vector, theta: Vector): void {
    for (let a = 0; a < this.size; a++) theta[a] = sqrt(max(covariance[a * (this.size + 1)], 0));
  }
}
