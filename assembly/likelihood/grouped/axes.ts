import { Indices, Vector } from "../../core/vector";
import { Factor } from "../../design/factor";
import { Part } from "../../families/cells";

/**
 * The effects b = L u that one group is integrated over: those of a factor, or of two that share their levels, one in the
 * count part and one in the zero part. Fields are as in `Factor`.
 */
@final
export class Axes {
  readonly q: i32;
  /** The axes below this move the count part's predictor, and the others the zero part's. */
  readonly split: i32;
  readonly stride: i32;
  readonly root: Vector;
  readonly firstSlot: i32;
  entries: i32 = 0;
  readonly row: Indices;
  readonly column: Indices;
  private z: Vector;
  private product: Vector = Vector.none();

  constructor(private readonly factors: Factor[]) {
    const first = factors[0];
    const q = first.q + (factors.length > 1 ? factors[1].q : 0);
    const stride = first.stride;
    this.q = q;
    this.split = first.part == Part.Count ? first.q : 0;
    this.stride = stride;
    this.root = Vector.create(q * q);
    this.firstSlot = first.firstSlot;
    this.row = Indices.create(q * q);
    this.column = Indices.create(q * q);
    this.z = first.z;
    if (factors.length > 1) {
      this.z = Vector.create(i64(stride) * q);
      this.product = Vector.create(i64(stride) * q);
    }
    for (let f = 0, offset = 0; f < factors.length; offset += factors[f++].q) {
      const factor = factors[f];
      if (factors.length > 1) this.effect(offset).copy(factor.z, stride * factor.q);
      for (let k = 0; k < factor.entries; k++) {
        this.row[this.entries] = offset + factor.row[k];
        this.column[this.entries++] = offset + factor.column[k];
      }
    }
  }


  @inline get movesZeros(): bool {
    return this.split < this.q;
  }


  @inline partOf(a: i32): Part {
    return a < this.split ? Part.Count : Part.Zero;
  }

  /** The axes of a part run from `start(part)` to `start(part + 1)`. */
  @inline start(part: Part): i32 {
    return part == Part.Count ? 0 : part == Part.Zero ? this.split : this.q;
  }


  @inline effect(a: i32): Vector {
    return this.z.from(a * this.stride);
  }

  /** Takes up the factors' current L, and returns Z L. */
  loadings(): Vector {
    const factors = this.factors;
    for (let f = 0, offset = 0; f < factors.length; offset += factors[f++].q) {
      const factor = factors[f];
      const q = factor.q;
      for (let b = 0; b < q; b++) this.root.from(offset + (offset + b) * this.q).copy(factor.root.from(b * q), q);
      if (factors.length == 1) return factor.loadings();
      this.product.from(offset * this.stride).copy(factor.loadings(), this.stride * q);
    }
    return this.product;
  }
}
