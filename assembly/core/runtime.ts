// AssemblyScript's allocation hooks, served from the arena. There is no collector.
import { OBJECT, TOTAL_OVERHEAD } from "rt/common";
import { allocate } from "./arena";


@global
export function __alloc(size: usize): usize {
  return allocate(size);
}


@global
export function __new(size: usize, id: u32): usize {
  const pointer = allocate(size + 32) + 32;
  const header = changetype<OBJECT>(pointer - TOTAL_OVERHEAD);
  header.rtId = id;
  header.rtSize = u32(size);
  return pointer;
}


@global
export function __renew(old: usize, size: usize): usize {
  const header = changetype<OBJECT>(old - TOTAL_OVERHEAD);
  const pointer = __new(size, header.rtId);
  memory.copy(pointer, old, min<usize>(size, header.rtSize));
  return pointer;
}


@global
export function __pin(pointer: usize): usize {
  return pointer;
}


@global
export function __free(pointer: usize): void {}


@global
export function __link(parent: usize, child: usize, multiple: bool): void {}


@global
export function __unpin(pointer: usize): void {}


@global
export function __visit(pointer: usize, cookie: u32): void {}


@global
export function __collect(): void {}
