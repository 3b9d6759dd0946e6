import { describe, expect, test } from "vitest";
import {
  countCovariance,
  fitSync,
  logLikelihood,
  predict,
  predictionIntervals,
  probabilities,
} from "../../src/index.ts";
import { studentQuantile } from "../../src/wasm/distributions.ts";
import { refusal } from "../support/refusal.ts";
import { expectRelative } from "../support/relative.ts";
import { groupedRows, range } from "./support.ts";

const SCOPES = ["conditional", "typical", "marginal", "posterior"];
const rows = groupedRows().map((row, i) => ({ ...row, weeks: 1 + (i % 7), arm: "abcd"[i % 4], dose: "lmh"[i % 3] }));
const model = fitSync("y ~ x + arm + offset(log(weeks)) + (1 | g)", rows);

describe.each(SCOPES)("%s", (scope) => {
  test("twice the exposure doubles the mean, none gives 0, and an absent one is refused", () => {
    const data = [50, 100, 0].map((weeks) => ({ ...rows[0], weeks }));
    const { mean, confLow, confHigh, variance } = predict(model, data, { scope });
    expectRelative(mean[1], 2 * mean[0], 1e-9);
    expect([mean[2], confLow[2], confHigh[2], variance[2]]).toEqual([0, 0, 0, 0]);
    expect(probabilities(model, data, { scope, counts: [0, 1] }).values[2]).toEqual([1, 0]);
    expect(refusal(() => predict(model, [{ x: 0, arm: "a", g: "g1" }], { scope })).details.column).toBe("weeks");
  });

  test.each(["poly(x, 3) + (poly(x, 2) | g)", "scale(x) + (1 | g)"])(
    "one row of %s gives its fitted value",
    (terms) => {
      const fitted = fitSync(`y ~ ${terms}`, rows);
      const [all, one] = [rows.slice(0, 30), [rows[17]]].map((data) => predict(fitted, data, { scope }));
      for (const field of ["mean", "confLow"]) expectRelative(one[field][0], all[field][17], 1e-9);
    },
  );

  test("blanks give NaN in place", () => {
    const data = [{ y: null }, { x: null }, { g: null }, { weeks: NaN }, {}].map((blank) => ({ ...rows[9], ...blank }));
    const blanks = [false, true, scope === "conditional" || scope === "posterior", true, false];
    const { mean, confHigh } = predict(model, data, { scope });
    const { values } = probabilities(model, data, { scope, counts: [2] });
    const { high } = predictionIntervals(model, data, { scope });
    for (const result of [mean, confHigh, values.flat(), high])
      expect(Array.from(result, Number.isNaN)).toEqual(blanks);
    expectRelative(mean[4], predict(model, [rows[9]], { scope }).mean[0], 1e-9);
    expect(logLikelihood(model, data, { scope }).nObs).toBe(1);
  });

  test("rows that are all blank, or none, are no error", () => {
    const blank = [{ ...rows[0], x: null }];
    const none = { x: [], y: [], arm: [], weeks: [], g: [] };
    expect([...predict(model, blank, { scope }).mean]).toEqual([NaN]);
    expect(probabilities(model, none, { scope, counts: [1] }).values).toEqual([]);
    expect(logLikelihood(model, blank, { scope })).toMatchObject({ value: 0, nObs: 0 });
  });

  test("an empty cell is not predicted, and the others are", () => {
    const isEmpty = ({ arm, dose }) => arm === "a" && dose === "h";
    const kept = rows.filter((row) => !isEmpty(row));
    const fitted = fitSync("y ~ arm * dose + (1 | g)", kept);
    const cells = fitSync(
      "y ~ cell + (1 | g)",
      kept.map((row) => ({ ...row, cell: row.arm + row.dose })),
    );
    const grid = rows.slice(0, 12);
    const { mean, confLow } = predict(fitted, grid, { scope });
    grid.forEach((row, i) => {
      if (isEmpty(row)) expect([mean[i], confLow[i]]).toEqual([NaN, NaN]);
      else
        expectRelative(
          confLow[i],
          predict(cells, [{ g: row.g, cell: row.arm + row.dose }], { scope }).confLow[0],
          1e-4,
        );
    });
    expect(probabilities(fitted, grid.filter(isEmpty), { scope, counts: [0] }).values).toEqual([[NaN]]);
    expect(predictionIntervals(fitted, grid.filter(isEmpty), { scope }).low[0]).toBeNaN();
    expect(logLikelihood(fitted, grid, { scope }).value).toBeNaN();
  });

  test.each(["a", "c"])("level %s with only zeros is at its limit, and the others are as without it", (level) => {
    const data = rows.map((row) => (row.arm === level ? { ...row, y: 0 } : row));
    const fitted = fitSync("y ~ x + arm + (1 | g)", data);
    const without = fitSync(
      "y ~ x + arm + (1 | g)",
      data.filter(({ arm }) => arm !== level),
    );
    const next = [
      { ...rows[0], arm: level },
      { ...rows[0], arm: "d" },
    ];
    const result = predict(fitted, next, { scope });
    const expected = predict(without, [next[1]], { scope });
    expect([result.mean[0], result.confLow[0], result.confHigh[0]]).toEqual([0, 0, Infinity]);
    for (const field of ["mean", "confLow", "confHigh"]) expectRelative(result[field][1], expected[field][0], 1e-3);
    expect(probabilities(fitted, next, { scope, counts: [0, 1] }).values[0]).toEqual([1, 0]);
    expect(logLikelihood(fitted, [{ ...next[0], y: 1 }], { scope }).value).toBe(-Infinity);
  });

  test("an unseen level of a predictor is refused", () => {
    const error = refusal(() => predict(model, [rows[0], { ...rows[0], arm: "e" }], { scope }));
    expect(error).toMatchObject({ code: "unknown-level", details: { column: "arm", row: 2, value: "e" } });
  });

  test("with no variance, or no random term, every scope is the same", () => {
    const same = range(80).map((i) => ({ ...rows[i % 8], g: Math.floor(i / 8) }));
    const [singular, plain] = ["y ~ x + (1 | g)", "y ~ x"].map((formula) =>
      fitSync(formula, same, { inference: "asymptotic" }),
    );
    expect(singular.singular).toBe(true);
    expectRelative(predict(singular, same, { scope }).confLow[3], predict(plain, same, { scope }).confLow[3], 1e-5);
    expectRelative(logLikelihood(singular, same, { scope }).value, plain.logLik, 1e-9);
  });
});

test("separation gives the limit of a binomial, a truncated family and a zero part", () => {
  const next = [{ arm: "b" }];
  const mean = (formula, change, options) => {
    const data = rows.map((row) => ({ ...row, y: change(row) }));
    return predict(fitSync(formula, data, options), next, { scope: "marginal" });
  };
  const sure = mean("y ~ arm + (1 | g)", ({ y, arm }) => Number(arm === "b" || y > 2), { family: "binomial" });
  expect([sure.mean[0], sure.confLow[0], sure.confHigh[0]]).toEqual([1, 0, 1]);
  expect(
    mean("y ~ arm + (1 | g)", ({ y, arm }) => (arm === "b" ? 1 : y + 1), { family: "truncatedPoisson" }).mean[0],
  ).toBe(1);
  const hurdle = { family: "truncatedPoisson", zeroInflation: "~ arm" };
  expect(mean("y ~ 1 + (1 | g)", ({ y, arm }) => (arm === "b" ? 0 : y), hurdle).mean[0]).toBe(0);
  const never = mean("y ~ 1 + (1 | g)", ({ y, arm }) => (arm === "b" ? y + 1 : y), hurdle);
  expect(never.confHigh[0] / never.confLow[0]).toBeLessThan(2);
});

test("weights count in the likelihood", () => {
  const weighted = fitSync("y ~ x + (1 | g)", rows, { weights: "weeks" });
  expect(logLikelihood(weighted, rows, { scope: "marginal" }).value).toBeCloseTo(weighted.logLik, 2);
});

describe("options", () => {
  test("a missing scope is explained", () => {
    for (const read of [predict, probabilities, logLikelihood, predictionIntervals, countCovariance]) {
      for (const options of [undefined, {}])
        expect(refusal(() => read(model, rows, options)).message).toMatch(/conditional.*typical.*marginal.*posterior/);
    }
  });

  test.each([
    [{ scope: "population" }, "scope must be one of"],
    [{ scope: { gg: "marginal" } }, 'Did you mean "g"'],
    [{ scope: {} }, 'scope for "g"'],
    [{ scope: "marginal", effects: { g: [0] } }, 'must be "conditional"'],
    [{ scope: "conditional", effects: { g: [0, 1] } }, "one finite number"],
    [{ scope: "conditional", effects: { g: { g1: [NaN] } } }, 'level "g1"'],
    [{ scope: "marginal", level: 95 }, "between 0 and 1"],
    [{ scope: "marginal", levle: 0.9 }, 'Did you mean "level"'],
  ])("%j is refused", (options, message) => {
    expect(refusal(() => predict(model, rows, options)).message).toContain(message);
  });

  test.each([[undefined], [3], [[1.5]], [[-1]]])("counts of %j are refused", (counts) => {
    expect(refusal(() => probabilities(model, rows, { scope: "typical", counts })).details.option).toBe("counts");
  });

  test("an unknown group cannot be conditioned on, unless its effects are given", () => {
    const data = [rows[0], { ...rows[0], g: "__proto__" }];
    expect(refusal(() => predict(model, data, { scope: "conditional" })).details).toMatchObject({
      row: 2,
      value: "__proto__",
    });
    const options = { scope: "conditional", effects: { g: JSON.parse('{ "__proto__": [0] }') } };
    const { mean, confLow } = predict(model, data, options);
    expect(mean[0]).toBe(predict(model, [rows[0]], { scope: "conditional" }).mean[0]);
    expectRelative(confLow[1], predict(model, [rows[0]], { scope: "typical" }).confLow[0], 1e-12);
    expect(Object.keys(logLikelihood(model, data, options).byGroup).sort()).toEqual(["__proto__", "g0"]);
  });

  test("a new patient in a known clinic", () => {
    const data = rows.map((row, i) => ({
      ...row,
      clinic: Math.floor(i / 32),
      y: row.y * (1 + (Math.floor(i / 32) % 3)),
    }));
    const nested = fitSync("y ~ x + (1 | clinic/g)", data);
    const [scope, typical] = ["marginal", "typical"].map((g) => ({ clinic: "conditional", g }));
    const result = predict(nested, [{ x: 0, clinic: 2 }], { scope });
    const { sd } = nested.varianceComponents.find(({ group }) => group === "g:clinic");
    expect(result.scope).toEqual(scope);
    expectRelative(
      result.mean[0],
      predict(nested, [{ x: 0, clinic: 2 }], { scope: typical }).mean[0] * Math.exp(sd[0] ** 2 / 2),
      1e-12,
    );
    expect(logLikelihood(nested, data, { scope }).group).toBe("g:clinic");
  });
});

test.each([6, 60])("each row's limits follow from its own error and degrees of freedom, with %i groups", (groups) => {
  const model = fitSync("y ~ x + (1 | g)", groupedRows({ groups }));
  const { mean, stdError, df, confHigh } = predict(model, { x: [0, 2, 30] }, { scope: "typical" });
  expectRelative(df[0], model.coefficients[0].df, 1e-6);
  expect(df[2]).toBeGreaterThan(df[0]);
  mean.forEach((own, i) =>
    expectRelative(Math.log(confHigh[i] / own), (studentQuantile(0.975, df[i]) * stdError[i]) / own, 1e-7),
  );
});
