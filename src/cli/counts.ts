// Simulated counts, written as they are drawn.
import type { Scopes } from "../predict/scope.ts";
import type { SimulationPlan } from "../simulate/counts.ts";
import type { Replicates } from "../simulate/options.ts";
import { drawReplicates, streamOf } from "../workers/simulate.ts";
import { checkOutputs, writeOutput } from "./files.ts";
import { progressBar } from "./replicates.ts";
import type { OutputFlags, ReplicateFlags } from "./replicates.ts";
import { jobHash, shardRange, writeShard } from "./shards.ts";
import type { Shard } from "./shards.ts";
import { note } from "./terminal.ts";

interface CountsHead extends Replicates {
  readonly scope: Scopes;
  readonly rows: number;
}

const PIECE_LENGTH = 65_536;

async function* pieces(
  { scope, seed }: CountsHead,
  replicates: AsyncIterable<Float64Array> | Iterable<Float64Array>,
  json?: boolean,
): AsyncGenerator<string> {
  let text = json ? `{"scope":${JSON.stringify(scope)},"seed":${seed},"counts":[` : "replicate,row,count\n";
  let replicate = 0;
  for await (const counts of replicates) {
    if (json) text += replicate > 0 ? ",\n[" : "\n[";
    replicate++;
    for (let row = 0; row < counts.length; row++) {
      const count = counts[row];
      if (json) text += `${row > 0 ? "," : ""}${Number.isFinite(count) ? count : `"${count}"`}`;
      else text += `${replicate},${row + 1},${Number.isNaN(count) ? "NA" : count}\n`;
      if (text.length < PIECE_LENGTH) continue;
      yield text;
      text = "";
    }
    if (json) text += "]";
  }
  yield json ? `${text}\n]}\n` : text;
}

export async function runSimulation(plan: SimulationPlan, flags: ReplicateFlags): Promise<void> {
  const { shard, output, workers } = flags;
  const { seed, replicates, scope } = plan;
  const head: CountsHead = { seed, replicates, scope, rows: plan.source.design.inputRows };
  // A bar would garble counts that go to the same terminal.
  const options = { workers, onProgress: output === "-" && process.stdout.isTTY ? undefined : progressBar() };
  await checkOutputs(output);
  if (flags.seed === undefined) note(`Seed: ${seed}`);
  if (!shard) return writeOutput(output, pieces(head, streamOf(plan, options), flags.json));
  const range = shardRange(shard, replicates, head.rows);
  const rows = new Float64Array(range.count * head.rows);
  let done = 0;
  await drawReplicates(
    plan,
    options,
    (batch) => batch.forEach((counts) => rows.set(counts, head.rows * done++)),
    range,
  );
  await writeShard(output, { kind: "simulate", ...shard, job: jobHash(plan), parts: [{ head, rows }] });
}

export function mergeCounts(shards: readonly Shard[], { output, json }: OutputFlags): Promise<void> {
  const head = shards[0].parts[0].head as CountsHead;
  function* replicates(): Generator<Float64Array> {
    for (const { parts } of shards) {
      for (let at = 0; at < parts[0].rows.length; at += head.rows) yield parts[0].rows.subarray(at, at + head.rows);
    }
  }
  return writeOutput(output, pieces(head, replicates(), json));
}
