// All checks of the epilepsy fit, beside DHARMa with as many refits.
import { diagnose, fitSync } from "countmix";
import { epilepsy } from "countmix/datasets";
import { positive } from "../harness/options.mjs";
import { runPeer, rVersion } from "../harness/peers.mjs";
import { count, printSetting, printTable, progress, ratioCells, timeCell, wrong } from "../harness/report.mjs";
import { measure } from "../harness/timing.mjs";

const FORMULA = "seizures ~ treatment * log(baseline / 4) + log(age) + I(period == 4) + (1 | subject)";
const TARGET = 200;

async function timeDiagnose({ replicates }) {
  const model = fitSync(FORMULA, epilepsy);
  const ours = await measure(() => diagnose(model, { replicates, seed: 1, workers: 0 }));
  const version = rVersion("DHARMa");
  if (!version) progress("DHARMa was not found: see bench/README.md.");
  const job = { formula: FORMULA, replicates };
  const peer = version && (await runPeer("diagnose.R", job, epilepsy, { cap: 2 * replicates, budget: 20 }));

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
