import { describe, expect, test } from "vitest";
import { averageDifferences, averageRatios, compare, contrasts, fitSync, icc, jointTests } from "../../src/index.ts";
import { loadModel, marginalMeans, medianRateRatio, predict, rSquared, saveModel } from "../../src/index.ts";
import { simulate, writeCsv } from "../../src/index.ts";
import { dunnett, tukey } from "../../src/inference/simultaneous.ts";
import R from "../fixtures/comparisons.json";
import { refusal } from "../support/refusal.ts";
import { expectNear } from "./support.ts";

const { data } = R;
const scope = "typical";
const asR = (formula, options = {}) =>
  fitSync(formula, data, { quadrature: "laplace", inference: "asymptotic", ...options });

function expectRows(rows, expected, key, tolerance = 3e-4) {
  expect(rows).toHaveLength(expected.length);
  rows.forEach((row, k) => {
    const near = (a, b, label) => expectNear(a, b, tolerance * Math.max(1, Math.abs(b)), label);
    near(row[key], expected[k].estimate, key);
    for (const name of ["confLow", "confHigh", "pValue"]) if (name in row) near(row[name], expected[k][name], name);
  });
}

describe("nested fixed factors", () => {
  test.each(R.nested)("$formula by $options.by is as in emmeans, without its rows too", (each) => {
    const model = asR(each.formula);
    for (const read of each.options.weights === "equal" ? [model, loadModel(saveModel(model))] : [model]) {
      expectRows(marginalMeans(read, { scope, ...each.options }).rows, each.means, "mean");
      const tests = jointTests(read).toSorted((a, b) => a.statistic - b.statistic);
      const expected = each.tests.toSorted((a, b) => a.statistic - b.statistic);
      expect(tests.map(({ df }) => df)).toEqual(expected.map(({ df }) => df));
      tests.forEach(({ statistic }, k) => expectNear(statistic, expected[k].statistic, 0.01));
    }
  });

  test("are compared only where they exist", () => {
    const model = asR("y ~ type + variety");
    const { rows } = contrasts(model, { scope, by: "variety", within: "type" });
    expect(rows.map(({ within }) => within.type).join("")).toBe("ABBBCCCCCC");
    expect(rows.every(({ ratio }) => ratio > 0)).toBe(true);
    const held = marginalMeans(model, { scope, by: "variety", at: { type: "A" } });
    expect(held.rows.map(({ levels }) => levels.variety)).toEqual(["v0", "v1"]);
    expect(() => marginalMeans(model, { scope, at: { type: "A", variety: "v8" } })).toThrow("do not occur together");
  });

  test("have average ratios that are those of the plain means", () => {
    const mean = (name, level) => {
      const own = data.y.filter((_, row) => data[name][row] === level);
      return own.reduce((a, b) => a + b) / own.length;
    };
    const ratios = averageRatios(asR("y ~ type/variety"), { scope });
    expect(ratios).toHaveLength(10);
    for (const { term, contrast, ratio } of ratios) {
      const [level, reference] = contrast.split(" / ");
      expectNear(ratio, mean(term, level) / mean(term, reference), 1e-6);
    }
  });
});

describe("simultaneous comparisons", () => {
  const model = asR("y ~ variety * spray + (1 | block)");

  test("Tukey's are emmeans's", () => {
    expectRows(contrasts(model, { scope, by: "variety", adjust: "tukey" }).rows, R.tukey, "ratio");
    const types = asR("y ~ type * spray + (1 | block)");
    expectRows(contrasts(types, { scope, by: "type", within: "spray", adjust: "tukey" }).rows, R.tukeyWithin, "ratio");
  });

  // emmeans integrates by Monte Carlo, to 0.001.
  test("Dunnett's are emmeans's", () =>
    expectRows(contrasts(model, { scope, by: "variety", adjust: "dunnett" }).rows, R.dunnett, "ratio", 2e-3));

  test.each(R.ranges)("the range of $means means has R's tail at $t on $df df", ({ t, means, df, p }) => {
    const distribution = tukey(means);
    // R's own sum is loose on few degrees of freedom.
    expectNear(distribution.upperTail(t, Number(df) || Infinity), p, df === 2.5 ? 1e-4 : 3e-6);
    const critical = distribution.criticalValue(0.9, Number(df) || Infinity);
    expectNear(distribution.upperTail(critical, Number(df) || Infinity), 0.1, 1e-8);
  });

  test("Dunnett's tail is mvtnorm's where the contrasts share one error, and near it otherwise", () => {
    const tail = ({ correlation, t, df }) => dunnett(correlation).upperTail(t, df || Infinity);
    for (const each of R.shared) expectNear(tail(each), each.p, 1e-5);
    for (const each of R.serial) expectNear(tail(each) / each.p, 1, 0.03);
  });

  test("far tails lie between the single test's and Bonferroni's", () => {
    const [plain, adjusted] = [tukey(2), tukey(5)].map((each) => [5, Infinity].map((df) => each.upperTail(25, df)));
    adjusted.forEach((p, k) => expect(p / plain[k]).toSatisfy((ratio) => ratio > 1 && ratio < 10.001));
  });

  test("each is refused for another family", () => {
    const { message } = refusal(() =>
      contrasts(model, { scope, by: "variety", adjust: "tukey", compare: "reference" }),
    );
    expect(message).toContain("pairwise");
  });
});

describe("differences", () => {
  const odds = asR("cbind(s, 6 - s) ~ type + spray", { family: "binomial" });

  test("are emmeans's", () => {
    const model = asR("y ~ variety * spray + (1 | block)");
    const { rows } = contrasts(model, { scope, by: "variety", measure: "difference", adjust: "tukey" });
    expectRows(rows, R.differences, "difference");
    const risks = contrasts(odds, { scope, by: "type", measure: "difference", adjust: "none" });
    expectRows(risks.rows, R.risks, "difference");
    expect([risks.quantity, risks.rows[0].contrast]).toEqual(["probability of success", "B - A"]);
    expectRows(averageDifferences(odds, { scope }).slice(-1), R.averageRisks, "difference");
  });

  test.each(["a", "b"])("from a level with no events are the other mean, with %s as the reference", (v) => {
    const rows = { y: [3, 5, 0, 0, 4, 7, 0, 0], v: [..."aabbccdd"], h: [..."pqpqpqpq"] };
    for (const formula of ["y ~ v + h", "y ~ v * h"]) {
      const model = fitSync(formula, rows, { reference: { v } });
      const options = { scope, by: "v", measure: "difference", average: "response" };
      for (const found of [contrasts(model, options).rows, averageDifferences(model, { scope })]) {
        expectNear(found[0].difference, v === "a" ? -4 : 4, 1e-5);
        expectNear(found[0].stdError, Math.SQRT2, 1e-4);
        // Two levels without events give no error to measure by.
        if (v === "b") expect(found[2]).toMatchObject({ contrast: "d - b", confLow: NaN, pValue: NaN });
      }
    }
    // One cell of zeros takes the average of the logs to the limit.
    const half = fitSync("y ~ v * h", { ...rows, y: [4, 4, 0, 9, 4, 7, 1, 2] }, { reference: { v } });
    const [first] = contrasts(half, { scope, by: "v", measure: "difference" }).rows;
    expectNear(Math.abs(first.difference), 4, 1e-5);
  });

  test("are those of the average predictions, per unit of exposure if asked", () => {
    const rows = { ...data, years: data.y.map((_, row) => 1 + (row % 3)) };
    const model = fitSync("y ~ spray + type + offset(log(years)) + (1 | block)", rows, { zeroInflation: "~ spray" });
    const average = (spray) => {
      const changed = { type: data.type, spray: data.y.map(() => spray), years: data.y.map(() => 1) };
      return predict(model, changed, { scope: "marginal" }).mean.reduce((a, b) => a + b) / data.y.length;
    };
    const [row] = averageDifferences(model, { scope: "marginal", at: { years: 1 } });
    expectNear(row.difference, average("yes") - average("no"), 1e-10);
    expect(row.sentence).toMatch(/with years at 1, the overall mean count is higher by [\d.]+ where spray is "yes"/);
  });
});

describe("every average counts trials and weights", () => {
  test("in a table of two by two", () => {
    const table = { v: ["old", "new", "old", "new"], s: ["big", "big", "small", "small"] };
    const counts = { ...table, k: [2000, 2400, 20, 8], n: [20000, 20000, 100, 100] };
    const model = fitSync("cbind(k, n - k) ~ v * s", counts, { family: "binomial", reference: { v: "old" } });
    expectNear(averageRatios(model, { scope })[0].ratio, 2408 / 17692 / (2020 / 18080), 1e-6);
  });

  const rows = data.y.slice(0, 200).map((y, i) => {
    const n = 1 + ((i * i) % 4) + 3 * Number(data.spray[i] === "yes");
    return {
      y,
      g: data.block[i],
      spray: data.spray[i],
      type: data.type[i],
      x: n + (i % 3),
      n,
      k: Math.min(data.s[i], n),
    };
  });
  const repeated = rows.flatMap((row) => Array.from({ length: row.n }, (_, j) => ({ ...row, won: Number(j < row.k) })));
  const right = "~ type * spray + x + (1 + x || g)";
  const readings = (model, data) => [
    averageRatios(model, { scope: "marginal", data }).flatMap(({ ratio, stdError }) => [ratio, stdError]),
    averageDifferences(model, { scope: "marginal", data }).map(({ difference }) => difference),
    marginalMeans(model, { scope, by: "type", weights: "proportional" }).rows.map(({ mean }) => mean),
    jointTests(model).map(({ statistic }) => statistic),
    [icc(model, { data }).icc, medianRateRatio(model, { data })[0].ratio, ...Object.values(rSquared(model, { data }))],
  ];

  test.each([
    ["y", "y", { family: "poisson" }, "n"],
    ["cbind(k, n - k)", "won", { family: "binomial" }, undefined],
    ["I(k / n)", "won", { family: "binomial" }, "n"],
  ])("%s reads as its single rows do", (whole, single, options, weights) => {
    const expected = readings(fitSync(single + right, repeated, options)).flat();
    const model = fitSync(whole + right, rows, { ...options, weights });
    for (const given of [undefined, rows])
      readings(model, given)
        .flat()
        .forEach((value, k) => expectNear(value, expected[k], 1e-3 * Math.abs(expected[k]), `reading ${k}`));
  });
});

describe("nothing given is lost", () => {
  const model = asR("y ~ spray + (1 | block)");

  test("labels in a CSV file", () => {
    const [header, first] = writeCsv(marginalMeans(model, { scope, by: "spray" }).rows).split("\n");
    expect([header, first.split(",")[0]]).toEqual(["spray,mean,stdError,df,confLow,confHigh", "no"]);
    expect(writeCsv([{ levels: { mean: "=a" }, mean: 2, sd: [3, 4] }])).toBe("levels.mean,mean,sd.1,sd.2\n'=a,2,3,4\n");
  });

  test("a third model", () => expect(() => compare(model, model, model)).toThrow("compareModels"));

  test("rows with no group are each a new group", async () => {
    const options = { scope: "marginal", replicates: 20, seed: 1, workers: 0 };
    const spray = ["no", "yes"];
    const named = await simulate(model, { ...options, data: { spray, block: [1, 2] } });
    expect((await simulate(model, { ...options, data: { spray } })).counts).toEqual(named.counts);
  });
});
