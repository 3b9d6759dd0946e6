// A box for a formula that underlines the token at fault.
import { CountmixError } from "countmix";
import { fill, h } from "../ui/dom.ts";
import { messageOf } from "../ui/states.ts";
import { tokens } from "./formula-text.ts";

/** The stretch of `formula` that an error is about, if it is about this formula. */
export function locate(error: unknown, formula: string): { start: number; end: number } | undefined {
  if (!(error instanceof CountmixError)) return undefined;
  const { position, column } = error.details;
  if (position === undefined) return tokens(formula).find((token) => column !== undefined && token.column === column);
  // A model may have two formulas. The second line of the message quotes the one that is meant.
  const quoted = error.message.split("\n")[1]?.replace(/^\s*(\.\.\.)?|(\.\.\.)?\s*$/g, "");
  if (formula === "" || !formula.replace(/\s/g, " ").includes(quoted)) return undefined;
  return tokens(formula).find(({ end }) => end > position) ?? { start: formula.length, end: formula.length };
}

export class FormulaEditor {
  readonly element: HTMLElement;
  readonly #input: HTMLTextAreaElement;
  /** Lies behind the input with the same text, to carry the underline and to give the box its height. */
  readonly #mirror = h("div", { ariaHidden: "true" });
  readonly #message: HTMLElement;

  constructor(id: string, label: string, placeholder: string, onInput: (formula: string) => void) {
    const input = h("textarea", { id, placeholder, rows: 1, spellcheck: false, autocapitalize: "off" });
    input.oninput = () => onInput(input.value);
    input.onkeydown = (event) => void (event.key === "Enter" && !event.isComposing && event.preventDefault());
    this.#input = input;
    this.#message = h("p", { id: `${id}-error`, className: "formula-error", role: "alert" });
    input.setAttribute("aria-describedby", this.#message.id);
    const box = h("div", { className: "formula" }, this.#mirror, input);
    this.element = h("div", { className: "field" }, h("label", { htmlFor: id }, label), box, this.#message);
  }

  show(formula: string, error?: unknown): void {
    if (this.#input.value !== formula) this.#input.value = formula;
    const place = locate(error, formula);
    const mark = place && h("mark", {}, formula.slice(place.start, place.end) || "\u00a0");
    const rest = place && formula.slice(place.end);
    fill(this.#mirror, formula.slice(0, place?.start) || (!mark && this.#input.placeholder), mark, rest, "\u200b");
    this.#input.ariaInvalid = String(error !== undefined);
    // The rest of the message points at the token in plain text, which the underline has done.
    const message = error === undefined ? "" : messageOf(error).split("\n")[0];
    if (this.#message.textContent !== message) this.#message.textContent = message;
  }
}
