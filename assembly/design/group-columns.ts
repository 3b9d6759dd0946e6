import { mark, release } from "../core/arena";
import { Buckets } from "../core/buckets";
import { Indices } from "../core/vector";

/**
 * The columns of a sparse matrix that each group of rows touches, so that a group can work on a small dense block.
 * Group g touches `members[starts[g] .. starts[g + 1])`, ascending.
 */
@final
export class GroupColumns {
  readonly starts: Indices;
  readonly members: Indices;
  /** For each entry of the matrix, the place of its column among its group's members. */
  readonly slots: Indices;

  /** Group g owns entries `bounds[g] .. bounds[g + 1]` of `columns`, whose values are below `size`. */
  constructor(groups: i32, bounds: Indices, columns: Indices, size: i32) {
    const entries = bounds[groups];
    const starts = Indices.create(groups + 1);
    const members = Indices.create(entries);
    const slots = Indices.create(entries);
    this.starts = starts;
    this.members = members;
    this.slots = slots;

    const position = mark();
    const owner = Indices.create(entries);
    const seenBy = Indices.create(size);
    for (let g = 0; g < groups; g++) {
      let count = 0;
      for (let e = bounds[g]; e < bounds[g + 1]; e++) {
        owner[e] = g;
        count += i32(seenBy[columns[e]] != g + 1);
        seenBy[columns[e]] = g + 1;
      }
      starts[g + 1] = starts[g] + count;
    }
    // Visiting the entries by column fills every group in ascending order.
    const byColumn = new Buckets(columns, entries, size).items;
    const filled = Indices.create(groups);
    for (let k = 0; k < entries; k++) {
      const e = byColumn[k];
      const g = owner[e];
      const own = members.from(starts[g]);
      if (filled[g] == 0 || own[filled[g] - 1] != columns[e]) {
        own[filled[g]] = columns[e];
        filled.add(g, 1);
      }
      slots[e] = filled[g] - 1;
    }
    release(position);
  }


  @inline size(g: i32): i32 {
    return this.starts[g + 1] - this.starts[g];
  }


  @inline of(g: i32): Indices {
    return this.members.from(this.starts[g]);
  }
}
