// The quick part of `npm run bench -- answers`.
import { expect, test } from "vitest";
import { faultsOf } from "../../bench/invariances.mjs";
import { errorsOf, isCentred, knownModel, meanOf } from "../../bench/known-models.mjs";
import * as countmix from "../../src/index.ts";

/** Every structure once, and every family, in pairs that are quick. */
const SEEDS = [0, 1, 2, 3, 4, 21, 22, 39, 24, 9, 26, 43, 12, 45, 62, 15];
/** Its ranks take thousands of draws. */
const SLOW = ["groupRates"];

test.each(SEEDS.map((seed) => ({ seed, ...knownModel(seed) })))(
  "$name reads the same however its data are written",
  async (known) => expect(await faultsOf(countmix, known, known.seed, SLOW)).toEqual([]),
  60_000,
);

test("estimates are near the truth on average, and their intervals hold it", () => {
  const fits = Array.from({ length: 48 }, (_, seed) => errorsOf(countmix.fitSync, knownModel(seed)));
  expect(fits.filter(({ converged }) => !converged)).toEqual([]);
  expect(isCentred(fits.flatMap(({ errors }) => errors))).toBe(true);
  expect(meanOf(fits.flatMap(({ covered }) => covered))).toBeGreaterThan(0.9);
}, 60_000);
