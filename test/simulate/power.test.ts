import { afterAll, describe, expect, test } from "vitest";
import {
  compare,
  defineModel,
  fitSync,
  power,
  powerCurve,
  sampleSize,
  shutdown,
  simulate,
  simulationStudy,
  studyDesign,
} from "../../src/index.ts";
import { normalCdf } from "../../src/wasm/distributions.ts";
import { refusal } from "../support/refusal.ts";
import { covariance, expectShare, HERE, mean, rejection, trialData, trialModel } from "./support.ts";

afterAll(shutdown);

const SEEDED = { seed: 1, ...HERE };
const plain = (ratio: number) =>
  defineModel("y ~ treatment + offset(log(exposure))", {
    coefficients: { "(Intercept)": 0, treatment: Math.log(ratio) },
  });

/** The log of a ratio of two Poisson totals has variance 1/a + 1/b. */
function twoTotalsPower(total: number, ratio: number) {
  const shift = Math.abs(Math.log(ratio)) / Math.sqrt(1 / total + 1 / (ratio * total));
  return normalCdf(shift - 1.959964) + normalCdf(-shift - 1.959964);
}

describe("power", () => {
  test.each(["wald", "lr"] as const)(
    "of the %s test is nominal with no effect, and as theory says with one",
    async (test) => {
      const options = { term: "treatment", test, replicates: 4000, ...SEEDED };
      const size = await power(trialModel(), { design: { groups: 300, exposure: 4 }, ratio: 1, ...options });
      expectShare(size.power, 0.05, 4000);
      const result = await power(plain(1.2), { design: { groups: 20, exposure: 30 }, ...options });
      expectShare(result.power, twoTotalsPower(300, 1.2), 4000);
      expect(result.confHigh - result.confLow).toBeCloseTo(2 * 1.96 * result.mcError, 3);
    },
  );

  test("counts just the replicates in which `fit` and `compare` find the effect", async () => {
    const model = defineModel("y ~ treatment + (1 | subject)", {
      levels: { treatment: ["a", "b", "c"] },
      coefficients: { "(Intercept)": 1, treatmentb: 0.3, treatmentc: 0.5 },
      varianceComponents: [{ group: "subject", sd: [0.4] }],
    });
    const data = studyDesign({ groups: 24, arms: ["a", "b", "c"], visits: 3 });
    const options = { data, replicates: 60, ...SEEDED };
    const { counts } = await simulate(model, { scope: "marginal", ...options });
    const fits = counts.map((y) => [
      fitSync("y ~ (1 | subject)", { ...data, y }),
      fitSync(model.formula, { ...data, y }),
    ]);
    const single = await power(model, { term: "treatmentc", alpha: 0.1, ...options });
    expect(single.rejected).toBe(fits.filter(([, full]) => full.coefficients[2].pValue < 0.1).length);
    expect(single.singular).toBe(fits.filter(([, full]) => full.singular).length);
    const joint = await power(model, { term: "treatment", test: "lr", ...options });
    expect([joint.df, joint.rejected]).toEqual([
      2,
      fits.filter(([smaller, full]) => compare(smaller, full).pValue < 0.05).length,
    ]);
    const large = {
      term: "treatment",
      ratio: 1,
      design: { groups: 300, arms: ["a", "b", "c"] },
      replicates: 2000,
      ...SEEDED,
    };
    expectShare((await power(model, large)).power, 0.05, 2000);
  });

  test("tests the zero part, and a model's only coefficient", async () => {
    const hurdle = defineModel("y ~ 1", {
      family: "truncatedPoisson",
      zeroInflation: "~ treatment",
      coefficients: { "(Intercept)": 1 },
      zeroCoefficients: { "(Intercept)": 0, treatment: 0.5 },
    });
    const result = await power(hurdle, {
      term: "treatment",
      part: "zero",
      design: { groups: 400 },
      replicates: 1000,
      ...SEEDED,
    });
    const shift = 0.5 / Math.sqrt((4 + 2 + 2 * Math.cosh(0.5)) / 200);
    expectShare(result.power, normalCdf(shift - 1.96), 1000);
    const alone = defineModel("y ~ 1", { coefficients: { "(Intercept)": 0 } });
    expectShare(
      (await power(alone, { term: "(Intercept)", test: "lr", design: { groups: 400 }, ...SEEDED })).power,
      0.05,
      1000,
    );
  });

  test("shows that ignoring the groups finds effects that are not there", async () => {
    const options = { term: "treatment", ratio: 1, design: { groups: 40, visits: 4 }, ...SEEDED };
    expect((await power(trialModel(), { ...options, analysis: { formula: "y ~ treatment" } })).power).toBeGreaterThan(
      0.2,
    );
  });

  test("counts failures apart, and as not significant", async () => {
    const model = trialModel({ mean: 0.02, ratio: 1, sd: 0 });
    const options = { term: "treatment", design: { groups: 4, visits: 8 }, replicates: 4000, ...SEEDED };
    const result = await power(model, options);
    const empty = Math.exp(-16 * 0.02);
    expectShare(result.failures.degenerate / 4000, empty ** 2, 4000);
    expectShare(result.separated / 4000, 2 * empty * (1 - empty), 4000);
    expect(result.failed).toBe(result.failures.degenerate);
    expect(result.power).toBe(result.rejected / 4000);
    expect(result.warnings[0].message).toMatch(/refits failed .* count as not significant/);
  });

  test("leaves out rows with a missing value or no exposure", async () => {
    const data = studyDesign({ groups: 20, visits: 2 });
    const padded = {
      subject: [...data.subject, 1, 2],
      treatment: [...data.treatment, null, 1],
      exposure: [...data.exposure, 1, 0],
    };
    const options = { term: "treatment", replicates: 100, ...SEEDED };
    expect(await power(trialModel(), { ...options, data: padded })).toEqual(
      await power(trialModel(), { ...options, data }),
    );
  });

  test("is the same on any workers", async () => {
    const options = { term: "treatment", design: { groups: 20, visits: 2 }, replicates: 3000, seed: 4 };
    expect(await power(trialModel(), { ...options, workers: 2 })).toEqual(
      await power(trialModel(), { ...options, workers: 0 }),
    );
  });

  test.each([
    [{ term: "treatmnet" }, "unknown-term", /Did you mean "treatment"/],
    [{ term: undefined }, "invalid-option", /term/],
    [{ design: { groups: 10, arms: [1] } }, "not-estimable", /varies/],
    [{ design: undefined }, "needs-data", /Set data/],
    [{ design: { groups: 1e9 } }, "too-large", /rows/],
    [{ data: [{}] }, "invalid-option", /not both/],
    [{ alpha: 5 }, "invalid-option", /alpha/],
    [{ ratio: 0 }, "invalid-option", /ratio/],
    [{ analysis: { family: "truncatedPoisson" } }, "invalid-option", /include zeros/],
  ])("refuses %j at once", async (change, code, message) => {
    const error = await rejection(
      power(trialModel(), { term: "treatment", design: { groups: 10 }, replicates: 1e9, ...(change as object) }),
    );
    expect([error.code, error.message]).toEqual([code, expect.stringMatching(message)]);
  });
});

describe("curves and sample size", () => {
  test("a curve has a point for each ratio and number of groups", async () => {
    const reports: number[] = [];
    const { points } = await powerCurve(plain(2), {
      term: "treatment",
      design: { exposure: 30 },
      groups: [10, 30],
      ratios: [1.1, 1.25],
      onProgress: ({ completed, total }) => void reports.push(completed / total),
      ...SEEDED,
    });
    expect(points.map(({ groups, ratio }) => [ratio, groups])).toEqual([
      [1.1, 10],
      [1.1, 30],
      [1.25, 10],
      [1.25, 30],
    ]);
    for (const point of points) expectShare(point.power, twoTotalsPower(15 * point.groups, point.ratio), 1000);
    expect([reports, reports.at(-1)]).toEqual([reports.toSorted((a, b) => a - b), 1]);
  });

  test("the groups of a fit are thinned or repeated with their arms in balance", async () => {
    const fitted = fitSync("y ~ treatment + (1 | subject)", await trialData());
    const options = { term: "treatment", groups: [20, 100], replicates: 2000, ratios: [1.3], ...SEEDED };
    const resized = await powerCurve(fitted, options);
    const laidOut = await powerCurve(fitted, { ...options, design: { visits: 4 }, replicates: 8000 });
    resized.points.forEach(({ power, rows }, k) => {
      expect(rows).toBe(4 * options.groups[k]);
      expectShare(power, laidOut.points[k].power, 1600);
    });
  });

  test("the sample size is where theory puts it", async () => {
    const options = { term: "treatment", design: { exposure: 10 }, target: 0.9, replicates: 2000, ...SEEDED };
    const { groups, confLow, confHigh, points, reached } = await sampleSize(plain(1.2), options);
    const theory = ((1.959964 + 1.281552) ** 2 * (1 + 1 / 1.2)) / (5 * Math.log(1.2) ** 2);
    expect(Math.abs(groups - theory)).toBeLessThan(confHigh - confLow);
    expect(confHigh - confLow).toBeLessThan(0.2 * theory);
    expect(reached.power).toBeGreaterThanOrEqual(0.9);
    expect(points.find((point) => point.groups === groups - 2)!.power).toBeLessThan(0.9);
    expect((await sampleSize(plain(5), options)).groups).toBe(4);
    expect((await rejection(sampleSize(plain(1.2), { ...options, maxGroups: 30 }))).details.option).toBe("maxGroups");
    expect((await rejection(sampleSize(plain(1), options))).details.option).toBe("ratio");
  });
});

describe("a study design", () => {
  test("lays out arms, members, visits and exposure", () => {
    const columns = { group: "clinic", arm: "__proto__" };
    const design = studyDesign({ groups: 2, arms: ["a", "b"], members: 2, visits: [0, 6], exposure: [8, 2], columns });
    expect(Object.entries(design).map(([name, values]) => `${name} ${values.join("")}`)).toEqual([
      "clinic 11112222",
      "member 11223344",
      "__proto__ aaaabbbb",
      "visit 06060606",
      "exposure 82828282",
    ]);
  });

  test("allocates in ratio, and loses the expected share of each arm", () => {
    const { treatment, visit } = studyDesign({ groups: 300, allocation: [1, 2], visits: 3, dropout: 0.2 });
    for (const [arm, size] of [
      [0, 100],
      [1, 200],
    ]) {
      for (const k of [1, 2, 3]) {
        const present = visit.filter((each, i) => each === k && treatment[i] === arm).length;
        expect(Math.abs(present - size * 0.8 ** (k - 1))).toBeLessThan(2);
      }
    }
  });

  test.each([
    { groups: 1 },
    { dropout: 1 },
    { exposure: [1, 2] },
    { allocation: [1] },
    { visits: [] },
    { columns: { arm: "visit" } },
  ])("refuses %j", (change) => {
    expect(refusal(() => studyDesign({ groups: 4, ...change })).details.option).toBe(Object.keys(change)[0]);
  });
});

describe("a simulation study", () => {
  test("reports what fitting each replicate gives", async () => {
    const data = studyDesign({ groups: 30, visits: 3 });
    const options = { data, replicates: 80, ...SEEDED };
    const { counts } = await simulate(trialModel(), { scope: "marginal", ...options });
    const fits = counts.map((y) => fitSync(trialModel().formula, { ...data, y }).coefficients[1]);
    const errors = fits.map(({ estimate }) => estimate - Math.log(1.5));
    expect((await simulationStudy(trialModel(), options)).parameters[1]).toMatchObject({
      term: "treatment",
      bias: expect.closeTo(mean(errors), 4),
      empiricalError: expect.closeTo(Math.sqrt(covariance(errors)), 4),
      modelError: expect.closeTo(mean(fits.map(({ stdError }) => stdError)), 4),
      rmse: expect.closeTo(Math.sqrt(mean(errors.map((error) => error ** 2))), 4),
      coverage: mean(fits.map(({ confLow, confHigh }) => Number(confLow < Math.log(1.5) && Math.log(1.5) < confHigh))),
      mcError: { bias: expect.closeTo(Math.sqrt(covariance(errors) / 80), 4) },
    });
  });

  test("finds nominal coverage for the true model, the same on any workers", async () => {
    const options = { design: { groups: 300, visits: 2 }, replicates: 2000, seed: 1 };
    const study = await simulationStudy(trialModel(), { ...options, workers: 2 });
    for (const { coverage } of study.parameters) expectShare(coverage, 0.95, 2000);
    expect(await simulationStudy(trialModel(), { ...options, workers: 0 })).toEqual(study);
  });

  test("finds the bias of a model that ignores the groups", async () => {
    const options = { design: { groups: 400, visits: 2 }, analysis: { formula: "y ~ treatment + visit" }, ...SEEDED };
    const [intercept, treatment, visit] = (await simulationStudy(trialModel(), options)).parameters;
    expect(Math.abs(intercept.bias - 0.5 ** 2 / 2)).toBeLessThan(3.5 * intercept.mcError.bias);
    expect(treatment.coverage).toBeLessThan(0.85);
    expect([visit.truth, visit.coverage]).toEqual([NaN, NaN]);
    const told = await simulationStudy(trialModel(), { ...options, truth: { visit: 0 } });
    expectShare(told.parameters[2].coverage, 0.95, 1000);
  });
});
