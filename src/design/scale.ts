import type { VariableState } from "../core/design.ts";
import { CountmixError } from "../core/errors.ts";
import { quote } from "../core/text.ts";
import type { ScaleCall } from "../formula/expression.ts";

/** As in R, a transform learns from every row that has its argument, whatever else the row lacks. */
export function finiteValues(x: Float64Array): Float64Array {
  const finite = new Float64Array(x.length);
  let count = 0;
  for (let i = 0; i < x.length; i++) if (Number.isFinite(x[i])) finite[count++] = x[i];
  return finite.subarray(0, count);
}

/** Summed about the first value, so that a constant column gives that constant exactly. */
export function meanOf(x: Float64Array): number {
  let sum = 0;
  for (let i = 1; i < x.length; i++) sum += x[i] - x[0];
  return x[0] + sum / x.length;
}

export function learnScale(settings: ScaleCall, values: Float64Array): VariableState & { kind: "scale" } {
  const x = finiteValues(values);
  const center = settings.center === true ? meanOf(x) : Number(settings.center);
  let squares = 0;
  for (let i = 0; i < x.length; i++) squares += (x[i] - center) ** 2;
  const scale = settings.scale === true ? Math.sqrt(squares / Math.max(1, x.length - 1)) : Number(settings.scale || 1);
  if (Number.isFinite(center) && scale > 0 && scale < Infinity) return { kind: "scale", center, scale };
  const cause = scale === Infinity ? "its values are too large" : `${quote(settings.x.text)} does not vary`;
  const message = `${quote(settings.text)} cannot be computed, because ${cause}. Leave it out of the formula.`;
  throw new CountmixError("invalid-data", message, { column: settings.x.text });
}
