import type { Command } from "commander";
import { CountmixError } from "../core/errors.ts";
import { checkOutputs } from "./files.ts";
import { addRowsFlags } from "./replicates.ts";
import type { OutputFlags } from "./replicates.ts";

async function run(paths: string[], flags: OutputFlags): Promise<void> {
  const shards = await (await import("./shards.ts")).readShards(paths);
  await checkOutputs(flags.output);
  const { kind } = shards[0];
  if (flags.csv && kind !== "fit-many" && kind !== "simulate")
    throw new CountmixError("invalid-option", `The result of ${kind} is text, or JSON with --json.`);
  if (kind === "fit-many") await (await import("./many.ts")).mergeFits(shards, flags);
  else if (kind === "simulate") await (await import("./counts.ts")).mergeCounts(shards, flags);
  else await (await import("./refits.ts")).mergeRefits(shards, flags);
}

export function addMergeCommand(program: Command): void {
  const command = program
    .command("merge")
    .description("combine the files of --shard into the result of the whole job")
    .argument("<shards...>", "every shard of one job, in any order")
    .addHelpText("after", "\nExample:\n  countmix merge shards/*.json")
    .action(run);
  addRowsFlags(command);
}
