// What is done on the caller's thread before many fits.
import { CountmixError } from "../../core/errors.ts";
import type { Data } from "../../core/frame.ts";
import { invalidOption } from "../../core/options.ts";
import { parseFormula } from "../../formula/formula.ts";
import { prepareFit } from "../request.ts";
import type { FitOptions, FitRequest } from "../request.ts";
import { readResponses } from "./responses.ts";
import type { Counts, SparseCounts } from "./responses.ts";

/** What stands for each response in turn, on the left of the formula. */
export const RESPONSE = ".response";

export interface FitManyOptions extends FitOptions {
  /** The names of columns, or counts that are compressed by response. */
  responses: readonly string[] | SparseCounts;
}

export interface ManyRequest {
  /** Its frame lacks the response. */
  readonly shared: FitRequest;
  readonly responses: readonly Counts[];
}

export function withResponse(formula: string): string {
  const { response } = parseFormula(formula);
  if (response === undefined) return `${RESPONSE} ${formula}`;
  if (response.count.columns.includes(RESPONSE)) return formula;
  const message = `Start the formula with "~": the responses are given apart. For trials, write cbind(${RESPONSE}, trials - ${RESPONSE}) before it.`;
  throw new CountmixError("formula", message);
}

export function prepareMany(formula: string, data: Data, options: FitManyOptions): ManyRequest {
  if (!(options instanceof Object)) throw invalidOption("options", "an object with responses", options);
  const { responses, ...others } = options;
  const shared = prepareFit(withResponse(formula), data, others, RESPONSE);
  return { shared, responses: readResponses(responses, data, shared.frame.rows) };
}
