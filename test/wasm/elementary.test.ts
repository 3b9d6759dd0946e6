import { expect, test } from "vitest";
import { portable, portableValues } from "../../src/wasm/elementary.ts";

test.each(["exp", "log", "log1p", "log10", "log2"] as const)(
  "%s is JavaScript's to rounding, edges included",
  (name) => {
    const values = Float64Array.from({ length: 10_001 }, (_, i) => (i + 0.5) / 50);
    const gaps = portableValues(name, values).map((value, i) => Math.abs(value / Math[name](values[i]) - 1));
    expect(Math.max(...gaps)).toBeLessThan(5e-16);
    for (const edge of [0, -Infinity, Infinity, NaN, -800]) expect(portable(name, edge)).toBe(Math[name](edge));
  },
);

test("log10 is exact at powers of ten, which may become labels", () => {
  for (let k = -15; k <= 22; k++) expect(portable("log10", Number(`1e${k}`))).toBe(k);
});

test("log2 is exact at powers of two", () => {
  for (let k = -100; k <= 100; k++) expect(portable("log2", 2 ** k)).toBe(k);
});
