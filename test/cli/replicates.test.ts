import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { beforeAll, describe, expect, test } from "vitest";
import { epilepsy } from "../../src/datasets/index.ts";
import { bootstrap, fitSync, saveModel, simulate } from "../../src/index.ts";
import { trialModel } from "../simulate/support.ts";
import { CLI, commandLine } from "../support/cli.ts";

const { folder, path, run } = commandLine();
const FORMULA = "seizures ~ treatment + (1 | subject)";
const words = (line: string) => line.split(" ");

beforeAll(() => {
  writeFileSync(path("trial.csv"), run(["demo", "--csv"]).stdout);
  writeFileSync(path("planned.json"), saveModel(trialModel({ mean: 0.1 })));
  run(["fit", "trial.csv", FORMULA, "--save", "model.json"]);
  run(["fit", "trial.csv", "seizures ~ (1 | subject)", "--save", "null.json"]);
});

test("the commands give what the functions give", async () => {
  const model = fitSync(FORMULA, epilepsy);
  const options = { replicates: 20, seed: 3, workers: 0 };
  const printed = JSON.parse(run(words("bootstrap model.json trial.csv --replicates 20 --seed 3 --json")).stdout);
  expect(printed.coefficients[1].stdError).toBe((await bootstrap(model, options)).coefficients[1].stdError);
  const { counts } = await simulate(model, { scope: "marginal", ...options });
  const command = words("simulate model.json trial.csv --scope marginal --replicates 20 --seed 3");
  expect(JSON.parse(run([...command, "--json"]).stdout)).toEqual({
    scope: "marginal",
    seed: 3,
    counts: counts.map((each) => [...each]),
  });
  expect(run(command).stdout.trimEnd().split("\n").at(-1)).toBe(`20,236,${counts[19][235]}`);
});

test("a drawn seed is reported, failures are shown, and a sample size is found", () => {
  expect(run(words("simulate model.json trial.csv --scope typical")).stderr).toMatch(/^Seed: \d+/);
  const { stdout, stderr } = run(words("power planned.json --term treatment --groups 4 --visits 2"));
  expect(stdout).toMatch(/from seed\s\d+/);
  expect(stderr).toMatch(/refits failed/);
  expect(run(words("power planned.json --term treatment --exposure 40 --target 0.8 --replicates 100")).stdout).toMatch(
    /^\d+ groups reach/,
  );
});

test.each([
  ["simulate model.json trial.csv", /--scope is required/],
  ["bootstrap model.json", /Give the data file/],
  ["bootstrap model.json trial.csv --skip-lines 2", /was not fitted to/],
  ["bootstrap model.json trial.csv --shard 1/2", /needs --seed/],
  ["bootstrap model.json trial.csv --shard 0/2 --seed 1", /k from 1 to n/],
  ["bootstrap model.json trial.csv --output trial.csv", /is an input/],
  ["power model.json trial.csv --term treatmnt", /Did you mean "treatment"/],
])("%s is refused", (line, message) => {
  expect(run(words(line))).toMatchObject({ status: 1, stdout: "", stderr: expect.stringMatching(message) });
});

describe("shards", () => {
  const shard = (job: string, part: string, file: string) => run(words(`${job} --shard ${part} --output ${file}`));

  test.each([
    "simulate model.json trial.csv --scope marginal",
    "bootstrap model.json trial.csv --method groups --predict trial.csv --scope marginal",
    "bootstrap model.json trial.csv --against null.json",
    "power planned.json --term treatment --groups 6,30 --ratio 1,3 --visits 2",
    "study planned.json --groups 8 --visits 3 --family nbinom2",
  ])("of %s merge into the unsharded result", (command) => {
    const job = `${command} --replicates 50 --seed 7`;
    for (const k of [1, 2, 3]) expect(shard(`${job} --workers ${k - 1}`, `${k}/3`, `${k}.json`).status).toBe(0);
    for (const format of [[], ["--json"]]) {
      const whole = run([...words(job), ...format]);
      expect(whole.status).toBe(0);
      expect(run([...words("merge 3.json 1.json 2.json"), ...format]).stdout).toBe(whole.stdout);
    }
  });

  test("that are missing, repeated, damaged or of another job are named", () => {
    const job = "power model.json trial.csv --term treatment --replicates 5";
    for (const k of [1, 2, 5]) shard(`${job} --seed 1`, `${k}/7`, `${k}.json`);
    shard(`${job} --seed 2`, "3/7", "seed.json");
    shard(`${job} --seed 1 --quadrature 3`, "4/7", "other.json");
    const text = readFileSync(path("5.json"), "utf8");
    writeFileSync(path("cut.json"), text.slice(0, 200));
    writeFileSync(path("edited.json"), text.replace('"index":5', '"index":6'));
    const { status, stdout, stderr } = run(
      words("merge seed.json 1.json 2.json 2.json 5.json other.json cut.json edited.json model.json"),
    );
    expect([status, stdout]).toEqual([1, ""]);
    expect(stderr.trimEnd().split("\n").slice(1)).toEqual([
      '"cut.json" is not a shard, or is cut short.',
      '"edited.json" has changed since it was written.',
      '"model.json" is not a shard.',
      '"seed.json" (shard 3) does not match "1.json": its seed is "2", not "1".',
      'Shard 2 is repeated: "2.json" and "2.json".',
      '"other.json" (shard 4) does not match "1.json": its model, data, options or build of countmix differ.',
      "Missing shards of 7: 3-4,6-7.",
    ]);
  });

  test("are written by the job-array script, with an offset or without", () => {
    const script = fileURLToPath(new URL("../../examples/slurm/shard.sbatch", import.meta.url));
    const job = words("power model.json trial.csv --term treatment --replicates 40 --seed 1");
    writeFileSync(path("countmix"), `#!/bin/sh\nexec "${process.execPath}" "${CLI}" "$@"\n`, { mode: 0o755 });
    for (const offset of [{}, { SHARD_OFFSET: "1" }]) {
      const env = { ...process.env, COUNTMIX: path("countmix"), SLURM_ARRAY_TASK_ID: "1", ...offset };
      expect(spawnSync("bash", [script, "2", "my parts", ...job], { cwd: folder, env }).status).toBe(0);
    }
    expect(run(["merge", "my parts/1.json", "my parts/2.json"]).stdout).toBe(run(job).stdout);
  });
});
