import { CountmixError } from "../core/errors.ts";
import type { Model } from "../core/model.ts";
import { checkConsistency } from "./consistency.ts";
import { count, damaged, fields } from "./readers.ts";
import { FORMAT, VERSION, readModel, seal } from "./schema.ts";

function parseJson(text: string): unknown {
  if (typeof text !== "string") {
    throw new CountmixError("invalid-model", "loadModel takes the text that saveModel returned, as a string.");
  }
  try {
    return JSON.parse(text);
  } catch {
    throw damaged("the text is not JSON, or is cut short");
  }
}

/** The model that `saveModel` wrote. Any other text is refused with a `CountmixError`; nothing in it is run. */
export function loadModel(text: string): Model {
  const file = fields(parseJson(text), "the text");
  if (file.format !== FORMAT) throw damaged(`it lacks the mark "format": "${FORMAT}"`);
  const version = count(file.version, "its version");
  if (version > VERSION) {
    const message = `This model was saved in version ${version} of the format, by a newer countmix; this one reads version ${VERSION}. Upgrade countmix.`;
    throw new CountmixError("invalid-model", message, { value: version });
  }
  if (version < 1) throw damaged("there is no version 0");
  const model = readModel(file.model, "model");
  checkConsistency(model);
  if (seal(model).checksum !== file.checksum) throw damaged("it has been changed since it was saved");
  return model;
}
