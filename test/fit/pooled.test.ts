// Equal rows are pooled. The check is the same data with each row's offset moved by too little to matter, which keeps them apart.
import { expect, test } from "vitest";
import { fitSync, randomEffects } from "../../src/index.ts";
import { expectSameFit, simulatedRows } from "./support.ts";

const rows = simulatedRows({ groups: 12, size: 60, intercept: 0.2, sd: 0.6 }, (row, random, i) => ({
  y: random.uniform() < 0.25 ? 0 : row.y,
  wins: Math.min(row.y, 2 + (i % 2)),
  trials: 2 + (i % 2),
  huge: Math.round(1e6 * Math.exp(row.g / 10)) + 1000 * random.below(2),
  visit: i % 3,
  weight: 1 + random.below(2),
  nudge: 1e-12 * i,
  none: 0,
}));

test.each([
  ["y ~ arm + (1 + visit | g)", {}],
  ["y ~ wide + (1 + arm | g)", { weights: "weight" }],
  ["huge ~ arm + (1 + arm || g)", {}],
  ["cbind(wins, trials - wins) ~ arm + (1 | g)", { family: "binomial" }],
  ["cbind(wins, trials - wins) ~ arm + (1 | g)", { family: "binomial", link: "cloglog" }],
  ["y ~ arm + (1 | g)", { family: "nbinom1", dispersion: "~ visit" }],
  ["y ~ arm + (1 | g)", { zeroInflation: "~ visit + (1 | g)" }],
  ["y ~ f + (1 | g)", { family: "truncatedPoisson", zeroInflation: "~ arm" }],
  ["y ~ f + (1 | g)", { family: "truncatedNbinom2", zeroInflation: "~ arm + (1 | g)" }],
] as const)("%s with %o", (formula, options) => {
  const [pooled, apart] = ["none", "nudge"].map((offset) => fitSync(`${formula} + offset(${offset})`, rows, options));
  expectSameFit(pooled, apart);
  const effects = randomEffects(apart);
  randomEffects(pooled).forEach(({ estimate }, k) => expect(estimate).toBeCloseTo(effects[k].estimate, 4));
});
