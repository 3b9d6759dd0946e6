// A view of doubles as a matrix, stored column by column. It is four integers in one register, so it allocates nothing.
import { Vector } from "../core/vector";

/** The address, the rows, the columns, and the stride between stored columns: inverted if the view is a transpose. */
export type Matrix = v128;

/** Part of a larger matrix, whose columns lie `stride` apart. */
@inline
export function asBlock(data: Vector, rows: i32, columns: i32, stride: i32): Matrix {
  return i32x4(changetype<i32>(data), rows, columns, stride);
}


@inline
export function asMatrix(data: Vector, rows: i32, columns: i32): Matrix {
  return asBlock(data, rows, columns, rows);
}


@inline
export function asSquare(data: Vector, size: i32): Matrix {
  return asBlock(data, size, size, size);
}


@inline
export function asColumn(data: Vector, length: i32): Matrix {
  return asBlock(data, length, 1, length);
}


@inline
export function transposed(a: Matrix): Matrix {
  return v128.xor(v128.shuffle<i32>(a, a, 0, 2, 1, 3), i32x4(0, 0, 0, -1));
}


@inline
export function dataOf(a: Matrix): Vector {
  return changetype<Vector>(i32x4.extract_lane(a, 0));
}


@inline
export function rowsOf(a: Matrix): i32 {
  return i32x4.extract_lane(a, 1);
}


@inline
export function columnsOf(a: Matrix): i32 {
  return i32x4.extract_lane(a, 2);
}

/** The distance from entry (i, j) to entry (i + 1, j). */
@inline
export function rowStepOf(a: Matrix): i32 {
  const stride = i32x4.extract_lane(a, 3);
  return stride < 0 ? ~stride : 1;
}

/** The distance from entry (i, j) to entry (i, j + 1). */
@inline
export function columnStepOf(a: Matrix): i32 {
  const stride = i32x4.extract_lane(a, 3);
  return stride < 0 ? 1 : stride;
}
