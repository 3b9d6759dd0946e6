import { expect, test } from "vitest";
import { fitSync } from "../../src/index.ts";
import { withEngine } from "../../src/wasm/engine.ts";

test("a trap in the engine is an internal error, after which the engine still works", () => {
  const beyondMemory = () => withEngine(({ kernels }) => kernels.applyElementary(0, 0xfffffff0, 1));
  expect(beyondMemory).toThrow(expect.objectContaining({ code: "internal" }));
  expect(fitSync("y ~ 1", { y: [1, 2, 3] }).coefficients[0].estimate).toBeCloseTo(Math.log(2), 8);
});
