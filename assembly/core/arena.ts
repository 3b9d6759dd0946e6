// All memory, objects included, comes from one stack: take a `mark`, work, then `release` everything made since.
// So nothing that outlives a job (a table, a cache) may be allocated: give it static space with `memory.data`.
import { fail } from "./host";
import { Status } from "./status";

const CAPACITY: u64 = 0xfff00000;
/** Up to this many bytes, a loop clears them sooner than a call into the runtime. */
const SHORT: u64 = 512;


@lazy let top: usize = (__heap_base + 15) & ~15;

/** Memory from here on has never been handed out. It is still zero, and takes no room until it is used. */
@lazy let fresh: u64 = 0;

/** Zeroed bytes, aligned for SIMD. */
export function allocate(bytes: u64): usize {
  const start = top;
  const end = (u64(start) + bytes + 15) & ~15;
  const size = u64(memory.size()) << 16;
  if (end > size) {
    if (end > CAPACITY) fail(Status.OutOfMemory, f64(end));
    const wanted = min(end + (end >> 3), CAPACITY);
    if (memory.grow(i32((wanted - size + 0xffff) >> 16)) < 0) fail(Status.OutOfMemory, f64(end));
  }
  if (bytes > SHORT) memory.fill(start, 0, usize(min(end, max(fresh, start)) - start));
  else for (let at = start; at < usize(end); at += 16) v128.store(at, i64x2.splat(0));
  top = usize(end);
  fresh = max(fresh, end);
  return start;
}

export function mark(): usize {
  return top;
}

export function release(position: usize): void {
  top = position;
}
