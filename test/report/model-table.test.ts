import { parseHTML } from "linkedom";
import { describe, expect, test } from "vitest";
import { epilepsy } from "../../src/datasets/index.ts";
import { bootstrap, compare, compareModels, contrasts, defineModel, fitSync, logLikelihood } from "../../src/index.ts";
import { modelTable, power, predict, probabilities, rateRatios, simulate, toRows } from "../../src/index.ts";
import { refusal } from "../support/refusal.ts";

const formula = "seizures ~ treatment + age + (1 | subject)";
const plain = fitSync(formula, epilepsy);
const other = fitSync("seizures ~ period * treatment + (1 + period | subject)", epilepsy, {
  family: "nbinom2",
  reference: { treatment: "progabide" },
});
const zeros = fitSync(formula, epilepsy, { zeroInflation: "~ treatment" });

function cellsOf(models, options = {}) {
  const { document } = parseHTML(modelTable(models, { ...options, format: "html" }));
  const rows = [...document.querySelectorAll("tbody tr")].map((row) =>
    [...row.children].map((cell) => cell.textContent),
  );
  return { document, rows, row: (label) => rows.find(([first]) => first === label)?.slice(1) };
}

const shown = ({ ratio, confLow, confHigh }) => `${ratio.toFixed(2)} (${confLow.toFixed(2)} to ${confHigh.toFixed(2)})`;

describe("a table of models", () => {
  test("has each model's ratios, reference, variances and sizes under the user's labels", () => {
    const labels = { treatment: "Arm", progabide: "Drug", age: "Age", subject: "Patient" };
    const { row } = cellsOf({ plain, other }, { labels, per: { age: 10 }, level: 0.9 });
    const [drug, age] = rateRatios(plain, { per: { age: 10 }, level: 0.9 });
    expect(row("Fixed effects")[0]).toBe("Rate ratio (90% CI)");
    expect(row("Drug")).toEqual([shown(drug), drug.pValue.toFixed(3), "1 (reference)", ""]);
    expect(row("placebo")[0]).toBe("1 (reference)");
    expect(row("Age, per 10")).toEqual([shown(age), age.pValue.toFixed(3), "", ""]);
    expect(row("period × Arm: placebo")[2]).toBe(shown(rateRatios(other, { level: 0.9 })[2]));
    const [sd] = plain.varianceComponents[0].sd;
    expect(row("Patient")[0]).toBe(`${(sd * sd).toFixed(2)} (${sd.toFixed(2)})`);
    expect([row("Observations"), row("Groups: Patient")[2]]).toEqual([["236", "", "236", ""], "59"]);
  });

  test("shows a zero part, a defined model, and what cannot be estimated or compared", () => {
    expect(cellsOf({ plain, zeros }).row("Zero part")).toEqual(["", "", "Odds ratio (95% CI)", "p"]);
    const defined = defineModel("y ~ x", { coefficients: { "(Intercept)": 0, x: Math.log(1.5) } });
    expect(cellsOf(defined).row("x")).toEqual(["1.50", ""]);
    const odd = fitSync("y ~ f + x", { y: [3, 5, 0, 0], f: [..."aabb"], x: [1, 1, 1, 1] });
    const { row } = cellsOf({ odd });
    expect([row("b")[0], row("x")[0]]).toEqual([expect.stringMatching(/^0.00 \(0.00 to 0.\d\d\)$/), "not estimable"]);
    expect(modelTable({ plain, odd })).toMatch(/different data[^]*odd has warnings/);
  });

  test("keeps the user's text as text", () => {
    const text = "<b>&amp;|*x* [a](http://b) \\c{$1_2}% --\n";
    const [models, labels] = [{ [text]: plain }, { age: text, placebo: text }];
    const { document, row } = cellsOf(models, { labels });
    expect([document.querySelector("b"), row(text.replace("\n", "\\u000a")).length]).toEqual([null, 2]);
    expect(modelTable(models, { labels, format: "markdown" })).toContain(
      String.raw`| &lt;b&gt;&amp;amp;\|\*x\* \[a\](http\://b) \\c\{\$1\_2\}% -- |`,
    );
    expect(modelTable(models, { labels, format: "latex" })).toContain(
      String.raw`\textless{}b\textgreater{}\&amp;\textbar{}{*}x{*} {[}a](http://b) \textbackslash{}c\{\$1\_2\}\% {-}-`,
    );
    expect(modelTable(models, { labels }).split("\n")).toHaveLength(modelTable({ plain }).split("\n").length);
  });

  test.each([{ format: "word" }, { labels: { age: 3 } }, { per: { height: 2 } }])("refuses %j", (options) => {
    expect(refusal(() => modelTable({ plain }, options)).details.option).toBe(Object.keys(options)[0]);
  });
});

test("models are ranked by AIC, with Akaike's weights", () => {
  const ranks = compareModels({ plain, zeros, other });
  expect(ranks.map(({ name, nParameters }) => `${name} ${nParameters}`)).toEqual(["other 8", "zeros 6", "plain 4"]);
  expect(ranks[2].deltaAic).toBeCloseTo(2 * (other.logLik - plain.logLik) - 8, 9);
  expect(ranks[0].weight + ranks[1].weight + ranks[2].weight).toBeCloseTo(1, 12);
  expect(ranks[1].weight / ranks[0].weight).toBeCloseTo(Math.exp((other.aic - zeros.aic) / 2), 12);
  const fewer = fitSync(formula, toRows(epilepsy).slice(1));
  expect(refusal(() => compareModels({ plain, fewer })).message).toContain(
    '"plain" and "fewer" were fitted to different rows',
  );
  expect(refusal(() => compareModels(plain)).code).toBe("invalid-option");
});

test("every kind of result becomes flat rows", async () => {
  const [scope, run] = ["marginal", { seed: 1, replicates: 5, workers: 0 }];
  const means = predict(plain, epilepsy, { scope });
  const chances = probabilities(plain, toRows(epilepsy).slice(0, 2), { scope, counts: [0, 3] });
  const drawn = await simulate(plain, { scope, ...run });
  const likelihood = logLikelihood(plain, epilepsy, { scope });
  const cases = [
    [epilepsy, 236, { subject: epilepsy.subject[235] }],
    [zeros, 5, { table: "zeroCoefficients", estimate: zeros.zeroCoefficients[1].estimate, nObs: 236 }],
    [other.varianceComponents, 2, { terms: "period", sd: other.varianceComponents[0].sd[1] }],
    [contrasts(other, { scope, by: "treatment", within: "period" }), 4, { period: 4, scope }],
    [compare(plain, zeros), 2, { aic: zeros.aic }],
    [means, 236, { mean: means.mean[235], scope }],
    [chances, 4, { row: 2, count: 3, probability: chances.values[1][1] }],
    [drawn, 5 * 236, { replicate: 5, row: 236, count: drawn.counts[4][235] }],
    [likelihood, 59, { level: "59", value: likelihood.byGroup[59], "overall.value": likelihood.value }],
    [await bootstrap(plain, run), 6, { table: "sds", "mcError.bias": expect.any(Number) }],
    [await power(plain, { term: "age", ...run }), 1, { term: "age", rows: 236 }],
  ];
  for (const [result, length, last] of cases) {
    const rows = toRows(result);
    expect([rows.length, rows.at(-1)]).toEqual([length, expect.objectContaining(last)]);
    expect(new Set(rows.map((row) => Object.keys(row).join())).size).toBe(1);
    expect(rows.flatMap(Object.values).filter((value) => Object(value) === value)).toEqual([]);
  }
  expect(refusal(() => toRows(Promise.resolve(means))).message).toContain("awaited");
});
