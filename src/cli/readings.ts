// The commands that read one saved model. Each is a function of the library, and its flags are that function's options.
import { InvalidArgumentError, Option } from "commander";
import type { Command } from "commander";
import { CountmixError } from "../core/errors.ts";
import type { Model } from "../core/model.ts";
import { PARTS } from "../core/parts.ts";
import type * as Library from "../index.ts";
import { readData } from "./data.ts";
import { checkOutputs } from "./files.ts";
import { addReadingFlags, labelFlag, levelOption, listFlag, numberFlag, pairsFlag, perOption } from "./flags.ts";
import { repeatedFlag, single, valuesOf } from "./flags.ts";
import type { ReadingFlags } from "./flags.ts";
import { addModelArguments, lacksRows, readFittedModels, readModelFile } from "./model-file.ts";
import { addRowsFlags } from "./replicates.ts";
import type { OutputFlags } from "./replicates.ts";
import { scopeOptions } from "./scope.ts";

/** Those of any function, as the compiler sees them. The function checks the few that it is given. */
type Options = Library.ContrastOptions &
  Library.AverageRatioOptions &
  Library.ConfintOptions &
  Library.RatioOptions & { part?: never };

interface Reading {
  readonly name: string;
  /** The name of the function, where that differs. */
  readonly alias?: string;
  readonly description: string;
  readonly example: string;
  readonly options: readonly Option[];
  /** The options that may name a column which the model does not use. */
  readonly columns?: readonly string[];
  run(library: typeof Library, model: Model, options: Options): object | Promise<object>;
}

const choice = (flags: string, text: string, choices: readonly string[]): Option =>
  new Option(flags, text).choices(choices);
const columnsOption = (name: string, text: string): Option =>
  new Option(`--${name} <column,...>`, text).argParser(listFlag(String));
const seedOption = (text: string): Option => new Option("--seed <n>", text).argParser(numberFlag);
const atOption = (): Option =>
  new Option("--at <column=value>", "hold a column at a value, or at several with commas; may be repeated").argParser(
    pairsFlag((text) => single(listFlag(labelFlag)(text))),
  );

function compareFlag(text: string, earlier?: string | Record<string, number[]>): string | Record<string, number[]> {
  if (text === "pairwise" || text === "reference") return text;
  if (!text.includes("=")) throw new InvalidArgumentError("Give pairwise, reference, or weights such as high=-1,0,1.");
  return pairsFlag((weights) => listFlag(numberFlag)(weights))(text, typeof earlier === "object" ? earlier : {});
}

const targetOptions = (parts: readonly string[] = []): Option[] => [
  ...scopeOptions(),
  atOption(),
  choice("--part <name>", "one part of a two-part model", ["overall", "count", "zero", ...parts]),
  levelOption(),
];
const averageOptions = (parts?: readonly string[]): Option[] => [
  ...targetOptions(parts),
  perOption(),
  new Option("--over <file>", "the rows to average over (default: the fitted rows)"),
];
const meansOptions = (): Option[] => [
  columnsOption("by", "the columns of interest"),
  ...targetOptions(),
  choice("--weights <rule>", "how the levels of other factors count (default: equal)", ["equal", "proportional"]),
  choice("--average <scale>", "average log means (the default) or means", ["link", "response"]),
];

const READINGS: readonly Reading[] = [
  {
    name: "intervals",
    alias: "confint",
    description: "give confidence intervals for coefficients, SDs and the dispersion",
    example: "model.json trial.csv --level 0.9",
    options: [
      choice("--method <name>", "by default profile, or robust for a robust fit", ["profile", "wald", "robust"]),
      levelOption(),
      new Option("--terms <name>", "only this parameter; may be repeated").argParser(repeatedFlag),
      new Option("--cluster <column>", "the independent clusters, for --method robust"),
    ],
    columns: ["cluster"],
    run: ({ confint }, model, options) => confint(model, { ...options, workers: 0 }),
  },
  {
    name: "ratios",
    description: "give rate or odds ratios: within one group, or with --scope averaged over the rows",
    example: "model.json trial.csv --scope marginal --per age=10",
    options: averageOptions(PARTS.slice(2)),
    run: ({ averageRatios, rateRatios }, model, { per, level, part, ...averaged }) =>
      Object.keys(averaged).length > 0
        ? averageRatios(model, { per, level, part, ...averaged })
        : rateRatios(model, { per, level, part }),
  },
  {
    name: "differences",
    alias: "average-differences",
    description: "give differences in the mean count, averaged over the rows",
    example: "model.json trial.csv --scope marginal --at years=1",
    options: averageOptions(),
    run: ({ averageDifferences }, model, options) => averageDifferences(model, options),
  },
  {
    name: "means",
    alias: "marginal-means",
    description: "give the mean count at each level of some columns",
    example: "model.json trial.csv --scope marginal --by treatment",
    options: meansOptions(),
    run: ({ marginalMeans }, model, options) => marginalMeans(model, options),
  },
  {
    name: "contrasts",
    description: "compare those means, as ratios or differences",
    example: "model.json trial.csv --scope marginal --by dose --adjust dunnett",
    options: [
      ...meansOptions(),
      columnsOption("within", "compare separately at each level of these columns"),
      new Option("--compare <which>", "pairwise, reference, or NAME=WEIGHT,... for each contrast").argParser(
        compareFlag,
      ),
      choice("--measure <name>", "by default the ratio", ["ratio", "difference"]),
      choice("--adjust <name>", "for making several comparisons (default: holm)", ["holm", "none", "tukey", "dunnett"]),
    ],
    run: ({ contrasts }, model, options) => contrasts(model, options),
  },
  {
    name: "joint-tests",
    description: "test each term as a whole",
    example: "model.json trial.csv",
    options: [atOption(), choice("--part <name>", "by default the count part", PARTS)],
    run: ({ jointTests }, model, options) => jointTests(model, options),
  },
  {
    name: "group-rates",
    description: "give each group's shrunken ratio to its expected count, and its rank",
    example: "model.json hospitals.csv --group hospital --threshold 1.2",
    options: [
      new Option("--group <name>", "the grouping factor, where there are several"),
      new Option("--threshold <ratio>", "the ratio that exceedance is about (default: 1)").argParser(numberFlag),
      levelOption(),
      seedOption("of the draws behind the ranks (default: 1)"),
    ],
    run: ({ groupRates }, model, options) => groupRates(model, { ...options, workers: 0 }),
  },
];

async function run(
  reading: Reading,
  path: string,
  dataPath: string | undefined,
  flags: ReadingFlags & OutputFlags,
): Promise<void> {
  const { over, ...options } = valuesOf(reading.options, flags);
  const extra = (reading.columns ?? []).flatMap((name) => (options[name] as string | undefined) ?? []);
  const [[model], library, { writeRows }] = await Promise.all([
    dataPath === undefined
      ? Promise.all([readModelFile(path, flags)])
      : readFittedModels([path], dataPath, flags, extra),
    import("../index.ts"),
    import("./rows.ts"),
  ]);
  if (over !== undefined) options.data = await readData(over as string, flags);
  await checkOutputs(flags.output);
  try {
    await writeRows(await reading.run(library, model, options as never), flags);
  } catch (error) {
    // Only the library knows whether these options need the rows.
    throw error instanceof CountmixError && error.code === "needs-data" && !model.frame && model.nObs > 0
      ? lacksRows(path)
      : error;
  }
}

export function addReadingCommands(program: Command): void {
  for (const reading of READINGS) {
    const command = addModelArguments(program.command(reading.name))
      .description(reading.description)
      .addHelpText("after", `\nExample:\n  countmix ${reading.name} ${reading.example}`)
      .action((path, dataPath, flags) => run(reading, path, dataPath, flags));
    if (reading.alias) command.alias(reading.alias);
    for (const option of reading.options) command.addOption(option);
    addReadingFlags(addRowsFlags(command));
  }
}
