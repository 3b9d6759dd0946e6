// Runs other packages, each in a process of its own. A peer's script reads a job, prints a line of JSON when it is warm,
// and then one after every run, with its own timing, until it is stopped from here.
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { writeCsv } from "countmix";
import { median } from "./timing.mjs";

const R = process.env.RSCRIPT ?? "Rscript";
const PYTHON = process.env.PYTHON ?? "python3";
const PEERS = fileURLToPath(new URL("../peers", import.meta.url));
const THREAD_SETTINGS = ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "RAYON_NUM_THREADS"];
const env = { ...process.env, ...Object.fromEntries(THREAD_SETTINGS.map((name) => [name, "1"])) };

/** Starts the lines meant for us, since packages print too. */
const PREFIX = "countmix-bench ";

function printed(program, ...args) {
  const { status, stdout } = spawnSync(program, args, { encoding: "utf8", env });
  return status === 0 ? stdout.trim() : undefined;
}

/** The version of an R package; undefined if it, jsonlite or R is missing. */
export function rVersion(name) {
  return printed(R, "-e", `library(jsonlite); cat(format(packageVersion("${name}")))`);
}

/** The version of a Python package; undefined if it, pandas or Python is missing. */
export function pythonVersion(name) {
  return printed(PYTHON, "-c", `import pandas, importlib.metadata as m; print(m.version("${name}"))`);
}

function writeJob(folder, job, data) {
  writeFileSync(join(folder, "data.csv"), writeCsv(data));
  writeFileSync(join(folder, "job.json"), JSON.stringify({ ...job, data: join(folder, "data.csv") }));
  return join(folder, "job.json");
}

function collect(child, { cap, budget }) {
  return new Promise((resolve) => {
    const times = [];
    let result,
      timer,
      spent = 0,
      cutOff = false,
      errors = "";
    child.stderr.on("data", (text) => (errors = (errors + text).slice(-2000)));
    child.on("error", (error) => (errors = error.message));
    createInterface(child.stdout).on("line", (line) => {
      if (!line.startsWith(PREFIX) || child.killed) return;
      const message = JSON.parse(line.slice(PREFIX.length));
      clearTimeout(timer);
      if (!message.warm) {
        times.push(message.seconds);
        spent += message.seconds;
        result = message.result;
      }
      if (spent >= budget || (spent >= 1 && times.length > 3)) child.kill("SIGKILL");
      else timer = setTimeout(() => (cutOff = child.kill("SIGKILL")), 1000 * cap);
    });
    child.on("close", () => {
      clearTimeout(timer);
      // The first run may still be loading code: leave it out when there are others.
      const warm = times.length > 1 ? times.slice(1) : times;
      if (warm.length > 0) resolve({ seconds: median(warm), runs: warm.length, result });
      else resolve(cutOff ? { seconds: cap, cutOff } : { error: errors.trim() || "The process ended early." });
    });
  });
}

/**
 * Runs a script of peers/ on `data`: for a second and at least four times, but starting no run after `budget` seconds,
 * and stopping any run at `cap` seconds. Gives `{ seconds, runs, result }`, `{ seconds, cutOff }` or `{ error }`.
 */
export async function runPeer(script, job, data, limits) {
  const folder = mkdtempSync(join(tmpdir(), "countmix-bench-"));
  try {
    const cwd = PEERS;
    const args = [script, writeJob(folder, job, data)];
    return await collect(
      script.endsWith(".R") ? spawn(R, args, { cwd, env }) : spawn(PYTHON, ["-B", ...args], { cwd, env }),
      limits,
    );
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** Gives a script of peers/ some jobs, one line of JSON each, and returns the JSON that it writes. Nothing is timed. */
export function runBatchInR(script, jobs) {
  const folder = mkdtempSync(join(tmpdir(), "countmix-bench-"));
  const [input, output] = ["jobs.jsonl", "results.json"].map((name) => join(folder, name));
  try {
    writeFileSync(input, jobs.map((job) => `${JSON.stringify(job)}\n`).join(""));
    execFileSync(R, [script, input, output], { cwd: PEERS, env, stdio: ["ignore", "ignore", "inherit"] });
    return JSON.parse(readFileSync(output, "utf8"));
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** The quickest of some runs; one that finished counts before one that was cut off. */
export function fastest(runs) {
  const timed = runs.filter((run) => run && !run.error);
  const finished = timed.filter((run) => !run.cutOff);
  return (finished.length > 0 ? finished : timed).toSorted((a, b) => a.seconds - b.seconds)[0];
}
