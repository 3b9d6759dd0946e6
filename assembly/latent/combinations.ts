import { mark, release } from "../core/arena";
import { Buckets } from "../core/buckets";
import { Indices } from "../core/vector";

/** The pairs of two codes that occur among some items, numbered by their first items. */
@final
export class Combinations {
  /** By item. */
  readonly codes: Indices;
  count: i32 = 0;

  constructor(left: Indices, leftCount: i32, right: Indices, rightCount: i32, length: i32) {
    const codes = Indices.create(length);
    const position = mark();
    const items = new Buckets(left, length, leftCount).items;
    // By right code: the first item of its latest pair, counting from 1.
    const firsts = Indices.create(rightCount);
    for (let k = 0; k < length; k++) {
      const item = items[k];
      const known = firsts[right[item]] - 1;
      codes[item] = known >= 0 && left[known] == left[item] ? known : item;
      firsts[right[item]] = codes[item] + 1;
    }
    let count = 0;
    for (let item = 0; item < length; item++) codes[item] = codes[item] == item ? count++ : codes[codes[item]];
    release(position);
    this.codes = codes;
    this.count = count;
  }
}
