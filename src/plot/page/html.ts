// Markup in which every interpolated string is text.
import type { TextColumn } from "../../report/table.ts";
import { svgText } from "../dom.ts";
import { legible } from "../text.ts";

export class Markup {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

/** `false` and `undefined` leave nothing, for parts that only some models have. */
export type Content = Markup | string | false | undefined | readonly Content[];

function render(content: Content): string {
  if (content instanceof Markup) return content.text;
  if (typeof content !== "string") return content ? content.map(render).join("") : "";
  return legible(content).replace(/[&<>"]/g, (character) => `&#${character.charCodeAt(0)};`);
}

export function markup(parts: TemplateStringsArray, ...contents: Content[]): Markup {
  return new Markup(parts.map((part, k) => part + render(contents[k])).join(""));
}

export function paragraphs(texts: readonly (string | false | undefined)[], kind = "text"): Content {
  return texts.map((text) => text && markup`<p class="${kind}">${text}</p>\n`);
}

export function table(columns: readonly TextColumn[]): Markup {
  const kind = ({ align }: TextColumn): string => (align === "left" ? "name" : "number");
  const head = columns.map((column) => markup`<th scope="col" class="${kind(column)}">${column.heading}</th>`);
  const rows = columns[0].cells.map(
    (_, row) =>
      markup`<tr>${columns.map((column) => markup`<td class="${kind(column)}">${column.cells[row]}</td>`)}</tr>\n`,
  );
  return markup`<div class="scroll"><table><thead><tr>${head}</tr></thead><tbody>\n${rows}</tbody></table></div>\n`;
}

/** In pixels: the page's column, and half of it, which is also about a phone's. */
const [WIDE, NARROW] = [720, 346];

type Draw = (width: number) => SVGSVGElement;

/** Positions to a tenth of a pixel: more digits would only give away the exact data, and double the file. */
function picture(draw: Draw, width: number): Markup {
  const svg = draw(width);
  for (const element of svg.querySelectorAll("*")) {
    for (const name of ["d", "transform", "x", "y", "x1", "x2", "y1", "y2", "cx", "cy", "width", "height"]) {
      const value = element.getAttribute(name);
      if (value?.includes(".")) element.setAttribute(name, value.replace(/(\.\d)\d+/g, "$1"));
    }
  }
  return new Markup(svgText(svg));
}

export function smallFigure(draw: Draw): Markup {
  return markup`<figure>${picture(draw, NARROW)}</figure>\n`;
}

/** Drawn twice, since a wide plot shrunk to a phone could not be read. */
export function wideFigure(draw: Draw): Markup {
  return markup`<figure class="wide">${picture(draw, WIDE)}</figure>\n<figure class="narrow">${picture(draw, NARROW)}</figure>\n`;
}

export function figureGrid(figures: readonly Content[]): Content {
  return figures.some(Boolean) && markup`<div class="grid">\n${figures}</div>\n`;
}
