import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { epilepsy } from "../../src/datasets/index.ts";
import { diagnose, fitSync, saveModel, writeCsv } from "../../src/index.ts";
import { commandLine } from "../support/cli.ts";

const { path, run } = commandLine();
const data = { ...epilepsy, visit: epilepsy.period.map((period) => (2 * period) % 5) };
const model = fitSync("seizures ~ treatment + log(baseline) + (1 | subject)", data);
writeFileSync(path("bare.json"), saveModel(model));
writeFileSync(path("whole.json"), saveModel(model, { include: ["data"] }));
const QUICK = ["--seed", "1", "--replicates", "99", "--workers", "0"];

test("the table flags the overdispersion, and says what to try", () => {
  const { stdout, status } = run(["diagnose", "whole.json", ...QUICK]);
  expect(status).toBe(0);
  expect(stdout).toMatch(/^Dispersion .* \*$/m);
  expect(stdout).toContain("99 replicates from seed 1");
  expect(stdout).toContain('"nbinom2"');
  expect(stdout).toContain("Most influential subject of 59");
});

test("--order may name a column of the data that the model does not use", async () => {
  const { stdout } = run(["diagnose", "bare.json", "-", "--order", "visit", "--json", ...QUICK], writeCsv(data));
  const { checks } = await diagnose(model, { seed: 1, replicates: 99, workers: 0, order: data.visit });
  expect(JSON.parse(stdout).checks).toEqual(checks);
  expect(run(["diagnose", "whole.json", "--order", "visit"]).stderr).toContain("Give the data file");
});
