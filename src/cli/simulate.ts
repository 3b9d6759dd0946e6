import type { Command } from "commander";
import type { ScopeOptions } from "../predict/scope.ts";
import { readData } from "./data.ts";
import { readModelFile } from "./model-file.ts";
import { addReplicateFlags } from "./replicates.ts";
import type { ReplicateFlags } from "./replicates.ts";
import { scopeOptions } from "./scope.ts";

async function run(
  modelPath: string,
  dataPath: string | undefined,
  flags: ReplicateFlags & ScopeOptions,
): Promise<void> {
  const { scope, effects, replicates, seed } = flags;
  const [model, { planSimulation }, { simulationColumns }, { runSimulation }, { readScope }] = await Promise.all([
    readModelFile(modelPath, flags),
    import("../simulate/counts.ts"),
    import("../simulate/rows.ts"),
    import("./counts.ts"),
    import("../predict/scope.ts"),
  ]);
  const { terms, labelled } = readScope(model, { scope, effects });
  // The labels of new groups may or may not be in the file.
  const optional = terms.some((term) => term.scope === "marginal");
  const columns = optional ? undefined : simulationColumns(model.spec, undefined, labelled);
  const data = dataPath === undefined ? undefined : await readData(dataPath, flags, columns);
  await runSimulation(planSimulation(model, { scope, effects, replicates, seed, data }), flags);
}

export function addSimulateCommand(program: Command): void {
  const command = program
    .command("simulate")
    .description("draw counts from a saved model, as CSV")
    .argument("<model>", "a file from fit --save")
    .argument("[data]", "the rows to draw counts for (default: those saved with the model)")
    .addHelpText("after", "\nExample:\n  countmix simulate model.json trial.csv --scope marginal --replicates 100")
    .action(run);
  for (const option of scopeOptions()) command.addOption(option);
  addReplicateFlags(command, "1");
}
