// What countmix refuses, before it allocates anything. `docs/limits.md` lists the same figures.
import { CountmixError } from "./errors.ts";
import type { ErrorDetails } from "./errors.ts";
import { grouped } from "./text.ts";

export const MAX_ROWS = 20_000_000;
/** Rows times the columns that a model uses. */
export const MAX_CELLS = 250_000_000;
/** Distinct labels in one column or grouping factor. */
export const MAX_LEVELS = 10_000_000;
/** A browser may refuse a longer buffer. */
export const MAX_FILE_BYTES = 2_000_000_000;
/** Of the parts that are read, once unpacked: about 12 million cells. */
export const MAX_WORKBOOK_BYTES = 400_000_000;
export const MAX_FILE_COLUMNS = 200_000;
/** Characters in one row of a text file. */
export const MAX_LINE_LENGTH = 5_000_000;
/** Of the count part and the zero part together. */
export const MAX_COEFFICIENTS = 2_500;
export const MAX_RANDOM_TERMS = 32;
/** In one random term. */
export const MAX_EFFECTS = 32;
/** The variances and covariances of all random terms together. */
export const MAX_COVARIANCES = 1_000;
/** Per dimension, for an explicit `quadrature`. */
export const MAX_NODES = 100;
/** In the Cholesky factor of crossed random effects. */
export const MAX_FACTOR_ENTRIES = 50_000_000;
/** The places of a `matern` term, or the labels of a covariance matrix: time grows as their cube. */
export const MAX_DENSE_SITES = 4_000;
export const MAX_FORMULA_LENGTH = 100_000;
/** Of brackets, calls and signs in a formula. */
export const MAX_NESTING = 50;
/** Variables in one interaction. */
export const MAX_INTERACTION = 20;
export const MAX_POLY_DEGREE = 20;
export const MAX_SPLINE_DF = 100;
/** Each step in the smoothing parameters inverts a dense matrix of this order. */
export const MAX_SMOOTH_COEFFICIENTS = 600;
/** The part of the engine's 4 GB that may grow with the rows. */
const MAX_DESIGN_BYTES = 3_500_000_000;

/** `what` is a plural noun, such as "rows". */
export function checkLimit(count: number, limit: number, what: string, remedy: string, details?: ErrorDetails): void {
  if (count <= limit) return;
  const found = count < 1e15 ? grouped(count) : "over 10^15";
  throw new CountmixError(
    "too-large",
    `Too many ${what}: ${found}, and the limit is ${grouped(limit)}. ${remedy}`,
    details,
  );
}

/** The engine holds two copies of each dense column, the same with row numbers of each sparse one, and 8 doubles a row. */
export function checkDesignSize(rows: number, densePerRow: number, sparsePerRow: number): void {
  const bytes = rows * (16 * densePerRow + 24 * sparsePerRow + 64);
  if (bytes <= MAX_DESIGN_BYTES) return;
  throw new CountmixError(
    "too-large",
    `${grouped(rows)} rows with ${grouped(densePerRow + sparsePerRow)} numbers each need ${(bytes / 1e9).toFixed(1)} GB, ` +
      `and the limit is ${MAX_DESIGN_BYTES / 1e9} GB. Use fewer terms, or add up rows that share their predictors.`,
  );
}
