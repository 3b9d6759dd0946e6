import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { expect, test } from "vitest";
import { readTable } from "../../src/index.ts";
import { commandLine } from "../support/cli.ts";

const { folder, path } = commandLine();
const written = (name: string): string => readFileSync(path(name), "utf8");

function analyse(name: string): string {
  const printed = execFileSync(process.execPath, [resolve(`examples/${name}/analysis.mjs`)], {
    cwd: folder,
    encoding: "utf8",
  });
  expect(written(`${name}.svg`)).toMatch(/<svg.*<path/s);
  expect(printed + written(`${name}.svg`)).not.toMatch(/NaN|undefined/);
  return printed;
}

test("the trial", () => {
  expect(analyse("trial")).toMatch(/progabide +0\.\d\d \(/);
  // Every tick of the log scale has its label.
  for (const tick of [2, 5, 50]) expect(written("trial.svg")).toContain(`>${tick}</text>`);
  expect(written("trial.html")).toContain("Doubling of baseline seizures");
});

test("the hospitals", async () => {
  analyse("hospitals");
  const { observed, rank } = await readTable(written("hospitals.csv"));
  const { infections } = await readTable(readFileSync("examples/hospitals/wards.csv"));
  const total = (counts: unknown): number => (counts as Float64Array).reduce((sum, count) => sum + count);
  expect([total(observed), new Set([...rank]).size]).toEqual([total(infections), 24]);
});

test("the choice among models finds the one that made the data", async () => {
  analyse("models");
  expect((await readTable(written("models.csv"))).name[0]).toBe("Negative binomial");
});
