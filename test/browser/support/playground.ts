// The built playground in Chromium. Every visit must end with no console error and no request to another host.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { run } from "../../support/install.ts";
import { launchChromium, openPage } from "./browsers.mjs";
import { serve } from "./serve.mjs";

let chromium;
let site;
let shared;

beforeAll(async () => {
  run("npm", ["run", "build:playground"], ".");
  // From a folder below the root, as a static host may serve it.
  site = await serve("playground");
  chromium = await launchChromium();
});

afterAll(async () => {
  await chromium.close();
  site.close();
});

export const SOON = { timeout: 120_000 };
export const siteUrl = () => `${site.url}/dist/`;
export const region = (page, name) => page.getByRole("region", { name, exact: true });
export const click = (place, name) => place.getByRole("button", { name, exact: true }).click();
export const control = (page, name) => page.getByLabel(name, { exact: true }).filter({ visible: true });

function expectQuiet({ errors, requests }) {
  expect(errors.splice(0)).toEqual([]);
  expect(requests.filter((url) => !url.replace(/^blob:/, "").startsWith(`${site.url}/`))).toEqual([]);
}

async function visitSite(options) {
  const visit = await openPage(chromium, siteUrl(), { permissions: ["clipboard-read", "clipboard-write"], ...options });
  visit.page.setDefaultTimeout(SOON.timeout);
  await fittedAs(visit.page, "seizures ~");
  return visit;
}

/** Opens the site for one test, and waits for the example's fit. */
export async function openPlayground(options) {
  const visit = await visitSite(options);
  onTestFinished(async () => {
    await visit.page.close();
    expectQuiet(visit);
  });
  return visit;
}

/** The page that a file's tests share, on "Fit". It keeps what the test before left in it. */
export async function sharedPage() {
  shared ??= await visitSite();
  onTestFinished(() => expectQuiet(shared));
  await goTo(shared.page, "Fit");
  return shared.page;
}

/** The shared page with a file, and no model. Given a formula, it waits for the fit. */
export async function pageWith(name, content, formula = "") {
  const page = await sharedPage();
  await control(page, "Formula").fill("absent ~ 1");
  await drop(page, name, content);
  await region(page, "Data").getByText(name).waitFor();
  await page.locator(".columns[aria-busy=false]").waitFor();
  await control(page, "Formula").fill(formula);
  if (formula) await fittedAs(page, formula);
  return page;
}

export function csv(columns) {
  const cells = Object.values(columns);
  return [Object.keys(columns), ...cells[0].map((_, row) => cells.map((column) => column[row]))].join("\n");
}

export const openSection = (page, title) =>
  page
    .locator("summary", { hasText: title })
    .first()
    .evaluate((summary) => (summary.parentElement.open = true));

/** Waits until the current results are those of a model whose description has this text. */
export function fittedAs(page, text) {
  return page.locator(".results > :not([inert]) [aria-label='Fitted model']", { hasText: text }).waitFor();
}

export async function goTo(page, name) {
  await page.getByRole("link", { name, exact: true }).first().click();
  await page.locator("nav [aria-current]", { hasText: name }).waitFor();
}

export async function drop(page, name, content) {
  const dataTransfer = await page.evaluateHandle(
    ([name, bytes]) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([new Uint8Array(bytes)], name));
      return transfer;
    },
    [name, [...Buffer.from(content)]],
  );
  await page.dispatchEvent("main", "drop", { dataTransfer });
}

/** The text of the file that a button saves. */
export async function downloaded(page, name) {
  const [download] = await Promise.all([page.waitForEvent("download"), click(page, name)]);
  return readFileSync(await download.path(), "utf8");
}

export async function copiedCode(page) {
  await page.evaluate(() => navigator.clipboard.writeText(""));
  await click(page, "Copy the code");
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText()), SOON).not.toBe("");
  return page.evaluate(() => navigator.clipboard.readText());
}

/** Runs a script in Node beside some files, inside the checkout, where "countmix" means the package as it is built. */
export function runScript(code, files = {}) {
  const folder = mkdtempSync(join("build", "script-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const [name, content] of Object.entries({ ...files, "script.mjs": code }))
    writeFileSync(join(folder, name), content);
  return {
    output: run(process.execPath, ["script.mjs"], folder),
    read: (name) => readFileSync(join(folder, name), "utf8"),
  };
}

/** The cells of a table, row by row. */
export function rowsOf(page, name) {
  return page
    .getByRole("group", { name, exact: true })
    .locator("tbody tr")
    .evaluateAll((rows) => rows.map((row) => [...row.cells].map((cell) => cell.textContent.trim())));
}

export const toNumber = (text) => parseFloat(text.replaceAll(",", "").replace("−", "-"));

/** The headline figures of a card, by name. */
export async function figuresOf(card) {
  const [names, values] = await Promise.all(["dt", "dd"].map((tag) => card.locator(tag).allTextContents()));
  return Object.fromEntries(names.map((name, k) => [name, toNumber(values[k])]));
}
