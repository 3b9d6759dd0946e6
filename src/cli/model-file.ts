import { CountmixError } from "../core/errors.ts";
import type { Model } from "../core/model.ts";
import { printable } from "../core/text.ts";
import { readInput } from "./files.ts";

/** Reads a MODEL argument: a file that `countmix fit --save` or `saveModel` wrote. */
export async function readModelFile(path: string): Promise<Model> {
  const [bytes, { loadModel }] = await Promise.all([readInput(path), import("../model/load.ts")]);
  try {
    return loadModel(new TextDecoder().decode(bytes));
  } catch (error) {
    if (!(error instanceof CountmixError)) throw error;
    throw new CountmixError(error.code, `Cannot use "${printable(path)}". ${error.message}`, error.details);
  }
}
