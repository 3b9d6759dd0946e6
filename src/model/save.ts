import { CountmixError } from "../core/errors.ts";
import type { Model } from "../core/model.ts";
import { checkChoice, checkKeys, checkModel } from "../core/options.ts";
import { quote } from "../core/text.ts";
import { columnsOf } from "../design/columns.ts";
import { formulasOf } from "../design/formulas.ts";
import { calibratedEffects } from "../predict/calibrate.ts";
import { checksumOf, FORMAT, VERSION, writeJson } from "./json.ts";
import { readModel } from "./schema.ts";

const EXTRAS = ["effects", "data"] as const;

type Extra = (typeof EXTRAS)[number];

export interface SaveOptions {
  /** `"effects"` adds each group's label and fitted effects; `"data"` adds the columns that the fit used. */
  include?: Extra | readonly Extra[];
}

const UNNAMED_SEPARATION =
  "The counts of some groups are all at an extreme, so some coefficients have no finite estimate. The other estimates " +
  "are valid. The groups are not named, because the model was saved without their labels.";

/**
 * A map or a tree names groups. So does a separation warning, which names the cells responsible, when a predictor reads a
 * grouping column.
 */
function withoutLabels(model: Model): Model {
  const columns = columnsOf(formulasOf(model.spec).random.flatMap(({ factors }) => factors));
  const warnings = model.warnings.map(({ code, message }) => {
    const namesGroups = code === "separation" && columns.some((column) => message.includes(`${quote(column)} is `));
    return { code, message: namesGroups ? UNNAMED_SEPARATION : message };
  });
  return { ...model, warnings, spec: { ...model.spec, structures: undefined } };
}

/** Versioned JSON for `loadModel`. By default it holds no data rows and no group labels. */
export function saveModel(model: Model, options: SaveOptions = {}): string {
  checkKeys(options, ["include"]);
  const include = [options.include ?? []].flat().map((extra) => checkChoice("include", extra, EXTRAS));
  checkModel(model, "saveModel");
  const frame = include.includes("data") ? model.frame : undefined;
  const kept = include.includes("effects") ? model.effects : undefined;
  const effects = kept?.length && model.frame && !frame ? calibratedEffects(model) : kept;
  const saved = readModel({ ...model, effects, frame });
  for (const extra of include) {
    if (extra === "data" ? frame : effects || saved.varianceComponents.length === 0) continue;
    const message = `This model has no ${extra} to include: it was defined, or saved without them. Leave "${extra}" out of include.`;
    throw new CountmixError("needs-data", message, { option: "include" });
  }
  const json = writeJson(include.length > 0 ? saved : withoutLabels(saved));
  return `{"format":"${FORMAT}","version":${VERSION},"checksum":"${checksumOf(json)}","model":${json}}`;
}
