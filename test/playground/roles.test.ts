import fc from "fast-check";
import { expect, test } from "vitest";
import { columnsIn, spell } from "../../playground/src/model/formula-text.ts";
import { isPossible, roleIn, withRole } from "../../playground/src/model/roles.ts";
import { tokenize } from "../../src/formula/tokens.ts";

test.each([
  ["", "y", "count", "y ~ 1"],
  ["", "x", "predictor", "~ x"],
  ["~ x", "y", "count", "y ~ x"],
  ["y ~ 1", "g", "group", "y ~ (1 | g)"],
  ["y ~ (1|g)", "x", "log", "y ~ log(x) + (1|g)"],
  ["y ~ log( x ) + z", "x", "factor", "y ~ z + factor(x)"],
  ["y ~ a * b + (1 || g)", "t", "slope", "y ~ a * b + t + (1 + t || g)"],
  ["y ~ t + (1 + t | g)", "t", "none", "y ~ (1 | g)"],
  ["y ~ t + (1 + t | g)", "g", "none", "y ~ t"],
  ["y ~ x", "person years", "exposure", "y ~ x + offset(log(`person years`))"],
  ["y ~ x", "n", "trials", "cbind(y, n - y) ~ x"],
  ["cbind(y, n - y) ~ x", "z", "count", "cbind(z, n - z) ~ x"],
  ["cbind(y, n - y) ~ x", "n", "none", "y ~ x"],
  ["y ~ x + z", "x", "count", "x ~ z"],
  ["y ~ log(x)", "log", "predictor", "y ~ log(x) + log"],
  ["y ~ `a + b` + `~`", "a + b", "none", "y ~ `~`"],
  ["y ~ x - 1", "x", "none", "y ~ -1"],
  ["y ~ a * b + c", "a", "none", "y ~ b + c"],
  ["y ~ a + b + a:b", "a", "none", "y ~ b"],
  ["y ~ x + (1 | a/b)", "a", "none", "y ~ x + (1 | b)"],
])("in %j, giving %s the role %s makes %j", (formula, column, role, expected) => {
  expect(withRole(formula, column, role)).toBe(expected);
  expect(roleIn(expected, column)).toBe(role);
});

test("a use that no role describes is left to the formula", () => {
  expect(["a", "x", "g"].map((column) => roleIn("y ~ a * b + poly(x, 2) + (1 | g/h)", column))).toEqual(
    Array(3).fill("typed"),
  );
  expect([isPossible("y ~ x", "x", "slope"), isPossible("y ~ x", "y", "trials")]).toEqual([false, false]);
});

test("any name is spelled so that countmix reads it back", () => {
  const unit = fc.constantFrom(..."ab1._ `\\\"'+~|()é日", "if", "TRUE");
  fc.assert(
    fc.property(fc.string({ unit, minLength: 1 }), (name) => {
      expect(tokenize(spell(name)).map(({ text }) => text)).toEqual([name, ""]);
      expect(columnsIn(spell(name))).toEqual([name]);
    }),
    { seed: 1, numRuns: 500 },
  );
});
