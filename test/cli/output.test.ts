// Nothing is lost, and nothing left behind, on the way out.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { beforeAll, expect, test } from "vitest";
import { CLI, commandLine } from "../support/cli.ts";
import { FORMULA } from "../support/epilepsy.ts";

const { folder, path, run } = commandLine();
const SIMULATE = "simulate model.json trial.csv --scope marginal --seed 1 --replicates";

function shell(line: string) {
  const countmix = `countmix() { "${process.execPath}" "${CLI}" "$@"; }`;
  return spawnSync("bash", ["-c", `${countmix}; ${line}`], { cwd: folder, encoding: "utf8" });
}

beforeAll(() => {
  writeFileSync(path("trial.csv"), run(["demo", "--csv"]).stdout);
  run(["fit", "trial.csv", FORMULA, "--save", "model.json"]);
});

test.each(["demo --csv > cut.csv", `${SIMULATE} 1 > cut.csv`, `${SIMULATE} 1 --output cut.csv`])(
  "%s fails when the file cannot hold it all",
  (command) => {
    expect(shell(`ulimit -f 1; countmix ${command}`)).toMatchObject({
      status: 1,
      stderr: expect.stringContaining("Cannot write"),
    });
    expect(readdirSync(folder).filter((name) => name.startsWith("."))).toEqual([]);
  },
);

test.each(["/dev/stdout >> log", "/dev/stderr 2>> log", "/dev/fd/3 3>> log", "/dev/stdout | cat >> log"])(
  "--output %s adds to the log",
  (target) => {
    writeFileSync(path("log"), "earlier\n");
    expect(shell(`countmix ${SIMULATE} 1 --output ${target}`).status).toBe(0);
    expect(readFileSync(path("log"), "utf8")).toBe(`earlier\n${shell(`countmix ${SIMULATE} 1`).stdout}`);
  },
);

test.each(["SIGINT", "SIGTERM", "SIGHUP"] as const)(
  "%s during --output leaves the folder as it was",
  async (signal) => {
    mkdirSync(path(signal));
    writeFileSync(path(`${signal}/out.csv`), "earlier");
    const child = spawn(process.execPath, [CLI, ...`${SIMULATE} 100000 --output ${signal}/out.csv`.split(" ")], {
      cwd: folder,
    });
    const closed = once(child, "close");
    await expect.poll(() => readdirSync(path(signal)), { timeout: 60_000 }).toHaveLength(2);
    child.kill(signal);
    expect(await closed).toEqual([null, signal]);
    expect(readdirSync(path(signal))).toEqual(["out.csv"]);
    expect(readFileSync(path(`${signal}/out.csv`), "utf8")).toBe("earlier");
  },
);

test("a flag is not taken as a forgotten value", () => {
  const fit = (...flags: string[]) => run(["fit", "trial.csv", FORMULA, ...flags]);
  expect(fit("--save", "--json")).toMatchObject({ status: 1, stderr: expect.stringContaining("--save needs a value") });
  expect(readdirSync(folder)).not.toContain("--json");
  expect(fit("--save=--json", "--missing", "--").status).toBe(0);
  expect(readdirSync(folder)).toContain("--json");
});
