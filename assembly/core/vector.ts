// Views of raw memory. A view is only an address: it knows no length and costs nothing to pass or to offset.
import { allocate } from "./arena";

/** Doubles. */
@unmanaged
@final
export class Vector {
  /** Zeros. One spare element follows, so that a two-lane loop may run over an odd length. */
  static create(length: i64): Vector {
    return changetype<Vector>(allocate((length + 1) << 3));
  }

  /** Stands for a column that is absent. */
  @inline static none(): Vector {
    return changetype<Vector>(0);
  }


  @inline get exists(): bool {
    return changetype<usize>(this) != 0;
  }


  @inline @operator("[]") get(i: i32): f64 {
    return load<f64>(changetype<usize>(this) + (usize(i) << 3));
  }


  @inline @operator("[]=") set(i: i32, value: f64): void {
    store<f64>(changetype<usize>(this) + (usize(i) << 3), value);
  }

  /** Elements i and i + 1. */
  @inline pair(i: i32): v128 {
    return v128.load(changetype<usize>(this) + (usize(i) << 3));
  }

  /** Element i in both lanes. */
  @inline both(i: i32): v128 {
    return v128.load64_splat(changetype<usize>(this) + (usize(i) << 3));
  }


  @inline setPair(i: i32, value: v128): void {
    v128.store(changetype<usize>(this) + (usize(i) << 3), value);
  }


  @inline addPair(i: i32, value: v128): void {
    this.setPair(i, f64x2.add(this.pair(i), value));
  }


  @inline add(i: i32, value: f64): void {
    this.set(i, this.get(i) + value);
  }

  /** The same memory, starting at element i. */
  @inline from(i: i32): Vector {
    return changetype<Vector>(changetype<usize>(this) + (usize(i) << 3));
  }

  /** A loop, not `memory.fill`, whose call into the runtime costs more than clearing a short vector. */
  fill(value: f64, length: i32): void {
    const both = f64x2.splat(value);
    let i = 0;
    for (; i + 1 < length; i += 2) this.setPair(i, both);
    if (i < length) this.set(i, value);
  }

  copy(source: Vector, length: i32): void {
    let i = 0;
    for (; i + 1 < length; i += 2) this.setPair(i, source.pair(i));
    if (i < length) this.set(i, source.get(i));
  }
}

/** One element of each of two vectors. */
@inline
export function join(first: Vector, i: i32, second: Vector, j: i32): v128 {
  return v128.load64_lane(changetype<usize>(second.from(j)), first.both(i), 1);
}

/** The values at indices k and k + 1. */
@inline
export function pairAt(values: Vector, indices: Indices, k: i32): v128 {
  return join(values, indices[k], values, indices[k + 1]);
}

/** 32-bit integers. */
@unmanaged
@final
export class Indices {
  static create(length: i64): Indices {
    return changetype<Indices>(allocate((length + 1) << 2));
  }


  @inline static none(): Indices {
    return changetype<Indices>(0);
  }


  @inline get exists(): bool {
    return changetype<usize>(this) != 0;
  }


  @inline @operator("[]") get(i: i32): i32 {
    return load<i32>(changetype<usize>(this) + (usize(i) << 2));
  }


  @inline @operator("[]=") set(i: i32, value: i32): void {
    store<i32>(changetype<usize>(this) + (usize(i) << 2), value);
  }


  @inline add(i: i32, value: i32): void {
    this.set(i, this.get(i) + value);
  }


  @inline from(i: i32): Indices {
    return changetype<Indices>(changetype<usize>(this) + (usize(i) << 2));
  }

  fill(value: i32, length: i32): void {
    for (let i = 0; i < length; i++) this.set(i, value);
  }

  copy(source: Indices, length: i32): void {
    for (let i = 0; i < length; i++) this.set(i, source.get(i));
  }
}
