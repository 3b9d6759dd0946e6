import { Option } from "commander";
import type { Command } from "commander";
import { CountmixError } from "../core/errors.ts";
import type { CountEvent } from "../predict/probabilities.ts";
import type { ScopeOptions } from "../predict/scope.ts";
import { readAsWritten, readData } from "./data.ts";
import { readInput } from "./files.ts";
import { addReadingFlags, levelOption, listFlag, wholeFlag } from "./flags.ts";
import type { ReadingFlags } from "./flags.ts";
import { readModelFile } from "./model-file.ts";
import { scopeOptions } from "./scope.ts";
import { print, warn } from "./terminal.ts";

const RELATIONS: Record<CountEvent, string> = { exactly: "=", atMost: "<=", atLeast: ">=" };

interface PredictFlags extends ReadingFlags, ScopeOptions {
  history?: string;
  keep?: string[];
  counts?: number[];
  event?: CountEvent;
  predictionInterval?: boolean;
  level?: number;
  json?: boolean;
}

async function run(modelPath: string, dataPath: string, flags: PredictFlags): Promise<void> {
  const { scope, effects, counts, event, level } = flags;
  if (event && !counts) throw new CountmixError("invalid-option", "--event applies to --counts, so give that too.");
  const [model, { trialColumns, usedColumns }, { readScope }, { predict }, { predictionIntervals, probabilities }] =
    await Promise.all([
      readModelFile(modelPath, flags),
      import("../design/columns.ts"),
      import("../predict/scope.ts"),
      import("../predict/predict.ts"),
      import("../predict/probabilities.ts"),
    ]);
  const { spec } = model;
  const needed = usedColumns(spec, { response: false, groups: readScope(model, flags).labelled });
  // A binomial model's trials may or may not be in the file.
  const bytes = await readInput(dataPath);
  const data = await readData(bytes, flags, trialColumns(spec).length > 0 ? undefined : needed);
  const kept = flags.keep && (await readAsWritten(bytes, flags, flags.keep));
  const history = flags.history === undefined ? undefined : await readData(flags.history, flags, usedColumns(spec));
  const options = { scope, effects, history };
  const means = predict(model, data, { ...options, level });
  const chances = counts && probabilities(model, data, { ...options, counts, event });
  const range = flags.predictionInterval ? predictionIntervals(model, data, { ...options, level }) : undefined;
  const limits = range && { countLow: range.low, countHigh: range.high };
  if (means.approximation) warn(means.approximation);
  if (means.perTrial) warn("The data has no trials, so each mean is a probability.");
  if (flags.json) {
    const { jsonReplacer } = await import("../model/json.ts");
    return print(`${JSON.stringify({ ...(kept && { kept }), ...means, ...limits, ...chances }, jsonReplacer)}\n`);
  }
  const { mean, variance, stdError, confLow, confHigh } = means;
  const label =
    typeof scope === "string"
      ? scope
      : Object.entries(scope)
          .map((pair) => pair.join("="))
          .join(" ");
  const columns: Record<string, ArrayLike<unknown>> = {
    row: mean.map((_, row) => row + 1),
    scope: Array.from(mean, () => label),
    mean,
    variance,
    stdError,
    confLow,
    confHigh,
    ...limits,
  };
  chances?.counts.forEach((count, k) => {
    columns[`P(Y${RELATIONS[chances.event]}${count})`] = chances.values.map((values) => values[k]);
  });
  const { df, newGroup, extrapolated } = means;
  Object.assign(columns, { df }, extrapolated && { extrapolated }, newGroup && { newGroup });
  const renamed = Object.entries(kept ?? {}).map(([name, cells]) => [
    Object.hasOwn(columns, name) ? `data.${name}` : name,
    cells,
  ]);
  await print((await import("../report/write.ts")).csvPieces({ ...Object.fromEntries(renamed), ...columns }));
}

export function addPredictCommand(program: Command): void {
  const command = program
    .command("predict")
    .description("print a saved model's means and probabilities for some rows, as CSV")
    .argument("<model>", "a file from fit --save")
    .argument("<data>", "the rows to predict, or - for standard input");
  for (const option of scopeOptions()) command.addOption(option);
  command
    .option("--keep <column,...>", "copy these columns of the data, such as ids, into the result", listFlag(String))
    .option("--history <file>", "observed rows of the subjects to forecast, for the scope posterior")
    .option("--counts <k,...>", "add the probability of each count", listFlag(wholeFlag))
    .addOption(new Option("--event <event>", "of each count (default: exactly)").choices(Object.keys(RELATIONS)))
    .option("--prediction-interval", "add an interval for the count itself")
    .addOption(levelOption())
    .option("--json", "print JSON instead of CSV")
    .addHelpText("after", "\nExample:\n  countmix predict model.json patients.csv --scope marginal --counts 0,1,2")
    .action(run);
  addReadingFlags(command);
}
