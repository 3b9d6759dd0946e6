// Text that has to fit. Node cannot measure it, so widths are estimated, a little too generously, from the characters.
import { grouped, printable } from "../core/text.ts";
import type { Scopes } from "../predict/scope.ts";
import type { Model } from "../core/model.ts";

/** In pixels. */
export const FONT_SIZE = 12;
export const LINE_HEIGHT = 16;

function ems(character: string): number {
  if (character >= "\u1100") return 1.05;
  if (/[mwMW@%=<>+&#^~]/.test(character)) return 0.95;
  if (/[ijlI.,:;'|! ]/.test(character)) return 0.31;
  if (/[frt()[\]/"-]/.test(character)) return 0.41;
  return /[a-z\d]/.test(character) ? 0.61 : 0.73;
}

export function textWidth(text: string): number {
  let width = 0;
  for (const character of text) width += ems(character);
  return width * FONT_SIZE;
}

/** Printable, and without the other characters that XML forbids. */
export function legible(text: string): string {
  return printable(text).replace(/[\p{Cs}\ufffe\uffff]/gu, "\ufffd");
}

/** The longest run of characters from the start that fits. */
function fitting(characters: Iterable<string>, width: number): string[] {
  const kept = [];
  for (const character of characters) {
    width -= textWidth(character);
    if (width < 0) break;
    kept.push(character);
  }
  return kept;
}

/** One line. The middle goes, since names that share a start, such as a factor's coefficients, differ at the end. */
export function shorten(text: string, width: number): string {
  text = legible(text);
  if (textWidth(text) <= width + 1) return text;
  const half = (width - textWidth("…")) / 2;
  return `${fitting(text, half).join("")}…${fitting([...text].reverse(), half)
    .reverse()
    .join("")}`;
}

/** At most `most` lines, broken between words where that can be done. */
export function wrap(text: string, width: number, most = 12): string[] {
  const lines = [];
  let rest = legible(text).trim();
  while (rest !== "") {
    let line = fitting(rest, width).join("");
    if (line === rest || lines.length === most - 1) return [...lines, shorten(rest, width)];
    const space = rest.lastIndexOf(" ", line.length);
    if (space > line.length / 3) line = line.slice(0, space);
    lines.push(line);
    rest = rest.slice(line.length).trimStart();
  }
  return lines;
}

/** A name from the data, short enough to stand in a sentence. */
export function brief(name: unknown): string {
  return shorten(String(name), 260);
}

export function scientific(value: number, digits: number): string {
  return Number(value.toPrecision(digits)).toExponential().replace("+", "").replace(/^-/, "−");
}

/** A number with at most this many significant digits and no trailing zeros.  */
export function plain(value: number, digits = 3): string {
  if (!Number.isFinite(value)) return Number.isNaN(value) ? "unknown" : value > 0 ? "∞" : "−∞";
  const size = Number(Math.abs(value).toPrecision(digits));
  if (size !== 0 && (size < 1e-4 || size >= 10 ** Math.max(6, digits))) return scientific(value, digits);
  return `${value < 0 ? "−" : ""}${size >= 1e4 && Number.isInteger(size) ? grouped(size) : size}`;
}

export function percent(share: number): string {
  return `${plain(100 * share)}%`;
}

/** The scope's name, and what it does with the random effects. */
export function scopeSentence({ varianceComponents }: Model, scope: Scopes, given = false): string {
  if (varianceComponents.length === 0) return "No random effects, so all scopes agree.";
  if (typeof scope === "object") {
    const parts = Object.entries(scope).map(([group, own]) => `${own} for ${brief(group)}`);
    return `Scope: ${parts.join(", ")}.`;
  }
  return {
    conditional: `Conditional on the ${given ? "given" : "fitted"} random effects.`,
    typical: "Typical: the random effects are 0.",
    marginal: "Marginal: the random effects vary as in the population.",
    posterior: "Posterior: the random effects vary as far as the group's own data leave them uncertain.",
  }[scope];
}
