// A power curve in words and figures.
import type { Power, ReplicateProgress } from "countmix";
import { fixed, percent } from "../ui/format.ts";
import { table } from "../ui/table.ts";

export type Point = Power & ReplicateProgress;

/** Where the curve reaches the target, by a straight line between the sizes on either side. */
export function conclusion(points: readonly Point[], target: number): string {
  const aim = `${Number((100 * target).toPrecision(6))}% power`;
  const reached = points.findIndex(({ power }) => power >= target);
  if (reached < 0) return `Even ${fixed(points.at(-1)!.groups)} subjects do not give ${aim}`;
  if (reached === 0) return `${fixed(points[0].groups)} subjects already give ${aim}`;
  const [below, above] = [points[reached - 1], points[reached]];
  const share = (target - below.power) / (above.power - below.power);
  return `About ${fixed(Math.ceil(below.groups + share * (above.groups - below.groups)))} subjects give ${aim}`;
}

export function pointTable(points: readonly Point[]): HTMLElement {
  return table("Power by size", points, [
    { heading: "Subjects", cell: ({ groups }) => fixed(groups) },
    { heading: "Power", numeric: true, cell: ({ power }) => percent(power) },
    {
      heading: "95% interval",
      numeric: true,
      cell: ({ confLow, confHigh }) => `${percent(confLow)} to ${percent(confHigh)}`,
    },
    { heading: "Replicates", minor: true, numeric: true, cell: ({ completed }) => fixed(completed) },
    { heading: "Failed", numeric: true, cell: ({ failed }) => fixed(failed) },
    { heading: "Singular", numeric: true, cell: ({ singular }) => fixed(singular) },
  ]);
}
