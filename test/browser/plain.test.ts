// The installed package in pages with no bundler and no import map.
import { describe, expect, onTestFinished, test } from "vitest";
import { epilepsy } from "../../src/datasets/index.ts";
import { bootstrap, fitSync, randomEffects, residuals } from "../../src/index.ts";
import { codeBlocks } from "../support/markdown.ts";
import { launchFirefox, launchWebKit } from "./support/browsers.mjs";
import { DIST, FIT, FITTED, host, hostModule, outcomeAt, project, script, visit } from "./support/site.ts";

async function forThisTest(launch) {
  const browser = await launch();
  onTestFinished(() => browser.close());
  return browser;
}

/** Makes `large`, 500 copies of the trial, and keeps the workers that start in `started`. */
const LARGE = `
  const copies = (column) => Array.from({ length: 500 }, (_, copy) => column(copy)).flat();
  const large = Object.fromEntries(Object.entries(epilepsy).map(([name, values]) => [name, copies(() => values)]));
  large.subject = copies((copy) => epilepsy.subject.map((subject) => subject + 100 * copy));
  const started = [];
  globalThis.Worker = class extends Worker {
    constructor(...args) { super(...args); started.push(this); }
  };`;

describe.each([
  ["Chromium", () => undefined],
  ["Firefox", () => forThisTest(launchFirefox)],
  ["WebKit", () => forThisTest(launchWebKit)],
])("in %s", (_, launch) => {
  test("the page in the docs shows its fit", async () => {
    const url = await host(project, { files: { "/index.html": codeBlocks("docs/embedding.md", "html")[0] } });
    const { page, errors } = await visit(url, await launch());
    const text = () => page.evaluate("document.querySelector('pre').textContent");
    await expect.poll(text, { timeout: 60_000 }).toContain("progabide");
    expect(errors).toEqual([]);
  });

  test("a worker gives the calling thread's answer, with no cross-origin isolation", async () => {
    const body = `${LARGE}
      const model = await countmix.fit(formula, epilepsy);
      const same = JSON.stringify(model) === JSON.stringify(countmix.fitSync(formula, epilepsy));
      return [model.logLik, same, started.length, crossOriginIsolated];`;
    const { outcome, errors } = await outcomeAt(await hostModule(script(body, DIST)), await launch());
    expect({ outcome, errors }).toEqual({ outcome: [FITTED, true, 1, false], errors: [] });
  });

  test("a bootstrap on two workers refits to the same bits as Node on none", async () => {
    const logged = "seizures ~ treatment + log(baseline / 4) + log2(age) + ns(period, 2) + I(age^3) + (1 | subject)";
    const body = `const model = await countmix.fit("${logged}", epilepsy);
      const { coefficients, ratios, sds } = await countmix.bootstrap(model, { replicates: 400, seed: 7, workers: 2 });
      return JSON.stringify([coefficients, ratios, sds]);`;
    const { outcome } = await outcomeAt(await hostModule(script(body, DIST)), await launch());
    const { coefficients, ratios, sds } = await bootstrap(fitSync(logged, epilepsy), {
      replicates: 400,
      seed: 7,
      workers: 0,
    });
    expect(outcome).toBe(JSON.stringify([coefficients, ratios, sds]));
  });

  test("columns large enough to be transferred give Node's results, and stay usable", async () => {
    const formula = "seizures ~ treatment + (1 + period || subject)";
    const body = `const repeated = (column) => Array(8).fill([...column]).flat();
      const data = Object.fromEntries(Object.entries(epilepsy).map(([name, column]) => [name, repeated(column)]));
      const model = await countmix.fit("${formula}", data);
      const { sds } = await countmix.bootstrap(model, { replicates: 20, seed: 7, workers: 2 });
      return JSON.stringify([countmix.randomEffects(model), sds, countmix.residuals(model, { type: "response" })]);`;
    const { outcome } = await outcomeAt(await hostModule(script(body, DIST)), await launch());
    const repeated = (column) => Array.from({ length: 8 }, () => [...column]).flat();
    const data = Object.fromEntries(Object.entries(epilepsy).map(([name, column]) => [name, repeated(column)]));
    const model = fitSync(formula, data);
    const { sds } = await bootstrap(model, { replicates: 20, seed: 7, workers: 0 });
    expect(outcome).toBe(JSON.stringify([randomEffects(model), sds, residuals(model, { type: "response" })]));
  });

  test("a file is read and its fit is plotted", async () => {
    const body = `const { plotRateRatios } = await import("${DIST}/plot.js");
      const table = await countmix.readTable(new Blob([countmix.writeCsv(epilepsy)]));
      return document.body.appendChild(plotRateRatios(await countmix.fit(formula, table))).textContent;`;
    const { outcome, errors } = await outcomeAt(await hostModule(script(body, DIST)), await launch());
    expect({ outcome, errors }).toEqual({ outcome: expect.stringContaining("progabide"), errors: [] });
  });

  test("a page's errors reach these tests", async () => {
    const url = await hostModule(`globalThis.fail = () => setTimeout(() => { throw new Error("on purpose"); });`);
    const { page, errors } = await visit(url, await launch());
    await page.evaluate("fail()");
    await expect.poll(() => page.evaluate("0").then(() => errors.join()), { timeout: 60_000 }).toContain("on purpose");
  });

  test("a fit is cancelled, and the next one works", async () => {
    const body = `${LARGE}
      const controller = new AbortController();
      const options = { signal: controller.signal, onProgress: () => controller.abort() };
      const error = await countmix.fit(formula, large, options).catch((error) => error);
      return [error.code, (await countmix.fit(formula, epilepsy)).logLik];`;
    const { outcome, errors } = await outcomeAt(await hostModule(script(body, DIST)), await launch());
    expect({ outcome, errors }).toEqual({ outcome: ["cancelled", FITTED], errors: [] });
  });

  test("a worker that ends without a word is replaced", async () => {
    const body = `${LARGE}
      await countmix.fit(formula, epilepsy);
      await new Promise(async function watched(resolve) {
        if ((await navigator.locks.query()).pending.length > 0) resolve();
        else watched(resolve);
      });
      started[0].terminate();
      return [(await countmix.fit(formula, epilepsy)).logLik, started.length];`;
    const { outcome } = await outcomeAt(await hostModule(script(body, DIST)), await launch());
    expect(outcome).toEqual([FITTED, 2]);
  });
});

test("it loads from another origin", async () => {
  const cdn = await host(project, { headers: { "Access-Control-Allow-Origin": "*" } });
  expect(await outcomeAt(await hostModule(script(FIT, cdn + DIST)))).toMatchObject({
    outcome: FITTED,
    errors: [],
    workers: 1,
  });
});

test("a worker's script that is not served is named", async () => {
  const { page } = await visit(await hostModule(""));
  await page.route("**/chunks/engine-*", (route) => route.abort());
  await page.addScriptTag({ type: "module", content: script(FIT, DIST) });
  await expect
    .poll(() => page.evaluate("globalThis.outcome"), { timeout: 60_000 })
    .toEqual({ typed: true, code: "worker", message: expect.stringContaining("chunks/") });
});

test("it works in a sandboxed page, which has no origin", async () => {
  const headers = { "Content-Security-Policy": "sandbox allow-scripts", "Access-Control-Allow-Origin": "*" };
  const url = await hostModule(script(FIT, DIST), { headers });
  expect(await outcomeAt(url)).toMatchObject({ outcome: FITTED, errors: [], workers: 1 });
});

test("it works inside the user's own worker", async () => {
  const main = `new Worker("/own.js", { type: "module" }).onmessage = ({ data }) => (globalThis.outcome = data);`;
  const url = await hostModule(main, { files: { "/own.js": script(FIT, DIST) } });
  expect(await outcomeAt(url)).toMatchObject({ outcome: FITTED, errors: [], workers: 2 });
});

test("plots load with no import map, and share the main entry's core", async () => {
  const body = `const { plotRateRatios } = await import("${DIST}/plot.js");
    const model = await countmix.fit(formula, epilepsy);
    document.body.append(plotRateRatios(model));
    plotRateRatios(model, { misspelt: true });`;
  const { outcome, errors, page } = await outcomeAt(await hostModule(script(body, DIST)));
  expect({ outcome, errors }).toMatchObject({ outcome: { code: "invalid-option", typed: true }, errors: [] });
  expect(await page.textContent("svg")).toContain("progabide");
});
