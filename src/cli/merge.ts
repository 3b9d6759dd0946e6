import type { Command } from "commander";
import { checkOutputs } from "./files.ts";
import { addOutputFlags } from "./replicates.ts";
import type { OutputFlags } from "./replicates.ts";

async function run(paths: string[], flags: OutputFlags): Promise<void> {
  const shards = await (await import("./shards.ts")).readShards(paths);
  await checkOutputs(flags.output);
  if (shards[0].kind === "simulate") await (await import("./counts.ts")).mergeCounts(shards, flags);
  else await (await import("./refits.ts")).mergeRefits(shards, flags);
}

export function addMergeCommand(program: Command): void {
  const command = program
    .command("merge")
    .description("combine the files of --shard into the result of the whole job")
    .argument("<shards...>", "every shard of one job, in any order")
    .addHelpText("after", "\nExample:\n  countmix merge shards/*.json")
    .action(run);
  addOutputFlags(command);
}
