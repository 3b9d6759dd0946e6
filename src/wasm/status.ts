import { CountmixError } from "../core/errors.ts";
import { MAX_FACTOR_ENTRIES } from "../core/limits.ts";
import { grouped } from "../core/text.ts";

/** The error for a `Status` of `assembly/core/status.ts`. */
export function statusError(status: number, detail: number): CountmixError {
  if (status === 3) {
    return new CountmixError(
      "invalid-option",
      `The covariance matrix of the ${grouped(detail)} levels is not positive semi-definite. Check its entries, and give them with more digits.`,
    );
  }
  if (status === 4) {
    const message =
      `These random effects are tied together so densely that a fit would take ${detail.toFixed(1)} times the work allowed. ` +
      'Drop a term or merge levels. quadrature: "laplace" allows more, but is inaccurate where levels have few events.';
    return new CountmixError("too-large", message);
  }
  const message =
    status === 1
      ? `This job needs at least ${grouped(detail / 2 ** 20)} MB of working memory, more than could be had ` +
        "(the limit is 4,095 MB). Use fewer rows or a smaller model."
      : `The random effects need a Cholesky factor of about ${grouped(detail)} entries; the limit is ` +
        `${grouped(MAX_FACTOR_ENTRIES)}. Drop a grouping factor, or merge the levels of the second largest.`;
  return new CountmixError("too-large", message);
}
