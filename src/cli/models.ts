// The commands that set several saved models side by side.
import { basename, extname } from "node:path";
import { Option } from "commander";
import type { Command } from "commander";
import { CountmixError } from "../core/errors.ts";
import type { Model } from "../core/model.ts";
import { quote } from "../core/text.ts";
import type { ModelTableOptions } from "../report/model-table.ts";
import type { CrossValidationOptions } from "../index.ts";
import { checkOutputs, writeOutput } from "./files.ts";
import { addReadingFlags, levelOption, numberFlag, pairsFlag, perOption, repeatedFlag, wholeFlag } from "./flags.ts";
import type { ReadingFlags } from "./flags.ts";
import { addModelArguments, lacksRows, readFittedModels, readModelFile } from "./model-file.ts";
import { addRowsFlags, outputOption, progressBar, workersOption } from "./replicates.ts";
import type { OutputFlags } from "./replicates.ts";

type Flags = ReadingFlags & OutputFlags & { data?: string };

const MODELS = ["<models...>", "files from fit --save, each as FILE or NAME=FILE"] as const;
const FORMATS = { ".txt": "text", ".md": "markdown", ".html": "html", ".tex": "latex" } as const;

async function readNamedModels(words: readonly string[], flags: Flags, by = "rows"): Promise<Record<string, Model>> {
  const pairs = words.map((word) => /^([^=/\\]+)=(.+)$/s.exec(word)?.slice(1) ?? [basename(word, extname(word)), word]);
  const [names, paths] = [0, 1].map((k) => pairs.map((pair) => pair[k]));
  const twice = names.find((name, k) => names.indexOf(name) < k);
  if (twice !== undefined)
    throw new CountmixError("invalid-option", `Two models are called ${quote(twice)}. Name them, as NAME=FILE.`);
  const models = await (flags.data === undefined
    ? Promise.all(paths.map((path) => readModelFile(path, flags)))
    : readFittedModels(paths, flags.data, flags, by === "rows" ? [] : by.split(":")));
  await checkOutputs(flags.output);
  return Object.fromEntries(names.map((name, k) => [name, models[k]]));
}

async function runCompare(words: string[], flags: Flags & { test?: boolean }): Promise<void> {
  if (flags.test && words.length !== 2)
    throw new CountmixError("invalid-option", "--test takes two models, the smaller first.");
  const [models, { compare, compareModels }, { writeRows }] = await Promise.all([
    readNamedModels(words, flags),
    import("../inference/compare.ts"),
    import("./rows.ts"),
  ]);
  const [first, second] = Object.values(models);
  if (flags.test && !(first.frame && second.frame))
    throw new CountmixError("needs-data", "--test checks the nesting on the fitted rows. Give their file as --data.");
  await writeRows(flags.test ? [compare(first, second)] : compareModels(models), flags);
}

async function runTable(words: string[], flags: Flags & ModelTableOptions): Promise<void> {
  const { format = FORMATS[extname(flags.output) as keyof typeof FORMATS], labels, per, level, output } = flags;
  const [models, { modelTable }] = await Promise.all([
    readNamedModels(words, flags),
    import("../report/model-table.ts"),
  ]);
  await writeOutput(output, `${modelTable(models, { format, labels, per, level }).trimEnd()}\n`);
}

async function runValidation(
  path: string,
  data: string | undefined,
  flags: Flags & Omit<CrossValidationOptions, "data"> & { against?: string[] },
): Promise<void> {
  const { by, folds, seed, workers, against = [] } = flags;
  const words = [path, ...against];
  const [models, { crossValidate }, { writeRows }] = await Promise.all([
    readNamedModels(words, { ...flags, data }, by),
    import("../index.ts"),
    import("./rows.ts"),
  ]);
  const bare = Object.values(models).findIndex(({ frame }) => !frame);
  if (bare >= 0) throw lacksRows(words[bare]);
  const options = { by, folds, seed, workers, onProgress: progressBar() };
  const results =
    against.length > 0
      ? await crossValidate(models, options)
      : [await crossValidate(Object.values(models)[0], options)];
  await writeRows(results, flags);
}

export function addModelsCommands(program: Command): void {
  const validation = addModelArguments(program.command("cross-validate"))
    .description("score the predictions for rows that were held out")
    .option("--by <column>", "hold out whole levels of this column (default: rows)")
    .option("--folds <n>", "how many parts the data are cut into (default: 10)", wholeFlag)
    .option("--against <model>", "another model to score on the same folds; may be repeated", repeatedFlag)
    .option("--seed <n>", "of the folds (default: 1)", numberFlag)
    .addOption(workersOption())
    .addHelpText(
      "after",
      "\nExample:\n  countmix cross-validate poisson.json trial.csv --by subject --against nbinom.json",
    )
    .action(runValidation);
  addReadingFlags(addRowsFlags(validation));
  const compare = program
    .command("compare")
    .alias("compare-models")
    .description("rank models by AIC, or test one against another")
    .argument(...MODELS)
    .option("--test", "the likelihood-ratio test of two nested models, the smaller first")
    .option("--data <file>", "the data that they were fitted to, for --test")
    .addHelpText("after", "\nExample:\n  countmix compare poisson.json nbinom.json")
    .action(runCompare);
  addReadingFlags(addRowsFlags(compare));
  program
    .command("table")
    .alias("model-table")
    .description("set models side by side, for a paper")
    .argument(...MODELS)
    .addOption(
      new Option("--format <name>", "by default text, or as the name of --output ends").choices(Object.values(FORMATS)),
    )
    .option("--labels <name=label>", "your words for a variable, level or group; may be repeated", pairsFlag(String))
    .addOption(perOption())
    .addOption(levelOption())
    .addOption(outputOption())
    .addHelpText(
      "after",
      '\nExample:\n  countmix table Crude=a.json Adjusted=b.json --labels "age=Age (years)" --output table.html',
    )
    .action(runTable);
}
