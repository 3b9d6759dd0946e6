import { CountmixError } from "../core/errors.ts";
import { printable } from "../core/text.ts";

/** Characters of the formula shown on each side of the caret. */
const CONTEXT = 70;

/** An error that shows the formula, with a caret under `position`. */
export function formulaError(
  source: string,
  position: number,
  message: string,
  code: "formula" | "too-large" = "formula",
): CountmixError {
  const show = (from: number, to: number): string => printable(source.slice(from, to).replace(/\s/g, " "));
  const before = (position > CONTEXT ? "..." : "") + show(Math.max(0, position - CONTEXT), position);
  const after = show(position, position + CONTEXT) + (source.length > position + CONTEXT ? "..." : "");
  return new CountmixError(code, `${message}\n  ${before}${after}\n  ${" ".repeat(before.length)}^`, { position });
}
