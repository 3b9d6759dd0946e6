import { Indices } from "../../core/vector";
import { unset } from "./cliques";

/** A priority queue of the indices below `size`, with integer keys of at most `size`: one linked list per key. */
export class Queue {
  private heads: Indices;
  private next: Indices;
  private previous: Indices;
  private lowest: i32 = 0;

  constructor(size: i32) {
    this.heads = unset(size + 1);
    this.next = Indices.create(size);
    this.previous = Indices.create(size);
  }

  insert(index: i32, key: i32): void {
    const next = this.heads[key];
    this.next[index] = next;
    this.previous[index] = -1;
    if (next >= 0) this.previous[next] = index;
    this.heads[key] = index;
    this.lowest = min(this.lowest, key);
  }

  remove(index: i32, key: i32): void {
    const next = this.next[index];
    const previous = this.previous[index];
    if (next >= 0) this.previous[next] = previous;
    if (previous >= 0) this.next[previous] = next;
    else this.heads[key] = next;
  }

  /** Removes the latest index with the lowest key. There must be one. */
  pop(): i32 {
    while (this.heads[this.lowest] < 0) this.lowest++;
    const index = this.heads[this.lowest];
    this.remove(index, this.lowest);
    return index;
  }
}
