// The groups that move the coefficients most.
import { dot, gridX, ruleX, ruleY } from "@observablehq/plot";
import { CountmixError } from "../core/errors.ts";
import { checkChoice } from "../core/options.ts";
import { grouped } from "../core/text.ts";
import type { Diagnosis, Influence } from "../diagnostics/types.ts";
import { formatFixed } from "../report/format.ts";
import { checkDiagnosis } from "./envelopes.ts";
import { BLUE, drawFigure, readWidth } from "./figure.ts";
import type { GroupPlotOptions } from "./figure.ts";
import { extent, linearScale, rowScale, ticksAcross } from "./scales.ts";
import { brief, shorten } from "./text.ts";
import { wordsOf } from "./words.ts";

const MOST_LEVELS = 12;

export function isMeasured({ levels, terms }: Influence): boolean {
  return levels.length > 0 && terms.length > 0;
}

/** Cook's distance of the most influential levels of one grouping factor: by default, the first in the diagnosis. */
export function plotInfluence(diagnosis: Diagnosis, options: GroupPlotOptions = {}): SVGSVGElement {
  const width = readWidth(options, ["group"]);
  const words = wordsOf(options);
  const known = checkDiagnosis("The first argument", diagnosis).influence.filter(isMeasured);
  if (known.length === 0) throw new CountmixError("not-estimable", "The diagnosis found no influence to plot.");
  const groups = known.map(({ group }) => group);
  const { group, count, terms, levels } =
    known[groups.indexOf(checkChoice("group", options.group ?? groups[0], groups))];
  const named = options.labels !== false;
  const rows = levels.slice(0, MOST_LEVELS);
  const x = linearScale(
    extent(
      [0],
      rows.map(({ distance }) => distance),
    ),
    ticksAcross(width),
  );
  const place = {
    x: ({ distance }: (typeof rows)[0]) => Math.min(distance, x.domain[1]),
    y: (_: unknown, row: number) => row,
  };
  const sizes = rows[0].changes.map((change) => Math.abs(change) || 0);
  const largest = Math.max(...sizes);
  return drawFigure(
    {
      title: `Influence of each ${brief(words.name(group))}`,
      scope: "How far the coefficients of the marginal fit move when one is left out.",
      xLabel: "Cook's distance",
      yLabel: named ? words.name(group) : "Rank",
      panels: [
        {
          height: Math.max(90, rows.length * 15),
          x: { ...x, insetRight: 6 },
          y: rowScale(
            rows.map(({ level }, rank) => (named ? shorten(words.level(group, level), width * 0.33) : `${rank + 1}`)),
          ),
          marks: [
            gridX(x.ticks),
            ruleX([0]),
            ruleY(rows, { ...place, stroke: BLUE, strokeWidth: 1.5 }),
            dot(rows, { ...place, fill: BLUE, r: 3.5 }),
          ],
        },
      ],
      notes: [
        rows.length < count && `The ${rows.length} most influential of ${grouped(count)} are shown.`,
        largest >= 0.01 &&
          `The first moves ${brief(words.name(terms[sizes.indexOf(largest)]))} most, by ${formatFixed(largest, 2)} standard errors.`,
      ],
    },
    options,
    width,
  );
}
