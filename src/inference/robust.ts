// A model whose errors come from the sandwich covariance matrix.
import { pivotAt } from "../core/adjustment.ts";
import type { Estimate, Model } from "../core/model.ts";
import { checkKeys, checkModel } from "../core/options.ts";
import { parameterLayout } from "../core/parameters.ts";
import { waldEstimate } from "../fit/estimates.ts";
import { withRefit } from "../fit/refit.ts";
import { fittedDesign } from "../fit/rows.ts";
import { readAdjustment } from "../wasm/adjustment.ts";
import { readSmooths } from "../wasm/smooths.ts";
import { clustersOf, readCluster } from "./clusters.ts";
import type { ClusterColumn, ClusterOptions } from "./clusters.ts";

export function robustModel(model: Model, cluster: ClusterColumn | undefined, purpose: string): Model {
  const design = fittedDesign(model, purpose);
  const { name, codes, count } = clustersOf(design, cluster);
  const adjusted = model.inference === "adjusted";
  let { smooths } = model;
  const parameters = withRefit(model, design, (fit) => {
    const pointer = fit.adjust(adjusted);
    fit.engine.kernels.makeRobust(pointer, fit.engine.writeIndices(codes), count, adjusted);
    smooths = readSmooths(fit, pointer).map(({ pValue }, k) => ({ ...model.smooths[k], pValue }));
    return {
      ...model.parameters,
      covariance: fit.parameters(pointer).covariance,
      scaled: model.parameters.scaled && { ...model.parameters.scaled, covariance: fit.scaled(pointer).covariance },
      ...(adjusted && { adjustment: readAdjustment(fit, pointer) }),
    };
  });
  const layout = parameterLayout(model);
  const retested = (estimates: readonly Estimate[], first: number): Estimate[] =>
    estimates.map((own, column) => {
      const place = first + column;
      const stdError = Math.sqrt(parameters.covariance[place * (layout.size + 1)]);
      const { df } = pivotAt(parameters.adjustment, place);
      return Number.isFinite(own.estimate) ? waldEstimate(own.term, own.estimate, stdError, df) : own;
    });
  return {
    ...model,
    coefficients: retested(model.coefficients, layout.count),
    ...(model.zeroCoefficients && { zeroCoefficients: retested(model.zeroCoefficients, layout.zero) }),
    ...(model.dispersionCoefficients && {
      dispersionCoefficients: retested(model.dispersionCoefficients, layout.dispersion),
    }),
    smooths,
    robust: { ...(name !== undefined && { cluster: name }), clusters: count },
    parameters,
  };
}

/**
 * The same model with cluster-robust standard errors, which stay valid if the variance within clusters is not the model's.
 * Every table, ratio, contrast, joint test and prediction of the result uses them.
 */
export function robust(model: Model, options: ClusterOptions = {}): Model {
  checkModel(model, "robust");
  checkKeys(options, ["cluster", "data"]);
  return robustModel(model, readCluster(model, options, "robust"), "robust");
}
