import { Indices } from "./vector";

/** A stable counting sort: the items with key k are `items[starts[k] .. starts[k + 1])`. */
@final
export class Buckets {
  readonly starts: Indices;
  readonly items: Indices;

  constructor(keys: Indices, length: i32, count: i32) {
    const starts = Indices.create(count + 2);
    const items = Indices.create(length);
    for (let i = 0; i < length; i++) starts.add(keys[i] + 2, 1);
    for (let k = 0; k < count; k++) starts.add(k + 2, starts[k + 1]);
    for (let i = 0; i < length; i++) {
      const next = keys[i] + 1;
      items[starts[next]] = i;
      starts.add(next, 1);
    }
    this.starts = starts;
    this.items = items;
  }
}
