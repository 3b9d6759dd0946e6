// The build and the tests replace this file by one that holds the worker: see scripts/embed-worker.mjs.
import { CountmixError } from "../core/errors.ts";

/** `worker.ts` and all that it imports as one script, and a hash of that script. */
export function bundledWorker(): { readonly source: string; readonly build: string } {
  throw new CountmixError("unsupported", "Workers need the built package. Import that, or pass workers: 0.");
}
