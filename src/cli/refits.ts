// Running the plans of a command whole or as a shard, and writing what they give.
import { grouped } from "../core/text.ts";
import { jsonReplacer } from "../model/json.ts";
import { formatFixed, formatNumber } from "../report/format.ts";
import { bootstrapTestText, bootstrapText, powerText, studyText } from "../report/replicates.ts";
import { collectBootstrapTest } from "../simulate/bootstrap-test.ts";
import { collectBootstrap } from "../simulate/bootstrap.ts";
import type { Replicates } from "../simulate/options.ts";
import { collectPower } from "../simulate/power.ts";
import { addTally, describeRefits, emptyTally, rowWidth } from "../simulate/refits.ts";
import type { Collector, Plan, Refits } from "../simulate/refits.ts";
import { collectStudy } from "../simulate/study.ts";
import { runPlan } from "../workers/refits.ts";
import { checkOutputs, writeOutput } from "./files.ts";
import { progressBar } from "./replicates.ts";
import type { OutputFlags, ReplicateFlags, ShardNumber } from "./replicates.ts";
import { jobHash, shardRange, writeShard } from "./shards.ts";
import type { Shard, ShardPart } from "./shards.ts";
import { warn } from "./terminal.ts";

interface Kind<Head = Replicates, Result = Refits, Progress = Refits> {
  collect(head: Head): Collector<Result, Progress>;
  text(results: Result[]): string;
  /** The estimate beside the progress bar. */
  running(progress: Progress): string;
}

/** Checks that the three functions agree, and then forgets their types. */
function kindOf<Head, Result, Progress>(kind: Kind<Head, Result, Progress>): Kind {
  return kind as unknown as Kind;
}

const KINDS = {
  bootstrap: kindOf({
    collect: collectBootstrap,
    text: ([result]) => bootstrapText(result),
    running: ({ coefficients }) =>
      `std. errors ${coefficients
        .map(({ stdError }) => formatNumber(stdError))
        .slice(0, 5)
        .join(" ")}`,
  }),
  "bootstrap test": kindOf({
    collect: collectBootstrapTest,
    text: ([result]) => bootstrapTestText(result),
    running: ({ pValue }) => `p ${formatNumber(pValue, 4)}`,
  }),
  power: kindOf({ collect: collectPower, text: powerText, running: ({ power }) => `power ${formatFixed(power, 3)}` }),
  study: kindOf({
    collect: collectStudy,
    text: ([result]) => studyText(result),
    running: ({ parameters }) =>
      `coverage ${parameters
        .map(({ coverage }) => formatFixed(coverage, 3))
        .slice(0, 5)
        .join(" ")}`,
  }),
};

export type KindName = keyof typeof KINDS;

/** The JSON leaves out a bootstrap's draws. */
export async function writeResult(
  result: object,
  text: string,
  refits: readonly Refits[],
  flags: OutputFlags,
): Promise<void> {
  const content = flags.json
    ? JSON.stringify(result, (key, value) => (key === "draws" ? undefined : jsonReplacer(key, value)), 2)
    : text;
  await writeOutput(flags.output, `${content}\n`);
  refits.forEach(({ warnings }, k) => {
    const place = refits.length > 1 ? `At point ${k + 1}, ` : "";
    for (const { code, message } of warnings) if (code !== "singular") warn(place + message);
  });
}

function writeResults(name: KindName, results: Refits[], flags: OutputFlags): Promise<void> {
  const whole = results.length > 1 ? { seed: results[0].seed, points: results } : results[0];
  return writeResult(whole, KINDS[name].text(results), results, flags);
}

async function runShard(
  kind: KindName,
  plans: readonly Plan<Replicates>[],
  shard: ShardNumber,
  flags: ReplicateFlags,
): Promise<void> {
  const width = rowWidth(plans[0].job);
  const range = shardRange(shard, plans[0].head.replicates, width);
  const show = progressBar();
  const parts: ShardPart[] = [];
  for (const plan of plans) {
    const rows = new Float64Array(range.count * width);
    let filled = 0;
    const keep: Collector<ShardPart, Refits> = {
      add(batch) {
        rows.set(batch, filled);
        filled += batch.length;
      },
      progress: (tally) => describeRefits(plan.head.seed, tally, ""),
      result: (tally) => ({ head: plan.head, tally, rows }),
    };
    const onProgress = ({ replicates, failed }: Refits): void =>
      show(
        { completed: parts.length * range.count + replicates, total: plans.length * range.count },
        `${grouped(failed)} failed`,
      );
    parts.push(await runPlan(plan, () => keep, { workers: flags.workers, onProgress }, range));
  }
  await writeShard(flags.output, { kind, ...shard, job: jobHash(plans), parts });
}

/** Several plans are the points of a power curve. */
export async function runPlans(
  name: KindName,
  plans: readonly Plan<Replicates>[],
  flags: ReplicateFlags,
): Promise<void> {
  await checkOutputs(flags.output);
  if (flags.shard) return runShard(name, plans, flags.shard, flags);
  const { collect, running } = KINDS[name];
  const each = plans[0].head.replicates;
  const show = progressBar();
  const results: Refits[] = [];
  const onProgress = (state: Refits): void =>
    show(
      { completed: results.length * each + state.replicates, total: plans.length * each },
      `${grouped(state.failed)} failed, ${running(state)}`,
    );
  for (const plan of plans) results.push(await runPlan(plan, collect, { workers: flags.workers, onProgress }));
  await writeResults(name, results, flags);
}

/** The shards' batches go through the collector of an unsharded run, in the same order. */
export function mergeRefits(shards: readonly Shard[], flags: OutputFlags): Promise<void> {
  const name = shards[0].kind as KindName;
  const results = shards[0].parts.map(({ head }, k) => {
    const collector = KINDS[name].collect(head);
    const tally = emptyTally();
    for (const { parts } of shards) {
      addTally(tally, parts[k].tally!);
      collector.add?.(parts[k].rows);
    }
    return collector.result(tally);
  });
  return writeResults(name, results, flags);
}
