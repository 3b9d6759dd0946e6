// Plots and reports in real browsers, with names that are markup, entities and far too long.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { run } from "../support/install.ts";
import { launchFirefox } from "./support/browsers.mjs";
import { DIST, host, hostModule, outcomeAt, project, script, visit } from "./support/site.ts";

const ARM = '"><img src=/seen onerror=alert(1)>';
const LEVELS = [
  "&lt;b&gt; &amp;",
  "</text><script>alert(1)</script>",
  "__proto__",
  "]]><!-- \u00a0\uffff\u202e",
  "WIDE ".repeat(60),
];
const TITLE = "</title><style>*{display:none}</style>";

/** Leaves `report`, and `svgs`: every plot at two widths. */
const DRAW = `const [arm, levels] = ${JSON.stringify([ARM, LEVELS])};
  const data = { ...epilepsy, [arm]: epilepsy.subject.map((s) => levels[s % 5]), constructor: epilepsy.subject.map((s) => "<i>" + (s % 12)) };
  const model = countmix.fitSync("seizures ~ \`" + arm + "\` + period + (1 | constructor)", data);
  const quick = { replicates: 40, seed: 1, workers: 0 };
  const diagnosis = await countmix.diagnose(model, quick);
  const curve = await countmix.powerCurve(model, { ...quick, term: "period", groups: [6, 12] });
  const svgs = [280, 640].flatMap((width) => [
    plots.plotRateRatios(model, { width }),
    plots.plotRandomEffects(model, { width }),
    plots.plotDistributions(model, { width, at: { [arm]: levels[0] } }),
    plots.plotPredictions(model, { width, scope: "marginal", x: arm }),
    plots.plotPredictions(model, { width, scope: "typical", x: "period", by: arm }),
    plots.plotResiduals(model, { width }),
    plots.plotResiduals(model, { width, column: arm }),
    plots.plotTrajectories(model, { width, scope: "posterior" }),
    plots.plotRootogram(diagnosis, { width }),
    plots.plotQQ(diagnosis, { width }),
    plots.plotInfluence(diagnosis, { width }),
    plots.plotPower(curve, { width }),
  ]);
  const report = await plots.report(model, { diagnosis, labels: true, title: ${JSON.stringify(TITLE)} });
  const result = { report, files: svgs.map(plots.svgText) };`;

function drawInNode() {
  writeFileSync(
    join(project, "draw.mjs"),
    `import * as countmix from "countmix"; import * as plots from "countmix/plot"; import { epilepsy } from "countmix/datasets";
    ${DRAW} console.log(JSON.stringify(result));`,
  );
  return JSON.parse(run(process.execPath, ["draw.mjs"], project));
}

async function drawInPage(browser?) {
  const body = `const plots = await import("${DIST}/plot.js"); ${DRAW} document.body.append(...svgs); return result;`;
  const headers = { "Content-Security-Policy": "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'" };
  return outcomeAt(await hostModule(script(body, DIST), { headers }), browser);
}

/** The text that leaves its picture, or runs into other text. */
function misplacedText() {
  return [...document.querySelectorAll("svg")].flatMap((svg) => {
    const frame = svg.getBoundingClientRect();
    const boxes = [...svg.querySelectorAll("text")].map((text) => [text.textContent, text.getBoundingClientRect()]);
    const collides = (a, b) =>
      a !== b &&
      Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1 &&
      Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 4;
    const leaves = (box) => box.left < frame.left - 2 || box.right > frame.right + 2 || box.bottom > frame.bottom + 2;
    return boxes
      .filter(([, box]) => leaves(box) || boxes.some(([, other]) => collides(box, other)))
      .map(([text]) => text);
  });
}

/** What an XML parser finds in each file. */
function wordsOf(files) {
  return files.map((file) => {
    const root = new DOMParser().parseFromString(file, "image/svg+xml").documentElement;
    const strangers = [...root.querySelectorAll("parsererror, script, img, i, b")].length;
    return { space: root.namespaceURI, strangers, label: root.getAttribute("aria-label"), text: root.textContent };
  });
}

test.each(["Chromium", "Firefox"])(
  "%s draws under a strict policy what Node draws, and all text has room",
  async (name) => {
    const firefox = name === "Firefox" ? await launchFirefox() : undefined;
    if (firefox) onTestFinished(() => firefox.close());
    const { outcome, errors, page } = await drawInPage(firefox);
    expect([outcome.message, errors]).toEqual([undefined, []]);
    expect(await page.evaluate(misplacedText)).toEqual([]);
    const words = await page.evaluate(wordsOf, outcome.files);
    expect(await page.evaluate(wordsOf, drawInNode().files)).toEqual(words);
    for (const each of words) expect(each).toMatchObject({ space: "http://www.w3.org/2000/svg", strangers: 0 });
    expect(words[15]).toMatchObject({ label: expect.stringContaining(ARM), text: expect.stringContaining(LEVELS[0]) });
    expect(words[14].label).toContain(LEVELS[0]);
  },
);

test.each(["Node", "a page"])("a report from %s shows names as text, loads nothing and fits a phone", async (place) => {
  const { report } = place === "Node" ? drawInNode() : (await drawInPage()).outcome;
  // Without its own policy, which would hide a lapse in escaping.
  const bare = report.replace(/<meta http-equiv[^>]*>/, "");
  for (const html of [report, bare]) {
    const { page, requests, errors } = await visit(await host(project, { files: { "/index.html": html } }));
    expect(await page.title()).toBe(TITLE);
    expect(await page.locator("body :is(script, style, img, i, b), [onerror]").count()).toBe(0);
    const text = await page.innerText("body");
    for (const name of [ARM, ...LEVELS.slice(1, 3), LEVELS[0], "<i>7"]) expect(text).toContain(name);
    for (const width of [1000, 360]) {
      await page.setViewportSize({ width, height: 800 });
      expect(await page.evaluate(misplacedText)).toEqual([]);
      expect(await page.evaluate("document.documentElement.scrollWidth")).toBe(width);
    }
    expect([requests.length, errors]).toEqual([1, []]);
  }
});
