// All checks of the epilepsy fit, beside DHARMa with as many refits.
import { diagnose, fitSync } from "countmix";
import { epilepsy } from "countmix/datasets";
import { positive } from "../harness/options.mjs";
import { runPeer, rVersion } from "../harness/peers.mjs";
import { count, printSetting, printTable, progress, ratioCells, timeCell, wrong } from "../harness/report.mjs";
import { measure } from "../harness/timing.mjs";

// DHARMa cannot refit a formula that transforms its columns, so both sides get them ready-made.
const FORMULA = "seizures ~ treatment * logBaseline + logAge + lastVisit + (1 | subject)";
const DATA = {
  ...epilepsy,
  logBaseline: epilepsy.baseline.map((total) => Math.log(total / 4)),
  logAge: epilepsy.age.map(Math.log),
  lastVisit: epilepsy.period.map((period) => Number(period === 4)),
};
const TARGET = 200;

async function timeDiagnose({ replicates }) {
  const model = fitSync(FORMULA, DATA);
  const ours = await measure(() => diagnose(model, { replicates, seed: 1, workers: 0 }));
  const version = rVersion("DHARMa");
  if (!version) progress("DHARMa was not found: see bench/README.md.");
  const job = { formula: FORMULA, replicates };
  const peer = version && (await runPeer("diagnose.R", job, DATA, { cap: 2 * replicates, budget: 20 }));

  const { flagged, observed, pValue } = ours.result.checks.find(({ name }) => name === "dispersion");
  const found = flagged && observed > 1 ? `found, p = ${pValue.toFixed(3)}` : wrong("missed");
  printTable(
    "Every check and the influence of groups (with quadrature) against DHARMa's dispersion test (glmmTMB, Laplace)",
    ["Data", "Refits", "countmix", "DHARMa", "Ratio", "Target", "", "Overdispersion", "DHARMa's p"],
    [
      [
        "epilepsy",
        count(replicates),
        timeCell(ours),
        timeCell(peer),
        ...ratioCells(ours, peer, TARGET),
        found,
        peer?.result ?? "",
      ],
    ],
  );
  printSetting(version ? [`DHARMa ${version}`] : []);
}

export default function (program) {
  program
    .command("diagnose")
    .description("time diagnose on the epilepsy fit against DHARMa with as many refits")
    .option("--replicates <number>", "refits on each side", positive, 250)
    .action(timeDiagnose);
}
