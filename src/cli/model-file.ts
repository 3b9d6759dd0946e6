import type { Command } from "commander";
import { CountmixError } from "../core/errors.ts";
import type { Model } from "../core/model.ts";
import { printable } from "../core/text.ts";
import { readData } from "./data.ts";
import { readInput } from "./files.ts";
import type { ReadingFlags } from "./flags.ts";

export function addModelArguments(command: Command): Command {
  return command
    .argument("<model>", "a file from fit --save")
    .argument("[data]", "the data that it was fitted to, unless that was saved with it");
}

export function lacksRows(path: string): CountmixError {
  const message = `"${printable(path)}" was saved without its rows. Give the data file after it, or save it with --include data,effects.`;
  return new CountmixError("needs-data", message);
}

/** Reads a MODEL argument: a file that `countmix fit --save` or `saveModel` wrote. */
export async function readModelFile(path: string, flags: ReadingFlags): Promise<Model> {
  const [bytes, { loadModel }] = await Promise.all([readInput(path), import("../model/load.ts")]);
  try {
    const model = loadModel(new TextDecoder().decode(bytes));
    if (!flags.neighbours && !flags.covariance) return model;
    const [{ readStructureFiles }, { withStructures }] = await Promise.all([
      import("./structures.ts"),
      import("../model/structures.ts"),
    ]);
    return withStructures(model, await readStructureFiles(flags, [model.formula, model.zeroInflation]));
  } catch (error) {
    if (!(error instanceof CountmixError)) throw error;
    throw new CountmixError(error.code, `Cannot use "${printable(path)}". ${error.message}`, error.details);
  }
}

/** Reads models for work on their fitted rows. `dataPath` gives those rows to models that were saved without them. */
export async function readFittedModels(
  paths: string[],
  dataPath: string | undefined,
  flags: ReadingFlags,
  /** Other columns of that file to keep with each model. */
  extra: readonly string[] = [],
): Promise<Model[]> {
  const models = await Promise.all(paths.map((path) => readModelFile(path, flags)));
  if (dataPath === undefined) {
    const bare = models.findIndex(({ frame, nObs }) => !frame && nObs > 0);
    if (bare < 0) return models;
    throw lacksRows(paths[bare]);
  }
  const [{ toFrame }, { applyDesign }, { usedColumns }, { fingerprint }] = await Promise.all([
    import("../data/frame.ts"),
    import("../design/build.ts"),
    import("../design/columns.ts"),
    import("../fit/fingerprint.ts"),
  ]);
  const columnsOf = ({ spec }: Model): string[] => [
    ...new Set([...usedColumns(spec), ...extra, ...(spec.structures ?? []).map(({ group }) => group)]),
  ];
  const data = await readData(dataPath, flags, [...new Set(models.flatMap(columnsOf))]);
  return models.map((model, k) => {
    const frame = toFrame(data, columnsOf(model));
    if (fingerprint(applyDesign(model.spec, frame)) === model.fingerprint) return { ...model, frame };
    const message = `"${printable(paths[k])}" was not fitted to "${printable(dataPath)}": the rows or counts differ. Give the same data, read the same way.`;
    throw new CountmixError("invalid-data", message);
  });
}
