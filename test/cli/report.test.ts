import { readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { writeCsv } from "../../src/report/write.ts";
import { epilepsy } from "../../src/datasets/index.ts";
import { commandLine } from "../support/cli.ts";
import { FORMULA, LOG_LIK } from "../support/epilepsy.ts";

const { path, run } = commandLine();
const TRIAL = writeCsv({ ...epilepsy, subject: epilepsy.subject.map((subject) => `patient-${subject}`) });
writeFileSync(path("trial.csv"), TRIAL);
const fit = (...flags) => run(["fit", "trial.csv", FORMULA, ...flags]);

test("--report writes the page beside the usual output", () => {
  const { stdout, status } = fit("--json", "--report", "trial.html");
  expect([status, JSON.parse(stdout).logLik]).toEqual([0, expect.closeTo(LOG_LIK, 2)]);
  const html = readFileSync(path("trial.html"), "utf8");
  expect(html).toMatch(/^<!doctype html>[^]*flagged: dispersion[^]*Hanging rootogram/);
  expect(html).not.toContain("patient-");
});

test("on standard output the page stands alone, and --report-labels names the groups", () => {
  expect(fit("--report", "-", "--report-labels").stdout).toMatch(/^<!doctype html>[^]*patient-49[^]*<\/html>\n$/);
});

test.each([
  [["--report", "trial.csv"], /an input of this command/],
  [["--report", "none/trial.html"], /no such file or folder/],
  [["--report", "same", "--save", "same"], /two outputs/],
  [["--report", "-", "--save", "-"], /standard output/],
  [["--report", "-", "--json"], /standard output/],
  [["--report-labels"], /give --report too/],
])("%j is refused", (flags, message) => {
  expect(fit(...flags)).toMatchObject({ status: 1, stdout: "", stderr: expect.stringMatching(message) });
  expect(readFileSync(path("trial.csv"), "utf8")).toBe(TRIAL);
});
