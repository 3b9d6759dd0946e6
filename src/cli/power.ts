// The commands power and study, which share their flags for the rows and for the model that is fitted.
import { Option } from "commander";
import type { Command } from "commander";
import { INFERENCES } from "../core/adjustment.ts";
import { CountmixError } from "../core/errors.ts";
import { FAMILIES } from "../core/family.ts";
import { LINKS } from "../core/link.ts";
import type { Model } from "../core/model.ts";
import { SCHEDULES } from "../simulate/layout.ts";
import type { StudyLayout } from "../simulate/layout.ts";
import type { AnalysisOptions, PlannedOptions } from "../simulate/planned.ts";
import type { PowerOptions } from "../simulate/power.ts";
import type { StudyOptions } from "../simulate/study.ts";
import type { SampleSizeOptions } from "../workers/power.ts";
import { readData } from "./data.ts";
import { checkOutputs } from "./files.ts";
import { dispersionFlag, quadratureFlag } from "./fit.ts";
import { labelFlag, levelOption, listFlag, numberFlag, pairsFlag, single, wholeFlag } from "./flags.ts";
import { readModelFile } from "./model-file.ts";
import { addReplicateFlags } from "./replicates.ts";
import type { ReplicateFlags } from "./replicates.ts";
import { progress } from "./terminal.ts";

interface PlannedFlags
  extends
    ReplicateFlags,
    AnalysisOptions,
    Pick<StudyLayout, "arms" | "schedule" | "allocation" | "members" | "dropout" | "columns"> {
  groups?: number[];
  visits?: (string | number)[];
  exposure?: number[];
}

interface PowerFlags
  extends
    PlannedFlags,
    Pick<PowerOptions, "term" | "part" | "test" | "alpha" | "margin" | "group">,
    Pick<SampleSizeOptions, "target" | "step" | "maxGroups"> {
  ratio?: number[];
}

/** A defined model has no rows of its own, so without DATA its study is laid out even if no flag says how. */
async function readPlanned(
  modelPath: string,
  dataPath: string | undefined,
  flags: PlannedFlags,
): Promise<[Model, PlannedOptions]> {
  const { formula, family, zeroInflation, quadrature, arms, allocation, members, dropout, columns, replicates, seed } =
    flags;
  const [model, { readAnalysis }, { simulationColumns }] = await Promise.all([
    readModelFile(modelPath, flags),
    import("../simulate/planned.ts"),
    import("../simulate/rows.ts"),
  ]);
  const { link, dispersion, inference } = flags;
  const analysis = {
    formula,
    family,
    link,
    dispersion,
    zeroInflation: zeroInflation === "none" ? null : zeroInflation,
    quadrature,
    inference,
  };
  const used = simulationColumns(model.spec, readAnalysis(model, analysis).description);
  const data = dataPath === undefined ? undefined : await readData(dataPath, flags, used);
  const layout = {
    arms,
    schedule: flags.schedule,
    allocation,
    members,
    dropout,
    columns,
    visits: single(flags.visits),
    exposure: single(flags.exposure),
  };
  const laidOut = Object.values(layout).some((value) => value !== undefined) || (!data && model.nObs === 0);
  return [model, { replicates, seed, analysis, data, design: laidOut ? (layout as Partial<StudyLayout>) : undefined }];
}

async function searchSize(model: Model, options: PowerOptions, flags: PowerFlags): Promise<void> {
  const { target, step, maxGroups, workers, ratio = [] } = flags;
  if (flags.shard || flags.groups || ratio.length > 1) {
    const message =
      "--target searches over the groups one size after another, so it takes one --ratio, and no --groups or --shard.";
    throw new CountmixError("invalid-option", message);
  }
  const [{ sampleSize }, { sampleSizeText }, { writeResult }] = await Promise.all([
    import("../workers/power.ts"),
    import("../report/replicates.ts"),
    import("./refits.ts"),
  ]);
  await checkOutputs(flags.output);
  const result = await sampleSize(model, {
    ...options,
    ratio: ratio[0],
    target,
    step,
    maxGroups,
    workers,
    onProgress: ({ points }) =>
      progress(
        points
          .map(({ groups, power }) => `${groups} groups: ${power.toFixed(2)}`)
          .slice(-4)
          .join(", "),
      ),
  });
  await writeResult(result, sampleSizeText(result), result.points, flags);
}

async function runPower(modelPath: string, dataPath: string | undefined, flags: PowerFlags): Promise<void> {
  const { term, part, test, alpha, margin, group } = flags;
  const [model, planned] = await readPlanned(modelPath, dataPath, flags);
  const options = { ...planned, term, part, test, alpha, margin, group };
  if (flags.target !== undefined) return searchSize(model, options, flags);
  if (flags.step !== undefined || flags.maxGroups !== undefined) {
    throw new CountmixError(
      "invalid-option",
      "--step and --max-groups steer the search of --target, so give that too.",
    );
  }
  const [{ planCurve, preparePower }, { runPlans }] = await Promise.all([
    import("../simulate/power.ts"),
    import("./refits.ts"),
  ]);
  await runPlans("power", planCurve(preparePower(model, options, []), flags.groups, flags.ratio), flags);
}

async function runStudy(
  modelPath: string,
  dataPath: string | undefined,
  flags: PlannedFlags & Pick<StudyOptions, "level" | "truth">,
): Promise<void> {
  const { level, truth, groups } = flags;
  const [model, planned] = await readPlanned(modelPath, dataPath, flags);
  const design = groups ? { ...planned.design, groups: single(groups) as number } : planned.design;
  const [{ planStudy }, { runPlans }] = await Promise.all([import("../simulate/study.ts"), import("./refits.ts")]);
  await runPlans("study", [planStudy(model, { ...planned, design, level, truth })], flags);
}

function addPlannedFlags(command: Command): void {
  const layout = [
    new Option("--arms <a,b,...>", "the value of the arm's column in each arm (default: 0,1)").argParser(
      listFlag(labelFlag),
    ),
    new Option("--schedule <name>", "when a group is in which arm (default: parallel)").choices(SCHEDULES),
    new Option("--allocation <n,...>", "the ratio of the arms' sizes, such as 1,2").argParser(listFlag(wholeFlag)),
    new Option("--members <n>", "members of each group").argParser(wholeFlag),
    new Option("--visits <n,...>", "how many visits, or the value of the visit's column at each").argParser(
      listFlag(labelFlag),
    ),
    new Option("--exposure <x,...>", "of every visit, or of each").argParser(listFlag(numberFlag)),
    new Option("--dropout <share>", "the share lost before each later visit").argParser(numberFlag),
    new Option("--columns <role=name>", "names the group, member, arm, visit or exposure column").argParser(
      pairsFlag(String),
    ),
  ];
  const analysis = [
    new Option("--formula <formula>", "another formula"),
    new Option("--family <name>", "another family").choices(FAMILIES),
    new Option("--link <name>", "another link").choices(LINKS),
    new Option("--dispersion <formula|number>", "another formula for the dispersion, or its fixed value").argParser(
      dispersionFlag,
    ),
    new Option("--zero-inflation <formula>", "another zero part, or none"),
    new Option("--quadrature <rule>", "auto, laplace, or nodes per dimension").argParser(quadratureFlag),
    new Option("--inference <kind>", "another kind of test and interval").choices(INFERENCES),
  ];
  command
    .argument("<model>", "the true model: a saved fit, or a saved defined model")
    .argument("[data]", "the rows of the study (default: the saved rows, or those laid out by the flags)");
  for (const option of layout) command.addOption(option.helpGroup("Laying out a study, in place of data:"));
  for (const option of analysis) command.addOption(option.helpGroup("Fitting another model than the true one:"));
  addReplicateFlags(command);
}

export function addPowerCommands(program: Command): void {
  const power = program
    .command("power")
    .description("find how often a test detects an effect, or the groups that it needs")
    .requiredOption("--term <name>", "the coefficient or term to test")
    .addOption(new Option("--part <name>", "the part of the model that has the term").choices(["count", "zero"]))
    .addOption(new Option("--test <name>", "Wald (the default) or likelihood ratio").choices(["wald", "lr"]))
    .option("--alpha <level>", "two-sided (default: 0.05)", numberFlag)
    .option("--margin <ratio>", "for non-inferiority, the ratio to rule out, such as 1.25", numberFlag)
    .option("--ratio <x,...>", "true values of exp(coefficient), in place of the model's", listFlag(numberFlag))
    .option("--groups <n,...>", "numbers of groups", listFlag(wholeFlag))
    .option("--group <name>", "the factor that --groups counts")
    .option("--target <power>", "search for the fewest groups that reach this power", numberFlag)
    .option("--step <n>", "the search gives a multiple of this", wholeFlag)
    .option("--max-groups <n>", "where the search gives up (default: 5000)", wholeFlag)
    .addHelpText("after", "\nExample:\n  countmix power model.json trial.csv --term treatment --groups 40,80,120")
    .action(runPower);
  const study = program
    .command("study")
    .description("find the bias, RMSE and coverage of a model's estimates")
    .addOption(levelOption())
    .option("--truth <term=value>", "the true value of a term; may be repeated", pairsFlag(numberFlag))
    .option("--groups <n>", "lay out a study of this many groups", listFlag(wholeFlag))
    .addHelpText("after", '\nExample:\n  countmix study model.json trial.csv --formula "y ~ treatment"')
    .action(runStudy);
  addPlannedFlags(power);
  addPlannedFlags(study);
}
