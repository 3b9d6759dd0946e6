// The git install is of the last commit, not of the working tree.
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { build } from "esbuild";
import { beforeAll, describe, expect, inject, test } from "vitest";
import { epilepsy } from "../../src/datasets/index.ts";
import { FORMULA, LOG_LIK } from "../support/epilepsy.ts";
import { installInto, run } from "../support/install.ts";

const installs = {
  "npm pack": () => inject("project"),
  "a git URL": () => installInto(join(inject("project"), "../from-git"), `git+${pathToFileURL(resolve("."))}`),
};

describe.each(Object.keys(installs))("installed from %s", (source) => {
  let project;
  beforeAll(() => void (project = installs[source]()));
  const node = (...args) => run(process.execPath, args, project);
  const countmix = (...args) => run(join(project, "node_modules/.bin/countmix"), args, project);

  test("every file that package.json names is there", () => {
    const { exports, bin } = JSON.parse(readFileSync("package.json", "utf8"));
    const paths = [bin, ...Object.values(exports)].flatMap((entry) =>
      typeof entry === "string" ? entry : Object.values(entry),
    );
    expect(paths.filter((path) => !existsSync(join(project, "node_modules/countmix", path)))).toEqual([]);
  });

  test("every entry imports, and the API fits in a worker", () => {
    const code = `import { CountmixError, fit } from "countmix";
      import { epilepsy } from "countmix/datasets";
      import "countmix/loops";
      import "countmix/plot";
      const { logLik } = await fit(${JSON.stringify(FORMULA)}, epilepsy);
      const typed = (await fit("seizures ~ absent", epilepsy).catch((error) => error)) instanceof CountmixError;
      console.log(JSON.stringify({ logLik, typed, workers: process.report.getReport().workers.length }));`;
    const result = JSON.parse(node("--input-type=module", "-e", code));
    expect(result).toEqual({ logLik: expect.closeTo(LOG_LIK, 2), typed: true, workers: 1 });
  });

  test.each([
    "--module nodenext",
    "--module preserve",
    "--module nodenext --exactOptionalPropertyTypes",
    "--module nodenext --lib es2022",
    `--module nodenext --lib es2022 --types node --typeRoots ${resolve("node_modules/@types")}`,
  ])("the types check with %s", (settings) => {
    writeFileSync(
      join(project, "use.ts"),
      `import { fit, readTable, toRows, type Model } from "countmix";
      import { epilepsy } from "countmix/datasets";
      export * as loops from "countmix/loops";
      export * as plot from "countmix/plot";
      export const model: Model = await fit("seizures ~ treatment", epilepsy, { family: "nbinom2", workers: 1 });
      const table = await readTable("y,x");
      await fit("y ~ x", toRows(table).filter((row) => row.x > 1));
      await fit("y ~ 1", { y: table.y.filter((_, row) => table.x[row] !== null) });
      type Accepts<Family> = { family: Family } extends Parameters<typeof fit>[2] ? true : false;
      export const misspelt: Accepts<"poison"> = false;`,
    );
    const flags = ["--noEmit", "--strict", "--target", "es2022", ...settings.split(" ")];
    expect(node(resolve("node_modules/typescript/bin/tsc"), ...flags, "use.ts")).toBe("");
  });

  test("the notices name all that is bundled, also inside other libraries", () => {
    const notices = readFileSync(join(project, "node_modules/countmix/dist/THIRD-PARTY-NOTICES.txt"), "utf8");
    for (const name of ["assemblyscript", "fflate", "htmlparser2", "brotli.js", "snappyjs"])
      expect(notices).toContain(name);
    for (const section of notices.split("-".repeat(80)))
      expect(section).toMatch(/permission|licen[cs]e|redistribution/i);
  });

  test("a server's bundle draws a plot with no node_modules beside it", async () => {
    const contents = `import { fit } from "countmix";
      import { epilepsy } from "countmix/datasets";
      import { plotRateRatios, svgText } from "countmix/plot";
      fit(${JSON.stringify(FORMULA)}, epilepsy).then((model) => console.log(svgText(plotRateRatios(model))));`;
    for (const [format, name] of Object.entries({ esm: "../server.mjs", cjs: "../server.cjs" })) {
      const outfile = join(project, name);
      await build({ stdin: { contents, resolveDir: project }, bundle: true, platform: "node", format, outfile });
      expect(node(outfile)).toMatch(/^<svg[^]*progabide/);
    }
  });

  test("the command fits a file and runs the demo", () => {
    const columns = Object.values(epilepsy);
    const rows = epilepsy.seizures.map((_, row) => columns.map((column) => column[row]));
    writeFileSync(join(project, "trial.csv"), [Object.keys(epilepsy), ...rows].join("\n"));
    expect(JSON.parse(countmix("fit", "trial.csv", FORMULA, "--json")).logLik).toBeCloseTo(LOG_LIK, 2);
    expect(countmix("demo")).toContain("progabide");
  });
});
