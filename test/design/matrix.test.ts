import { describe, expect, test } from "vitest";
import { applyDesign } from "../../src/design/build.ts";
import { fixedPart, usedColumns } from "../../src/design/columns.ts";
import fixture from "../fixtures/design.json";
import { refusal } from "../support/refusal.ts";
import { apply, column, denseColumns, learn, namesOf } from "./support.ts";

const train = { ...fixture.train, y: fixture.train.k };

function expectMatrix(design, expected) {
  const found = [...denseColumns(design), [...(design.parts[0].offset ?? [])]];
  const wanted = [...expected.columns, expected.offset ?? []];
  expect(found.map(({ length }) => length)).toEqual(wanted.map(({ length }) => length));
  const errors = wanted.flatMap((values, j) => values.map((v, i) => Math.abs(found[j][i] - v) / (1 + Math.abs(v))));
  expect(Math.max(...errors)).toBeLessThan(1e-10);
}

describe("R's model.matrix", () => {
  test.each(fixture.matrices)("$formula", ({ formula, names, terms, ...expected }) => {
    const { spec, design, frame } = learn(`y ~ ${formula}`, train);
    expect(namesOf(design)).toEqual(names);
    expect(design.parts[0].columns.map(({ term }) => term)).toEqual(terms);
    expectMatrix(design, expected.train);
    const stored = JSON.parse(JSON.stringify(spec));
    expectMatrix(apply(stored, fixture.fresh), expected.fresh);
    expect(applyDesign(stored, frame)).toEqual(design);
  });
});

test("a scale() inside an expression keeps its state", () => {
  const { spec } = learn("y ~ I(scale(x)^2) + offset(scale(x, scale = FALSE))", { y: [1, 2, 3], x: [2, 4, 6] });
  const design = apply(spec, { x: [10] });
  expect(denseColumns(design)).toEqual([[1], [9]]);
  expect([...design.parts[0].offset]).toEqual([6]);
});

test("poly() stays orthonormal far from zero", () => {
  const { design } = learn("y ~ 0 + poly(x, 6)", { y: column(50, () => 1), x: column(50, (i) => 2000 + Math.sqrt(i)) });
  const columns = denseColumns(design);
  for (const [j, a] of columns.entries()) {
    for (const [k, b] of columns.entries())
      expect(a.reduce((sum, v, i) => sum + v * b[i], 0)).toBeCloseTo(+(j === k), 10);
  }
});

test("a term of six or more columns with a factor is sparse, in ascending rows", () => {
  const data = { y: column(70, () => 1), f: column(70, (i) => `f${i % 7}`), g: column(70, (i) => `g${i % 6}`) };
  const { design } = learn("y ~ f + g + poly(x, 6)", { ...data, x: column(70, (i) => i) });
  const sparse = design.parts[0].columns.filter(({ rows }) => rows);
  expect(sparse.map(({ name }) => name)).toEqual(["ff1", "ff2", "ff3", "ff4", "ff5", "ff6"]);
  expect([...sparse[1].rows]).toEqual(column(10, (k) => 2 + 7 * k));
});

test("complete numeric columns are shared with the frame", () => {
  const { design, frame } = learn("y ~ x", train);
  expect(design.parts[0].columns[1].values).toBe(frame.columns.get("x").values);
  expect(design.y).toBe(frame.columns.get("y").values);
});

describe("levels", () => {
  const levelsOf = (f, term = "f") => learn(`y ~ ${term}`, { y: f.map(() => 1), f }).spec.variables[0][1].levels;

  test("sort in dictionary order, as an English collation does", () => {
    const words = [
      "placebo",
      "Drug",
      "drug",
      "école",
      "ecole",
      "Zinc",
      "EC-A",
      "ECA",
      "a b",
      "a_b",
      "a-b",
      "<5",
      ">5",
      "10",
      "9",
      "x.1",
      "x1",
      "X2",
      "",
      "fin",
    ];
    expect(levelsOf(words)).toEqual(words.toSorted(new Intl.Collator("en").compare));
  });

  test("of numbers sort by value", () => {
    expect(levelsOf([10, -1, 2.5, 2], "factor(f)")).toEqual(["-1", "2", "2.5", "10"]);
  });

  test("that occur only in rows left out are dropped", () => {
    expect(namesOf(learn("y ~ f", { y: [null, 1, 2], f: ["a", "b", "c"] }).design)).toEqual(["(Intercept)", "fc"]);
  });

  test("take another reference", () => {
    const { design } = learn("y ~ a + factor(k) + flag", train, { reference: { a: "r", k: 4, flag: true } });
    expect(namesOf(design)).toEqual(["(Intercept)", "ap", "aq", "factor(k)2", "factor(k)10", "flagFALSE"]);
    expect(denseColumns(design)[5]).toEqual(train.flag.map((flag) => +!flag));
  });

  test.each([
    [{ a: "rr" }, "unknown-level", 'Did you mean "r"'],
    [{ x: "1" }, "invalid-option", "factor()"],
    [{ other: "1" }, "invalid-option", '"other"'],
    ["p", "invalid-option", "an object"],
  ])("refuse the reference %j", (reference, code, words) => {
    const error = refusal(() => learn("y ~ a + x", train, { reference }));
    expect(error).toMatchObject({ code, message: expect.stringContaining(words) });
  });

  test("unseen in training are named with their row", () => {
    const error = refusal(() => apply(learn("y ~ a", train).spec, { a: [null, "p", "s"] }));
    expect(error).toMatchObject({ code: "unknown-level", details: { column: "a", row: 3, value: "s" } });
  });

  test("match across types in new data", () => {
    const { spec } = learn("y ~ 0 + tied + flag + factor(k)", train);
    const design = apply(spec, { tied: [true], flag: [1], k: ["10"] });
    expect(denseColumns(design).flat()).toEqual([1, 0, 1, 0, 1]);
  });

  test("and columns may be called __proto__ or constructor", () => {
    const data = JSON.parse('{"y": [1, 2], "__proto__": ["constructor", "__proto__"], "constructor": [1, 2]}');
    const reference = JSON.parse('{"__proto__": "constructor"}');
    const { design } = learn("y ~ __proto__ + constructor", data, { reference });
    expect(namesOf(design)).toEqual(["(Intercept)", "__proto____proto__", "constructor"]);
  });
});

test.each([
  ["f", 'The factor "f" is "a" in every row'],
  ["scale(c)", '"c" does not vary'],
  ["poly(x, 3)", "more than 3 different values, and the data has 3"],
  ["ns(c, 2)", "too few different values"],
  ["ns(x, knots = 7)", "strictly between 1 and 3"],
  ["g + gb", 'Two coefficients would be called "gb"'],
  ["I(x > '2024-01-01')", "days since 1970"],
  ["big:I(big)", "too large"],
])("y ~ %s names its cause", (terms, words) => {
  const data = {
    y: [1, 2, 3],
    f: ["a", "a", "a"],
    c: [0.1, 0.1, 0.1],
    x: [1, 2, 3],
    g: ["a", "b", "b"],
    gb: [1, 2, 4],
    big: [1, 1e200, 1],
  };
  expect(refusal(() => learn(`y ~ ${terms}`, data)).message).toContain(words);
});

test("usedColumns and fixedPart say what a model reads", () => {
  const formula = "y ~ a * log(x/k) + offset(log(z)) + (tied | b/c)";
  const description = { formula, family: "poisson", zeroInflation: "~ flag", weights: "body mass" };
  const fixed = ["a", "x", "k", "z", "flag", "tied"];
  expect(usedColumns(description)).toEqual(["y", "body mass", ...fixed, "b", "c"]);
  expect(usedColumns(description, { response: false, groups: false })).toEqual(fixed);
  expect(usedColumns(description, { response: false, groups: ["b"] })).toEqual([...fixed, "b"]);
  expect(fixedPart(learn(formula, train).spec)).toEqual({
    variables: [
      { text: "a", columns: ["a"], state: { kind: "factor", levels: ["p", "q", "r"] } },
      { text: "log(x/k)", columns: ["x", "k"], state: { kind: "numeric" } },
    ],
    terms: [
      { label: "a", variables: ["a"] },
      { label: "log(x/k)", variables: ["log(x/k)"] },
      { label: "a:log(x/k)", variables: ["a", "log(x/k)"] },
    ],
    offsetColumns: ["z"],
  });
});
