import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, inject, test } from "vitest";
import { mainEntry } from "../support/dist.ts";

test("the main entry, with the engine, is at most 240 kB gzipped", () => {
  const installed = join(inject("project"), "node_modules/countmix");
  const sizes = mainEntry().map((path) => gzipSync(readFileSync(join(installed, path))).length);
  expect(sizes.reduce((sum, size) => sum + size)).toBeLessThanOrEqual(240_000);
});
