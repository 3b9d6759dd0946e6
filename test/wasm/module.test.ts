import { expect, onTestFinished, test, vi } from "vitest";
import { engineModule } from "../../src/wasm/module.ts";

// By MDN's tables, toSorted came in Chrome 110 and Firefox 115, after SIMD; in Safari, SIMD came last.
test("a runtime that cannot run the engine is told of versions that run all of countmix", () => {
  vi.stubGlobal("WebAssembly", undefined);
  onTestFinished(() => void vi.unstubAllGlobals());
  expect(engineModule).toThrow("Chrome 110, Firefox 115, Safari 16.4");
});
