// Parts of a report that some models cannot give. The report then says why, and goes on.
import { CountmixError } from "../../core/errors.ts";
import type { ErrorCode } from "../../core/errors.ts";
import { paragraphs } from "./html.ts";
import type { Content } from "./html.ts";

const OBSTACLES: readonly ErrorCode[] = ["needs-data", "not-estimable", "unsupported", "too-large"];

/** The reason in an error that is the model's doing. Any other error is thrown again. */
export function obstacleIn(error: unknown): string {
  if (error instanceof CountmixError && OBSTACLES.includes(error.code)) return error.message;
  throw error;
}

export function wherePossible(what: string, make: () => Content): Content {
  try {
    return make();
  } catch (error) {
    // Only the cause: the remedy is for a programmer, not for the reader.
    const [cause] = obstacleIn(error).split(/(?<=\.) /);
    const lacksRows = (error as CountmixError).code === "needs-data";
    return paragraphs([`${what} is left out. ${lacksRows ? "The model holds no rows of data." : cause}`], "note");
  }
}
