// The document that plots are drawn in, and the way out of it as text.
import { CountmixError } from "../core/errors.ts";

const SVG = "http://www.w3.org/2000/svg";

let standIn: Document | undefined;

/** The page's document. Node gets linkedom's, fetched at run time where no bundler sees it. */
export function drawingDocument(): Document {
  if (globalThis.document) return globalThis.document;
  const modules = globalThis.process?.getBuiltinModule?.("node:module");
  if (!modules)
    throw new CountmixError("unsupported", "A plot needs a document. Draw it on the page, not in a worker.");
  if (!standIn) {
    const { DOMParser } = modules.createRequire(import.meta.url)("linkedom") as typeof globalThis;
    // In an HTML document, linkedom would leave "&" and "<" unescaped in attributes.
    standIn = new DOMParser().parseFromString(`<svg xmlns="${SVG}"/>`, "image/svg+xml");
  }
  return standIn;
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
