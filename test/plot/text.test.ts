import fc from "fast-check";
import { expect, test } from "vitest";
import { linearScale, logScale, spacedTicks } from "../../src/plot/scales.ts";
import { plain, shorten, textWidth, wrap } from "../../src/plot/text.ts";

const SETTINGS = { seed: 1, numRuns: 300 };
const anyText = fc.string({ unit: "binary", maxLength: 200, size: "max" });

test.each([
  [0.30000000000000004, "0.3"],
  [-2024.4, "−2020"],
  [123_456, "123,000"],
  [2.5e9, "2.5e9"],
  [-1e-7, "−1e-7"],
  [-0, "0"],
  [Infinity, "∞"],
])("%d reads as %s", (value, text) => expect(plain(value)).toBe(text));

test("a shortened name keeps both ends", () => {
  expect(shorten("treatment of the second phaseplacebo", 130)).toMatch(/^treat.*….*placebo$/);
});

test("any text wraps into lines that fit, with no character that XML forbids", () => {
  const property = fc.property(anyText, fc.integer({ min: 60, max: 700 }), (text, width) => {
    const lines = wrap(`${text}\ud800\uffff`, width, 4);
    expect(lines.length).toBeLessThanOrEqual(4);
    for (const line of lines) expect(textWidth(line)).toBeLessThanOrEqual(width + 1);
    expect(lines.join("")).not.toMatch(/[\p{Cc}\p{Cs}\uffff]/u);
  });
  fc.assert(property, SETTINGS);
});

test("any range gets ticks inside it, with different labels", () => {
  const power = fc.double({ min: -14, max: 14, noNaN: true });
  const property = fc.property(power, power, fc.boolean(), (start, span, log) => {
    const range = [10 ** start, 10 ** start + 10 ** span] as const;
    const scale = (log ? logScale : linearScale)(range, 5);
    const labels = scale.ticks.map(scale.tickFormat);
    expect(new Set(labels).size).toBe(labels.length);
    expect(labels.length).toBeGreaterThan(1);
    expect(spacedTicks(scale, 600).length).toBeGreaterThan(1);
    const [low, high] = scale.domain;
    for (const tick of scale.ticks) expect(Math.abs(tick - (low + high) / 2)).toBeLessThan(0.501 * (high - low));
  });
  fc.assert(property, SETTINGS);
});
