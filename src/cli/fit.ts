import { InvalidArgumentError, Option } from "commander";
import type { Command } from "commander";
import { INFERENCES } from "../core/adjustment.ts";
import { CountmixError } from "../core/errors.ts";
import { FAMILIES } from "../core/family.ts";
import type { Family } from "../core/family.ts";
import type { Link } from "../core/link.ts";
import { LINKS } from "../core/link.ts";
import type { Inference, Model, Quadrature } from "../core/model.ts";
import { grouped, quote } from "../core/text.ts";
import type { FitOptions } from "../fit/request.ts";
import { readData } from "./data.ts";
import { checkOutputs, writeOutput } from "./files.ts";
import { addReadingFlags, listFlag, pairsFlag } from "./flags.ts";
import type { ReadingFlags } from "./flags.ts";
import { progressBar } from "./replicates.ts";
import { print, warn } from "./terminal.ts";
import { readDistribution } from "../design/distribution.ts";

type Extra = "effects" | "data";

export interface ModelFlags extends ReadingFlags {
  family: Family;
  link?: Link;
  dispersion?: string | number;
  zeroInflation?: string;
  quadrature?: Quadrature;
  inference?: Inference;
  weights?: string;
  reference?: Record<string, string>;
}

interface FitFlags extends ModelFlags {
  robust?: true | string;
  json?: boolean;
  save?: string;
  include?: Extra[];
  report?: string;
  reportLabels?: boolean;
}

export function quadratureFlag(text: string): Quadrature {
  if (text === "auto" || text === "laplace") return text;
  if (/^\d+$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Give auto, laplace or a number of nodes.");
}

export function dispersionFlag(text: string): string | number {
  return Number.isNaN(Number(text)) ? text : Number(text);
}

function extraFlag(text: string): Extra {
  if (text === "effects" || text === "data") return text;
  throw new InvalidArgumentError("Give effects, data or effects,data.");
}

function warnAbout({ omitted, warnings }: Model): void {
  if (omitted.rows > 0) {
    const columns = omitted.missing.map(({ column }) => quote(column)).join(", ");
    const rows = omitted.rows === 1 ? "1 row was" : `${grouped(omitted.rows)} rows were`;
    warn(`${rows} left out${columns && `; values are missing in ${columns}`}.`);
  }
  for (const { message } of warnings) warn(message);
}

/** The summary or the JSON on standard output, and the warnings on standard error unless they would show twice. */
export async function printModel(model: Model, json = false): Promise<void> {
  const text = json
    ? (await import("../model/json.ts")).modelToJson(model)
    : (await import("../report/summary.ts")).summary(model);
  await print(`${text}\n`);
  if (json || !process.stdout.isTTY || !process.stderr.isTTY) warnAbout(model);
}

export async function readFitOptions(formula: string, flags: ModelFlags): Promise<FitOptions> {
  const { family, link, dispersion, zeroInflation, quadrature, inference, weights, reference } = flags;
  const structures = await (await import("./structures.ts")).readStructureFiles(flags, [formula, zeroInflation]);
  return { family, link, dispersion, zeroInflation, quadrature, inference, weights, reference, structures };
}

async function run(path: string, formula: string, flags: FitFlags): Promise<void> {
  const { family, link, dispersion, zeroInflation, weights, save, include } = flags;
  if (include && save === undefined) {
    throw new CountmixError("invalid-option", "--include says what --save adds to its file, so give --save too.");
  }
  if (flags.reportLabels && flags.report === undefined) {
    throw new CountmixError("invalid-option", "--report-labels names the groups in a report, so give --report too.");
  }
  if (flags.report === "-" && (save === "-" || flags.json)) {
    throw new CountmixError("invalid-option", "The report would share standard output with the model. Name a file.");
  }
  if (!formula.includes("~") && path.includes("~")) {
    throw new CountmixError("formula", "Give the data first, then the formula.");
  }
  const [{ usedColumns }, { fitSync }] = await Promise.all([import("../design/columns.ts"), import("../fit/run.ts")]);
  const cluster = typeof flags.robust === "string" ? flags.robust : undefined;
  const used = usedColumns({ formula, ...readDistribution({ family, link, dispersion }), zeroInflation, weights });
  const data = await readData(path, flags, cluster === undefined ? used : [...new Set([...used, cluster])]);
  const options = await readFitOptions(formula, flags);
  await checkOutputs(save, flags.report);
  let model = fitSync(formula, data, options);
  if (flags.robust) {
    const { robust } = await import("../inference/robust.ts");
    model = robust(model, cluster === undefined ? {} : { cluster, data });
  }
  // Files come first, since a closed pipe ends the process.
  if (save !== undefined) {
    const { saveModel } = await import("../model/save.ts");
    await writeOutput(save, `${saveModel(model, { include })}\n`);
  }
  if (flags.report !== undefined) {
    const { report } = await import("../plot/node.ts");
    await writeOutput(flags.report, await report(model, { labels: flags.reportLabels, onProgress: progressBar() }));
  }
  if (save === "-" || flags.report === "-") warnAbout(model);
  else await printModel(model, flags.json);
}

export function addModelFlags(command: Command): Command {
  return command
    .addOption(new Option("--family <name>", "the distribution of the counts").choices(FAMILIES).default("poisson"))
    .addOption(new Option("--link <name>", "for a family with trials (default: logit)").choices(LINKS))
    .option(
      "--dispersion <formula|number>",
      'a formula for its log, such as "~ site", or its fixed value',
      dispersionFlag,
    )
    .option("--zero-inflation <formula>", 'add a zero part, such as "~ 1"; with a truncated family, a hurdle')
    .option("--quadrature <rule>", "auto (the default), laplace, or nodes per dimension", quadratureFlag)
    .addOption(
      new Option("--inference <kind>", "adjusted (the default) holds with few groups; asymptotic matches R").choices(
        INFERENCES,
      ),
    )
    .option("--weights <column>", "the column of row weights")
    .option("--reference <column=level>", "the level to compare with; may be repeated", pairsFlag(String));
}

export function addFitCommand(program: Command): void {
  const command = program
    .command("fit")
    .description("fit a model and print its summary")
    .argument("<data>", "a CSV, TSV, xlsx, Parquet or Arrow file, or - for standard input")
    .argument("<formula>", "in lme4's language, inside quotation marks");
  addModelFlags(command)
    .option("--robust [column]", "cluster-robust errors, by this column or the outermost grouping factor")
    .option("--json", "print JSON instead of the summary")
    .option("--save <file>", "also save the model, for the other commands")
    .option("--include <effects,data>", "what --save adds: group labels and effects, data rows", listFlag(extraFlag))
    .option("--report <file.html>", "also check the fit, and write one page with the model, the checks and the plots")
    .option("--report-labels", "name the groups in the report's plots")
    .addHelpText(
      "after",
      '\nExample:\n  countmix fit trial.csv "seizures ~ treatment + offset(log(weeks)) + (1 | subject)"',
    )
    .action(run);
  addReadingFlags(command);
}
