import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { defineModel, readTable, saveModel } from "../../src/index.ts";
import { commandLine } from "../support/cli.ts";

const { path, run } = commandLine();
const model = defineModel("y ~ treated + (1 | subject)", {
  coefficients: { "(Intercept)": Math.log(2), treated: Math.log(1.5) },
  varianceComponents: [{ group: "subject", sd: [0.5] }],
});
writeFileSync(path("model.json"), saveModel(model));
writeFileSync(path("next.csv"), "subject,treated\nA,1\nB,\n");
writeFileSync(path("past.csv"), "subject,treated,y\nA,0,1\n");
const predict = (...flags) => run(["predict", "model.json", "next.csv", ...flags]);

test("CSV has a line for every row, with the scope, the means and the probabilities", async () => {
  const { stdout, stderr } = predict("--scope", "marginal", "--counts", "0,3", "--prediction-interval");
  const table = await readTable(stdout);
  expect([stderr, ...table.scope, ...table.row]).toEqual(["", "marginal", "marginal", 1, 2]);
  expect(table.mean[0]).toBeCloseTo(3.399445, 6);
  expect(table["P(Y=3)"][0]).toBeCloseTo(0.168999, 6);
  expect(table.countLow[0]).toBe(0);
  expect(table.mean[1]).toBeNaN();
});

test("CSV says whether a row's group is new", async () => {
  const table = await readTable(predict("--scope", "posterior", "--history", "past.csv").stdout);
  expect(Object.keys(table).slice(-2)).toEqual(["df", "newGroup"]);
  expect(String(table.newGroup[0]).toLowerCase()).toBe("false");
});

test("JSON, with given effects and a tail", () => {
  const flags = ["--scope", "subject=conditional", "--effects", `subject=${Math.log(0.8)}`, "--counts", "1"];
  const { scope, mean, values } = JSON.parse(predict(...flags, "--event", "atLeast", "--json").stdout);
  expect([scope, mean[1]]).toEqual([{ subject: "conditional" }, "NaN"]);
  expect(mean[0]).toBeCloseTo(2.4, 12);
  expect(values[0][0]).toBeCloseTo(1 - 0.090718, 6);
});

test("a history gives the joint probability over the history's own", () => {
  const after = JSON.parse(predict("--scope", "posterior", "--history", "past.csv", "--counts", "3", "--json").stdout);
  const before = JSON.parse(
    run(["predict", "model.json", "past.csv", "--scope=marginal", "--counts=1", "--json"]).stdout,
  );
  expect(after.values[0][0] * before.values[0][0]).toBeCloseTo(0.0440939, 7);
});

test.each([
  [[], "averaged over the population"],
  [["--scope", "conditional"], "needs the fitted effects"],
  [["--scope", "marginal", "--event", "atMost"], "--counts"],
])("%j fails with a message", (flags, message) => {
  const { stdout, stderr, status } = predict(...flags);
  expect([stdout, status]).toEqual(["", 1]);
  expect(stderr).toContain(message);
});
