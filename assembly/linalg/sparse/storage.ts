// Values on the pattern of a factor, and the moving of dense blocks in and out of them.
import { Indices, Vector } from "../../core/vector";
import { Supernodes } from "./symbolic";

export class Storage {
  readonly values: Vector;

  /** `slots` is scratch, as long as the tallest supernode. */
  constructor(
    readonly nodes: Supernodes,
    private slots: Indices,
  ) {
    this.values = Vector.create(nodes.valueStart[nodes.count]);
  }

  /** The matrix of supernode s. */
  @inline matrix(s: i32): Vector {
    return this.values.from(this.nodes.valueStart[s]);
  }

  /** Adds the lower triangle of an m x m block. The members ascend, and all their pairs are in the pattern. */
  scatter(members: Indices, m: i32, block: Vector): void {
    const nodes = this.nodes;
    for (let j = 0; j < m;) {
      const s = nodes.owner[members[j]];
      const first = nodes.first[s];
      const end = nodes.first[s + 1];
      const stride = end - first + nodes.depth(s);
      const slots = members[m - 1] < end ? members : this.locate(s, members, j, m);
      const origin = this.matrix(s).from(-first);
      for (; j < m && members[j] < end; j++, block = block.from(m)) {
        const column = origin.from((members[j] - first) * stride);
        for (let i = j; i < m; i++) column.add(slots[i], block[i]);
      }
    }
  }

  /** Reads such a block, into both triangles. */
  gather(members: Indices, m: i32, block: Vector): void {
    const nodes = this.nodes;
    for (let j = 0; j < m;) {
      const s = nodes.owner[members[j]];
      const first = nodes.first[s];
      const end = nodes.first[s + 1];
      const stride = end - first + nodes.depth(s);
      const slots = members[m - 1] < end ? members : this.locate(s, members, j, m);
      const origin = this.matrix(s).from(-first);
      for (; j < m && members[j] < end; j++) {
        const column = origin.from((members[j] - first) * stride);
        const down = block.from(j * m);
        for (let i = j, across = down.from(j); i < m; i++, across = across.from(m)) {
          const value = column[slots[i]];
          down[i] = value;
          across[0] = value;
        }
      }
    }
  }

  /** The row of each of members[start .. m) in supernode s, counted so that its own columns keep their numbers. */
  private locate(s: i32, members: Indices, start: i32, m: i32): Indices {
    const slots = this.slots;
    const end = this.nodes.first[s + 1];
    const rows = this.nodes.rowsOf(s);
    const last = this.nodes.depth(s) - 1;
    let i = start;
    for (; members[i] < end; i++) slots[i] = members[i];
    for (let low = 0; i < m; i++, low++) {
      const member = members[i];
      // Rows ascend by at least one, which bounds the search, and ends it at once where they are consecutive.
      let high = min(low + member - rows[low], last);
      if (rows[high] == member) low = high;
      while (low < high) {
        const middle = (low + high) >> 1;
        if (rows[middle] < member) low = middle + 1;
        else high = middle;
      }
      slots[i] = end + low;
    }
    return slots;
  }
}
