import fc from "fast-check";
import { expect, test } from "vitest";
import { assign, otherUses } from "../../playground/src/model/assign.ts";
import { isPossible, outlineOf, type Role, roleIn, withRole } from "../../playground/src/model/roles.ts";
import { parseFormula } from "../../src/formula/formula.ts";

const edit = (formula: string, column: string, role: string) => withRole(outlineOf(formula)!, column, role as Role);
const roleOf = (formula: string, column: string) => roleIn(outlineOf(formula)!, column);

test.each([
  ["", "y", "count", "y ~ 1"],
  ["", "x", "predictor", "~ x"],
  ["~ x", "y", "count", "y ~ x"],
  ["y ~ 1", "g", "group", "y ~ (1 | g)"],
  ["y ~ (1|g)", "x", "log", "y ~ log(x) + (1 | g)"],
  ["y ~ log( x ) + z", "x", "factor", "y ~ factor(x) + z"],
  ["y ~ (a + b) * c", "b", "log", "y ~ (a + log(b)) * c"],
  ["y ~ a * b - a:b", "b", "factor", "y ~ a * factor(b) - a:factor(b)"],
  ["y ~ a * b + I(b^2)", "b", "predictor", "y ~ a * b"],
  ["y ~ a * b + (1 || g)", "t", "slope", "y ~ a * b + t + (1 + t || g)"],
  ["y ~ a * log(t) + (1 | g)", "t", "slope", "y ~ a * log(t) + (1 + log(t) | g)"],
  ["y ~ t + (1 + t | g)", "t", "predictor", "y ~ t + (1 | g)"],
  ["y ~ t + (1 + t | g)", "t", "none", "y ~ (1 | g)"],
  ["y ~ t + (1 + t | g)", "g", "none", "y ~ t"],
  ["y ~ x", "person years", "exposure", "y ~ x + offset(log(`person years`))"],
  ["y ~ offset(log(e))", "e", "log", "y ~ log(e)"],
  ["y ~ x", "n", "trials", "cbind(y, n - y) ~ x"],
  ["cbind(y, n - y) ~ x", "z", "count", "cbind(z, n - z) ~ x"],
  ["cbind(y, n - y) ~ x", "n", "none", "y ~ x"],
  ["y ~ x + z", "x", "count", "x ~ z"],
  ["y ~ log(x)", "log", "predictor", "y ~ log(x) + log"],
  ["y ~ `a + b` + `~`", "a + b", "none", "y ~ `~`"],
  ["y ~ x - 1", "x", "none", "y ~ -1"],
  ["y ~ a + b + a:b", "a", "none", "y ~ b"],
  ["y ~ (a + b) * c + (1|g)", "b", "none", "y ~ a * c + (1 | g)"],
  ["y ~ (a + b + c)^2", "b", "none", "y ~ (a + c)^2"],
  ["y ~ (a + b)^2", "b", "none", "y ~ a"],
  ["y ~ a/b", "b", "none", "y ~ a"],
  ["y ~ a/b", "a", "none", "y ~ b"],
  ["y ~ a + b:c", "b", "none", "y ~ a + c"],
  ["y ~ a * I(b^2) + c", "b", "none", "y ~ a + c"],
  ["y ~ x + (1 | a/b)", "a", "none", "y ~ x + (1 | b)"],
  ["y ~ c + (1 | g:c)", "c", "none", "y ~ (1 | g)"],
  ["y ~ (1 | g) + (1 + x | g:c) + x", "c", "none", "y ~ (1 | g) + x"],
  ["y ~ (0 + b | g)", "b", "none", "y ~ (1 | g)"],
  ["y ~ (1 | g) + (0 + b | g)", "b", "none", "y ~ (1 | g)"],
  ["y ~ cs(0 + f | g)", "f", "none", "y ~ (1 | g)"],
  ["y ~ t + (1 | g)", "t", "ar1", "y ~ t + (1 | g) + ar1(t | g)"],
  ["y ~ x + (1 | g)", "x", "smooth", "y ~ s(x) + (1 | g)"],
  ["y ~ s(x, k = 4) + (1 | g)", "x", "slope", "y ~ s(x, k = 4) + (1 + x | g)"],
  ["y ~ f + s(x, by = f)", "f", "none", "y ~ s(x)"],
  ["y ~ x", "t", "ou", "y ~ x + ou(t)"],
  ["y ~ (1 | a/b)", "t", "ou", "y ~ (1 | a/b) + ou(t | a:b)"],
  ["y ~ t + (1 | g) + ar1(t | g)", "t", "ou", "y ~ t + (1 | g) + ou(t | g)"],
  ["y ~ (1 | g) + ar1(t | g)", "t", "predictor", "y ~ t + (1 | g)"],
  ["y ~ (1 | g) + ar1(t | g)", "g", "none", "y ~ ar1(t)"],
  ["y ~ a", "x", "matern", "y ~ a + matern(x)"],
  ["y ~ a + matern(x, nu = 0.5)", "z", "matern", "y ~ a + matern(x, z, nu = 0.5)"],
])("in %j, giving %s the role %s makes %j", (formula, column, role, expected) => {
  expect(edit(formula, column, role)).toBe(expected);
  expect(roleOf(expected, column)).toBe(role);
});

test("leaving out a column takes its terms, and neither another term nor another column", () => {
  const { terms } = fc.letrec<{ terms: string }>((tie) => ({
    terms: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom("a", "b", "c", "d", "I(b^2)"),
      fc.tuple(tie("terms"), fc.constantFrom(..."++*:/"), tie("terms")).map((parts) => parts.join(" ")),
      tie("terms").map((inner) => `(${inner})`),
      tie("terms").map((inner) => `(${inner})^2`),
    ),
  }));
  const termsOf = (formula: string): string[][] =>
    parseFormula(formula).fixed.terms.map(({ variables }) => variables.flatMap(({ columns }) => columns).sort());
  fc.assert(
    fc.property(terms, (right) => {
      const [before, after] = [termsOf(`y ~ ${right}`), termsOf(edit(`y ~ ${right}`, "b", "none"))];
      expect(after).toEqual(expect.arrayContaining(before.filter((term) => !term.includes("b"))));
      expect(new Set(after.flat())).toEqual(new Set(before.flat().filter((column) => column !== "b")));
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test("a role is what the model does with the column", () => {
  const formula = "I(y > 0) ~ a * b + poly(x, 2) + z - z + (1 | g/h)";
  const roles = [..."yaxzh"].map((column) => roleOf(formula, column));
  expect(roles).toEqual(["count", "predictor", "typed", "none", "group"]);
  const outline = outlineOf("y ~ x")!;
  expect([isPossible(outline, "x", "slope"), isPossible(outline, "y", "trials")]).toEqual([false, false]);
  expect(outlineOf("y ~ (x")).toBeUndefined();
});

test("a column that is not used leaves the other parts and the weights too", () => {
  const start = { formula: "y ~ x + w", options: { zeroInflation: "~ w", dispersion: "~ x * w", weights: "w" } };
  expect(otherUses(start, "w")).toEqual(["Zero part", "Dispersion part", "Weights"]);
  expect(assign(start, "w", "none")).toEqual({
    formula: "y ~ x",
    options: { zeroInflation: "~ 1", dispersion: "~ x" },
  });
});

test("the family comes and goes with the trials, unless it has them already", () => {
  const familyAfter = (formula, family, role) => assign({ formula, options: { family } }, "n", role).options.family;
  expect(familyAfter("y ~ x", "nbinom2", "trials")).toBe("binomial");
  expect(familyAfter("y ~ x", "betaBinomial", "trials")).toBe("betaBinomial");
  expect(familyAfter("cbind(y, n - y) ~ x", "binomial", "none")).toBeUndefined();
});

test("any name is spelled so that countmix reads it back", () => {
  const unit = fc.constantFrom(..."ab1._ `\\\"'+~|()é日", "if", "TRUE");
  fc.assert(
    fc.property(fc.string({ unit, minLength: 1 }), (name) => {
      fc.pre(name !== ".");
      expect(parseFormula(edit("y ~ 1", name, "log")).fixed.variables[0].columns).toEqual([name]);
    }),
    { seed: 1, numRuns: 500 },
  );
});
