// What power analyses and simulation studies share: the rows of the study, and the model that will be fitted to them.
import type { ModelDescription } from "../core/design.ts";
import { CountmixError } from "../core/errors.ts";
import { FAMILIES, hasTrials, isTruncated } from "../core/family.ts";
import type { Data } from "../core/frame.ts";
import type { Model, Quadrature } from "../core/model.ts";
import { checkChoice, checkKeys } from "../core/options.ts";
import { readStructures } from "../design/dependence/option.ts";
import { readDistribution } from "../design/distribution.ts";
import { checkQuadrature } from "../fit/request.ts";
import type { FitOptions } from "../fit/request.ts";
import type { StudyLayout } from "./layout.ts";
import type { ReplicateOptions } from "./options.ts";

/** The model to fit to each replicate. What is left out is as in the true model; `zeroInflation: null` drops that. */
export interface AnalysisOptions extends Pick<
  FitOptions,
  "family" | "link" | "dispersion" | "quadrature" | "inference" | "structures"
> {
  formula?: string;
  zeroInflation?: string | null;
}

export interface PlannedOptions extends ReplicateOptions {
  /** The rows of the study. By default those that the model was fitted to. */
  data?: Data;
  /** In place of `data`: what to give `studyDesign`. */
  design?: Partial<StudyLayout>;
  analysis?: AnalysisOptions;
}

export const PLANNED_OPTIONS = ["data", "design", "analysis"];

export function readAnalysis(
  model: Model,
  analysis: AnalysisOptions = {},
): { description?: ModelDescription; quadrature: Quadrature } {
  checkKeys(analysis, [
    "formula",
    "family",
    "link",
    "dispersion",
    "zeroInflation",
    "quadrature",
    "inference",
    "structures",
  ]);
  const { formula = model.formula, family = model.family, zeroInflation = model.zeroInflation } = analysis;
  // Another family starts from its own defaults, but keeps a link that it shares.
  const { link = hasTrials(checkChoice("family", family, FAMILIES)) ? model.link : undefined } = analysis;
  const { dispersion = family === model.family ? model.spec.dispersion : undefined } = analysis;
  const distribution = readDistribution({ family, link, dispersion });
  const quadrature = checkQuadrature(analysis.quadrature ?? model.quadrature);
  if (
    formula === model.formula &&
    family === model.family &&
    distribution.link === model.link &&
    distribution.dispersion === model.spec.dispersion &&
    zeroInflation === model.zeroInflation &&
    !analysis.structures
  )
    return { quadrature };
  const hasZeros = !isTruncated(model.family) || model.zeroInflation !== undefined;
  if ((hasTrials(family) && !hasTrials(model.family)) || (isTruncated(family) && !zeroInflation && hasZeros)) {
    const message = `The family "${family}" cannot be fitted to this model's counts, which ${hasTrials(family) ? "have no trials" : "include zeros"}.`;
    throw new CountmixError("invalid-option", message, { option: "analysis" });
  }
  const structures = readStructures(analysis.structures) ?? model.spec.structures;
  return {
    description: { formula, ...distribution, zeroInflation: zeroInflation ?? undefined, structures },
    quadrature,
  };
}
