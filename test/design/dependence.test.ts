import { describe, expect, it } from "vitest";
import { joinSites } from "../../src/design/dependence/index.ts";
import { readStructures } from "../../src/design/dependence/option.ts";
import { fitSync } from "../../src/index.ts";
import { refusal } from "../support/refusal.ts";
import { apply, learn, rowLabels } from "./support.ts";

const visits = { y: [1, 2, 3, 4, 5, 6], g: ["b", "a", "b", "a", "b", "b"], t: [10, 2, 1, 5, 2, 10] };
const areas = { y: [1, 2, 3], area: ["c", "a", "d"] };

function termOf(formula, data, structures?) {
  return learn(formula, data, { structures: readStructures(structures) }).design.random[0];
}

describe("times and places", () => {
  it.each(["ar1(t | g)", "ar1(0 + factor(t) | g)", "ar1(factor(t) + 0 | g)", "ar1(t - 1 | g)"])(
    "%s sorts the times of each series, and keeps gaps",
    (text) => {
      const term = termOf(`y ~ ${text}`, visits);
      expect(term).toMatchObject({ structure: "ar1", group: "g", effects: ["ar1(t)"], columns: [null] });
      expect(rowLabels(term)).toEqual(["b:10", "a:2", "b:1", "a:5", "b:2", "b:10"]);
      expect([...term.dependence.coordinates]).toEqual([0, 1, 0, 2, 0, 10, 1, 2, 1, 5]);
    },
  );

  it("takes a factor of words as steps, on new rows too", () => {
    const data = { ...visits, t: ["v3", "v1", "v1", "v3", "v2", "v3"] };
    const { spec, design } = learn("y ~ ar1(0 + t | g)", data);
    expect(design.random[0].levels).toEqual(["b:0", "b:1", "b:2", "a:0", "a:2"]);
    expect(apply(spec, { g: ["a"], t: ["v2"] }).random[0].levels).toEqual(["a:1"]);
  });

  it("counts dates as days, and merges times that differ by rounding", () => {
    const days = ["1970-01-03", "1970-01-01"].map((day) => new Date(day));
    expect(termOf("y ~ ar1(day)", { y: [1, 2], day: days })).toMatchObject({ group: "day", levels: ["0", "2"] });
    expect(termOf("y ~ ou(t)", { y: [1, 2, 3], t: [0.3, 0.1 + 0.2, 1] }).levels).toEqual(["0.3", "1"]);
  });

  it("gives rows at one place one effect", () => {
    const term = termOf("y ~ matern(x, z, nu = 2.5)", { y: [1, 2, 3], x: [2, 1, 2], z: [0.5, 7, 0.5] });
    expect(term).toMatchObject({ group: "x:z", levels: ["1:7", "2:0.5"], dependence: { setting: 2.5 } });
    expect([...term.codes]).toEqual([1, 0, 1]);
  });

  it("joins the sites of new rows to the fitted ones", () => {
    const { spec, design } = learn("y ~ ou(t | g)", visits);
    const joined = joinSites(design.random[0], apply(spec, { g: ["c", "a", "b"], t: [1, 3, 2] }).random[0]);
    expect(joined.levels).toEqual(["b:1", "b:2", "b:10", "a:2", "a:3", "a:5", "c:1"]);
    expect([...joined.codes.slice(6)]).toEqual([6, 4, 1]);
  });
});

describe("maps and matrices", () => {
  it("reads edges listed once or both ways, islands, and areas without rows", () => {
    const neighbours = { from: ["a", "b", "b", "d", "e"], to: ["b", "a", "c", null, "e"] };
    const term = termOf("y ~ car(area)", areas, { area: { neighbours } });
    expect(term.levels.toSorted()).toEqual(["a", "b", "c", "d", "e"]);
    expect(rowLabels(term)).toEqual(areas.area);
    expect(Array.from(term.dependence.edges, (k: number) => term.levels[k]).join("")).toBe("abbc");
  });

  it("matches a covariance matrix by its labels, which may be numbers", () => {
    const covariance = { id: [7, 3, 5], 3: [0.5, 2, 0.1], 5: [0.2, 0.1, 3], 7: [1, 0.5, 0.2] };
    const structures = readStructures({ id: { covariance } });
    const { spec, design } = learn("y ~ related(id)", { y: [1, 2], id: [5, 7] }, { structures });
    expect([...design.random[0].dependence.matrix]).toEqual([3, 0.2, 0.2, 1]);
    const unlabelled = apply({ ...spec, structures: undefined }, { x: [1] }, { response: false, groups: false });
    expect([...unlabelled.random[0].dependence.matrix]).toEqual([2]);
  });

  it("accepts a singular matrix written to six digits", () => {
    const [third, ninth] = [0.333333, 0.111111];
    const covariance = { id: ["a", "b"], a: [1, third + 1e-6], b: [third + 1e-6, ninth] };
    expect(termOf("y ~ related(id)", { y: [1, 2], id: ["a", "b"] }, { id: { covariance } }).levels).toHaveLength(2);
  });
});

it("reads structures within a level, and random terms in the zero part", () => {
  const formula = "y ~ cs(0 + factor(t) | g) + diag(t | g) + us(1 | g)";
  const { random } = learn(formula, visits, { zeroInflation: "~ (1 | g)" }).design;
  expect(random.map(({ part, structure }) => `${part} ${structure}`)).toEqual([
    "count cs",
    "count diag",
    "count us",
    "zero us",
  ]);
  expect(random[3].codes).toBe(random[0].codes);
});

describe("refusals", () => {
  const pair = { y: [1, 2], id: ["a", "b"] };
  const matrix = (a, b) => ({ id: { covariance: { id: ["a", "b"], a, b } } });
  it.each([
    ["y ~ ar1(I(t / 2) | g)", visits, undefined, /row 3.*0\.5.*whole numbers.*ou\(\)/],
    ["y ~ ar1(g)", visits, undefined, /"b", which is not a number/],
    ["y ~ ar1(t + g | g)", visits, undefined, /one column of times/],
    ["y ~ ar1(t || g)", visits, undefined, /one bar/],
    ["y ~ ar1(t | y)", visits, undefined, /one time only/],
    ["y ~ g:ar1(t)", visits, undefined, /only be added/],
    ["y ~ cs(t)", visits, undefined, /one bar/],
    ["y ~ matern(t)", visits, undefined, /two coordinates/],
    ["y ~ matern(t, t, nu = 1)", visits, undefined, /0\.5, 1\.5 or 2\.5/],
    ["y ~ car(area)", areas, undefined, /structures: \{ "area": \{ neighbours \} \}/],
    ["y ~ car(area)", areas, { area: { neighbors: [] } }, /Did you mean "neighbours"/],
    ["y ~ car(area)", areas, { area: { neighbours: [["a", "c"]] } }, /row 3.*"d".*missing from the neighbours.*island/],
    ["y ~ car(area)", areas, { area: { neighbours: [["a", "c", 1]] } }, /two columns/],
    ["y ~ related(id)", pair, matrix([1, 0.5], [0.4, 1]), /not symmetric.*0\.5.*0\.4/],
    ["y ~ related(id)", pair, matrix([1, 2], [2, 1]), /not positive semi-definite/],
    ["y ~ related(id)", pair, matrix([1, null], [0, 1]), /finite numbers/],
    ["y ~ related(id)", { y: [1], id: ["c"] }, matrix([1, 0], [0, 1]), /"c".*missing from the covariance/],
    ["y ~ related(id)", pair, { id: { covariance: { id: ["a", "b"], a: [1, 0] } } }, /labels in the first column/],
  ])("%s, case %#", (formula, data, structures, message) => {
    expect(refusal(() => fitSync(formula, data, { structures })).message).toMatch(message);
  });
});
