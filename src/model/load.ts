import { CountmixError } from "../core/errors.ts";
import type { Model } from "../core/model.ts";
import { withPiAsColumn } from "../design/pi.ts";
import { checkKeys } from "../core/options.ts";
import type { Structures } from "../design/dependence/option.ts";
import { checkConsistency } from "./consistency.ts";
import { checksumOf, FORMAT, VERSION, writeJson } from "./json.ts";
import { damaged, readModel } from "./schema.ts";
import { withStructures } from "./structures.ts";
import { fromVersion1, version1Json } from "./version1.ts";

export interface LoadOptions {
  /** The neighbours or covariance that the model was fitted with, if it was saved without labels. */
  structures?: Structures;
}

function orDamaged<T>(problem: string, attempt: () => T): T {
  try {
    return attempt();
  } catch {
    throw damaged(problem);
  }
}

/** In version 1, pi could only be a column. */
function withoutConstantPi(model: Model): Model {
  const spec = orDamaged("its formula is refused", () => withPiAsColumn(model.spec));
  return spec === model.spec ? model : { ...model, spec, formula: spec.formula, zeroInflation: spec.zeroInflation };
}

/** The model that `saveModel` wrote. Any other text is refused with a `CountmixError`; nothing in it is run. */
export function loadModel(text: string, options: LoadOptions = {}): Model {
  checkKeys(options, ["structures"]);
  if (typeof text !== "string") {
    throw new CountmixError("invalid-model", "loadModel takes the text that saveModel returned, as a string.");
  }
  const file = orDamaged("the text is not JSON, or is cut short", () => JSON.parse(text));
  if (file?.format !== FORMAT) throw damaged(`it lacks the mark "format": "${FORMAT}"`);
  const { version } = file;
  if (!Number.isSafeInteger(version) || version < 1) throw damaged("it has no version");
  if (version > VERSION) {
    const message = `This model was saved in version ${version} of the format, by a newer countmix; this one reads version ${VERSION}. Upgrade countmix.`;
    throw new CountmixError("invalid-model", message, { value: version });
  }
  const first = version === 1;
  const json = orDamaged("it is nested too deeply", () => (first ? version1Json : writeJson)(file.model ?? null));
  const model = first ? withoutConstantPi(fromVersion1(readModel(JSON.parse(json)))) : readModel(file.model);
  checkConsistency(model);
  if (checksumOf(json) !== file.checksum) throw damaged("it has been changed since it was saved");
  return withStructures(model, options.structures);
}
