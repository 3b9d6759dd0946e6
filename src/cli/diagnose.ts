import type { Command } from "commander";
import { CountmixError } from "../core/errors.ts";
import { quote } from "../core/text.ts";
import { checkOutputs } from "./files.ts";
import { listFlag } from "./flags.ts";
import { addModelArguments, readFittedModels } from "./model-file.ts";
import { addReplicateFlags, progressBar } from "./replicates.ts";
import type { ReplicateFlags } from "./replicates.ts";

async function run(
  modelPath: string,
  dataPath: string | undefined,
  flags: ReplicateFlags & { order?: string; coordinates?: [string, string] },
): Promise<void> {
  const { replicates, seed, workers, order, coordinates } = flags;
  const placing = [order ?? [], coordinates ?? []].flat();
  const [[model], { diagnose }, { diagnosisText }, { writeResult }] = await Promise.all([
    readFittedModels([modelPath], dataPath, flags, placing),
    import("../workers/diagnose.ts"),
    import("../report/checks.ts"),
    import("./refits.ts"),
  ]);
  const lacking = placing.find((name) => model.frame?.columns.has(name) === false);
  if (lacking !== undefined) {
    const message = `The saved model has no column ${quote(lacking)}. Give the data file after the model.`;
    throw new CountmixError("unknown-column", message);
  }
  await checkOutputs(flags.output);
  const diagnosis = await diagnose(model, { replicates, seed, workers, order, coordinates, onProgress: progressBar() });
  await writeResult(diagnosis, diagnosisText(diagnosis), [diagnosis], flags);
}

export function addDiagnoseCommand(program: Command): void {
  const command = addModelArguments(program.command("diagnose"))
    .description("check a fit against counts simulated from it")
    .option("--order <column>", "what orders a group's rows in time (default: the order of the rows)")
    .option(
      "--coordinates <x,y>",
      "two columns that place each row, to check for correlation in space",
      listFlag(String),
    )
    .addHelpText("after", "\nExample:\n  countmix diagnose model.json trial.csv --order week --seed 1")
    .action(run);
  addReplicateFlags(command, "100 to 1000, by the size of the data", false);
}
