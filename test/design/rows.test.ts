import { describe, expect, test } from "vitest";
import { applyDesign } from "../../src/design/build.ts";
import { trialColumns } from "../../src/design/columns.ts";
import { refusal } from "../support/refusal.ts";
import { apply, column, denseColumns, learn, namesOf } from "./support.ts";

function expectRefusal(call, code, details, words) {
  expect(refusal(call)).toMatchObject({ code, details, message: expect.stringContaining(words) });
}

describe("missing values", () => {
  test("are left out and counted by column", () => {
    const data = {
      y: [null, 1, 2, 3, 4, 5],
      x: [NaN, undefined, 2, 3, 4, 5],
      g: ["a", "a", null, "b", "b", "c"],
      t: [1, 1, 1, NaN, 1, 1],
      other: Array(6).fill(null),
    };
    const { design, spec, frame } = learn("y ~ x + offset(log(t)) + (1 | g)", data);
    expect(design).toMatchObject({ rows: 2, inputRows: 6, kept: Int32Array.of(4, 5), y: Float64Array.of(4, 5) });
    const missing = [
      ["y", 1],
      ["x", 2],
      ["t", 1],
      ["g", 1],
    ].map(([name, rows]) => ({ column: name, rows }));
    expect(design.omitted).toEqual({ rows: 4, missing, empty: 0 });
    expect(applyDesign(spec, frame)).toEqual(design);
  });

  test("hide the other faults of their row", () => {
    expect(learn("y ~ log(x) + z", { y: [-1, 1], x: [-1, 1], z: [null, 1] }).design.rows).toBe(1);
  });

  test("in new data may fill a column of text", () => {
    const { spec } = learn("y ~ I(f == 'a') + f", { y: [1, 2], f: ["a", "b"] });
    expect(apply(spec, { f: [null] })).toMatchObject({ rows: 0, inputRows: 1 });
  });

  test("in every row are explained", () => {
    expectRefusal(
      () => learn("y ~ x", { y: [1, 2], x: [null, null] }),
      "invalid-data",
      { column: "x" },
      '"x" is missing in 2',
    );
    expectRefusal(() => learn("y ~ x", []), "invalid-data", {}, "no rows");
  });
});

describe("counts", () => {
  test.each([2.5, -1, Infinity, 1e300])("of %d are refused", (value) => {
    const details = { column: "y", row: 3, value };
    expectRefusal(() => learn("y ~ 1", { y: [null, 1, value] }), "invalid-count", details, "offset(log(exposure))");
  });

  test("of zero need a hurdle in a truncated family", () => {
    const family = "truncatedPoisson";
    expectRefusal(
      () => learn("y ~ 1", { y: [1, 0] }, { family }),
      "invalid-count",
      { row: 2, value: 0 },
      "zeroInflation",
    );
    const { design } = learn("y ~ 1", { y: [1, 0], x: [2, 3] }, { family, zeroInflation: "~ x + offset(-x)" });
    expect(design.parts[1].columns.map(({ name }) => name)).toEqual(["(Intercept)", "x"]);
    expect([...design.parts[1].offset]).toEqual([-2, -3]);
  });

  test("are required, and cbind is for the binomial family", () => {
    expectRefusal(() => learn("~ x", { x: [1] }), "formula", {}, "needs a response");
    expectRefusal(() => learn("cbind(a, b) ~ 1", { a: [1], b: [1] }), "formula", {}, "binomial");
  });
});

describe("exposure and weights", () => {
  const formula = "y ~ offset(log(t))";

  test("of zero make a row empty", () => {
    const { design } = learn(formula, { y: [0, 3, 2, 1], t: [0, 1, 1, 1], w: [1, 0, 0.5, 2] }, { weights: "w" });
    expect(design).toMatchObject({ omitted: { rows: 2, empty: 2, missing: [] }, weights: Float64Array.of(0.5, 2) });
  });

  test("no exposure cannot give a count, but can be predicted", () => {
    expectRefusal(
      () => learn(formula, { y: [1, 3], t: [1, 0] }),
      "invalid-data",
      { column: "t", row: 2, value: 0 },
      "count of 3",
    );
    const { spec } = learn(formula, { y: [1], t: [1] });
    expect([...apply(spec, { t: [0, 1] }).parts[0].offset]).toEqual([-Infinity, 0]);
    expectRefusal(() => apply(spec, { y: [1] }), "unknown-column", { column: "t" }, '"t"');
  });

  test.each([-1, Infinity])("a weight of %d is refused", (value) => {
    const call = () => learn("y ~ 1", { y: [1, 1], w: [1, value] }, { weights: "w" });
    expectRefusal(call, "invalid-data", { column: "w", row: 2, value }, "weight");
  });
});

test.each([
  ["log(x)", -2],
  ["log(x)", 0],
  ["x", Infinity],
  ["offset(log(x))", -2],
  ["I(1/x)", 0],
  ["I(sqrt(x) > 1)", -2],
  ["poly(log(x), 1)", -2],
  ["(log(x) | y)", -2],
  ["(1 | log(x))", -2],
])("%s at %d names the column, row and value", (term, value) => {
  const call = () => learn(`y ~ ${term}`, { y: [null, 1, 2, 3], x: [1, 2, value, 4] });
  expectRefusal(call, "invalid-data", { column: "x", row: 3, value }, `column "x" is ${value}`);
});

describe("binomial responses", () => {
  const family = "binomial";
  const data = {
    s: [1, 0, 2],
    n: [3, 0, 2],
    f: [2, 0, 0],
    p: [0.3333333, 0, 1],
    hit: [true, false, true],
    w: [0.5, 1, 2],
  };
  const counted = {
    y: Float64Array.of(1, 2),
    trials: Float64Array.of(3, 2),
    weights: undefined,
    omitted: { empty: 1 },
  };

  test.each([
    ["cbind(s, f)", undefined, ["s", "f"]],
    ["cbind(s, n - s)", undefined, ["n"]],
    ["p", "n", ["n"]],
  ])("%s gives successes and trials", (response, weights, columns) => {
    const { design, spec } = learn(`${response} ~ 1`, data, { family, weights });
    expect(design).toMatchObject(counted);
    expect(trialColumns(spec)).toEqual(columns);
    expect([...apply(spec, Object.fromEntries(columns.map((name) => [name, data[name]]))).trials]).toEqual(data.n);
    expect(apply(spec, { w: data.w }).trials).toBeUndefined();
  });

  test("booleans are one trial each, and fractional weights stay weights", () => {
    const { design, spec } = learn("hit ~ 1", data, { family, weights: "w" });
    expect(design).toMatchObject({
      y: Float64Array.of(1, 0, 1),
      trials: Float64Array.of(1, 1, 1),
      weights: Float64Array.from(data.w),
    });
    expect(apply(spec, { hit: [true], w: [4] }, {})).toMatchObject({
      trials: Float64Array.of(1),
      weights: Float64Array.of(4),
    });
  });

  test.each([
    ["s", undefined, 3, "cbind(successes, failures)"],
    ["p", undefined, 1, "weights"],
    ["p", "f", 1, "out of 2 trials"],
    ["p", "w", 1, "its trials"],
    ["cbind(n, s - n)", undefined, 1, "number of trials"],
  ])("%s with weights %s is refused", (response, weights, row, words) => {
    expectRefusal(() => learn(`${response} ~ 1`, data, { family, weights }), "invalid-count", { row }, words);
  });
});

describe("text among numbers", () => {
  const y = column(500, () => 1);
  const withStray = (cell) => column(500, (i) => (i === 41 ? "oops" : cell(i)));

  test.each([
    ["mixed values", withStray((i) => i / 7)],
    ["strings", withStray((i) => String(i / 7))],
    ["few different strings", withStray((i) => String(i % 3))],
    ["decimal commas", withStray((i) => `${i},5`)],
  ])("is named in %s", (_, x) => {
    expectRefusal(
      () => learn("y ~ x", { y, x }),
      "invalid-data",
      { column: "x", row: 42, value: "oops" },
      "not a number",
    );
  });

  test("is named in a response, a function and new data", () => {
    const [x, details] = [withStray((i) => i + 1), { column: "x", row: 42, value: "oops" }];
    expectRefusal(() => learn("x ~ 1", { x }), "invalid-data", details, "not a number");
    expectRefusal(() => learn("y ~ log(x)", { y, x }), "invalid-data", details, "not a number");
    expectRefusal(() => apply(learn("y ~ x", { y, x: y }).spec, { x }), "invalid-data", details, "not a number");
  });

  test("is a level where categories are meant", () => {
    expect(namesOf(learn("y ~ x", { y, x: column(500, (i) => ["0", "1", "2+"][i % 3]) }).design)).toHaveLength(3);
    expect(namesOf(learn("y ~ x", { y, x: column(500, (i) => String(i % 50)) }).design)).toHaveLength(50);
    expect(namesOf(learn("y ~ factor(x)", { y, x: withStray((i) => i % 2) }).design)).toHaveLength(3);
  });

  test("measurements given as strings do not become a factor", () => {
    expectRefusal(
      () => learn("y ~ x", { y, x: column(500, (i) => String(i / 7)) }),
      "invalid-data",
      { column: "x" },
      "as text",
    );
  });

  test("long bigints are numbers", () => {
    expect(denseColumns(learn("y ~ 0 + x", { y: [1n, 2n], x: [2n ** 62n, 3n] }).design)).toEqual([[2 ** 62, 3]]);
  });
});
