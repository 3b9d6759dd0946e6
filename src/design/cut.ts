// cut(): numbers to the intervals that hold them, with R's breaks and labels.
import { CountmixError } from "../core/errors.ts";
import type { FrameColumn } from "../core/frame.ts";
import { quote } from "../core/text.ts";
import type { Cut } from "../formula/expression.ts";
import { finiteValues } from "./scale.ts";

/** R widens the range by one part in this many at each end, so that the extremes fall inside. */
const MARGIN = 1000;
const MOST_DIGITS = 12;

/** Where the breaks of `cut(x, 4)` are kept among the states. Its own text has the levels. */
export const breaksKey = ({ text }: Cut): string => `breaks of ${text}`;

export function evenBreaks({ text, x }: Cut, intervals: number, values: Float64Array): number[] {
  let [least, most] = [Infinity, -Infinity];
  for (const value of finiteValues(values)) [least, most] = [Math.min(least, value), Math.max(most, value)];
  const range = most - least;
  if (!(range > 0 && range < Infinity)) {
    const message = `${quote(text)} cannot be computed, because ${quote(x.text)} does not vary. Leave it out of the formula.`;
    throw new CountmixError("invalid-data", message, { column: x.text });
  }
  const inner = Array.from({ length: intervals - 1 }, (_, k) => least + (k + 1) * (range / intervals));
  return [least - range / MARGIN, ...inner, most + range / MARGIN];
}

/** C's %g, in which R writes a break. An exact half rounds to the even digit. */
function general(value: number, digits: number): string {
  if (!Number.isFinite(value)) return value > 0 ? "Inf" : "-Inf";
  const [exact, exponent] = value.toExponential(20).split("e");
  const kept = exact.indexOf(".") + digits;
  const roundsDown = /[02468]\.?$/.test(exact.slice(0, kept)) && /^50*$/.test(exact.slice(kept));
  const rounded = Number(roundsDown ? `${exact.slice(0, kept)}e${exponent}` : value.toPrecision(digits));
  const [mantissa, power] = rounded.toExponential().split("e");
  if (Number(power) >= -4 && Number(power) < digits) return String(rounded);
  return `${mantissa}e${power[0]}${power.slice(1).padStart(2, "0")}`;
}

/** The label of each interval, with the fewest digits that tell the breaks apart. */
export function intervalLabels(cut: Cut, breaks: readonly number[]): readonly string[] {
  if (cut.labels) return cut.labels;
  const last = breaks.length - 2;
  for (let digits = cut.digits; digits <= Math.max(cut.digits, MOST_DIGITS); digits++) {
    // R pads Inf to the width of -Inf, when it has both.
    const texts = breaks.map((value) =>
      value === Infinity && breaks[0] === -Infinity ? " Inf" : general(value, digits),
    );
    if (new Set(texts).size < texts.length) continue;
    return texts.slice(1).map((upper, k) => {
      const closed = cut.includeLowest && k === (cut.right ? 0 : last);
      return `${cut.right && !closed ? "(" : "["}${texts[k]},${upper}${cut.right || closed ? "]" : ")"}`;
    });
  }
  return breaks.slice(1).map((_, k) => `Range_${k + 1}`);
}

/** A value outside the breaks is missing. */
export function cutColumn(cut: Cut, breaks: readonly number[], x: Float64Array): FrameColumn {
  const last = breaks.length - 1;
  const places = new Int32Array(x.length).map((_, row) => {
    const value = x[row];
    if (!(value >= breaks[0] && value <= breaks[last])) return -1;
    if (value === breaks[cut.right ? 0 : last] && !cut.includeLowest) return -1;
    let [low, high] = [0, last];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if (value > breaks[middle] || (!cut.right && value === breaks[middle])) low = middle;
      else high = middle;
    }
    return low;
  });
  if (cut.labels === false) return { kind: "numeric", values: Float64Array.from(places, (k) => (k < 0 ? NaN : k + 1)) };
  // Intervals that share a label are one level.
  const labels = intervalLabels(cut, breaks);
  const levels = [...new Set(labels)];
  const byPlace = labels.map((label) => levels.indexOf(label));
  return {
    kind: "categorical",
    codes: places.map((k) => byPlace[k] ?? -1),
    levels,
    logical: false,
    origin: "declared",
  };
}
