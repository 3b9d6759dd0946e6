// The installed package in the other runtimes that the docs name, each from its npm package.
import { readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { beforeAll, describe, expect, inject, test } from "vitest";
import { FORMULA, LOG_LIK } from "../support/epilepsy.ts";
import { installInto, run } from "../support/install.ts";

const project = inject("project");
const [oldest] = JSON.parse(readFileSync("package.json", "utf8")).engines.node.match(/[\d.]+/);
const OLDEST_NODE = `node@${`${oldest}.0.0`.split(".", 3).join(".")}`;

/** The arguments that come before a script's name. */
const RUNTIMES = {
  [OLDEST_NODE]: [],
  "bun@1.5.0": ["--no-install"],
  "deno@2.9.6": ["run", "--allow-read", "--cached-only"],
};

const FILES = ["one-table.xlsx", "snappy.parquet", "lz4.arrow"].map((name) => resolve("test/fixtures/files", name));
const SCRIPT = `import { readFileSync } from "node:fs";
  import { bootstrap, fit, readTable, writeCsv } from "countmix";
  import { epilepsy } from "countmix/datasets";
  import { report } from "countmix/plot";
  const model = await fit(${JSON.stringify(FORMULA)}, await readTable(writeCsv(epilepsy)));
  console.log(JSON.stringify({
    model,
    bootstrap: await bootstrap(model, { replicates: 200, seed: 7, workers: 2 }),
    report: await report(model, { replicates: 99, seed: 7 }),
    tables: await Promise.all(${JSON.stringify(FILES)}.map((path) => readTable(readFileSync(path)))),
  }));`;

let expected;
beforeAll(() => {
  writeFileSync(join(project, "smoke.js"), SCRIPT);
  expected = JSON.parse(run(process.execPath, ["smoke.js"], project));
  expect(expected.model.logLik).toBeCloseTo(LOG_LIK, 2);
});

describe.each(Object.keys(RUNTIMES))("%s", (specifier) => {
  const [name, version] = specifier.split("@");
  const program = join(project, "..", name, "node_modules/.bin", name);
  const start = (...args) => run(program, [...RUNTIMES[specifier], ...args], project);
  beforeAll(() => {
    installInto(join(project, "..", name), specifier);
    expect(run(program, ["--version"], project)).toContain(version);
  });

  test("gives this Node's bits for a fit, a bootstrap, a report and the files that it reads", () => {
    expect(JSON.parse(start("smoke.js"))).toEqual(expected);
  });

  test.runIf(name === "node")("runs the command, with a report", () => {
    const countmix = (...args) => start("node_modules/countmix/dist/cli.js", ...args);
    writeFileSync(join(project, "demo.csv"), countmix("demo", "--csv"));
    expect(countmix("fit", "demo.csv", FORMULA, "--report", "-")).toMatch(/^<!doctype html>[^]*<svg/);
  });
});
