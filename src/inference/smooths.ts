// A model's smooths as curves.
import type { Model, Smooth } from "../core/model.ts";
import { parameterLayout } from "../core/parameters.ts";
import { codeSpec } from "../design/coding.ts";
import { nameOf } from "../design/evaluate.ts";
import { smoothColumns } from "../design/smooth.ts";
import { dot, uncertainty } from "./linear.ts";
import { waldInference } from "./wald.ts";
import type { WaldTest } from "./wald.ts";

export interface SmoothCurve extends Smooth {
  /** What it is a curve in. */
  readonly variable: string;
  /** The numeric variable that it multiplies, if any. */
  readonly times?: string;
  /** Its part of the linear predictor at even steps, from the first knot to the last. */
  points(steps: number, level: number): (WaldTest & { readonly x: number })[];
}

/** In the order of `Model.smooths`. */
export function smoothCurves(model: Model): SmoothCurve[] {
  const layout = parameterLayout(model);
  const { values } = model.parameters;
  let count = 0;
  return codeSpec(model.spec).parts.flatMap(({ name, names, smooths }) => {
    let next = layout[name] + names.length;
    return smooths.flatMap(({ curves, variables: [own, by], constant, state, basis }) =>
      curves.map((): SmoothCurve => {
        const first = (next += own.width) - own.width;
        const [low, high] = [state.knots[0], state.knots.at(-1)!];
        const points: SmoothCurve["points"] = (steps, level) => {
          const xs = new Float64Array(steps + 1).map((_, k) => low + ((high - low) * k) / steps);
          const columns = smoothColumns(state, basis, xs);
          return Array.from(xs, (x, k) => {
            const gradient = new Float64Array(values.length);
            gradient.set([...(constant ? [1] : []), ...columns.map((column) => column[k])], first);
            const { variance, df } = uncertainty(model, gradient);
            return {
              x,
              ...waldInference({ estimate: dot(gradient, values), stdError: Math.sqrt(variance), df }, level),
            };
          });
        };
        const times = by && !by.levels ? by.variable.text : undefined;
        return { ...model.smooths[count++], variable: nameOf(own.variable.expression), times, points };
      }),
    );
  });
}
