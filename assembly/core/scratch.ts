import { Vector } from "./vector";

/**
 * Working space whose size is found out as the work goes, such as the nodes that a group turns out to need. It grows on
 * the arena, so its owner must not be used between a `mark` and a `release` that it is meant to outlive.
 */
@final
export class Scratch {
  private data: Vector = Vector.none();
  private capacity: i64 = -1;

  /** Holds anything. */
  @inline take(length: i64): Vector {
    if (length > this.capacity) this.grow(length);
    return this.data;
  }

  zeros(length: i32): Vector {
    const data = this.take(length);
    data.fill(0, length);
    return data;
  }

  private grow(length: i64): void {
    this.capacity = max(length, 2 * this.capacity);
    this.data = Vector.create(this.capacity);
  }
}
