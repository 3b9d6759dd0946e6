// How often the 95% intervals hold the truth when there are few groups, beside the defaults of lme4 and glmmTMB.
import { positive } from "../harness/options.mjs";
import { runPeer, rVersion } from "../harness/peers.mjs";
import { count, printSetting, printTable, progress, verdict } from "../harness/report.mjs";
import { designs, drawStudies, powerChecks, readerChecks, tableChecks, TRUTH } from "../studies/few-groups.mjs";

const [LEAST, LEAST_BOOTSTRAP, MOST] = [0.935, 0.93, 0.975];
const POWER_GAP = 0.03;
const PEERS = ["lme4", "glmmTMB"];
const PEER_DESIGNS = ["6 groups", "6 unequal groups", "12 unequal groups"];
const READER_DESIGNS = PEER_DESIGNS;

/** Groups, SD, the arm's log ratio, and the 97.5% point of t on two fewer degrees of freedom than groups. */
const TRIALS = [
  [6, 0.5, 1.2, 2.776445],
  [6, 0.25, 0.7, 2.776445],
  [8, 0.3, 0.6, 2.446912],
  [14, 0.3, 0.5, 2.178813],
  [30, 0.5, 0.5, 2.048407],
];

const percent = (share) => (share === undefined ? "" : (100 * share).toFixed(1));

/** A miss is in bold. Where an SD is near 0 or the counts are few, only too little is a miss. */
function cell(share, label, { nearZero }) {
  const least = label.includes("bootstrap") ? LEAST_BOOTSTRAP : LEAST;
  return share >= least && (share <= MOST || nearZero) ? percent(share) : `**${percent(share)}**`;
}

/** By label, the share of the data sets for which `check` says yes. */
async function shares(study, check) {
  const times = {};
  for (const [k, set] of study.sets.entries()) {
    for (const [label, yes] of Object.entries(await check(study, set, k + 1)))
      times[label] = (times[label] ?? 0) + Number(yes);
  }
  return Object.fromEntries(Object.entries(times).map(([label, yes]) => [label, yes / study.sets.length]));
}

async function peerCoverage(name, { formula, sets }) {
  progress(`  with ${name}`);
  const data = Object.fromEntries(["y", "arm", "x", "g"].map((key) => [key, sets.flatMap((set) => set[key])]));
  data.set = sets.flatMap(({ y }, k) => y.map(() => k));
  const job = { package: name, formula, truth: TRUTH.arm };
  const { result, error } = await runPeer("coverage.R", job, data, { cap: 3600, budget: 0.001 });
  if (result === undefined) throw new Error(`${name} failed: ${error ?? "it ran out of time"}`);
  return result;
}

async function designTable(names, { sets, seed, peerSets }, peers) {
  const rows = [];
  for (const name of names) {
    progress(name);
    const study = await drawStudies(designs[name], sets, seed);
    const { Asymptotic, ...ours } = await shares(study, tableChecks);
    const theirs = [];
    for (const peer of peers) {
      const some = { ...study, sets: study.sets.slice(0, peerSets) };
      theirs.push(PEER_DESIGNS.includes(name) ? await peerCoverage(peer, some) : undefined);
    }
    const cells = Object.entries(ours).map(([label, share]) => cell(share, label, designs[name]));
    rows.push([name, ...cells, ...[Asymptotic, ...theirs].map(percent)]);
  }
  printTable("Coverage by design", ["Design", "Between", "Within", "SD", "Between, asymptotic", ...peers], rows);
}

async function readerTable(names, { sets, seed, bootstraps }) {
  const columns = [];
  for (const name of names) {
    progress(`Every interval and test: ${name}`);
    const study = await drawStudies(designs[name], sets, seed);
    columns.push(await shares(study, (...given) => readerChecks(...given, { bootstraps })));
  }
  const cells = (label) => columns.map((column, k) => cell(column[label], label, designs[names[k]]));
  const rows = Object.keys(columns[0]).map((label) => [label, ...cells(label)]);
  printTable("Coverage by interval and test", ["Interval or test", ...names], rows);
}

async function powerTable({ sets, seed }) {
  const rows = [];
  for (const [groups, sd, effect, critical] of TRIALS) {
    const study = await drawStudies({ groups, components: [{ sd: [sd] }] }, sets, seed, effect);
    const { ours, t } = await shares(study, (_, set) => powerChecks(study, set, critical));
    rows.push([groups, sd, Math.exp(effect).toFixed(2), percent(ours), percent(t), verdict(ours >= t - POWER_GAP)]);
  }
  printTable("Power", ["Groups", "SD", "Rate ratio", "countmix", "t-test on log means", "Within 3 points"], rows);
}

export default function addCoverage(program) {
  program
    .command("coverage")
    .description("how often 95% intervals hold the truth with few groups, and the power that they leave")
    .argument("[designs...]", "only these designs, by a name or a part of several")
    .option("--tables <names>", "some of designs, readers and power", "designs,readers,power")
    .option("--sets <count>", "data sets in each cell", positive, 2000)
    .option("--peer-sets <count>", "how many of those R fits", positive, 2000)
    .option("--no-peers", "leave out lme4 and glmmTMB")
    .option("--no-bootstraps", "leave out the bootstrap, which takes most of the time")
    .option("--seed <number>", "seeds the data", positive, 1)
    .action(async (wanted, options) => {
      const chosen = Object.keys(designs).filter((name) =>
        wanted.some((part) => (part in designs ? name === part : name.includes(part))),
      );
      const or = (all) => (wanted.length > 0 ? chosen : all);
      const versions = options.peers ? PEERS.map((name) => [name, rVersion(name)]).filter(([, found]) => found) : [];
      const peers = versions.map(([name]) => name);
      printSetting(versions.map((pair) => pair.join(" ")));
      console.log(`Percentages of ${count(options.sets)} data sets. Bold misses the target.\n`);
      if (options.tables.includes("designs")) await designTable(or(Object.keys(designs)), options, peers);
      if (options.tables.includes("readers")) await readerTable(or(READER_DESIGNS), options);
      if (options.tables.includes("power")) await powerTable(options);
    });
}
