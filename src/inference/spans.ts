// Columns, compared by what they span.
import { columnRank } from "../wasm/inference.ts";
import type { Entries } from "../wasm/inference.ts";

export function sameNumbers(a?: ArrayLike<number>, b?: ArrayLike<number>): boolean {
  if (!a || !b || a.length !== b.length) return a === b;
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) return false;
  return true;
}

export function spans(large: readonly Entries[], small: readonly Entries[], rows: number): boolean {
  const novel = small.filter((a) => !large.some((b) => sameNumbers(a.values, b.values) && sameNumbers(a.rows, b.rows)));
  return novel.length === 0 || columnRank([...large, ...novel], rows) === columnRank(large, rows);
}
