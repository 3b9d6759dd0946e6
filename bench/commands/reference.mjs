// Default fits of real data sets, side by side with glmmTMB. The data are not ours to ship.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fitSync, readTable } from "countmix";
import { Option } from "commander";
import { answerOf, comparableFit, compareAnswers, isSound } from "../harness/answers.mjs";
import { runPeer, rVersion } from "../harness/peers.mjs";
import {
  count,
  multiple,
  printSetting,
  printTable,
  progress,
  ratioCells,
  timeCell,
  verdict,
  wrong,
} from "../harness/report.mjs";
import { measure } from "../harness/timing.mjs";

const TYPICAL_TARGET = 150;
const WORST_TARGET = 20;
const LIMITS = { budget: 4, cap: 120 };
/** Where factors cross, the exact maximum is itself found by sampling. */
const CROSSED_TOLERANCE = { logLik: 0.05 };

async function run(folder, { id, data, formula, family, zeroInflation, exact, crossed }) {
  const table = await readTable(readFileSync(join(folder, "data", data)));
  const options = { family, zeroInflation };
  const ours = await measure(() => fitSync(formula, table, options));
  const peer = await runPeer("fit.R", { package: "glmmTMB", formula, ...options }, table, LIMITS);
  progress(`${id}: countmix ${timeCell(ours)}, glmmTMB ${timeCell(peer)}${peer.error ? `\n${peer.error}` : ""}`);
  const agrees = (quadrature, expected, tolerance) =>
    !expected ||
    compareAnswers(answerOf(comparableFit(formula, table, { ...options, quadrature })), expected, tolerance).agree;
  const right =
    isSound(ours.result) &&
    agrees("auto", exact && answerOf(exact), crossed && CROSSED_TOLERANCE) &&
    (peer.result?.logLik === null || agrees("laplace", peer.result));
  return { id, ours, peer, right };
}

async function reference(ids, { folder }, command) {
  const version = rVersion("glmmTMB") ?? command.error("glmmTMB was not found: see bench/README.md.");
  const cases = JSON.parse(readFileSync(join(folder, "cases.json"), "utf8"));
  const results = [];
  for (const one of cases.filter(({ id }) => ids.length === 0 || ids.includes(id)))
    results.push(await run(folder, one));
  const ratios = results.filter(({ peer }) => !peer.error).map(({ ours, peer }) => peer.seconds / ours.seconds);
  if (ratios.length === 0) command.error("No case was run by both packages.");
  printTable(
    "Default fits of real data against glmmTMB (Laplace)",
    ["Case", "Rows", "countmix", "glmmTMB", "Ratio", "Target", "", "Answers"],
    results.map(({ id, ours, peer, right }) => [
      id,
      count(ours.result.nObs),
      timeCell(ours),
      timeCell(peer),
      ...ratioCells(ours, peer, WORST_TARGET),
      right ? "agree" : wrong("differ"),
    ]),
  );
  const typical = Math.exp(ratios.reduce((sum, ratio) => sum + Math.log(ratio), 0) / ratios.length);
  const line = (name, ratio, target) => [name, multiple(ratio), `${target}x`, verdict(ratio >= target)];
  printTable(
    `Over ${ratios.length} cases`,
    ["", "Ratio", "Target", ""],
    [line("Geometric mean", typical, TYPICAL_TARGET), line("Worst", Math.min(...ratios), WORST_TARGET)],
  );
  printSetting([`glmmTMB ${version}`]);
}

export default function (program) {
  const folder = new Option("--folder <path>", "holds cases.json and data/").env("COUNTMIX_REFERENCE");
  program
    .command("reference")
    .description("time default fits of real data sets against glmmTMB")
    .argument("[cases...]", "the ids of the cases to run; all of them by default")
    .addOption(folder.makeOptionMandatory())
    .action(reference);
}
