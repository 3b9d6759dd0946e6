// The plots of a diagnosis: what was observed, within what the replicates gave.
import { areaY, dot, gridY, line, rect, ruleY } from "@observablehq/plot";
import { invalidOption } from "../core/options.ts";
import { grouped } from "../core/text.ts";
import type { Diagnosis, Envelope, Frequencies } from "../diagnostics/types.ts";
import { BLUE, drawFigure, ORANGE, panelHeight, readWidth } from "./figure.ts";
import type { PlotOptions } from "./figure.ts";
import { extent, linearScale, roundStep, ticksAcross } from "./scales.ts";
import type { Scale } from "./scales.ts";
import { plain, textWidth } from "./text.ts";

const BAND = 0.16;
const POINTWISE = "The envelope holds at each place alone, so a few may fall outside it by chance.";

export function checkDiagnosis(name: string, diagnosis: Diagnosis): Diagnosis {
  if (Array.isArray(diagnosis?.checks) && diagnosis.frequencies && diagnosis.quantiles) return diagnosis;
  throw invalidOption(name, "the awaited result of diagnose(model)", diagnosis);
}

/** How many rows the diagnosed model was fitted to. */
function rowsOf({ frequencies }: Diagnosis): number {
  return frequencies.observed.reduce((sum, count) => sum + count);
}

function placesOf({ observed, expected, low, high }: Envelope) {
  return Array.from(observed, (value, k) => ({
    k,
    observed: value,
    expected: expected[k],
    low: low[k],
    high: high[k],
    outside: value < low[k] || value > high[k],
  }));
}

/** Bins stand at equal steps whatever their widths. The last always gets a label. */
function binScale({ from, to }: Frequencies, last: number, width: number): Scale {
  const tickFormat = (k: number): string => `${plain(from[k], 12)}${to[k] === Infinity ? "+" : ""}`;
  const room = ((textWidth(tickFormat(last)) + 10) * (last + 1)) / (width - 70);
  const step = Math.max(1, roundStep(room));
  const ticks = Array.from(from, (_, k) => k).filter((k) => k === last || (k % step === 0 && last - k >= room));
  return { type: "linear", domain: [-0.6, last + 0.6], ticks, tickFormat };
}

/** A hanging rootogram: how often each count occurs, against how often it does in counts simulated from the fit. */
export function plotRootogram(diagnosis: Diagnosis, options: PlotOptions = {}): SVGSVGElement {
  const width = readWidth(options);
  const { frequencies, replicates } = checkDiagnosis("The first argument", diagnosis);
  // Past the trials of a binomial model, no count is possible.
  const last = Math.max(
    0,
    frequencies.expected.findLastIndex((expected, k) => expected + frequencies.observed[k] > 0),
  );
  const bars = placesOf(frequencies)
    .slice(0, last + 1)
    .map(({ k, observed, expected, low, high, outside }) => {
      const top = Math.sqrt(expected);
      const [end, least, most] = [observed, high, low].map((frequency) => top - Math.sqrt(frequency));
      return { k, top, end, least, most, outside };
    });
  const y = linearScale(
    extent(
      [0],
      bars.flatMap(({ top, end, least }) => [top, end, least]),
    ),
    6,
  );
  const span = (half: number) => ({ x1: ({ k }: { k: number }) => k - half, x2: ({ k }: { k: number }) => k + half });
  const pooled = frequencies.from.some((from, k) => frequencies.to[k] > from && frequencies.to[k] < Infinity);
  const barsOf = (outside: boolean, fill: string) =>
    rect(
      bars.filter((bar) => bar.outside === outside),
      { ...span(0.36), y1: "end", y2: "top", fill, fillOpacity: 0.75 },
    );
  return drawFigure(
    {
      title: "Hanging rootogram",
      scope: "Marginal: any random effects are drawn anew for each simulation.",
      xLabel: pooled ? "Count (the least in each bar)" : "Count",
      yLabel: "Square root of frequency",
      panels: [
        {
          height: panelHeight(width),
          x: binScale(frequencies, last, width),
          y: { ...y, inset: 4 },
          marks: [
            gridY(y.ticks),
            barsOf(false, BLUE),
            barsOf(true, ORANGE),
            rect(bars, {
              ...span(0.5),
              y1: "least",
              y2: "most",
              fill: "currentColor",
              fillOpacity: BAND,
              shapeRendering: "crispEdges",
            }),
            ruleY([0]),
            line(bars, { x: "k", y: "top" }),
            dot(bars, { x: "k", y: "top", fill: "currentColor", r: bars.length * 12 > width ? 1.5 : 2.5 }),
            // A count that never occurs has no bar to colour.
            dot(
              bars.filter(({ outside, top, end }) => outside && end === top),
              { x: "k", y: "top", fill: ORANGE, r: 3 },
            ),
          ],
        },
      ],
      keys: [
        { label: "Expected", shape: "line", colour: "currentColor" },
        { label: "Observed", shape: "box", colour: BLUE, opacity: 0.75 },
        { label: "Ends outside the envelope", shape: "box", colour: ORANGE, opacity: 0.75 },
        { label: `95% of ${grouped(replicates)} simulations`, shape: "box", colour: "currentColor", opacity: BAND },
      ],
      notes: [
        "Each bar hangs from the expected value. One that ends below 0 is a count more common than the model expects.",
        pooled && "Some bars pool several counts.",
        POINTWISE,
      ],
    },
    options,
    width,
  );
}

/** The quantile residuals against normal quantiles, within the envelope that refits of simulated counts give. */
export function plotQQ(diagnosis: Diagnosis, options: PlotOptions = {}): SVGSVGElement {
  const width = readWidth(options);
  const { quantiles, replicates, failed } = checkDiagnosis("The first argument", diagnosis);
  const rows = rowsOf(diagnosis);
  const points = placesOf(quantiles).map((place) => ({ ...place, x: quantiles.theoretical[place.k] }));
  const y = linearScale(extent(quantiles.observed, quantiles.low, quantiles.high), 6);
  const dots = (outside: boolean, fill: string) =>
    dot(
      points.filter((point) => point.outside === outside),
      { x: "x", y: "observed", fill, r: 2.3 },
    );
  return drawFigure(
    {
      title: "QQ plot of the residuals",
      scope: "Conditional on any fitted random effects.",
      xLabel: "Normal quantile",
      yLabel: "Quantile residual",
      panels: [
        {
          height: panelHeight(width),
          x: { ...linearScale(extent(quantiles.theoretical), ticksAcross(width)), inset: 8 },
          y: { ...y, inset: 6 },
          marks: [
            gridY(y.ticks),
            areaY(points, { x: "x", y1: "low", y2: "high", fill: "currentColor", fillOpacity: BAND }),
            line(points, { x: "x", y: "expected", strokeWidth: 1 }),
            dots(false, BLUE),
            dots(true, ORANGE),
          ],
        },
      ],
      keys: [
        { label: "Expected", shape: "line", colour: "currentColor" },
        { label: "Observed", shape: "dot", colour: BLUE },
        { label: "Outside the envelope", shape: "dot", colour: ORANGE },
        { label: `95% of ${grouped(replicates - failed)} refits`, shape: "box", colour: "currentColor", opacity: BAND },
      ],
      notes: [
        "Points steeper than the line mean more spread than the model expects.",
        points.length < rows &&
          `${points.length} of the ${grouped(rows)} ordered residuals are drawn, with both extremes.`,
        POINTWISE,
      ],
    },
    options,
    width,
  );
}
