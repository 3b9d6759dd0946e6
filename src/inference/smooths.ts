// A model's smooths as curves.
import type { Design, DesignColumn } from "../core/design.ts";
import type { Model, Smooth } from "../core/model.ts";
import { parameterLayout } from "../core/parameters.ts";
import { partOf } from "../core/parts.ts";
import { codeSpec } from "../design/coding.ts";
import { Evaluator, nameOf } from "../design/evaluate.ts";
import { smoothColumns } from "../design/smooth.ts";
import { fittedDesign } from "../fit/rows.ts";
import type { Variable } from "../formula/expression.ts";
import { dot, uncertainty } from "./linear.ts";
import { waldInference } from "./wald.ts";
import type { WaldTest } from "./wald.ts";

export interface SmoothCurve extends Smooth {
  /** What it is a curve in. */
  readonly variable: string;
  /** The numeric variable that it multiplies, if any. */
  readonly times?: string;
  /** The first knot and the last. */
  readonly range: readonly number[];
  /** Its part of the linear predictor at even steps over that range, or over the part where its level has rows. */
  points(steps: number, level: number): (WaldTest & { readonly x: number })[];
  /** Its variable in each row of the fitted design, and NaN in the rows of other levels. */
  places(): Float64Array;
}

/** A variable by design row: NaN where a given column of its smooth is 0. */
function placesOf(model: Model, design: Design, { expression }: Variable, column?: DesignColumn): Float64Array {
  const x = new Evaluator(model.frame!, new Map(model.spec.variables)).numbers(expression);
  const used = new Uint8Array(design.rows).fill(Number(!column));
  column?.values.forEach((value, k) => (used[column.rows?.[k] ?? k] = Number(value !== 0)));
  return Float64Array.from(used, (own, row) => (own ? x[design.kept?.[row] ?? row] : NaN));
}

function reachOf(places: Float64Array): number[] {
  let [low, high] = [Infinity, -Infinity];
  for (const x of places) if (!Number.isNaN(x)) [low, high] = [Math.min(low, x), Math.max(high, x)];
  return [low, high];
}

/** In the order of `Model.smooths`. */
export function smoothCurves(model: Model): SmoothCurve[] {
  const layout = parameterLayout(model);
  const { values } = model.parameters;
  const design = model.frame && fittedDesign(model, "plotSmooths");
  let count = 0;
  return codeSpec(model.spec).parts.flatMap(({ name, names, smooths }) => {
    let next = layout[name] + names.length;
    return smooths.flatMap(({ curves, variables: [own, by], constant, state, basis }) =>
      curves.map((): SmoothCurve => {
        const first = (next += own.width) - own.width;
        const range = [state.knots[0], state.knots.at(-1)!];
        const column = by?.levels && design && partOf(design, name)!.columns[first - layout[name]];
        const places = (): Float64Array => placesOf(model, design!, own.variable, column);
        const points: SmoothCurve["points"] = (steps, level) => {
          const reach = column ? reachOf(places()) : range;
          const [low, high] = reach[0] < reach[1] && !basis.cyclic ? reach : range;
          const xs = new Float64Array(steps + 1).map((_, k) => low + ((high - low) * k) / steps);
          const columns = smoothColumns(state, basis, xs);
          return Array.from(xs, (x, k) => {
            const gradient = new Float64Array(values.length);
            gradient.set([...(constant ? [1] : []), ...columns.map((each) => each[k])], first);
            const { variance, df } = uncertainty(model, gradient);
            return {
              x,
              ...waldInference({ estimate: dot(gradient, values), stdError: Math.sqrt(variance), df }, level),
            };
          });
        };
        const times = by && !by.levels ? by.variable.text : undefined;
        return { ...model.smooths[count++], variable: nameOf(own.variable.expression), times, range, points, places };
      }),
    );
  });
}
