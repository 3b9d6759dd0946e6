// Bootstrap replicates against lme4 and glmmTMB, and memory over a million power replicates.
import { fileURLToPath } from "node:url";
import { power } from "countmix";
import { launchChromium, openPage } from "../../test/browser/support/browsers.mjs";
import { serve } from "../../test/browser/support/serve.mjs";
import { positive, withData } from "../harness/options.mjs";
import { fastest, runPeer, rVersion } from "../harness/peers.mjs";
import { fitted, REPLICATES, SHAPE, timeReplicates } from "../harness/replicates.mjs";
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
import { generate } from "../shapes.mjs";

const PEER_TARGET = 500;
const SECOND_WORKER_TARGET = 1.7;
/** Growth from the first fifth of the run to its end that still counts as flat. */
const FLAT_MEGABYTES = 20;

async function inChromium(settings, versions) {
  const browser = await launchChromium();
  const server = await serve(fileURLToPath(new URL("../..", import.meta.url)), { files: { "/index.html": "" } });
  try {
    versions.push(`Chromium ${browser.version()}`);
    const { page } = await openPage(browser, server.url);
    return await page.evaluate(
      `import("/bench/harness/replicates.mjs").then((harness) => harness.timeReplicates(${JSON.stringify(settings)}))`,
    );
  } finally {
    await browser.close();
    server.close();
  }
}

/** The process's resident memory, workers included, after each fifth of the replicates. */
async function memoryRow(model, replicates, seed) {
  const megabytes = [];
  function onProgress({ completed }) {
    while (megabytes.length < Math.floor((5 * completed) / replicates)) megabytes.push(process.memoryUsage.rss() / 1e6);
  }
  await power(model, { term: "treated", replicates, seed, onProgress });
  return [
    count(replicates),
    ...megabytes.map((each) => `${count(each)} MB`),
    verdict(Math.max(...megabytes) - megabytes[0] <= FLAT_MEGABYTES),
  ];
}

/** Every run must repeat the first to the last bit, and its standard errors be near the fit's own. */
function judge(run, first, model) {
  if (JSON.stringify(run.coefficients) !== JSON.stringify(first.coefficients)) return wrong("differs");
  const near = run.coefficients.every(
    ([stdError], j) => Math.abs(stdError / model.coefficients[j].stdError - 1) < 0.15,
  );
  return near && run.failed === 0 ? "identical" : wrong("wrong");
}

async function replicates({ seed, scale, peers, browser, powerReplicates }) {
  const settings = { seed, scale };
  const model = fitted(settings);
  const versions = [];
  progress("memory");
  const memory = await memoryRow(model, powerReplicates, seed);
  const rivals = [];
  for (const name of peers ? ["lme4", "glmmTMB"] : []) {
    const version = rVersion(name);
    progress(version ? name : `${name} was not found: see bench/README.md.`);
    if (!version) continue;
    versions.push(`${name} ${version}`);
    const job = { package: name, formula: SHAPE.formula, seed };
    rivals.push({ name, ...(await runPeer("replicate.R", job, generate(SHAPE, settings), { cap: 60, budget: 10 })) });
  }
  progress("countmix");
  const runtimes = {
    Node: await timeReplicates(settings),
    ...(browser && { Chromium: await inChromium(settings, versions) }),
  };

  printTable(
    "One replicate in R",
    ["Package", "Time"],
    rivals.map((run) => [run.name, timeCell(run)]),
  );
  printTable(
    `One replicate of intercept-small, in a bootstrap of ${count(REPLICATES)}`,
    ["In", "Workers", "Time", "Against", "Ratio", "Target", "", "Results"],
    Object.entries(runtimes).flatMap(([runtime, [one, two]]) => {
      const gain = one.seconds / two.seconds;
      const peer = fastest(rivals);
      return [
        [
          runtime,
          1,
          timeCell(one),
          peer?.name ?? "",
          ...ratioCells(one, peer, PEER_TARGET),
          judge(one, runtimes.Node[0], model),
        ],
        [
          runtime,
          2,
          timeCell(two),
          "one worker",
          multiple(gain),
          `${SECOND_WORKER_TARGET}x`,
          verdict(gain >= SECOND_WORKER_TARGET),
          judge(two, runtimes.Node[0], model),
        ],
      ];
    }),
  );
  printTable(
    "Memory during a power analysis in Node",
    ["Replicates", "20%", "40%", "60%", "80%", "100%", "Flat"],
    [memory],
  );
  printSetting(versions, "one thread in R");
}

export default function (program) {
  withData(program.command("replicates"))
    .description("time bootstrap replicates, and watch memory over a long power analysis")
    .option("--no-peers", "leave out lme4 and glmmTMB")
    .option("--no-browser", "leave out Chromium")
    .option("--power-replicates <number>", "for the memory check", positive, 1e6)
    .action(replicates);
}
