// Static memory in two-lane loops. V8 builds a v128 literal from integer registers, in three or four instructions,
// each time it is used; reading it from memory instead makes the vector exp a quarter faster.

/** Entry i of a `memory.data<f64>` list, in both lanes. */
@inline
export function constantAt(list: usize, i: usize): v128 {
  return v128.load64_splat(list + (i << 3));
}

/** For each lane, the 8-byte entry of a table whose index is the lane's bits under `mask`. */
@inline
export function lookUp(table: usize, indices: v128, mask: i32): v128 {
  const first = v128.load64_splat(table + usize((i32x4.extract_lane(indices, 0) & mask) << 3));
  return v128.load64_lane(table + usize((i32x4.extract_lane(indices, 2) & mask) << 3), first, 1);
}

const SIMPLE = memory.data<f64>([1, 2]);


@inline
export function zero(): v128 {
  return f64x2.splat(0);
}


@inline
export function one(): v128 {
  return constantAt(SIMPLE, 0);
}


@inline
export function two(): v128 {
  return constantAt(SIMPLE, 1);
}

/** The standard normal density at 0. */
export const NORMAL_PEAK = 0.3989422804014327;
