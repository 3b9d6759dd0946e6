import type { Design } from "../core/design.ts";

/** Tells whether two fits saw the same observations. 64 bits of a quick hash: it guards against mistakes, nothing more. */
export function fingerprint({ rows, kept, y, trials, weights }: Design): string {
  let first = rows;
  let second = ~rows;
  for (const column of [kept, y, trials, weights]) {
    if (!column) continue;
    const words = new Int32Array(column.buffer, column.byteOffset, column.byteLength / 4);
    for (let i = 0; i < words.length; i++) {
      // Whole numbers differ in the high bits of a double, which multiplication alone would never carry down.
      const word = words[i] ^ (words[i] >>> 15);
      first = (Math.imul((first << 5) | (first >>> 27), 0x2c1b3c6d) + word) | 0;
      second = Math.imul((second << 11) | (second >>> 21), 0x297a2d39) ^ word;
    }
  }
  return [first, second].map((half) => (half >>> 0).toString(16).padStart(8, "0")).join("");
}
