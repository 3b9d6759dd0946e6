// Checks on what callers pass. Programs in plain JavaScript get no help from the types.
import { CountmixError } from "./errors.ts";
import type { Model } from "./model.ts";
import { quote, suggest } from "./text.ts";

/** What every function that runs in workers accepts. */
export interface RunOptions<Progress> {
  /** Cancels the work: the promise rejects with a `CountmixError` of code `"cancelled"`. */
  signal?: AbortSignal;
  onProgress?: (progress: Progress) => void;
  /** The most workers to use; by default one per core. 0 runs on the calling thread. */
  workers?: number;
}

export const RUN_OPTIONS = ["signal", "onProgress", "workers"] as const;

export function invalidOption(option: string, requirement: string, value: unknown): CountmixError {
  const found = value === undefined ? "it is missing" : `got ${quote(value)}`;
  return new CountmixError("invalid-option", `${option} must be ${requirement}; ${found}.`, { option });
}

/** Refuses a misspelt option, which would otherwise be ignored in silence. */
export function checkKeys(options: object, known: readonly string[]): void {
  if (typeof options !== "object" || options === null) throw invalidOption("options", "an object", options);
  for (const option of Object.keys(options)) {
    if (known.includes(option)) continue;
    throw new CountmixError("invalid-option", `Unknown option ${quote(option)}. ${suggest(option, known)}`, { option });
  }
}

/** `purpose` names the caller. */
export function checkModel(model: Model, purpose: string): void {
  if (Array.isArray(model?.coefficients)) return;
  const remedy = model instanceof Promise ? "It is a promise: await it first." : "Pass what fit or loadModel gave.";
  throw new CountmixError("invalid-model", `${purpose} needs a model. ${remedy}`);
}

export function checkChoice<T extends string>(option: string, value: unknown, choices: readonly T[]): T {
  if (choices.includes(value as T)) return value as T;
  throw invalidOption(option, `one of ${choices.map(quote).join(", ")}`, value);
}

export function checkInteger(option: string, value: unknown, least: number, most: number): number {
  if (typeof value === "number" && Number.isInteger(value) && value >= least && value <= most) return value;
  throw invalidOption(option, `a whole number from ${least} to ${most}`, value);
}

/** A confidence level, a significance level or a target power. */
export function checkFraction(option: string, value: unknown): number {
  if (typeof value === "number" && value > 0 && value < 1) return value;
  throw invalidOption(option, "a number between 0 and 1", value);
}
