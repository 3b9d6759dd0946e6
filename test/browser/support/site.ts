// What the embedding tests share: one Chromium for the file, and pages whose script reports a result.
import { afterAll, beforeAll, expect, inject, onTestFinished, vi } from "vitest";
import { FORMULA, LOG_LIK } from "../../support/epilepsy.ts";
import { launchChromium, openPage } from "./browsers.mjs";
import { pageWith, serve } from "./serve.mjs";

export const project = inject("project");
export const DIST = "/node_modules/countmix/dist";

let chromium;
beforeAll(async () => void (chromium = await launchChromium()));
afterAll(() => chromium.close());

/** Serves a folder until the test ends. */
export async function host(root, options) {
  const { url, close } = await serve(root, options);
  onTestFinished(close);
  return url;
}

export async function visit(url, browser = chromium) {
  const opened = await openPage(browser, url);
  onTestFinished(() => opened.page.close());
  return opened;
}

/**
 * A module in which `body` is an async function that can use `countmix`, `epilepsy` and `formula`. What it returns or
 * throws becomes the global `outcome`. With `base` it imports from that folder of files, and otherwise by name.
 */
export function script(body, base) {
  return `import * as countmix from "${base ? `${base}/index.js` : "countmix"}";
    import { epilepsy } from "${base ? `${base}/datasets.js` : "countmix/datasets"}";
    const formula = ${JSON.stringify(FORMULA)};
    (async () => { ${body} })()
      .catch((error) => ({ code: error.code, message: error.message, typed: error instanceof countmix.CountmixError }))
      .then((outcome) => (globalThis.document ? (globalThis.outcome = outcome) : postMessage(outcome)));`;
}

export const FIT = "return (await countmix.fit(formula, epilepsy)).logLik;";
export const FITTED = expect.closeTo(LOG_LIK, 2);

/** Visits a page made from `script`, and adds its outcome to what `openPage` records. */
export async function outcomeAt(url, browser) {
  const opened = await visit(url, browser);
  const outcome = () => opened.page.evaluate("globalThis.outcome");
  await vi.waitFor(async () => expect(await outcome(), opened.errors.join("\n")).toBeDefined(), 60_000);
  return Object.assign(opened, { outcome: await outcome() });
}

/** Serves the installed project with a page that runs one module, with no bundler. */
export function hostModule(code, { files, headers } = {}) {
  return host(project, { files: { "/index.html": pageWith("/main.js"), "/main.js": code, ...files }, headers });
}
