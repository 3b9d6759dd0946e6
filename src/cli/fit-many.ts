import type { Command } from "commander";
import { addModelFlags } from "./fit.ts";
import { addReadingFlags, listFlag } from "./flags.ts";
import { addRowsFlags, shardOption, workersOption } from "./replicates.ts";

export function addFitManyCommand(program: Command): void {
  const command = program
    .command("fit-many")
    .description("fit one model to each of many responses, and adjust the p-values")
    .argument("<data>", "the predictors, a row for each sample or cell")
    .argument("<formula>", 'with no response, such as "~ treated + (1 | donor)"')
    .option("--responses <column,...>", "columns of the data: names, or ranges as FIRST:LAST", listFlag(String))
    .option("--matrix <file.mtx>", "or a Matrix Market file, with a row for each response; it may be gzipped")
    .option("--features <file>", "the names of the matrix's rows, at the start of each line");
  addModelFlags(command)
    .addOption(workersOption())
    .addOption(shardOption())
    .addHelpText(
      "after",
      '\nExample:\n  countmix fit-many cells.csv "~ treated + (1 | donor)" --responses ACTB:ZYX --output genes.csv',
    )
    .action(async (path, formula, flags) => (await import("./many.ts")).runMany(path, formula, flags));
  addReadingFlags(addRowsFlags(command));
}
