import { runInNewContext } from "node:vm";
import fc from "fast-check";
import { expect, test } from "vitest";
import { literal } from "../../playground/src/ui/code.ts";

const awkward = fc.constantFrom(
  "__proto__",
  "</script>",
  "<!--",
  "a\u2028b",
  "\u202e",
  "\\<",
  '"; exit(); "',
  "${x}",
  "\u{e0001}",
);
const text = fc.oneof(awkward, fc.string({ unit: "binary" }));

test("a literal evaluates to the value that it was written from", () => {
  fc.assert(
    fc.property(fc.array(fc.tuple(text, fc.oneof(text, fc.nat(), fc.array(text)))), (entries) => {
      const value = { types: Object.fromEntries(entries) };
      expect(runInNewContext(`JSON.stringify(${literal(value)})`)).toBe(JSON.stringify(value));
      expect(literal(value)).not.toMatch(/<\/|<!|[\n\u2028\u202e]/);
    }),
    { seed: 1, numRuns: 300 },
  );
});
