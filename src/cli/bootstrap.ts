import { Option } from "commander";
import type { Command } from "commander";
import { CountmixError } from "../core/errors.ts";
import type { ScopeOptions } from "../predict/scope.ts";
import type { BootstrapOptions } from "../simulate/bootstrap.ts";
import { readData } from "./data.ts";
import { levelOption } from "./flags.ts";
import { addModelArguments, readFittedModels } from "./model-file.ts";
import { addReplicateFlags } from "./replicates.ts";
import type { ReplicateFlags } from "./replicates.ts";
import { scopeOptions } from "./scope.ts";

interface BootstrapFlags extends ReplicateFlags, Pick<BootstrapOptions, "method" | "group" | "level">, ScopeOptions {
  predict?: string;
  against?: string;
}

async function run(modelPath: string, dataPath: string | undefined, flags: BootstrapFlags): Promise<void> {
  const { method, group, level, against, scope, effects, replicates, seed } = flags;
  const [model, other] = await readFittedModels(
    against === undefined ? [modelPath] : [modelPath, against],
    dataPath,
    flags,
  );
  const { runPlans } = await import("./refits.ts");
  if (other) {
    const { planBootstrapTest } = await import("../simulate/bootstrap-test.ts");
    return runPlans("bootstrap test", [planBootstrapTest(other, model, { replicates, seed })], flags);
  }
  const { planBootstrap } = await import("../simulate/bootstrap.ts");
  if (flags.predict === undefined && (scope ?? effects) !== undefined) {
    throw new CountmixError(
      "invalid-option",
      "--scope and --effects are for the means of --predict, so give that too.",
    );
  }
  const predict =
    flags.predict === undefined ? undefined : { data: await readData(flags.predict, flags), scope, effects };
  await runPlans("bootstrap", [planBootstrap(model, { method, group, level, predict, replicates, seed })], flags);
}

export function addBootstrapCommand(program: Command): void {
  const against = new Option("--against <model>", "instead, test the model against a nested one by likelihood ratio");
  const command = addModelArguments(program.command("bootstrap"))
    .description("find standard errors and intervals by refitting")
    .addOption(
      new Option("--method <name>", "simulate (the default), or resample groups").choices(["parametric", "groups"]),
    )
    .option("--group <name>", "the factor to resample")
    .addOption(levelOption())
    .option("--predict <data>", "also bootstrap the mean count of these rows, in --scope")
    .addOption(against.conflicts(["method", "group", "level", "predict", "scope", "effects"]))
    .addHelpText("after", "\nExample:\n  countmix bootstrap model.json trial.csv --replicates 10000 --seed 1")
    .action(run);
  for (const option of scopeOptions()) command.addOption(option);
  addReplicateFlags(command);
}
