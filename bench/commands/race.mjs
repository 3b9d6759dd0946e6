// Whole fits, side by side with lme4, glmmTMB, mgcv, GPBoost and glmm.
import { Option } from "commander";
import { contest } from "../harness/contest.mjs";
import { positive, withShapes } from "../harness/options.mjs";
import { fastest, pythonVersion, rVersion } from "../harness/peers.mjs";
import { count, printSetting, printTable, progress, ratioCells, timeCell, wrong } from "../harness/report.mjs";
import { shapes } from "../shapes.mjs";

const VERSION_OF = { glmmTMB: rVersion, lme4: rVersion, mgcv: rVersion, gpboost: pythonVersion, glmm: pythonVersion };
const NATIVE_TARGET = 2;

/** These two stop close enough to the maximum to judge countmix by; lme4 and GPBoost often differ from both. */
const PRECISE = ["glmmTMB", "glmm"];

function answerRow(name, { label, package: peer, runs, result, check: { gaps, agree } }) {
  const shown = (gap, unit = 1) => (gap === undefined ? "" : Number.isNaN(gap) ? "missing" : (unit * gap).toFixed(4));
  // glmmTMB gives no log-likelihood where it did not converge.
  const differ = peer === undefined || (PRECISE.includes(peer) && result.logLik !== null) ? wrong : (text) => text;
  const cells = [shown(gaps.logLik), shown(gaps.estimates), shown(gaps.errors, 100), shown(gaps.sds, 100)];
  return [name, label, runs, ...cells, agree ? "agree" : differ("differ")];
}

function report(results) {
  const outcome = ["Ratio", "Target", ""];
  printTable(
    "Default fits (with quadrature)" +
      (results.some((r) => r.glmmTMB || r.lme4) ? " against the faster R package (Laplace)" : ""),
    ["Shape", "Rows", "countmix", "glmmTMB", "lme4", "mgcv", ...outcome],
    results
      .filter(({ extra, shape, gpboost }) => !extra && !(gpboost && shape.peer))
      .flatMap(({ name, shape, rows, ours, byLaplace, glmmTMB, lme4, mgcv }) => {
        const peers = [glmmTMB, lme4, mgcv];
        const line = (label, run, target) => [
          label,
          count(rows),
          ...[run, ...peers].map(timeCell),
          ...ratioCells(run, fastest(peers), target),
        ];
        return [
          line(name, ours, shape.target),
          ...(byLaplace ? [line(`${name}, by Laplace`, byLaplace, shape.laplaceTarget)] : []),
        ];
      }),
  );
  printTable(
    "Default fits against the faster method of GPBoost (Laplace)",
    ["Shape", "Rows", "countmix", "GPBoost", "Method", ...outcome],
    results
      .filter(({ gpboost }) => gpboost)
      .map(({ name, shape, rows, ours, gpboost }) => [
        name,
        count(rows),
        timeCell(ours),
        timeCell(gpboost),
        gpboost.label.split(", ")[1],
        ...ratioCells(ours, gpboost, shape.peer ? shape.target : NATIVE_TARGET),
      ]),
  );
  printTable(
    "Against glmm, with the same method on both sides",
    ["Shape", "Method", "countmix", "glmm", ...outcome],
    results.flatMap(({ name, glmm }) =>
      glmm.map(({ method, ours, peer }) => [
        name,
        method,
        timeCell(ours),
        timeCell(peer),
        ...ratioCells(ours, peer, NATIVE_TARGET),
      ]),
    ),
  );
  printTable(
    "Answers: the largest gap from countmix's fit by the same method",
    ["Shape", "Against", "Timed runs", "Log-likelihood", "Estimates (SE)", "SEs (%)", "SDs (%)", ""],
    results.flatMap(({ name, ours, versus }) =>
      [ours, ...versus].filter((run) => run.check).map((run) => answerRow(name, run)),
    ),
  );
}

async function race(names, options) {
  const versions = options.peers === false ? [] : options.peers.map((peer) => [peer, VERSION_OF[peer](peer)]);
  for (const [peer, version] of versions) if (!version) progress(`${peer} was not found: see bench/README.md.`);
  const installed = versions.filter(([, version]) => version);
  const settings = { ...options, peers: installed.map(([peer]) => peer) };

  const results = [];
  const seeds = Array.from({ length: options.seeds }, (_, k) => options.seed + k);
  for (const name of names.length > 0 ? names : Object.keys(shapes)) {
    for (const seed of seeds)
      results.push(
        await contest(seeds.length > 1 ? `${name}, seed ${seed}` : name, shapes[name], { ...settings, seed }),
      );
  }
  // GPBoost's iterative method is meant for large crossed designs, so the whole race includes some.
  if (names.length === 0 && settings.peers.includes("gpboost")) {
    const larger = { ...settings, peers: ["gpboost"], scale: 4 * options.scale, nativeCap: 3 * options.nativeCap };
    for (const name of ["crossed-small", "crossed-large"]) {
      results.push({ ...(await contest(`${name} x 4`, shapes[name], larger)), extra: true });
    }
  }
  report(results);
  printSetting(installed.map((pair) => pair.join(" ")));
  console.log(`Seed ${seeds.join(", ")}; scale ${options.scale}.`);
}

export default function (program) {
  const peers = Object.keys(VERSION_OF);
  withShapes(program.command("race", { isDefault: true }), Object.keys(shapes))
    .description("time whole fits against other packages")
    .addOption(new Option("--peers <names...>", "the packages to race").choices(peers).default(peers))
    .option("--no-peers", "time countmix alone")
    .option("--seeds <count>", "how many seeds, from --seed on, each shape is run with", positive, 3)
    .option("--cap <seconds>", "the longest that one fit by an R package may take", positive, 120)
    .option("--native-cap <seconds>", "the same for GPBoost and glmm", positive, 20)
    .action(race);
}
