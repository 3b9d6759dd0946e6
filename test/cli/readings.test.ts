import { readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { epilepsy } from "../../src/datasets/index.ts";
import * as library from "../../src/index.ts";
import { jsonReplacer } from "../../src/model/json.ts";
import { commandLine } from "../support/cli.ts";

const { path, run } = commandLine();
const command = (line: string) => run(line.split(" "));
const formula = "seizures ~ treatment + age + factor(period) + (1 | subject)";
const model = library.fitSync(formula, epilepsy);
const wider = library.fitSync(formula, epilepsy, { family: "nbinom2" });
writeFileSync(path("trial.csv"), library.writeCsv(epilepsy));
writeFileSync(path("m.json"), library.saveModel(model));
writeFileSync(path("wider.json"), library.saveModel(wider));
const scope = "marginal";
const workers = 0;

test.each([
  [
    "intervals m.json trial.csv --terms age --level 0.9",
    () => library.confint(model, { terms: ["age"], level: 0.9, workers }),
  ],
  ["ratios m.json --per age=10", () => library.rateRatios(model, { per: { age: 10 } })],
  ["ratios m.json trial.csv --scope marginal", () => library.averageRatios(model, { scope })],
  [
    "differences m.json --over trial.csv --scope marginal --at period=2",
    () => library.averageDifferences(model, { scope, at: { period: 2 } }),
  ],
  [
    "means m.json trial.csv --scope marginal --by treatment,age --at age=20,30",
    () => library.marginalMeans(model, { scope, by: ["treatment", "age"], at: { age: [20, 30] } }),
  ],
  [
    "contrasts m.json trial.csv --scope marginal --by period --measure difference --compare trend=-3,-1,1,3",
    () => library.contrasts(model, { scope, by: "period", measure: "difference", compare: { trend: [-3, -1, 1, 3] } }),
  ],
  ["joint-tests m.json trial.csv", () => library.jointTests(model)],
  ["group-rates m.json trial.csv --threshold 2", () => library.groupRates(model, { threshold: 2, workers })],
  [
    "cross-validate m.json trial.csv --folds 3 --by subject --against wider.json --workers 0",
    () => library.crossValidate({ m: model, wider }, { folds: 3, by: "subject", workers }),
  ],
  ["compare m.json NB=wider.json", () => library.compareModels({ m: model, NB: wider })],
  ["compare m.json wider.json --test --data trial.csv", () => [library.compare(model, wider)]],
])("%s gives the library's rows", async (line, expected) => {
  const { stdout, stderr } = command(`${line} --json`);
  expect(stderr).toBe("");
  const near = (_: string, value: unknown) => (typeof value === "number" ? expect.closeTo(value, 6) : value);
  expect(JSON.parse(stdout)).toEqual(JSON.parse(JSON.stringify(library.toRows(await expected()), jsonReplacer), near));
});

test("text says the scope once, and a file's name picks its format", () => {
  const means = "means m.json trial.csv --scope marginal --by treatment";
  expect(command(means).stdout).toMatch(/^treatment +mean .*\nplacebo .*\nprogabide .*\n\n.*scope: +marginal/s);
  command(`${means} --output means.csv`);
  expect(readFileSync(path("means.csv"), "utf8")).toMatch(/^treatment,mean,/);
  command("table Poisson=m.json wider.json --labels age=Years --per age=10 --output table.tex");
  const options = { format: "latex", labels: { age: "Years" }, per: { age: 10 } } as const;
  expect(readFileSync(path("table.tex"), "utf8").trim()).toBe(
    library.modelTable({ Poisson: model, wider }, options).trim(),
  );
});

test("predict carries ids through as they are written", () => {
  writeFileSync(
    path("next.csv"),
    "id,row,treatment,age,period\n007,NA,placebo,30,1\n12345678901234567891,b,placebo,30,2\n",
  );
  const lines = command("predict m.json next.csv --scope marginal --keep id,row").stdout.split("\n");
  expect(lines.slice(0, 3).map((line) => line.replaceAll('"', "").split(",", 3).join())).toEqual([
    "id,data.row,row",
    "007,NA,1",
    "12345678901234567891,b,2",
  ]);
});

test.each([
  ["group-rates m.json", "Give the data file after it"],
  ["means m.json trial.csv --by treatment", "--scope"],
  ["compare m.json m.json", "NAME=FILE"],
])("%s is refused", (line, message) => expect(command(line).stderr).toContain(message));
