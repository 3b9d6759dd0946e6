// Profile-likelihood intervals for every parameter, beside glmmTMB's.
import { confint, fitSync } from "countmix";
import { withData } from "../harness/options.mjs";
import { runPeer, rVersion } from "../harness/peers.mjs";
import { printSetting, printTable, progress, ratioCells, timeCell, wrong } from "../harness/report.mjs";
import { measure } from "../harness/timing.mjs";
import { generate, shapes } from "../shapes.mjs";

const NAME = "intercept-small";
const TARGET = 100;
/** Of an interval's width. glmmTMB interpolates its limits between the points of a profile. */
const TOLERANCE = 0.005;

const intervalsOf = (model) => confint(model, { method: "profile", workers: 0 });

/** The largest difference between two sets of limits, as a share of the interval's width. */
function largestGap(ours, theirs) {
  const gaps = ours.map(({ confLow, confHigh }, j) => {
    const [low, high] = theirs[j] ?? [];
    return Math.max(Math.abs(confLow - low), Math.abs(confHigh - high)) / (confHigh - confLow);
  });
  return Math.max(...gaps);
}

async function profile({ seed, scale }) {
  const { formula } = shapes[NAME];
  const data = generate(shapes[NAME], { seed, scale });
  const model = fitSync(formula, data);
  const ours = await measure(() => intervalsOf(model));
  const version = rVersion("glmmTMB");
  if (!version) progress("glmmTMB was not found: see bench/README.md.");
  const peer = version && (await runPeer("profile.R", { formula }, data, { cap: 120, budget: 20 }));

  const found = ours.result.every(({ confLow, confHigh }) => confLow < confHigh);
  let answers = found ? "not compared" : wrong("a profile failed");
  if (found && peer?.result) {
    const gap = largestGap(
      await intervalsOf(fitSync(formula, data, { quadrature: "laplace", inference: "asymptotic" })),
      peer.result,
    );
    answers = gap <= TOLERANCE ? `agree to ${(100 * gap).toFixed(3)}% of a width` : wrong("differ");
  }
  printTable(
    "All profile intervals of a default fit (with quadrature) against glmmTMB (Laplace)",
    ["Shape", "Intervals", "countmix", "glmmTMB", "Ratio", "Target", "", "Limits by Laplace"],
    [[NAME, ours.result.length, timeCell(ours), timeCell(peer), ...ratioCells(ours, peer, TARGET), answers]],
  );
  printSetting(version ? [`glmmTMB ${version}`] : []);
}

export default function (program) {
  withData(program.command("profile"))
    .description(`time all profile intervals of ${NAME} against glmmTMB`)
    .action(profile);
}
