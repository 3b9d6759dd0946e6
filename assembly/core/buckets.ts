import { mark, release } from "./arena";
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

/** A stable radix sort of the items by keys of at least 0, for when they may be far fewer than the keys are large. */
export function sortedBy(keys: Indices, length: i32): Indices {
  const order = Indices.create(length);
  const position = mark();
  const digits = Indices.create(length);
  let bits = 0;
  for (let i = 0; i < length; i++) {
    order[i] = i;
    bits |= keys[i];
  }
  for (let shift = 0; bits > 0; shift += 8, bits >>= 8) {
    for (let i = 0; i < length; i++) digits[i] = (keys[order[i]] >> shift) & 255;
    const items = new Buckets(digits, length, min(bits, 255) + 1).items;
    for (let i = 0; i < length; i++) items[i] = order[items[i]];
    order.copy(items, length);
  }
  release(position);
  return order;
}
