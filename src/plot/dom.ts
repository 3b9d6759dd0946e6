// The document that plots are drawn in, and the way out of it as text.
import { CountmixError } from "../core/errors.ts";

const SVG = "http://www.w3.org/2000/svg";

let parse: ((emptySvg: string) => Document) | undefined;
let standIn: Document | undefined;

/** How to make a document where there is no page. */
export function offerDocument(parser: NonNullable<typeof parse>): void {
  parse = parser;
}

export function drawingDocument(): Document {
  const found = globalThis.document ?? (standIn ??= parse?.(`<svg xmlns="${SVG}"/>`));
  if (found) return found;
  const message =
    'A plot needs a document. Draw it on the page, not in a worker; in Node, import "countmix/plot" by that name.';
  throw new CountmixError("unsupported", message);
}

export type Attributes = Readonly<Record<string, string | number | undefined>>;

/** Children that are strings become text, never markup. */
export function svgElement(name: string, attributes: Attributes, ...children: (Node | string)[]): SVGElement {
  const element = drawingDocument().createElementNS(SVG, name);
  for (const [key, value] of Object.entries(attributes)) if (value !== undefined) element.setAttribute(key, `${value}`);
  element.append(...children);
  return element;
}

/** A plot as the text of an SVG file. */
export function svgText(plot: SVGSVGElement): string {
  const text = globalThis.XMLSerializer ? new XMLSerializer().serializeToString(plot) : plot.outerHTML;
  return /^<svg[^>]* xmlns=/.test(text) ? text : text.replace("<svg", `<svg xmlns="${SVG}"`);
}
