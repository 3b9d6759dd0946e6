import { checkFraction } from "../core/options.ts";
import { normalQuantile } from "../wasm/distributions.ts";

/** How many standard errors an interval of this confidence level reaches to each side. */
export function criticalValue(level: unknown = 0.95): number {
  return -normalQuantile((1 - checkFraction("level", level)) / 2);
}
