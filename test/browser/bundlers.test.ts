// The installed package in Vite and webpack, neither of which is told anything about it.
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import * as vite from "vite";
import { expect, onTestFinished, test } from "vitest";
import webpack from "webpack";
import { run } from "../support/install.ts";
import { codeBlocks } from "../support/markdown.ts";
import { pageWith } from "./support/serve.mjs";
import { FIT, FITTED, host, outcomeAt, project, script } from "./support/site.ts";

let apps = 0;

function createApp(files) {
  const root = join(project, `app-${++apps}`);
  mkdirSync(join(root, "node_modules"), { recursive: true });
  for (const name of ["react", "react-dom"])
    symlinkSync(resolve("node_modules", name), join(root, "node_modules", name));
  const all = {
    "package.json": '{ "type": "module" }',
    "index.html": pageWith("/main.js"),
    "favicon.ico": "",
    ...files,
  };
  for (const [name, text] of Object.entries(all)) writeFileSync(join(root, name), text);
  return root;
}

function viteOptions(root) {
  const customLogger = vite.createLogger("silent");
  // The size of a chunk is not a fault; a module that cannot be resolved is.
  const warn = (message) => expect.soft(message).toMatch(/chunks are larger|PLUGIN_TIMINGS/);
  return { root, configFile: false, customLogger: { ...customLogger, warn, warnOnce: warn }, logLevel: "warn" };
}

const bundlers = {
  async "Vite's dev server"(root) {
    const server = await vite.createServer({ ...viteOptions(root), server: { host: "127.0.0.1", port: 0 } });
    onTestFinished(() => server.close());
    return (await server.listen()).resolvedUrls.local[0];
  },
  async "a Vite build"(root) {
    await vite.build(viteOptions(root));
    return host(join(root, "dist"));
  },
  async "webpack 5"(root) {
    const output = { path: join(root, "dist"), publicPath: "/" };
    const stats = await promisify(webpack)({ context: root, entry: "./main.js", output, performance: false });
    const { errors, warnings } = stats.toJson();
    expect([...errors, ...warnings].map(({ message }) => message).filter((text) => !/'mode'/.test(text))).toEqual([]);
    return host(output.path, { files: { "/index.html": pageWith("/main.js") } });
  },
};

test.each(Object.keys(bundlers))("it reads a file and fits it in %s", async (bundler) => {
  const body = `const table = await countmix.readTable(countmix.writeCsv(epilepsy));
    return (await countmix.fit(formula, table)).logLik;`;
  const url = await bundlers[bundler](createApp({ "main.js": script(body) }));
  expect(await outcomeAt(url)).toMatchObject({ outcome: FITTED, errors: [], workers: 2 });
});

test.each(Object.keys(bundlers))("it plots in %s", async (bundler) => {
  const body = `return plotRateRatios(await countmix.fit(formula, epilepsy)).getAttribute("aria-label");`;
  const main = `import { plotRateRatios } from "countmix/plot"; ${script(body)}`;
  const { outcome, errors } = await outcomeAt(await bundlers[bundler](createApp({ "main.js": main })));
  expect({ outcome, errors }).toEqual({ outcome: expect.stringContaining("Rate ratio"), errors: [] });
});

test.each(Object.keys(bundlers))("it fits inside the user's own worker in %s", async (bundler) => {
  const main = `const own = new Worker(new URL("./own.js", import.meta.url), { type: "module" });
    own.onmessage = ({ data }) => (globalThis.outcome = data);`;
  const url = await bundlers[bundler](createApp({ "main.js": main, "own.js": script(FIT) }));
  expect(await outcomeAt(url)).toMatchObject({ outcome: FITTED, errors: [], workers: 2 });
});

test.each([
  ["Vite's dev server", 'import workerUrl from "countmix/worker?url";'],
  ["a Vite build", 'import workerUrl from "countmix/worker?url";'],
  ["webpack 5", 'const workerUrl = new URL("countmix/worker", import.meta.url);'],
])("%s serves the worker as a file", async (bundler, declaration) => {
  const main = declaration + script(`countmix.configure({ workerUrl }); ${FIT}`);
  const { outcome, errors, page } = await outcomeAt(await bundlers[bundler](createApp({ "main.js": main })));
  expect({ outcome, errors }).toEqual({ outcome: FITTED, errors: [] });
  expect(page.workers().map((worker) => worker.url())).toEqual([expect.stringMatching(/^http:/)]);
});

const COMPONENT = { "Ratios.jsx": codeBlocks("docs/embedding.md", "jsx")[0] };

test("the React component in the docs cancels a stale fit and shows only the current one", async () => {
  const main = `import { createElement } from "react";
    import { flushSync } from "react-dom";
    import { createRoot } from "react-dom/client";
    import { epilepsy } from "countmix/datasets";
    import { Ratios } from "./Ratios.jsx";
    let aborted = 0;
    globalThis.AbortController = class extends AbortController {
      abort() { aborted++; super.abort(); }
    };
    const element = document.getElementById("root");
    const root = createRoot(element);
    for (const formula of ["seizures ~ age + (1 | subject)", "seizures ~ treatment + (1 | subject)"]) {
      flushSync(() => root.render(createElement(Ratios, { formula, data: epilepsy })));
    }
    new MutationObserver(() => (globalThis.outcome ??= { aborted, text: element.textContent }))
      .observe(element, { childList: true, subtree: true, characterData: true });`;
  const url = await bundlers["a Vite build"](createApp({ ...COMPONENT, "main.js": main }));
  const { outcome, errors } = await outcomeAt(url);
  expect(errors).toEqual([]);
  expect(outcome).toEqual({ aborted: 1, text: expect.stringContaining("treatmentprogabide") });
});

test.each([
  ["left to Node", []],
  ["bundled", ["countmix"]],
])("server rendering with the package %s starts nothing", async (_, noExternal) => {
  const server = `import { createElement } from "react";
    import { renderToString } from "react-dom/server";
    import "countmix/plot";
    import { Ratios } from "./Ratios.jsx";
    const html = renderToString(createElement(Ratios, { formula: "y ~ x", data: [] }));
    console.log(html, process.report.getReport().workers.length, typeof window, typeof document);`;
  const root = createApp({ ...COMPONENT, "server.js": server });
  await vite.build({ ...viteOptions(root), build: { ssr: "server.js" }, ssr: { noExternal } });
  expect(run(process.execPath, ["dist/server.js"], root)).toBe("<p>Fitting…</p> 0 undefined undefined\n");
});
