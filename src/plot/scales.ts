// Scales with their ticks chosen here, so that a margin can be sized for the labels before anything is drawn.
import type { ScaleOptions } from "@observablehq/plot";
import { formatDate } from "../data/dates.ts";
import { MILLISECONDS_A_DAY } from "../data/frame-column.ts";
import { plain, scientific, textWidth } from "./text.ts";

export interface Scale extends ScaleOptions {
  domain: [number, number];
  ticks: number[];
  tickFormat: (value: number) => string;
}

export type Extent = readonly [number, number];

/** The least and the greatest finite value. */
export function extent(...lists: ArrayLike<number>[]): Extent {
  let [low, high] = [Infinity, -Infinity];
  for (const values of lists) {
    for (let i = 0; i < values.length; i++) {
      if (!Number.isFinite(values[i])) continue;
      if (values[i] < low) low = values[i];
      if (values[i] > high) high = values[i];
    }
  }
  return low <= high ? [low, high] : [0, 1];
}

/** Up to `most` whole numbers from 0 to `count - 1`, evenly spaced, with both ends. */
export function evenlySpaced(count: number, most: number): number[] {
  const length = Math.min(count, most);
  return Array.from({ length }, (_, k) => Math.round((k * (count - 1)) / Math.max(length - 1, 1)));
}

/** The indices of the values, from the least value to the greatest. */
export function ranking(values: ArrayLike<number>): Int32Array {
  return new Int32Array(values.length).map((_, i) => i).sort((a, b) => values[a] - values[b]);
}

/** The least of 1, 2, 5, 10, 20 and so on that is at least `size`. */
export function roundStep(size: number): number {
  const power = 10 ** Math.floor(Math.log10(size));
  return power * ([1, 2, 5].find((digit) => digit * power >= size) ?? 10);
}

function linearTicks([low, high]: Extent, most: number, whole = false): number[] {
  const step = Math.max(roundStep((high - low) / most), whole ? 1 : 0);
  const first = Math.ceil(low / step - 1e-9);
  const length = Math.floor(high / step + 1e-9) - first + 1;
  if (length < 3 && !(whole && step === 1)) return linearTicks([low, high], most * 1.2, whole);
  return Array.from({ length }, (_, k) => (first + k) * step);
}

/** About `most` ticks. `whole` keeps them to whole numbers. */
export function linearScale([low, high]: Extent, most: number, whole = false): Scale {
  const spare = high - low > 1e-11 * Math.abs(high) ? 0 : Math.max(1, Math.abs(high) / 10);
  const domain: [number, number] = [low === 0 ? 0 : low - spare, high + spare];
  const ticks = linearTicks(domain, Math.max(most, 3), whole);
  // One notation for the whole axis.
  const large = Math.max(-low, high) >= 1e7;
  const tickFormat = (value: number): string => (large && value !== 0 ? scientific(value, 13) : plain(value, 13));
  return { type: "linear", domain, ticks, tickFormat };
}

const DAYS_A_MONTH = 365.25 / 12;

/** Days since 1970. Ticks that are a month or more apart fall on the first of a month, or of a year. */
function dateScale([low, high]: Extent, most: number): Scale {
  const scale = { ...linearScale([low, high], most, high - low >= 2), tickFormat: formatDate };
  const months = (high - low) / DAYS_A_MONTH / most;
  if (months < 0.5) return scale;
  const step = [1, 2, 3, 6].find((each) => each >= months) ?? 12 * roundStep(Math.max(1, months / 12));
  const first = Math.floor((12 * 1970 + low / DAYS_A_MONTH) / step);
  const ticks = Array.from({ length: most + 3 }, (_, k) => Date.UTC(1970, (first + k) * step - 12 * 1970))
    .map((time) => time / MILLISECONDS_A_DAY)
    .filter((day) => day >= low && day <= high);
  return { ...scale, ticks, tickFormat: (day) => formatDate(day).slice(0, step < 12 ? -3 : -6) };
}

/** An axis for the values of a column. */
export function columnScale(values: readonly number[] | Float64Array, most: number, dates = false): Scale {
  const range = extent(values);
  return dates ? dateScale(range, most) : linearScale(range, most, values.every(Number.isInteger));
}

export function logScale([low, high]: Extent, most: number): Scale {
  if (high / low < 4)
    return { ...linearScale(high > low * 1.000001 ? [low, high] : [low / 2, high * 2], most), type: "log" };
  const [first, last] = [Math.floor(Math.log10(low)), Math.ceil(Math.log10(high))];
  const every = (digits: number[], stride = 1): number[] =>
    Array.from({ length: last - first + 1 }, (_, k) => first + k)
      .flatMap((power) => (power % stride === 0 ? digits.map((digit) => Number(`${digit}e${power}`)) : []))
      .filter((tick) => tick >= low && tick <= high);
  const tickFormat = (value: number): string => plain(value);
  const ticks = [every([1, 2, 5]), every([1, 3])].find(({ length }) => length <= most + 1);
  const domain: [number, number] = [low, high];
  return { type: "log", domain, ticks: ticks ?? every([1], Math.ceil(Math.log10(high / low) / most)), tickFormat };
}

/** A log axis spans at most this ratio. Separation drives some means to 0. */
const LOG_SPAN = 1e7;

/** An axis for counts or means, up to `top`: from 0, or on a log scale from below the least positive value. The rest go to its ends. */
export function amountScale(values: ArrayLike<number>, top: number, most: number, log: boolean, whole = false): Scale {
  if (!log) return linearScale([0, top], most, whole);
  const [least] = extent(
    [top],
    Float64Array.from(values, (value) => (value > 0 ? value : NaN)),
  );
  const room = Array.prototype.includes.call(values, 0) ? 0.6 : 0.9;
  return { ...logScale([Math.max(room * least, top / LOG_SPAN), top], most), clamp: true };
}

/** An axis title. */
export function onScale(label: string, log: boolean): string {
  return log ? `${label} (log scale)` : label;
}

export const ZEROS = "Zeros are drawn at the low end of the log scale.";

/** How many ticks fit along a horizontal axis. */
export function ticksAcross(width: number): number {
  return Math.max(3, Math.min(9, Math.floor(width / 70)));
}

/** The ticks of a horizontal axis, thinned until their labels stand apart. */
export function spacedTicks({ type, domain, ticks, tickFormat }: Scale, pixels: number): number[] {
  const along = type === "log" ? Math.log : (value: number): number => value;
  const perUnit = (pixels - 16) / (along(domain[1]) - along(domain[0]));
  const apart = (a: number, b: number): boolean =>
    (along(b) - along(a)) * perUnit >= (textWidth(tickFormat(a)) + textWidth(tickFormat(b))) / 2 + 4;
  const anchor = Math.max(0, ticks.indexOf(type === "log" ? 1 : 0));
  for (let stride = 1; ; stride++) {
    const kept = ticks.filter((_, k) => (k - anchor) % stride === 0);
    if (kept.every((tick, k) => k === 0 || apart(kept[k - 1], tick))) return kept;
  }
}

/** An axis of rows, the first at the top, each with a label. */
export function rowScale(labels: readonly string[]): Scale {
  const ticks = labels.map((_, row) => row);
  return { type: "linear", domain: [labels.length - 0.5, -0.5], ticks, tickFormat: (row) => labels[row], tickSize: 0 };
}

export function widestLabel({ ticks, tickFormat: format }: Scale): number {
  return Math.ceil(Math.max(0, ...ticks.map((tick) => textWidth(format(tick)))));
}
