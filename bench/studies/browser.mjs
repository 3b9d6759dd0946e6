// How countmix feels in a page: the first fit, blocking, cancelling, and what a worker adds (also in Node).
// Usage: npm run build && node bench/studies/browser.mjs
import { fileURLToPath } from "node:url";
import { launchChromium, openPage } from "../../test/browser/support/browsers.mjs";
import { serve } from "../../test/browser/support/serve.mjs";
import { duration, printSetting, printTable, verdict } from "../harness/report.mjs";
import { median } from "../harness/timing.mjs";
import { overhead } from "./browser-page.mjs";

const PAGES = 7;
const server = await serve(fileURLToPath(new URL("../..", import.meta.url)), { files: { "/index.html": "" } });
const browser = await launchChromium();

/** Runs a function of browser-page.mjs in a page with empty caches. */
async function inNewPage(name, argument) {
  const { page } = await openPage(browser, server.url);
  // The browser is still starting processes for the new page.
  await page.waitForTimeout(1000);
  const result = await page.evaluate(
    `import("/bench/studies/browser-page.mjs").then((study) => study.${name}(${JSON.stringify(argument) ?? ""}))`,
  );
  await page.close();
  return result;
}

async function inNewPages(name, argument) {
  const results = [];
  for (let k = 0; k < PAGES; k++) results.push(await inNewPage(name, argument));
  return results;
}

function row(what, times, target) {
  const judged = target ? [duration(target), verdict(median(times) <= target)] : ["", ""];
  return [what, duration(median(times)), duration(Math.max(...times)), ...judged];
}

async function overheadRows(shape, calls, allowance) {
  const timings = { Chromium: await inNewPage("overhead", [shape, calls]), Node: await overhead([shape, calls]) };
  return Object.entries(timings).map(([runtime, [here, there]]) => {
    const target = allowance(here);
    return [shape, runtime, ...[here, there, there - here, target].map(duration), verdict(there - here <= target)];
  });
}

try {
  const cancellations = await inNewPages("cancelling");
  const [rejected, recovered] = [0, 1].map((k) => cancellations.map((times) => times[k]));
  printTable(
    `In ${PAGES} new pages`,
    ["Time", "Median", "Worst", "Target", ""],
    [
      row("From the import to the first fit", await inNewPages("firstFit"), 0.15),
      row("Longest block, 50,000 rows as columns", await inNewPages("longestBlock", false), 0.05),
      row("Longest block, 50,000 rows as objects", await inNewPages("longestBlock", true), 0.05),
      row("From abort to rejection", rejected, 0.1),
      row("From abort to the next fit's result, one worker", recovered),
    ],
  );
  printTable(
    "What a worker adds",
    ["Shape", "In", "fitSync", "fit", "Added", "Target", ""],
    [
      ...(await overheadRows("intercept-small", 20, () => 0.001)),
      ...(await overheadRows("intercept-large", 1, (seconds) => 0.2 * seconds)),
    ],
  );
  printSetting([`Chromium ${browser.version()}`]);
} finally {
  await browser.close();
  server.close();
}
