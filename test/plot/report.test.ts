import { parseHTML } from "linkedom";
import { afterEach, expect, test, vi } from "vitest";
import { epilepsy } from "../../src/datasets/index.ts";
import { defineModel, diagnose, fitSync, loadModel, rateRatios, saveModel } from "../../src/index.ts";
import { report } from "../../src/plot/node.ts";
import { FORMULA, LOG_LIK } from "../support/epilepsy.ts";

const warn = vi.spyOn(console, "warn");
afterEach(() => expect(warn).not.toHaveBeenCalled());

const QUICK = { replicates: 40, workers: 0 };
const model = fitSync(FORMULA, epilepsy);
const data = {
  ...epilepsy,
  more: epilepsy.seizures.map((count) => count + 1),
  share: epilepsy.seizures.map((count) => count / 128),
  trials: epilepsy.seizures.map(() => 128),
  weight: epilepsy.period,
  clinic: epilepsy.subject.map((subject) => `clinic-${subject % 9}`),
  patient: epilepsy.subject.map((subject) => `patient-${subject}`),
};

async function read(fitted, options = {}) {
  const html = await report(fitted, { ...QUICK, ...options });
  const { document } = parseHTML(html);
  const all = (selector) => [...document.querySelectorAll(selector)].map((element) => element.textContent);
  expect(html).not.toMatch(/NaN|undefined|Infinity|\[object/);
  return { html, all, text: all("h1, p, dd, td").join("\n") };
}

test("it has the model, the ratios in words, the variation, the checks and the plots", async () => {
  const { text, all, html } = await read(model, { title: "Progabide trial", replicates: 200 });
  expect(all("title, h1")).toEqual(["Progabide trial", "Progabide trial"]);
  for (const part of [
    FORMULA,
    "236 used, none left out",
    LOG_LIK.toFixed(2),
    ...rateRatios(model).map(({ sentence }) => sentence),
  ]) {
    expect(text).toContain(part);
  }
  expect(all(".alert")[0]).toMatch(/flagged: dispersion/);
  expect(all("h2")).toEqual([
    "Rate ratios",
    "Coefficients",
    "Variation between groups",
    "What the model predicts",
    "Checks of the fit",
    "Residuals",
  ]);
  for (const title of [
    "Hanging rootogram",
    "QQ plot",
    "Residuals against age",
    "Observed and simulated",
    "Influence",
  ]) {
    expect(html).toContain(`aria-label="${title}`);
  }
  expect(html.replace(/xmlns="[^"]*"|href="data:,"/g, "")).not.toMatch(/<script|https?:|url\(|@import|href=|src=/);
});

test("the same model gives the same file, whoever runs its checks", async () => {
  const diagnosis = await diagnose(model, { ...QUICK, seed: 1 });
  expect(await report(model, { diagnosis })).toBe(await report(model, QUICK));
});

test("it names no group unless asked to", async () => {
  const nested = fitSync("seizures ~ period + (1 | clinic) + (1 | patient)", data);
  expect((await read(nested)).html).not.toMatch(/(patient|clinic)-\d/);
  expect((await read(nested, { labels: true })).html).toMatch(/clinic-\d[^]*patient-\d/);
});

test("rows left out and warnings come first", async () => {
  const rows = { y: [1, 3, null, 5, 7, 0, 0], arm: ["a", "a", "a", "b", "b", "c", "c"] };
  const { text, all } = await read(fitSync("y ~ arm", rows));
  expect(text).toContain("6 used, 1 left out (1 missing y)");
  expect(all(".alert")[0]).toMatch(/^Warning\..*"c"/);
});

test.each([
  ["seizures ~ 1", {}],
  ["seizures ~ 0 + treatment + ns(age, 3)", {}],
  ["seizures ~ (1 | subject)", { family: "nbinom1" }],
  ["seizures ~ offset(log(baseline)) + period + (1 + period || subject)", { family: "nbinom2" }],
  ["seizures ~ I(age > 30) + (1 | subject) + (1 | period)", {}],
  ["seizures ~ factor(period) + (1 | clinic/patient)", {}],
  ["seizures ~ period + (1 | subject)", { zeroInflation: "~ treatment" }],
  ["seizures ~ period + (1 | subject)", { family: "truncatedPoisson", zeroInflation: "~ age" }],
  ["more ~ period + (1 | subject)", { family: "truncatedNbinom2" }],
  ["cbind(seizures, trials - seizures) ~ period + (1 | subject)", { family: "binomial" }],
  ["share ~ period + (1 | subject)", { family: "binomial", weights: "trials" }],
  ["I(seizures > 4) ~ period + (1 | subject)", { family: "binomial" }],
])("nothing is missing for %s, %j", async (formula, options) => {
  const { text, all } = await read(fitSync(formula, data, options));
  expect(text).not.toMatch(/is left out\.|not been checked/);
  expect(all("h2")).toContain("Checks of the fit");
});

test.each([
  ["weighted", () => fitSync("seizures ~ age + (1 | subject)", data, { weights: "weight" }), /weights/],
  ["saved without its data", () => loadModel(saveModel(model)), /saved without/],
  [
    "binomial and defined",
    () => defineModel("cbind(y, n - y) ~ x", { family: "binomial", coefficients: { "(Intercept)": 1, x: 0.2 } }),
    /defined model/,
  ],
  ["defined", () => defineModel("y ~ x", { coefficients: { "(Intercept)": 1, x: 0.2 } }), /defined model/],
])("a model that is %s gets a report that says why it was not checked", async (_, make, reason) => {
  const { text, all } = await read(make());
  expect(text.match(/not been checked.*/)[0]).toMatch(reason);
  expect(all("h2")[0]).toMatch(/ ratios$/);
  expect(text).not.toContain("at: {");
});

test("it can be cancelled, and refuses what it cannot use", async () => {
  const other = await diagnose(fitSync("seizures ~ 1", epilepsy), QUICK);
  await expect(report(model, { signal: AbortSignal.abort() })).rejects.toMatchObject({ code: "cancelled" });
  await expect(report(model, { diagnosis: other })).rejects.toThrow(/another model/);
  await expect(report(model, { titel: "" })).rejects.toThrow(/Did you mean "title"/);
});
