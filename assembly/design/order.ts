import { Buckets } from "../core/buckets";
import { Indices, Vector } from "../core/vector";

/** The order in which the engine keeps rows: each group of the leading factor is contiguous. */
@final
export class RowOrder {
  /** Group g is rows `starts[g] .. starts[g + 1]`. */
  readonly starts: Indices;
  /** The input row at each position; absent when the input is already in order. */
  source: Indices = Indices.none();
  /** The rows in the largest group. */
  largest: i32 = 0;

  constructor(
    readonly rows: i32,
    codes: Indices,
    readonly groups: i32,
  ) {
    const starts = Indices.create(groups + 1);
    let sorted = true;
    if (groups > 0) {
      for (let i = 1; i < rows && sorted; i++) sorted = codes[i] >= codes[i - 1];
      if (sorted) for (let i = 0; i < rows; i++) starts[codes[i] + 1] = i + 1;
    }
    this.starts = starts;
    if (!sorted) {
      const buckets = new Buckets(codes, rows, groups);
      starts.copy(buckets.starts, groups + 1);
      this.source = buckets.items;
    }
    for (let g = 0; g < groups; g++) {
      starts[g + 1] = max(starts[g + 1], starts[g]);
      this.largest = max(this.largest, starts[g + 1] - starts[g]);
    }
  }


  @inline inputRow(position: i32): i32 {
    return this.source.exists ? this.source[position] : position;
  }

  /** Writes an input column in this order; an absent one as ones. */
  gather(values: Vector, target: Vector): void {
    const source = this.source;
    const rows = this.rows;
    if (!values.exists) target.fill(1, rows);
    else if (!source.exists) target.copy(values, rows);
    else for (let i = 0; i < rows; i++) target[i] = values[source[i]];
  }

  /** An input column in this order: the column itself where that will do. */
  arranged(values: Vector): Vector {
    if (!values.exists || !this.source.exists) return values;
    const target = Vector.create(this.rows);
    this.gather(values, target);
    return target;
  }

  arrangedCodes(codes: Indices): Indices {
    const source = this.source;
    if (!source.exists) return codes;
    const target = Indices.create(this.rows);
    for (let i = 0; i < this.rows; i++) target[i] = codes[source[i]];
    return target;
  }
}
