import { CountmixError } from "../../src/core/errors.ts";

/** The CountmixError that a call throws. Anything else, and success, fails the test. */
export function refusal(call: () => unknown): CountmixError {
  try {
    call();
  } catch (error) {
    if (error instanceof CountmixError) return error;
    throw error;
  }
  throw new Error("The call was not refused.");
}
