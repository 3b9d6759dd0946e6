import { expect, test } from "vitest";
import { apply, column, learn, rowLabels } from "./support.ts";

const data = { y: [1, 2, 3, 4], x: [0.5, 1, 2, 3], f: ["a", "b", "a", "c"], g: ["u", "u", "v", "v"] };

test("plots numbered within sites are different groups", () => {
  const sites = { y: column(60, () => 1), site: column(60, (i) => `s${i % 10}`), plot: column(60, (i) => 1 + (i % 3)) };
  const [site, plot] = learn("y ~ (1 | site/plot)", sites).design.random;
  expect([site.group, site.levels.length, plot.group, plot.levels.length]).toEqual(["site", 10, "plot:site", 30]);
  expect(rowLabels(plot)).toEqual(sites.site.map((label, i) => `${sites.plot[i]}:${label}`));
});

test("labels that hold a colon do not merge", () => {
  const [term] = learn("y ~ (1 | a:b)", { y: [1, 2], a: ["p:q", "p"], b: ["r", "q:r"] }).design.random;
  expect(rowLabels(term)).toEqual(['"p:q":r', 'p:"q:r"']);
});

test.each([
  [[7, -3, 7, 0, -0]],
  [[1e12, 5, 1e12, 2.5, 5]],
  [[9007199254740993001n, 9007199254740993002n, 9007199254740993001n, 1n, 1n]],
  [["01", "1", "01", "", ""]],
  [[1, "A", "1", 2, 2]],
])("the groups %s keep their labels", (g) => {
  const [term] = learn("y ~ (1 | g)", { y: [1, 1, 1, 1, 1], g }).design.random;
  expect(rowLabels(term)).toEqual(g.map(String));
  expect(term.levels).toHaveLength(3);
});

test("a group with no complete row is no level", () => {
  const [term] = learn("y ~ (1 | g)", { y: [1, null, 2, 3], g: [5, 6, 7, NaN] }).design.random;
  expect(term.levels).toEqual(["5", "7"]);
});

test("effects are coded as fixed effects are, and terms on one group share its codes", () => {
  const [first, second] = learn("y ~ (x || g) + (0 + f | g)", data).design.random;
  expect(first).toMatchObject({
    effects: ["(Intercept)", "x"],
    columns: [null, Float64Array.from(data.x)],
    structure: "diag",
  });
  expect(second).toMatchObject({ effects: ["fa", "fb", "fc"], structure: "us" });
  expect([...second.columns[0]]).toEqual([1, 0, 1, 0]);
  expect(second.codes).toBe(first.codes);
  expect(second.levels).toBe(first.levels);
});

test("a group that is not wanted needs no column, and keeps its effects", () => {
  const { spec } = learn("y ~ (x | g) + (1 | f)", data);
  const [g, f] = apply(spec, { x: [8, 9], f: ["new", "a"] }, { response: false, groups: ["f"] }).random;
  expect(rowLabels(g)).toEqual(["", ""]);
  expect([...g.columns[1]]).toEqual([8, 9]);
  expect(rowLabels(f)).toEqual(["new", "a"]);
  expect(spec.variables).toEqual([["x", { kind: "numeric" }]]);
});
