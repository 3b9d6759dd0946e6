// The parameters that people read, from the numbers of a refit.
import type { Design, LinearPart } from "../core/design.ts";
import type { Estimate, Model } from "../core/model.ts";
import { triangleIndex } from "../core/arrays.ts";
import { partOf } from "../core/parts.ts";
import { ordinaryColumns, smoothsOf } from "../core/smooths.ts";
import { componentOf, shapeOf } from "../fit/components.ts";
import { unboundedEstimate } from "../fit/estimates.ts";
import { isShape, listParameters } from "../inference/parameters.ts";
import type { Parameter } from "../inference/parameters.ts";
import { portable } from "../wasm/elementary.ts";

function unknownEstimates(part: LinearPart): Estimate[] {
  return ordinaryColumns(part).map(({ name }) => unboundedEstimate(name, NaN));
}

/** The parameters that a fit of this design will have, with no estimates yet. */
export function designParameters(model: Model, design: Design): Parameter[] {
  const [zero, dispersion] = [partOf(design, "zero"), partOf(design, "dispersion")];
  const single = dispersion?.columns.length === 1 && dispersion.columns[0].name === "(Intercept)" && !dispersion.offset;
  return listParameters({
    ...model,
    family: design.family,
    link: design.link,
    coefficients: unknownEstimates(design.parts[0]),
    zeroCoefficients: zero && unknownEstimates(zero),
    spec: { ...model.spec, dispersion: undefined },
    dispersion: single ? NaN : undefined,
    dispersionCoefficients: dispersion && !single ? unknownEstimates(dispersion) : undefined,
    smooths: smoothsOf(design),
    varianceComponents: design.random.map((term) => componentOf(term, [])),
  });
}

/** `values` holds a refit's parameters from `first` on. A correlation or range of an effect that does not vary is NaN. */
export function valueOf(parameter: Parameter, values: Float64Array, first: number): number {
  const { kind, place, address } = parameter;
  const value = values[first + place];
  if (isShape(parameter)) return values[first + place - 1] > 0 ? shapeOf(kind, value) : NaN;
  if (kind !== "correlation")
    return kind === "sd" ? Math.sqrt(value) : kind === "dispersion" ? portable("exp", value) : value;
  const [, a, b] = address;
  const start = first + place - triangleIndex(a, b);
  const correlation = value / Math.sqrt(values[start + triangleIndex(a, a)] * values[start + triangleIndex(b, b)]);
  return Math.max(-1, Math.min(1, correlation));
}
