import { describe, expect, test } from "vitest";
import {
  averageRatios,
  defineModel,
  fitSync,
  loadModel,
  predict,
  randomEffects,
  rateRatios,
  saveModel,
} from "../../src/index.ts";
import { refusal } from "../support/refusal.ts";
import { expectNear, laplace, R } from "./support.ts";

const { data } = R;
const sentences = (formula, options = {}) =>
  rateRatios(fitSync(formula, data, options)).map(({ sentence }) => sentence);

describe("rateRatios", () => {
  test("gives the worked values", () => {
    const model = defineModel("y ~ a + b", { coefficients: { "(Intercept)": 1, a: 0.4055, b: -0.2231 } });
    const [up, down] = rateRatios(model);
    expect([up.ratio, up.percentChange, down.ratio, down.percentChange].map((x) => x.toPrecision(3))).toEqual([
      "1.50",
      "50.0",
      "0.800",
      "-20.0",
    ]);
    expect(up.sentence).toBe(
      "With the other terms held fixed, the mean count is 1.5 times as high (+50%) where a is 1 higher.",
    );
  });

  test("per is the same as rescaling the column, interactions included", () => {
    const scaled = fitSync("y ~ x * h + (1 | g)", { ...data, x: data.x.map((x) => x / -10) }).coefficients.slice(1);
    rateRatios(fitSync("y ~ x * h + (1 | g)", data), { per: { x: -10 } }).forEach((row, j) => {
      expect(row.term).toBe(scaled[j].term);
      for (const key of ["confLow", "confHigh"]) expectNear(Math.log(row[key]), scaled[j][key], 1e-5);
    });
  });

  test("says when a ratio is not the whole story", () => {
    const [main, , interaction] = sentences("y ~ x * h + (1 + x | g)");
    expect(main).toContain('only where h is "u"');
    expect(main).toContain('varies with "g"');
    expect(interaction).toContain("ratio of ratios");
    expect(sentences("y ~ x + I(x^2)")[0]).toContain("I(x^2) is computed from the same column");
    expect(sentences("y ~ poly(x, 2)")[1]).toContain("means nothing alone");
    expect(sentences("y ~ x + I(2 * x)")).toEqual([
      expect.stringContaining("aliased"),
      expect.stringContaining("cannot estimate"),
    ]);
    expect(sentences("y ~ 0 + h + h:x")).toEqual([
      expect.stringContaining('h is "u"'),
      expect.stringContaining('h is "v"'),
    ]);
  });

  test("names what it compares", () => {
    const label = (model, part?) => rateRatios(model, { part }).map((row) => `${row.label}: ${row.quantity}`);
    const hurdle = fitSync("zi ~ x", data, { family: "truncatedPoisson", zeroInflation: "~ h" });
    expect(label(fitSync("cbind(s, 8 - s) ~ x", data, { family: "binomial" }))).toEqual([
      "Odds ratio: odds of success",
    ]);
    expect(label(hurdle)).toEqual(["Rate ratio: mean count before truncation"]);
    expect(label(hurdle, "zero")).toEqual(["Odds ratio: odds of a zero"]);
  });

  test("a level with only zeros has ratio 0 and an upper limit", () => {
    const row = rateRatios(laplace("noC ~ x + f + (1 | g)"))[2];
    expect(row).toMatchObject({ term: "fc", ratio: 0, percentChange: -100, confLow: 0 });
    expectNear(Math.log(row.confHigh), R.bounds.noC, 1e-3);
  });

  test("refuses a change that it cannot apply", () => {
    const model = fitSync("y ~ log(t) + x + h", data);
    expect(refusal(() => rateRatios(model, { per: { t: 2 } })).message).toContain("averageRatios");
    expect(refusal(() => rateRatios(model, { per: { h: 2 } })).code).toBe("unknown-term");
    expect(refusal(() => rateRatios(model, { per: { x: 0 } })).code).toBe("invalid-option");
  });
});

describe("averageRatios", () => {
  test("equal the conditional ratios under a random intercept", () => {
    const model = fitSync("y ~ x + f + offset(log(t)) + (1 | g)", data);
    const averaged = averageRatios(model, { scope: "marginal", per: { x: 2 } });
    expect(averaged.map(({ contrast }) => contrast)).toEqual(["+2", "b / a", "c / a"]);
    rateRatios(model, { per: { x: 2 } }).forEach((row, j) => {
      for (const key of ["ratio", "confLow", "pValue"]) expectNear(averaged[j][key] / row[key], 1, 1e-8, key);
    });
  });

  test("gain half the change in variance under a random slope", () => {
    const model = defineModel("y ~ x + (1 + x | g)", {
      coefficients: { "(Intercept)": 0, x: 0.2 },
      varianceComponents: [
        {
          group: "g",
          sd: [0.5, 0.4],
          correlation: [
            [1, 0.5],
            [0.5, 1],
          ],
        },
      ],
    });
    const ratio = (scope) => averageRatios(model, { scope, data: [{ x: 0 }] })[0].ratio;
    expectNear(ratio("marginal"), Math.exp(0.2 + 0.1 + 0.08), 1e-12);
    expectNear(ratio("typical"), Math.exp(0.2), 1e-12);
    expect(refusal(() => averageRatios(model, { scope: "marginal" })).code).toBe("needs-data");
  });

  test("of a two-part model compare overall means, with the delta method's error", () => {
    const model = fitSync("zi ~ x + h + (1 + x | g)", data, { zeroInflation: "~ x" });
    const { values, covariance } = model.parameters;
    const logRatio = (moved) => {
      const at = { ...model, parameters: { ...model.parameters, values: moved, scaled: undefined } };
      const total = (x) => predict(at, { ...data, x }, { scope: "marginal" }).mean.reduce((a, b) => a + b);
      return Math.log(total(data.x.map((x) => x + 1)) / total(data.x));
    };
    const slopes = values.map((_, j) => (logRatio(values.with(j, values[j] + 1e-7)) - logRatio(values)) / 1e-7);
    const variance = covariance.reduce(
      (sum, entry, k) => sum + entry * slopes[k % values.length] * slopes[Math.floor(k / values.length)],
      0,
    );
    const [row] = averageRatios(model, { scope: "marginal" });
    expect(row.quantity).toBe("overall mean count");
    expectNear(row.estimate, logRatio(values), 1e-10);
    expectNear(row.stdError / Math.sqrt(variance), 1, 1e-5);
  });

  test("of a binomial model are odds ratios, nearer 1 than the conditional ones", () => {
    const model = fitSync("cbind(s, 8 - s) ~ h + (1 | g)", data, { family: "binomial" });
    const [row] = averageRatios(model, { scope: "marginal" });
    // Zeger, Liang and Albert's approximation.
    const shrink = Math.sqrt(1 + 0.346 * model.varianceComponents[0].sd[0] ** 2);
    expect(row.label).toBe("Odds ratio");
    expectNear((row.estimate * shrink) / model.coefficients[1].estimate, 1, 0.03);
  });

  test("are 0 for a level with only zeros, and finite for the rest", () => {
    const ratios = averageRatios(fitSync("noC ~ x + f + (1 | g)", data), { scope: "marginal" });
    expect(ratios.map(({ ratio, stdError }) => [ratio > 0, stdError < 1])).toEqual([
      [true, true],
      [true, true],
      [false, false],
    ]);
  });
});

describe("randomEffects", () => {
  const model = laplace("y ~ x + offset(log(t)) + (1 + x | g)");

  test("match lme4's modes and conditional SDs, with levels in numeric order", () => {
    const rows = randomEffects(model);
    expect(rows).toHaveLength(R.effects.length);
    expect(rows.slice(17, 19)).toMatchObject([
      { group: "g", level: "9", term: "x" },
      { level: "10", term: "(Intercept)" },
    ]);
    for (const { grp, term, condval, condsd } of R.effects) {
      const row = rows.find((each) => each.level === grp && each.term === term)!;
      expectNear(row.estimate, condval, 2e-3);
      expectNear(row.stdError, condsd, 1e-3);
    }
  });

  test("need the fitted effects, if the model has any", () => {
    expect(randomEffects(fitSync("y ~ x", data))).toEqual([]);
    expect(refusal(() => randomEffects(loadModel(saveModel(model)))).code).toBe("needs-data");
  });
});
