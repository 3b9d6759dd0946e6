/** The arrays end to end, in a new one of the given type. */
export function join<T extends Float64Array | Int32Array>(
  Type: new (length: number) => T,
  parts: readonly ArrayLike<number>[],
): T {
  const joined = new Type(parts.reduce((length, part) => length + part.length, 0));
  let next = 0;
  for (const part of parts) {
    joined.set(part, next);
    next += part.length;
  }
  return joined;
}

/** The place of entry (i, j) of a symmetric matrix whose lower triangle is stored row by row. */
export function triangleIndex(i: number, j: number): number {
  return i >= j ? (i * (i + 1)) / 2 + j : triangleIndex(j, i);
}

export function isList(value: unknown): value is ArrayLike<unknown> {
  return Array.isArray(value) || ArrayBuffer.isView(value);
}

/** The values at some places. */
export function take(values: Float64Array, places: Int32Array): Float64Array {
  const taken = new Float64Array(places.length);
  for (let i = 0; i < places.length; i++) taken[i] = values[places[i]];
  return taken;
}
