// One term's effect on many responses, against the evidence for it.
import { dot, gridY, ruleX, ruleY, text } from "@observablehq/plot";
import { CountmixError } from "../core/errors.ts";
import { checkChoice, checkFraction, invalidOption } from "../core/options.ts";
import { grouped } from "../core/text.ts";
import type { ManyFits, ResponseEstimate } from "../fit/many/result.ts";
import { BLUE, COLOURS, drawFigure, GUIDE, ORANGE, panelHeight, readWidth } from "./figure.ts";
import type { PlotOptions } from "./figure.ts";
import { extent, linearScale, logScale, ticksAcross } from "./scales.ts";
import { brief, LINE_HEIGHT, percent, shorten, textWidth } from "./text.ts";
import { wordsOf } from "./words.ts";

export interface VolcanoPlotOptions extends PlotOptions {
  /** By default the first after the intercept. */
  term?: string;
  /** The false discovery rate at which responses are marked; 0.05 by default. */
  alpha?: number;
}

const GREY = COLOURS[5];
const MOST_NAMED = 10;
/** About what the axis takes of the width, in pixels. */
const MARGIN = 70;
/** Past exp of this, a log scale has no ticks worth reading. */
const LARGEST_EFFECT = 30;

const effectOf = ({ estimate }: ResponseEstimate): number =>
  Math.max(-LARGEST_EFFECT, Math.min(estimate, LARGEST_EFFECT));
const ratioOf = (row: ResponseEstimate): number => Math.exp(effectOf(row));
const evidenceOf = ({ pValue }: ResponseEstimate): number => -Math.log10(Math.max(pValue, Number.MIN_VALUE));

/** The ratio for one term of `fitMany`, against -log10 of its p-value. */
export function plotVolcano(result: Pick<ManyFits, "rows">, options: VolcanoPlotOptions = {}): SVGSVGElement {
  const width = readWidth(options, ["term", "alpha"]);
  if (!result?.rows?.[0] || !("adjustedPValue" in result.rows[0]))
    throw invalidOption("The first argument", "the awaited result of fitMany", result);
  const terms = [...new Set(result.rows.map(({ term }) => term))];
  const term = checkChoice("term", options.term ?? terms.find((name) => name !== "(Intercept)") ?? terms[0], terms);
  const alpha = checkFraction("alpha", options.alpha ?? 0.05);
  const words = wordsOf(options);
  const all = result.rows.filter((row) => row.term === term);
  const rows = all
    .filter(({ estimate, pValue }) => Number.isFinite(estimate + pValue))
    .sort((a, b) => a.pValue - b.pValue);
  if (rows.length === 0)
    throw new CountmixError("not-estimable", "No response has an estimate and a test of that term.");
  const found = rows.filter(({ adjustedPValue }) => adjustedPValue < alpha);
  const reach = 1.1 * rows.reduce((most, row) => Math.max(most, Math.abs(effectOf(row))), 0.01);
  const x = logScale([Math.exp(-reach), Math.exp(reach)], ticksAcross(width));
  const y = linearScale(extent([0, 1.08 * evidenceOf(rows[0])]), 6);
  const height = Math.round(1.25 * panelHeight(width));
  const place = { x: ratioOf, y: evidenceOf };

  // Names point inwards, and one that would touch an earlier one is left out.
  const nameOf = ({ response }: ResponseEstimate): string => shorten(words.name(response), width / 4);
  const named: ResponseEstimate[] = [];
  const across = (width - MARGIN) / Math.log(x.domain[1] / x.domain[0]);
  const touch = (a: ResponseEstimate, b: ResponseEstimate): boolean =>
    (Math.abs(evidenceOf(a) - evidenceOf(b)) * height) / y.domain[1] < LINE_HEIGHT &&
    Math.abs(effectOf(a) - effectOf(b)) * across < textWidth(nameOf(a)) + textWidth(nameOf(b));
  for (const row of found.slice(0, MOST_NAMED)) if (!named.some((other) => touch(row, other))) named.push(row);

  const sides = [
    { sign: -1, colour: BLUE, label: "Lower", textAnchor: "start" as const },
    { sign: 1, colour: ORANGE, label: "Higher", textAnchor: "end" as const },
  ].map((side) => ({ ...side, own: found.filter(({ estimate }) => Math.sign(estimate) === side.sign) }));
  return drawFigure(
    {
      title: `The effect of ${brief(words.name(term))} on ${grouped(all.length)} responses`,
      scope: "Conditional: with the random effects held fixed.",
      xLabel: "Ratio, exp(coefficient), on a log scale",
      yLabel: "−log10 of the p-value",
      panels: [
        {
          height,
          x,
          y,
          marks: [
            gridY(y.ticks),
            ruleX([1], GUIDE),
            ruleY(found.slice(-1).map(evidenceOf), GUIDE),
            dot(rows.slice(found.length), { ...place, fill: GREY, fillOpacity: 0.45, r: 2 }),
            ...sides.flatMap(({ own, sign, colour, textAnchor }) => [
              dot(own, { ...place, fill: colour, fillOpacity: 0.8, r: 2.5 }),
              text(
                named.filter((row) => own.includes(row)),
                { ...place, text: nameOf, textAnchor, dx: -5 * sign, dy: -5 },
              ),
            ]),
          ],
        },
      ],
      keys: [
        ...sides.map(({ label, own, colour }) => ({ label: `${label} (${grouped(own.length)})`, colour })),
        { label: `No discovery (${grouped(rows.length - found.length)})`, colour: GREY },
      ].map((key) => ({ ...key, shape: "dot" })),
      notes: [
        `Discoveries are at a false discovery rate of ${percent(alpha)}.`,
        rows.length < all.length && `Not shown, for want of a finite estimate: ${grouped(all.length - rows.length)}.`,
      ],
    },
    options,
    width,
  );
}
