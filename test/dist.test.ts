// What the build must hold to: what stays out of the main entry, and how it behaves in a process.
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { ZSTD_BASE64 } from "../src/wasm/generated/engine.ts";
import { builtFiles, mainEntry } from "./support/dist.ts";
import { FORMULA, LOG_LIK } from "./support/epilepsy.ts";
import { countingWorkbook } from "./support/workbook.ts";

function runModule(code, input) {
  const prelude = `import * as countmix from "countmix"; import { epilepsy } from "countmix/datasets";
    const formula = ${JSON.stringify(FORMULA)};`;
  const options = { encoding: "utf8", timeout: 50_000, input };
  const { status, stdout, stderr } = spawnSync(
    process.execPath,
    ["--input-type=module", "-e", prelude + code],
    options,
  );
  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
  return JSON.parse(stdout);
}

test("the main entry loads no other package, no file reader, no worker's script and no plotting code", () => {
  const files = mainEntry();
  expect(files.filter((path) => !path.startsWith("dist/"))).toEqual([]);
  const inputs = files.flatMap((path) => Object.keys(builtFiles[path].inputs));
  expect(
    inputs.filter((path) => /papaparse|excel|hyparquet|flechette|observablehq|^script:|^src\/(plot|cli)\//.test(path)),
  ).toEqual([]);
});

test("the engine's bytes are shipped once", () => {
  const texts = [...Object.keys(builtFiles), "dist/worker.js"].map((path) => readFileSync(path, "utf8"));
  const unwrapped = texts.join().replace(/\\+\n?/g, "");
  expect(unwrapped.split(ZSTD_BASE64.slice(0, 200))).toHaveLength(2);
});

test("importing starts no worker", () => {
  expect(runModule("console.log(process.report.getReport().workers.length)")).toBe(0);
});

test("Node lives until each fit is done, and then exits by itself", () => {
  const logLik = runModule(`countmix.fit(formula, epilepsy).then(() => setTimeout(() => {
    countmix.fit(formula, epilepsy).then((model) => console.log(model.logLik));
  }, 20));`);
  expect(logLik).toBeCloseTo(LOG_LIK, 2);
});

test("Node exits after a fit that is cancelled while its worker starts", () => {
  const code = runModule(`const controller = new AbortController();
    countmix.fit(formula, epilepsy, { signal: controller.signal }).catch(({ code }) => console.log(\`"\${code}"\`));
    controller.abort();`);
  expect(code).toBe("cancelled");
});

test("the shipped worker does every kind of work as the calling thread does", () => {
  const [inWorker, here] = runModule(`const run = async (workers) => {
      const model = await countmix.fit(formula, epilepsy, { workers });
      const options = { replicates: 20, seed: 1, workers };
      return [
        model.coefficients,
        await countmix.confint(model, { method: "profile", workers }),
        await countmix.simulate(model, { scope: "marginal", ...options }),
        await countmix.bootstrap(model, options),
        (await countmix.diagnose(model, { seed: 1, workers })).checks,
      ];
    };
    console.log(JSON.stringify([await run(1), await run(0)]));`);
  expect(inWorker).toEqual(here);
});

test("a runtime with no workers fits on the calling thread", () => {
  const logLik = runModule(`delete process.getBuiltinModule;
    console.log((await countmix.fit(formula, epilepsy)).logLik);`);
  expect(logLik).toBeCloseTo(LOG_LIK, 2);
});

test("the bundled reader takes a large workbook in Node", () => {
  const code = `const bytes = Buffer.concat(await process.stdin.toArray());
    console.log((await countmix.readTable(bytes)).y.at(-1));`;
  expect(runModule(code, countingWorkbook(30_000))).toBe(30_000);
});

test("the error class keeps its name", () => {
  expect(runModule("console.log(JSON.stringify(countmix.CountmixError.name))")).toBe("CountmixError");
});
