import fc from "fast-check";
import { expect, test } from "vitest";
import { CountmixError } from "../../src/core/errors.ts";
import { parseFormula } from "../../src/formula/formula.ts";
import { learn } from "../design/support.ts";
import fixture from "../fixtures/design.json";
import { refusal } from "../support/refusal.ts";

test.each(fixture.expansions)("y ~ $formula has R's terms", ({ formula, labels, intercept }) => {
  const { fixed } = parseFormula(`y ~ ${formula}`);
  expect(fixed.terms.map(({ label }) => label)).toEqual(labels);
  expect(fixed.intercept).toBe(intercept);
});

test.each([
  ["(1 | a/b)", ["1 | a", "1 | b:a"]],
  ["(1 | a/b/c)", ["1 | a", "1 | b:a", "1 | c:b:a"]],
  ["(1 | b) + x + (1 | a:b)", ["1 | b", "1 | a:b"]],
  ["(x || g) + (0 + z | g)", ["1 + x || g", "0 + z | g"]],
  ["(x * z - 1 | `my group`)", ["0 + x + z + x:z | my group"]],
  ["((1 | a) + (1 | a/b))", ["1 | a", "1 | b:a"]],
  ["(1 | factor(g))", ["1 | factor(g)"]],
])("y ~ %s has lme4's groups", (terms, expected) => {
  const { random, fixed } = parseFormula(`y ~ ${terms}`);
  const written = random.map(({ effects, structure, group }) => {
    const sum = [Number(effects.intercept), ...effects.terms.map(({ label }) => label)].join(" + ");
    return `${sum} ${structure === "us" ? "|" : "||"} ${group}`;
  });
  expect(written).toEqual(expected);
  expect(fixed.intercept).toBe(true);
});

// The caret belongs where the § stands.
test.each([
  ["§y + x", '"~"'],
  ["y ~ x +§", "the formula ends"],
  ["y ~ (1 | g§", '")"'],
  ["y ~ x§)", "an operator"],
  ["y ~ body §mass", "backquotes"],
  ["y ~ x §~ z", "an operator"],
  ["y ~ data§$x", "no meaning"],
  ["y ~ §`x", "never closed"],
  ["y ~ x + 1 §| g", "brackets"],
  ["y ~ x * §(1 | g)", "only be added"],
  ["y ~ x - §offset(t)", "only be added"],
  ["y ~ (1 | a §| b)", "one bar"],
  ["y ~ (§0 | g)", "no effects"],
  ["y ~ (1 | §1)", "name the column"],
  ["y ~ (§offset(t) | g)", "cannot hold"],
  ["y ~ §lgo(x)", 'Did you mean "log"'],
  ["y ~ §constructor(x)", "Unknown function"],
  ["y ~ §log()", "needs something"],
  ["y ~ poly(x, §dgree = 2)", 'Did you mean "degree"'],
  ["y ~ poly(x, §z)", "whole number"],
  ["y ~ log(§poly(x, 2))", "several columns"],
  ["y ~ I(x = 1, §x = 2)", "twice"],
  ["y ~ I(§period = 4)", "=="],
  ["y ~ I(1 < x §< 2)", "chained"],
  ["y ~ x §> 2", "I()"],
  ["y ~ x/§2", "I()"],
  ["y ~ §.", "name each column"],
  ["§y ~ x + y", "is the response"],
  ["§cbind(y) ~ x", "two columns"],
])("%s is refused", (marked, words) => {
  const [position, formula] = [marked.indexOf("§"), marked.replace("§", "")];
  const error = refusal(() => parseFormula(formula));
  expect(error).toMatchObject({ code: "formula", details: { position }, message: expect.stringContaining(words) });
  expect(error.message.split("\n").slice(1)).toEqual([`  ${formula}`, `  ${" ".repeat(position)}^`]);
});

test("a long formula is shown around the caret, without control characters", () => {
  const { message } = refusal(() => parseFormula(`y ~ ${"x +\n".repeat(200)}\`\u001b[2J\` + ? ${"+ z ".repeat(200)}`));
  const [, shown, caret] = message.split("\n");
  expect(shown[caret.indexOf("^")]).toBe("?");
  expect(shown.length).toBeLessThan(200);
  expect(message).not.toContain("\u001b");
});

test.each([
  ["y ~ x", "one-sided"],
  ["~ 0", "no terms"],
  [true, "one-sided"],
])("zeroInflation %j is refused", (zeroInflation, words) => {
  expect(refusal(() => learn("y ~ 1", { y: [1], x: [1] }, { zeroInflation })).message).toContain(words);
});

function succeedsOrRefuses(call) {
  try {
    call();
    return true;
  } catch (error) {
    expect(error).toBeInstanceOf(CountmixError);
    return false;
  }
}

test("any text or value is parsed or refused", () => {
  const pieces = `x a 0 1 2.5e ( ) , + - * / : ^ | || ! = == ~ \` " \\ %in% I( c( poly( ns( cbind( TRUE`.split(" ");
  const soup = fc.array(fc.constantFrom(...pieces, " "), { maxLength: 12 }).map((parts) => `y ~ ${parts.join("")}`);
  const anything = fc.oneof(soup, soup, fc.string({ unit: "binary" }), fc.anything());
  fc.assert(
    fc.property(anything, (text) => void succeedsOrRefuses(() => parseFormula(text))),
    { seed: 1, numRuns: 5000 },
  );
});

test("any well-bracketed formula gives a finite design or is refused", () => {
  const operators = "+ + + + - * : / ^ | || == > & %% %in% ,".split(" ");
  const calls = ["", "", "I", "log", "factor", "scale", "poly", "ns", "offset", "-", "!", "c"];
  const { expression } = fc.letrec((tie) => ({
    expression: fc.oneof(
      { maxDepth: 4 },
      fc.constantFrom("x", "z", "a", "c", "flag", "tied", "0", "1", "2", "'p'"),
      fc.tuple(tie("expression"), fc.constantFrom(...operators), tie("expression")).map((parts) => parts.join(" ")),
      fc.tuple(fc.constantFrom(...calls), tie("expression")).map(([name, inner]) => `${name}(${inner})`),
    ),
  }));
  let built = 0;
  const check = (terms) => {
    const {
      parts: [fixed],
      random,
    } = learn(`k ~ ${terms}`, fixture.train).design;
    const arrays = [
      ...fixed.columns.map(({ values }) => values),
      fixed.offset,
      ...random.flatMap(({ columns }) => columns),
    ];
    expect(arrays.every((values) => !values || values.every(Number.isFinite))).toBe(true);
  };
  fc.assert(
    fc.property(expression, (terms) => void (built += succeedsOrRefuses(() => check(terms)))),
    { seed: 2, numRuns: 5000 },
  );
  expect(built).toBeGreaterThan(1000);
});
