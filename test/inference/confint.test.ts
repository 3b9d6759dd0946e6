import { afterAll, describe, expect, test } from "vitest";
import { confint, defineModel, loadModel, saveModel, shutdown, simulate, vcov } from "../../src/index.ts";
import { expectNear, fitAsR, laplace, R } from "./support.ts";

const { data } = R;
const CUT = 3.841458820694124;
const here = (model, options = {}) => confint(model, { workers: 0, ...options });
const row = (intervals, term) => intervals.find((each) => each.term === term);

afterAll(shutdown);

describe.each(R.cases as { formula; options }[])("$formula, $options", (expected) => {
  test.each(["profile", "wald", "robust"].filter((method) => expected[method]))("%s limits match R", async (method) => {
    const intervals = await here(fitAsR(expected.formula, data, expected.options), { method });
    expect(intervals).toHaveLength(expected[method].length);
    intervals.forEach(({ term, confLow, confHigh }, j) => {
      const [low, high] = expected[method][j];
      expectNear(confLow, low, 1e-3 * (high - low), term);
      expectNear(confHigh, high, 1e-3 * (high - low), term);
    });
  });
});

describe("profiles", () => {
  test("name every parameter, and run in a worker with progress", async () => {
    const model = fitAsR("zi ~ x + (1 + x | g)", data, { family: "nbinom2", zeroInflation: "~ 1" });
    const seen: number[] = [];
    const terms = ["sd(x | g)", "zero~(Intercept)"];
    const some = await confint(model, { terms, onProgress: ({ completed }) => seen.push(completed) });
    expect(some).toEqual(await here(model, { terms }));
    expect(seen.at(-1)).toBe(2);
    expect((await here(model, { method: "robust" })).map(({ term }) => term)).toEqual([
      ...["(Intercept)", "x", "zero~(Intercept)", "dispersion"],
      ...["sd((Intercept) | g)", "sd(x | g)", "cor((Intercept), x | g)"],
    ]);
  });

  test.each([
    ["y ~ z + (1 | clinic/g)", "poisson"],
    ["y ~ z + (1 | g) + (1 | day)", "poisson"],
    ["y ~ z + (1 + x | g)", "poisson"],
    ["nb ~ z + (1 | clinic/g)", "nbinom2"],
  ] as const)("with quadrature, a refit at each limit of %s loses the right deviance", async (formula, family) => {
    const model = fitAsR(formula, { ...data, z: data.x }, { family });
    const [{ confLow, confHigh }] = await here(model, { terms: ["z"] });
    for (const limit of [confLow, confHigh]) {
      const held = fitAsR(formula.replace("z", "offset(z)"), { ...data, z: data.x.map((x) => limit * x) }, { family });
      expectNear(2 * (model.logLik - held.logLik), CUT, 0.005);
    }
  });

  test("follow a change of units", async () => {
    const base = await here(laplace("y ~ x + (1 + x | g)"));
    const scaled = await here(laplace("y ~ x + (1 + x | g)", {}, { ...data, x: data.x.map((x) => 1e6 * x) }));
    base.forEach(({ term, confLow, confHigh }, j) => {
      const unit = term === "x" || term === "sd(x | g)" ? 1e6 : 1;
      expectNear(scaled[j].confLow * unit, confLow, 1e-4, term);
      expectNear(scaled[j].confHigh * unit, confHigh, 1e-4, term);
    });
  });

  test("of a Poisson mean are the roots of its deviance, at any level", async () => {
    const [{ confLow, confHigh }] = await here(fitAsR("y ~ 1", { y: [1, 0, 2] }), { level: 0.99 });
    for (const limit of [confLow, confHigh]) expectNear(6 * (Math.exp(limit) - 1 - limit), 6.634897, 1e-3);
  });
});

describe("at a boundary", () => {
  const rows = Array.from({ length: 240 }, (_, i) => ({ g: i >> 3, x: i % 8, y: [2, 3, 2, 4, 3, 4, 5, 4][i % 8] }));

  test.each(["profile", "wald"])("an SD of 0 has a %s interval from 0", async (method) => {
    const sd = (await here(fitAsR("y ~ x + (1 | g)", rows), { method }))[2];
    expect(sd).toMatchObject({
      estimate: 0,
      confLow: 0,
      lowStatus: "boundary",
      highStatus: "found",
      method: "profile",
    });
    // Each group has total 27, as expected: the deviance is close to 30 log(1 + 27 sd^2).
    expectNear(30 * Math.log1p(27 * sd.confHigh ** 2), CUT, 0.02);
  });

  test.each([
    ["nbinom2", { confHigh: Infinity, highStatus: "boundary", lowStatus: "found" }],
    ["nbinom1", { confLow: 0, lowStatus: "boundary", highStatus: "found" }],
  ] as const)("%s at its Poisson limit has a one-sided interval", async (family, expected) => {
    expect(row(await here(fitAsR("y ~ x", rows, { family })), "dispersion")).toMatchObject(expected);
  });

  test.each(["auto", "laplace"] as const)(
    "a correlation reaches its bound without failing, by %s",
    async (quadrature) => {
      const faint = await here(fitAsR("s ~ x + (1 + x | clinic)", data, { quadrature }));
      expect(row(faint, "sd(x | clinic)")).toMatchObject({ confLow: 0, lowStatus: "boundary", highStatus: "found" });
      expect(faint.at(-1)).toMatchObject({ confLow: -1, confHigh: 1, lowStatus: "boundary", highStatus: "boundary" });

      const tied = rows.map(({ g, x }) => ({ g, x, y: Math.round(8 * Math.exp(Math.sin(g) * (0.5 + 0.1 * x))) }));
      const correlation = (await here(fitAsR("y ~ x + (1 + x | g)", tied, { quadrature }))).at(-1)!;
      expect(correlation).toMatchObject({ confHigh: 1, highStatus: "boundary", lowStatus: "found" });
      expect(correlation.confLow).toBeGreaterThan(0.8);
    },
  );

  test.each([0, 2000])("no profile fails with 8 groups and a faint slope on a column near %d", async (origin) => {
    const design = { g: data.x.slice(0, 64).map((_, row) => row >> 3), x: data.x.slice(0, 64) };
    const truth = defineModel("y ~ x + (1 + x || g)", {
      coefficients: { "(Intercept)": 1, x: 0.3 },
      varianceComponents: [{ group: "g", sd: [0.5, 0.02] }],
    });
    const { counts } = await simulate(truth, { scope: "marginal", replicates: 40, seed: 1, data: design, workers: 0 });
    for (const y of counts) {
      const model = fitAsR("y ~ x + (1 + x | g)", { y, g: design.g, x: design.x.map((x) => origin + x) });
      for (const { term, estimate, confLow, confHigh } of await here(model)) {
        expect(confLow <= estimate && estimate <= confHigh, term).toBe(true);
      }
    }
  });

  test("a diverging coefficient has its likelihood bound, from the fit itself", async () => {
    const level = laplace("noC ~ x + f + (1 | g)");
    const reference = laplace("noA ~ x + f + (1 | g)");
    for (const found of [level.coefficients, await here(level), await here(level, { method: "wald" })]) {
      expect(row(found, "fc")).toMatchObject({ estimate: -Infinity, confLow: -Infinity });
      expectNear(row(found, "fc").confHigh, R.bounds.noC, 1e-3);
    }
    for (const found of [reference.coefficients, await here(reference)]) {
      expect(row(found, "fb")).toMatchObject({ estimate: Infinity, confHigh: Infinity });
      expectNear(row(found, "fb").confLow, R.bounds.noA, 1e-3);
    }
  });

  test("an aliased coefficient has no interval, and does not disturb the others", async () => {
    const aliased = await here(fitAsR("y ~ x + I(2 * x) + (1 | g)", data));
    expect(aliased[2]).toMatchObject({ estimate: NaN, confLow: NaN, confHigh: NaN });
    expectNear(aliased[1].confLow, (await here(fitAsR("y ~ x + (1 | g)", data)))[1].confLow, 1e-8);
  });
});

describe("robust errors", () => {
  const plain = () => fitAsR("y ~ x + factor(clinic)", data);

  test("of a GLM match sandwich, by row and by a named column", async () => {
    const byRow = await here(plain(), { method: "robust" });
    const byDay = await here(plain(), { method: "robust", cluster: "day", data });
    byRow.forEach(({ stdError }, j) => expectNear(stdError / R.sandwiches.rows[j], 1, 1e-4));
    byDay.forEach(({ stdError }, j) => expectNear(stdError / R.sandwiches.byDay[j], 1, 1e-4));
  });

  test("do not depend on the order of rows or the origin of a column", async () => {
    const moved = data.x.map((x, i) => ({ x: 2e6 + x, y: data.y[i], g: data.g[i], clinic: data.clinic[i] }));
    const [a, b] = await Promise.all(
      [data, moved.toSorted((p, q) => p.x - q.x)].map((rows) =>
        here(fitAsR("y ~ x + (1 | clinic/g)", rows), { method: "robust" }),
      ),
    );
    for (const j of [1, 2, 3]) expectNear(a[j].stdError / b[j].stdError, 1, 1e-4);
  });

  test("refuse clusters that are not independent, or not given", async () => {
    const robust = (model, options = {}) => here(model, { method: "robust", ...options });
    await expect(robust(laplace("y ~ (1 | g) + (1 | day)"))).rejects.toThrow('"g" is crossed with "day"');
    await expect(robust(laplace("y ~ (1 | clinic)"), { cluster: "g", data })).rejects.toThrow('"clinic" is crossed');
    await expect(robust(plain(), { cluster: "day" })).rejects.toMatchObject({ code: "unknown-column" });
    await expect(robust(plain(), { cluster: "k", data: { k: [1, 2] } })).rejects.toThrow("Pass the same data");
    await expect(robust(plain(), { cluster: "k", data: { k: data.g.with(4, null) } })).rejects.toThrow("row 5");
    await expect(robust(plain(), { cluster: "k", data: { k: data.g.map(() => 1) } })).rejects.toThrow(
      "several clusters",
    );
  });
});

test("confint refuses what it cannot answer", async () => {
  const model = laplace("y ~ x + (1 | g)");
  const bare = loadModel(saveModel(model));
  expect(await here(bare, { method: "wald" })).toEqual(await here(model, { method: "wald" }));
  await expect(here(bare)).rejects.toMatchObject({ code: "needs-data" });
  await expect(here(defineModel("y ~ 1", { coefficients: { "(Intercept)": 0 } }))).rejects.toThrow("defined model");
  await expect(here(model, { terms: ["sd(Intercept | g)"] })).rejects.toThrow('Did you mean "sd((Intercept) | g)"');
  for (const options of [{ level: 95 }, { method: "boot" }, { cluster: "g" }, { parm: 1 }]) {
    await expect(here(model, options)).rejects.toMatchObject({ code: "invalid-option" });
  }
});

test("vcov matches glmmTMB, and marks what is not finite", () => {
  const model = laplace("y ~ f * h + x + offset(log(t)) + (1 | g)");
  vcov(model).matrix.forEach((line, i) => line.forEach((value, j) => expectNear(value, R.vcov[i][j], 2e-6)));
  const full = vcov(laplace("nb ~ x + I(2 * x) + (1 + x | g)", { family: "nbinom2" }), { full: true });
  expect(full.terms.slice(3)).toEqual([
    "log(dispersion)",
    "var((Intercept) | g)",
    "var(x | g)",
    "cov((Intercept), x | g)",
  ]);
  expect(full.matrix[0].map(Number.isNaN)).toEqual([false, false, true, false, false, false, false]);
});
