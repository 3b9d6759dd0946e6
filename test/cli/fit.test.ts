import { spawn } from "node:child_process";
import { once } from "node:events";
import { linkSync, readFileSync, readdirSync, symlinkSync, writeFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { writeCsv } from "../../src/report/write.ts";
import { epilepsy } from "../../src/datasets/index.ts";
import { loadModel } from "../../src/model/load.ts";
import { CLI, commandLine } from "../support/cli.ts";
import { FORMULA, LOG_LIK } from "../support/epilepsy.ts";

const { folder, path, run } = commandLine();
const TRIAL = writeCsv(epilepsy);
writeFileSync(path("trial.csv"), TRIAL);

// With one factor, the fitted means are the groups' means: 2 and 6.
const SMALL = "y,arm\n1,a\n3,a\n5,b\n7,b\n";
const json = (args, input?) => JSON.parse(run([...args, "--json"], input).stdout);

test("fit prints the summary, and nothing else", () => {
  const { stdout, stderr, status } = run(["fit", "trial.csv", FORMULA]);
  expect(stdout).toMatch(new RegExp(`Log-likelihood: +${LOG_LIK.toFixed(2)}[^]*subject +59`));
  expect([stderr, status]).toEqual(["", 0]);
});

test("a European file on standard input gives the same fit, whatever its other columns hold", () => {
  const lines = TRIAL.trim().replaceAll(",", ";").split("\n");
  const text = lines.map((line, row) => (row === 0 ? `${line};seen` : `${line},0;03/04/2024`)).join("\r\n");
  expect(json(["fit", "-", FORMULA], `\ufeffEpilepsy\r\n${text}`).logLik).toBeCloseTo(LOG_LIK, 2);
});

test("flags reach the fit", () => {
  const { coefficients } = json(["fit", "-", "y ~ arm", "--reference", "arm=b"], SMALL);
  expect(coefficients[1]).toMatchObject({ term: "arma", estimate: expect.closeTo(Math.log(2 / 6), 6) });
  const weighted = json(["fit", "-", "y ~ 1", "--weights", "w"], "y,w\n1,3\n5,1\n");
  expect(weighted.coefficients[0].estimate).toBeCloseTo(Math.log(2), 6);
  expect(json(["fit", "trial.csv", FORMULA, "--quadrature", "laplace"]).integration.method).toBe("laplace");
});

test("rows left out are reported on standard error", () => {
  const { stdout, stderr } = run(["fit", "-", "y ~ arm", "--json", "--missing", "-99"], `${SMALL}-99,b\n`);
  expect(JSON.parse(stdout).nObs).toBe(4);
  expect(stderr).toBe('Warning: 1 row was left out; values are missing in "y".\n');
});

describe("--save", () => {
  test("holds group labels only when asked to", () => {
    run(["fit", "trial.csv", FORMULA, "--save", "model.json"]);
    expect(loadModel(readFileSync(path("model.json"), "utf8")).effects).toBeUndefined();
    run(["fit", "trial.csv", FORMULA, "--save", "model.json", "--include", "effects"]);
    expect(loadModel(readFileSync(path("model.json"), "utf8")).effects[0].labels).toHaveLength(59);
    expect(readdirSync(folder).filter((name) => name.endsWith(".tmp"))).toEqual([]);
  });

  test("never replaces the data, by any name", () => {
    symlinkSync(path("trial.csv"), path("soft.csv"));
    linkSync(path("trial.csv"), path("hard.csv"));
    for (const name of ["./trial.csv", "soft.csv", "hard.csv"]) {
      expect(run(["fit", "trial.csv", FORMULA, "--save", name]).stderr).toMatch(/is an input of this command/);
    }
    expect(readFileSync(path("trial.csv"), "utf8")).toBe(TRIAL);
  });
});

test.each([
  [["fit", "absent.csv", "y ~ 1"], "", /Cannot read "absent.csv": there is no such file/],
  [["fit", "y ~ 1", "trial.csv"], "", /data first, then the formula/],
  [["fit", "-", "y ~ amr"], SMALL, /no column "amr". Did you mean "arm"/],
  [["fit", "-", "y ~ (1 | arm"], SMALL, /\n {2}y ~ \(1 \| arm\n +\^/],
  [["fit", "-", "y ~ arm"], `${SMALL}2.5,a\n`, /2\.5/],
  [["fit", "-", "y ~ 1"], 'y\n"1,234"\n', /line 2.*--decimal , for the first or --thousands , for/],
  [["fit", "-", "y ~ arm"], `${SMALL}4\n`, /Line 6.*--skip-lines 6/],
  [["fit", "-", "y ~ arm", "--reference", "z=a"], SMALL, /--reference names "z"/],
  [["fit", "-", "cbind(y, y) ~ 1"], SMALL, /--family binomial/],
  [["fit", "-", "y ~ 1", "--family", "poison"], SMALL, /--family.*nbinom2/],
  [["fit", "-", "y ~ 1", "--quadrature", "2.5"], SMALL, /--quadrature.*number of nodes/],
  [["fit", "-", "y ~ 1", "--quadrature", "0"], SMALL, /--quadrature must be/],
  [["fit", "-", "y ~ 1", "--save", "absent/model.json"], SMALL, /Cannot write "absent\/model.json"/],
  [["fit", "trial.csv", "y", "~", "x"], "", /inside quotation marks/],
  [["fti"], "", /Did you mean fit/],
])("%j fails with a message", (args, input, message) => {
  const { stdout, stderr, status } = run(args, input);
  expect(stderr).toMatch(message);
  expect(stderr).not.toMatch(/\n +at /);
  expect([stdout, status]).toEqual(["", 1]);
});

test("a closed pipe is no failure", async () => {
  const child = spawn(process.execPath, [CLI, "demo", "--csv"]);
  child.stdout.destroy();
  let stderr = "";
  child.stderr.on("data", (chunk) => (stderr += chunk));
  expect([(await once(child, "close"))[0], stderr]).toEqual([0, ""]);
});

test("demo fits the trial, and hands over its data", () => {
  expect(run(["demo"]).stdout).toMatch(/236 used[^]*treatmentprogabide/);
  expect(run(["demo", "--csv"]).stdout).toBe(TRIAL);
});

test("--version and --help", () => {
  expect(run(["--version"]).stdout.trim()).toBe(JSON.parse(readFileSync("package.json", "utf8")).version);
  expect(run(["--help"]).stdout).toMatch(/fit [^]*demo/);
});
