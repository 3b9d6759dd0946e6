// The search for the fewest groups that reach a power.
import { CountmixError } from "../core/errors.ts";
import { grouped } from "../core/text.ts";
import { normalQuantile } from "../wasm/distributions.ts";
import type { Power } from "./power.ts";

export interface SampleSize {
  readonly seed: number;
  readonly target: number;
  /** A multiple of `step` whose estimated power reaches the target, while that of one step fewer does not. */
  readonly groups: number;
  /** The 95% range of `groups` that the Monte Carlo error of its power leaves. */
  readonly confLow: number;
  readonly confHigh: number;
  readonly step: number;
  /** The result at `groups`. */
  readonly reached: Power;
  /** Every size that was tried, in rising order. */
  readonly points: readonly Power[];
}

/** Fewer groups than this leave next to nothing to estimate a variance from. */
const FEWEST = 4;
const FIRST_TRY = 24;

/** How many times the groups a power needs to become the target, if the statistic grows as the root of their number. */
function growth(power: number, target: number, alpha: number): number {
  const critical = -normalQuantile(alpha / 2);
  const ratio = (critical + normalQuantile(target)) / Math.max(critical + normalQuantile(power), 0);
  return ratio * ratio;
}

export async function searchGroups(
  powerAt: (groups: number) => Promise<Power>,
  target: number,
  step: number,
  most: number,
): Promise<SampleSize> {
  const points: Power[] = [];
  // In steps: the most that is known to fall short, and the fewest known to suffice.
  let short = Math.ceil(FEWEST / step) - 1;
  let enough = Infinity;
  const last = Math.floor(most / step);
  for (let next = Math.min(Math.ceil(FIRST_TRY / step), last); enough - short > 1;) {
    const point = await powerAt(next * step);
    points.push(point);
    if (point.power >= target) enough = next;
    else short = next;
    if (short >= last) {
      const message = `The power is only ${point.power} with ${grouped(point.groups)} groups. Set maxGroups higher, or plan for a larger effect or more exposure.`;
      throw new CountmixError("not-estimable", message, { option: "maxGroups" });
    }
    // Aiming a little past the target brackets it closely, and leaves few halvings.
    const aim = next * growth(point.power, target, point.alpha) * (enough === Infinity ? 1.05 : 0.95);
    const guess = Math.round(Math.min(Math.max(aim, next / 2), 4 * next, last));
    const bracketed = points.some(({ power }) => power < target) && enough < Infinity;
    next = bracketed ? Math.floor((short + enough) / 2) : Math.min(Math.max(guess, short + 1), enough - 1);
  }
  const groups = enough * step;
  const reached = points.find((point) => point.groups === groups)!;
  const bound = (power: number): number => Math.ceil((groups * growth(power, target, reached.alpha)) / step) * step;
  return {
    seed: reached.seed,
    target,
    groups,
    confLow: Math.min(groups, Math.max(bound(reached.confHigh), step)),
    confHigh: Math.max(groups, bound(reached.confLow)),
    step,
    reached,
    points: points.sort((a, b) => a.groups - b.groups),
  };
}
