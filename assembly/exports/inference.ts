// What intervals and tests need of the engine.
import { Indices, Vector } from "../core/vector";
import { Basis } from "../design/basis";
import { Input } from "../design/input";
import { RowOrder } from "../design/order";

/** How many of the input's fixed columns are linearly independent. */
export function columnRank(input: Input): i32 {
  return new Basis(input.fixed, new RowOrder(input.rows, Indices.none(), 0), Vector.none(), false).x.size;
}
