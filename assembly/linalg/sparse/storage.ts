// Values on the pattern of a factor, and the moving of dense blocks in and out of them.
import { Indices, Vector } from "../../core/vector";
import { Supernodes } from "./symbolic";

export class Storage {
  readonly values: Vector;
  /** Of the supernode that `column` is in: its last column + 1, its stride, and where its entry (0, 0) would lie. */
  private end: i32 = 0;
  private stride: i32 = 0;
  private origin: Vector = Vector.none();
  private rows: Indices = Indices.none();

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
    for (let j = 0; j < m; j++, block = block.from(m)) {
      const column = this.column(members, j, m);
      for (let i = j, slots = this.rows; i < m; i++) column.add(slots[i], block[i]);
    }
  }

  /** The same for the block `scale` x x'. */
  scatterOuter(members: Indices, m: i32, scale: f64, x: Vector): void {
    for (let j = 0; j < m; j++) {
      const column = this.column(members, j, m);
      const factor = scale * x[j];
      for (let i = j, slots = this.rows; i < m; i++) column.add(slots[i], factor * x[i]);
    }
  }

  /** Reads such a block, into both triangles. */
  gather(members: Indices, m: i32, block: Vector): void {
    for (let j = 0; j < m; j++) {
      const column = this.column(members, j, m);
      const down = block.from(j * m);
      for (let i = j, slots = this.rows, across = down.from(j); i < m; i++, across = across.from(m)) {
        const value = column[slots[i]];
        down[i] = value;
        across[0] = value;
      }
    }
  }

  /** target += that block times x. */
  gatherTimes(members: Indices, m: i32, x: Vector, target: Vector): void {
    for (let j = 0; j < m; j++) {
      const column = this.column(members, j, m);
      const slots = this.rows;
      const own = x[j];
      let total = column[slots[j]] * own;
      for (let i = j + 1; i < m; i++) {
        const value = column[slots[i]];
        total += value * x[i];
        target.add(i, value * own);
      }
      target.add(j, total);
    }
  }

  /** The column of member j, whose entry for member i is at `rows[i]`. Call it for each j in turn, from 0. */
  @inline private column(members: Indices, j: i32, m: i32): Vector {
    if (j == 0 || members[j] >= this.end) this.enter(members, j, m);
    return this.origin.from(members[j] * this.stride);
  }

  private enter(members: Indices, j: i32, m: i32): void {
    const nodes = this.nodes;
    const s = nodes.owner[members[j]];
    const first = nodes.first[s];
    this.end = nodes.first[s + 1];
    this.stride = this.end - first + nodes.depth(s);
    this.rows = members[m - 1] < this.end ? members : this.locate(s, members, j, m);
    this.origin = this.matrix(s).from(-first * (this.stride + 1));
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
