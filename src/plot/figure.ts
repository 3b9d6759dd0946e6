// What every plot shares: one SVG that holds its title, scope, panels, axis labels, key and notes.
import { axisX, axisY, plot } from "@observablehq/plot";
import type { Markish } from "@observablehq/plot";
import { checkKeys, invalidOption } from "../core/options.ts";
import { drawingDocument, svgElement } from "./dom.ts";
import type { Attributes } from "./dom.ts";
import { spacedTicks, widestLabel } from "./scales.ts";
import type { Scale } from "./scales.ts";
import { FONT_SIZE, legible, LINE_HEIGHT, shorten, textWidth, wrap } from "./text.ts";

export interface PlotOptions {
  /** In pixels, from 240 to 4,000; by default 640. The text is laid out for this width. */
  width?: number;
  /** In place of the plot's own title. `""` leaves it out. */
  title?: string;
  /** In place of the titles of the axes. */
  xLabel?: string;
  yLabel?: string;
  /** Your words for columns, terms and levels, as in `modelTable`. Or `false`, to leave the groups' labels out. */
  labels?: boolean | Readonly<Record<string, string>>;
  /** CSS colours, in place of blue, orange, green and so on. */
  colours?: readonly string[];
  /** `false` leaves out the scope and the notes, for a figure that gets a caption of its own. */
  caption?: boolean;
}

export interface LogPlotOptions extends PlotOptions {
  /** Whether the axis of counts, means or ratios is logarithmic. */
  log?: boolean;
}

export interface GroupPlotOptions extends PlotOptions {
  /** The grouping factor. */
  group?: string;
}

/** Okabe and Ito's hues, which stay apart under colour blindness, at a lightness that shows on white and on black. */
export const COLOURS = ["#2b83c9", "#d9640a", "#0f9d76", "#c4659f", "#a98a00", "#858585"] as const;
export const [BLUE, ORANGE] = COLOURS;
/** So that series also differ in print. */
export const DASHES = [undefined, "7 3", "2 3", "9 3 2 3", "4 4", "12 3"] as const;
/** The style of a line that marks no effect, or a target. */
export const GUIDE = { stroke: "currentColor", strokeOpacity: 0.55, strokeDasharray: "4 3" } as const;

export interface Key {
  readonly label: string;
  readonly shape: "line" | "dot" | "box";
  readonly colour: string;
  readonly opacity?: number;
  readonly dash?: string;
}

export interface Panel {
  readonly heading?: string;
  /** Of the area inside the axes. */
  readonly height: number;
  readonly x: Scale;
  readonly y: Scale;
  readonly marks: Markish[];
  readonly marginRight?: number;
}

export interface Figure {
  readonly title: string;
  /** What is done with the random effects. */
  readonly scope: string;
  readonly xLabel: string;
  readonly yLabel?: string;
  readonly panels: readonly Panel[];
  /** How many panels stand side by side. */
  readonly columns?: number;
  readonly keys?: readonly Key[];
  readonly notes?: readonly (string | false | undefined)[];
}

/** A name, a hex code or a function of plain arguments. Never `url()`, which would make the figure load something. */
const COLOUR = /^(#[\da-f]{3,8}|[a-z]+|(rgba?|hsla?|hwb|(ok)?l(ab|ch)|var)\([\w\s.,%/-]+\))$/i;

const GAP = 10;
/** How much wider bold text is. */
const BOLD = 1.14;
const MUTED = { "fill-opacity": 0.75 };

/** Checks the names of all options, and gives the width. */
export function readWidth(options: PlotOptions, others: readonly string[] = []): number {
  checkKeys(options, ["width", "title", "xLabel", "yLabel", "labels", "colours", "caption", ...others]);
  const { width = 640, labels = true, colours = [] } = options;
  for (const key of ["title", "xLabel", "yLabel"] as const)
    if (typeof (options[key] ?? "") !== "string") throw invalidOption(key, "a string", options[key]);
  const isText = (value: unknown): value is string => typeof value === "string";
  if (typeof labels !== "boolean" && !(labels && typeof labels === "object" && Object.values(labels).every(isText)))
    throw invalidOption("labels", 'false, or an object of texts, such as { age: "Age (years)" }', labels);
  if (!Array.isArray(colours) || !colours.every((colour) => isText(colour) && COLOUR.test(colour)))
    throw invalidOption("colours", 'an array of CSS colours, such as ["black", "#888"]', colours);
  if (typeof width === "number" && width >= 240 && width <= 4000) return Math.floor(width);
  throw invalidOption("width", "a number of pixels from 240 to 4,000", width);
}

export function readFlag(option: string, value: unknown, usual = false): boolean {
  if (value === undefined || typeof value === "boolean") return value ?? usual;
  throw invalidOption(option, "true or false", value);
}

/** The usual height of a single panel. */
export function panelHeight(width: number): number {
  return Math.round(Math.max(180, Math.min(300, width * 0.4)));
}

/** Stacks things from the top down. */
class Sheet {
  readonly children: SVGElement[] = [];
  top = 0;

  write(lines: readonly string[], x: number, attributes: Attributes = {}, height = LINE_HEIGHT): void {
    for (const line of lines) {
      this.top += height;
      this.children.push(svgElement("text", { x, y: this.top - 4, ...attributes }, line));
    }
  }

  place(left: number, top: number, attributes: Attributes, children: Iterable<Node>): void {
    this.children.push(svgElement("g", { transform: `translate(${left},${top})`, ...attributes }, ...children));
  }
}

function swatch({ shape, colour, opacity, dash }: Key): SVGElement {
  if (shape === "dot") return svgElement("circle", { cx: 10, cy: 8, r: 3.5, fill: colour, opacity });
  if (shape === "box") return svgElement("rect", { x: 2, y: 3, width: 16, height: 10, fill: colour, opacity });
  return svgElement("path", { d: "M0,8h20", stroke: colour, "stroke-width": 2, "stroke-dasharray": dash, opacity });
}

function addKeys(sheet: Sheet, keys: readonly Key[], width: number): void {
  let [left, top] = [0, sheet.top];
  for (const key of keys) {
    const lines = wrap(key.label, width - 26, 3);
    const needed = 26 + Math.max(...lines.map(textWidth));
    if (left + needed > width) [left, top] = [0, sheet.top];
    sheet.place(left, top, {}, [swatch(key)]);
    sheet.top = top;
    sheet.write(lines, left + 26);
    left = lines.length > 1 ? width : Math.round(left + needed + 12);
  }
}

/** Plot's marks and axes, without its style sheet, which a Content-Security-Policy may forbid. */
function drawPanel({ height, x, y, marks, marginRight }: Panel, width: number, marginLeft: number): Element[] {
  const right = marginRight ?? Math.max(8, widestLabel(x) / 2);
  // As `text`, since Plot would leave some ticks of a log scale without their labels.
  const axis = axisX(spacedTicks(x, width - marginLeft - right), { text: x.tickFormat, label: null, tickSize: 4 });
  const upright = axisY(y.ticks, {
    text: y.tickFormat,
    label: null,
    tickSize: y.tickSize ?? 4,
    tickPadding: y.tickPadding,
  });
  const drawn = plot({
    document: drawingDocument(),
    width,
    height: height + 30,
    marginTop: 8,
    marginBottom: 22,
    marginLeft,
    marginRight: right,
    x,
    y,
    marks: [axis, upright, ...marks],
  });
  return [...drawn.children].filter(({ localName }) => localName !== "style");
}

function addPanels(sheet: Sheet, { panels, columns = 1, xLabel, yLabel = "" }: Figure, width: number): void {
  const tall = panels.reduce((sum, { height }, k) => sum + (k % columns === 0 ? height + 30 : 0), 0);
  const upright = wrap(yLabel, tall - LINE_HEIGHT, 2);
  const indent = upright.length * LINE_HEIGHT;
  const each = Math.floor((width - indent) / columns);
  const marginLeft = Math.max(...panels.map(({ y }) => widestLabel(y))) + 12;
  const first = sheet.top;
  for (let k = 0; k < panels.length; k += columns) {
    const top = sheet.top;
    let bottom = top;
    panels.slice(k, k + columns).forEach((panel, column) => {
      const left = indent + column * each;
      sheet.top = top;
      if (panel.heading !== undefined) {
        const heading = shorten(panel.heading, (each - GAP) / BOLD);
        const start = Math.min(marginLeft, Math.floor(each - GAP / 2 - BOLD * textWidth(heading)));
        sheet.write([heading], left + start, { "font-weight": 600 }, LINE_HEIGHT + 2);
      }
      sheet.place(left, sheet.top, { "text-anchor": "middle" }, drawPanel(panel, each, marginLeft));
      bottom = Math.max(bottom, sheet.top + panel.height + 30);
    });
    sheet.top = bottom;
  }
  const middle = Math.round((first + sheet.top - 14) / 2);
  upright.forEach((line, k) => {
    const transform = `translate(${FONT_SIZE + k * LINE_HEIGHT},${middle}) rotate(-90)`;
    sheet.children.push(svgElement("text", { transform, "text-anchor": "middle" }, line));
  });
  const lines = wrap(xLabel, width, 3);
  const centre = (indent + marginLeft + width - (panels[0].marginRight ?? 8)) / 2;
  const half = Math.max(0, ...lines.map(textWidth)) / 2;
  sheet.top += 2;
  sheet.write(lines, Math.round(Math.max(half, Math.min(centre, width - half))), { "text-anchor": "middle" });
}

/** Plots are drawn in `COLOURS`, and the user's take their places afterwards. */
function recolour(svg: SVGElement, colours: readonly string[]): void {
  for (const paint of ["fill", "stroke"]) {
    for (const element of svg.querySelectorAll(`[${paint}^="#"]`)) {
      const colour = colours[(COLOURS as readonly unknown[]).indexOf(element.getAttribute(paint))];
      if (colour) element.setAttribute(paint, colour);
    }
  }
}

export function drawFigure(own: Figure, options: PlotOptions, width: number): SVGSVGElement {
  const { title = own.title, xLabel = own.xLabel, yLabel = own.yLabel, colours } = options;
  const figure = { ...own, xLabel, yLabel };
  const captioned = readFlag("caption", options.caption, true);
  const notes = (figure.notes ?? []).filter(Boolean).join(" ");
  const sheet = new Sheet();
  sheet.write(wrap(title, (width * FONT_SIZE) / (14 * BOLD), 3), 0, { "font-size": 14, "font-weight": 600 }, 19);
  if (captioned) sheet.write(wrap(figure.scope, width), 0, MUTED);
  sheet.top += GAP / 2;
  addPanels(sheet, figure, width);
  if (figure.keys?.length) {
    sheet.top += GAP;
    addKeys(sheet, figure.keys, width);
  }
  if (notes && captioned) {
    sheet.top += GAP / 2;
    sheet.write(wrap(notes, width, 24), 0, MUTED);
  }
  const height = sheet.top + 2;
  const axes = figure.yLabel ? `${figure.yLabel} against ${figure.xLabel}` : figure.xLabel;
  const attributes = {
    class: "countmix-plot",
    role: "img",
    "aria-label": legible(`${title || figure.title}. ${axes}. ${figure.scope} ${notes}`.trim()),
    width,
    height,
    viewBox: `0 0 ${width} ${height}`,
    fill: "currentColor",
    "font-family": "system-ui, sans-serif",
    "font-size": FONT_SIZE,
  };
  const svg = svgElement("svg", attributes, ...sheet.children) as SVGSVGElement;
  svg.style.cssText = "display:block;max-width:100%;height:auto";
  if (colours) recolour(svg, colours);
  return svg;
}
