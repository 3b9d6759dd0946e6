import type { Command } from "commander";
import { printModel } from "./fit.ts";
import { note, print } from "./terminal.ts";

const FORMULA = "seizures ~ treatment + log(baseline/4) + period + (1 | subject)";

async function run(flags: { csv?: boolean; json?: boolean }): Promise<void> {
  const { epilepsy } = await import("../datasets/index.ts");
  if (flags.csv) return print((await import("../report/write.ts")).writeCsv(epilepsy));
  const { fitSync } = await import("../fit/run.ts");
  note("Seizures of 59 patients on progabide or placebo, in four two-week periods (Thall and Vail, 1990).\n");
  await printModel(fitSync(FORMULA, epilepsy), flags.json);
  note(`\nTo try it yourself:\n  countmix demo --csv > epilepsy.csv\n  countmix fit epilepsy.csv "${FORMULA}"`);
}

export function addDemoCommand(program: Command): void {
  program
    .command("demo")
    .description("fit the built-in epilepsy trial")
    .option("--csv", "print the trial's data instead")
    .option("--json", "print JSON instead of the summary")
    .action(run);
}
