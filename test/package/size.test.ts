import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, inject, test } from "vitest";
import { mainEntry } from "../support/dist.ts";

// The worker's script is a string in these files, so they are all that a first fit downloads.
test("the main entry, with the engine and the worker, is at most 150 kB gzipped", () => {
  const installed = join(inject("project"), "node_modules/countmix");
  const sizes = mainEntry().map((path) => gzipSync(readFileSync(join(installed, path))).length);
  expect(sizes.reduce((sum, size) => sum + size)).toBeLessThanOrEqual(150_000);
});
