// What is done on the caller's thread before a fit: checking the options, and copying the columns that the model uses.
import { INFERENCES } from "../core/adjustment.ts";
import type { ModelDescription } from "../core/design.ts";
import type { Family } from "../core/family.ts";
import type { Data, Frame } from "../core/frame.ts";
import { checkLimit, MAX_NODES } from "../core/limits.ts";
import type { Link } from "../core/link.ts";
import type { Inference, Quadrature } from "../core/model.ts";
import { checkChoice, checkKeys, invalidOption, RUN_OPTIONS } from "../core/options.ts";
import { columnNames, toFrame } from "../data/frame.ts";
import { usedColumns } from "../design/columns.ts";
import { readDistribution } from "../design/distribution.ts";
import { withPiAsColumn } from "../design/pi.ts";
import { readStructures } from "../design/dependence/option.ts";
import type { Structures } from "../design/dependence/option.ts";
import type { Reference } from "../design/reference.ts";

export interface FitOptions {
  /** By default `"poisson"`. */
  family?: Family;
  /** For the families with trials: `"logit"`, the default, `"probit"` or `"cloglog"`. */
  link?: Link;
  /** A one-sided formula for the log of the dispersion, or a number that fixes it. By default `"~ 1"`. */
  dispersion?: string | number;
  /** A one-sided formula for the zero component, such as `"~ mined"`. With a truncated family it makes a hurdle model. */
  zeroInflation?: string;
  /** By default `"auto"`, which integrates to tolerance. `"laplace"` matches lme4 and glmmTMB. */
  quadrature?: Quadrature;
  /** By default `"adjusted"`, which holds with few groups. `"asymptotic"` matches lme4 and glmmTMB. */
  inference?: Inference;
  /** The column whose values multiply each row's log-likelihood. */
  weights?: string;
  /** The reference level of some factors, by column. */
  reference?: Reference;
  /** The neighbours of a `car` term or the covariance of a `related` one, by grouping column. */
  structures?: Structures;
}

/** All that a fit needs. It survives `structuredClone`. */
export interface FitRequest {
  readonly description: ModelDescription;
  readonly quadrature: Quadrature;
  readonly inference: Inference;
  readonly reference?: Reference;
  readonly frame: Frame;
}

const KEYS = [
  "family",
  "link",
  "dispersion",
  "zeroInflation",
  "quadrature",
  "inference",
  "weights",
  "reference",
  "structures",
  ...RUN_OPTIONS,
];

export function checkQuadrature(value: unknown = "auto"): Quadrature {
  if (value === "auto" || value === "laplace") return value;
  if (typeof value !== "number" || !Number.isInteger(value) || value < 1) {
    throw invalidOption("quadrature", '"auto", "laplace" or a whole number of nodes', value);
  }
  checkLimit(value, MAX_NODES, "nodes", 'Use quadrature: "auto", which adds nodes where they are needed.', {
    option: "quadrature",
  });
  return value;
}

export function checkInference(value: unknown = "adjusted"): Inference {
  return checkChoice("inference", value, INFERENCES);
}

/** `absent` names a column that is not in the data, and that the caller will add to the frame. */
export function prepareFit(formula: string, data: Data, options: FitOptions = {}, absent?: string): FitRequest {
  checkKeys(options, KEYS);
  const { zeroInflation, weights } = options;
  // A worker reads the request later, by when the caller may have changed its own object.
  const isRecord = options.reference instanceof Object && !Array.isArray(options.reference);
  const reference = isRecord ? { ...options.reference } : options.reference;
  const structures = readStructures(options.structures);
  const given = { formula, ...readDistribution(options), zeroInflation, weights, structures };
  const renamed = withPiAsColumn(given);
  const description = renamed !== given && columnNames(data).includes("pi") ? renamed : given;
  const quadrature = checkQuadrature(options.quadrature);
  return {
    description,
    quadrature,
    inference: checkInference(options.inference),
    reference,
    frame: toFrame(
      data,
      usedColumns(description).filter((name) => name !== absent),
    ),
  };
}
