// From the engine's numbers to a `Model`.
import { pivotAt } from "../core/adjustment.ts";
import type { DesignSpec, LinearPart } from "../core/design.ts";
import { CountmixError } from "../core/errors.ts";
import { traitsOf } from "../core/family.ts";
import type { Estimate, Model, Warning } from "../core/model.ts";
import { designLayout } from "../core/parameters.ts";
import { partOf } from "../core/parts.ts";
import { ordinaryColumns } from "../core/smooths.ts";
import { reachOf } from "../core/reach.ts";
import { readAdjustment } from "../wasm/adjustment.ts";
import { portable } from "../wasm/elementary.ts";
import type { EngineFit } from "../wasm/fit.ts";
import { readSmooths } from "../wasm/smooths.ts";
import { cleanAliases } from "./aliases.ts";
import { componentOf } from "./components.ts";
import { likelihoodBounds, unboundedEstimate, waldEstimate } from "./estimates.ts";
import { fingerprint } from "./fingerprint.ts";
import type { FitRequest } from "./request.ts";
import { divergingColumns, divergingDirections, separationWarning } from "./separation.ts";
import { aliasWarning, outcomeWarnings, TOO_LITTLE_DATA } from "./warnings.ts";
import { constantColumns, followedLimit, improperWarnings, limitAt, limitWarning } from "./dispersion.ts";

/** The model, without its frame. A `brief` one has its estimates and warnings, but is not fit for any reader. */
export function assembleModel(fit: EngineFit, spec: DesignSpec, request: FitRequest, brief: boolean): Model {
  const { frame, quadrature, inference } = request;
  const { design, outcome } = fit;
  const { logLik, df } = outcome;
  if (!Number.isFinite(logLik)) {
    const message =
      outcome.iterations > 0
        ? `The search for the maximum ran off to where the likelihood cannot be worked out. ${TOO_LITTLE_DATA}`
        : "The likelihood overflows for these data. Look for an offset that is not on the log scale, or for a wild value in a predictor.";
    throw new CountmixError("not-estimable", message);
  }
  const layout = designLayout(design);
  const pointer = inference === "adjusted" && design.random.length > 0 ? fit.adjust() : 0;
  const adjustment = pointer ? readAdjustment(fit, pointer) : undefined;
  const { values, covariance } = fit.parameters(pointer);
  let smooths = readSmooths(fit, pointer);
  const warnings: Warning[] = [];
  const directions: Float64Array[] = [];
  const heading = new Float64Array(layout.size);
  const free: Float64Array[] = [];
  const bounds = likelihoodBounds(fit);
  const reached = outcome.atLimit ? limitAt(design.family, values[layout.dispersion]) : undefined;

  function estimatesOf(part: LinearPart): Estimate[] {
    const first = layout[part.name];
    const aliases = cleanAliases(fit.aliases(part), part);
    const limits = new Map<number, number>();
    const placed = (own: Float64Array): Float64Array => {
      const direction = new Float64Array(layout.size);
      direction.set(own, first);
      return direction;
    };
    for (const [column, own] of aliases) {
      directions.push(placed(own));
      limits.set(column, NaN);
    }
    if (aliases.size > 0) warnings.push(aliasWarning(aliases, part));
    let bounded = true;
    if (outcome.drifting) {
      const separation = fit.separation(part);
      // Without a maximum, or rows to hold the random effects, a profile wanders for a long time to little purpose.
      const held = separation.loose.reduce((count, side) => count + Number(side === 0), 0);
      bounded = outcome.converged && (design.random.length === 0 || part.name !== "count" || held > df);
      const diverging = divergingColumns(separation, aliases, part);
      for (const [column, limit] of diverging) limits.set(column, limit);
      if (diverging.size > 0) {
        const terms = Array.from(diverging.keys(), (column) => part.columns[column].term);
        smooths = smooths.map((own) =>
          own.part === part.name && terms.includes(own.term) ? { ...own, pValue: NaN } : own,
        );
        warnings.push(separationWarning(spec, frame, design, part, separation.loose, diverging.keys()));
        const [way, ...others] = divergingDirections(separation, aliases, part, design.rows);
        heading.set(way, first);
        free.push(...others.map(placed));
      }
    }
    const drifted = reached?.drifts && part.name === "count" ? constantColumns(part, design.rows) : [];
    return ordinaryColumns(part).map(({ name }, column) => {
      const j = first + column;
      if (drifted.includes(column) && !limits.has(column)) return unboundedEstimate(name, -Infinity);
      const limit = limits.get(column);
      if (limit !== undefined) return unboundedEstimate(name, limit, bounded ? bounds(part, column, limit) : []);
      return waldEstimate(name, values[j], Math.sqrt(covariance[j * (layout.size + 1)]), pivotAt(adjustment, j).df);
    });
  }

  let coefficients = estimatesOf(design.parts[0]);
  const zero = partOf(design, "zero");
  const zeroCoefficients = zero && estimatesOf(zero);
  const varianceComponents = design.random.map((term, k) => componentOf(term, values.subarray(layout.components[k])));
  const spread = partOf(design, "dispersion");
  const dispersionCoefficients = typeof spec.dispersion === "string" ? estimatesOf(spread!) : undefined;
  if (dispersionCoefficients && traitsOf(design.family).dispersion!.loose?.drifts) {
    coefficients = coefficients.map((own, column) => {
      const limit = followedLimit(layout.count + column, dispersionCoefficients, layout, covariance);
      return limit === undefined || !Number.isFinite(own.estimate) ? own : unboundedEstimate(own.term, limit);
    });
  }
  const phi = values[layout.dispersion];
  const dispersion =
    typeof spec.dispersion === "number" ? spec.dispersion : portable("exp", reached ? phi * Infinity : phi);
  if (reached) warnings.push(limitWarning(reached));
  if (spread) warnings.push(...improperWarnings(design, spread, values.subarray(Math.max(layout.dispersion, 0))));
  return {
    formula: spec.formula,
    family: spec.family,
    ...(spec.link && { link: spec.link }),
    ...(zeroCoefficients && { zeroInflation: spec.zeroInflation }),
    coefficients,
    ...(zeroCoefficients && { zeroCoefficients }),
    smooths,
    varianceComponents,
    ...(spread && (dispersionCoefficients ? { dispersionCoefficients } : { dispersion })),
    logLik,
    aic: 2 * df - 2 * logLik,
    bic: Math.log(design.rows) * df - 2 * logLik,
    nParameters: df,
    nObs: design.rows,
    omitted: design.omitted,
    converged: outcome.converged,
    singular: outcome.singular,
    quadrature,
    integration: outcome.integration,
    inference,
    warnings: [...warnings, ...outcomeWarnings(outcome, design, varianceComponents, quadrature === "auto")],
    spec,
    parameters: {
      values,
      covariance,
      df,
      aliases: directions,
      reach: brief ? undefined : reachOf(fit.ranges()),
      diverging: free.length > 0 ? [heading, ...free] : [],
      scaled: brief ? undefined : fit.scaled(pointer),
      ...(adjustment && { adjustment }),
    },
    fingerprint: brief ? "" : fingerprint(design),
    effects: brief ? undefined : fit.effects(),
  };
}
