// A box for a formula that underlines the token at fault.
import { CountmixError } from "countmix";
import { tokenize } from "../library.ts";
import { fill, h } from "../ui/dom.ts";
import { type Trouble, troubleNotice } from "../ui/states.ts";

interface Stretch {
  readonly start: number;
  readonly end: number;
}

/** Each token with the stretch that it takes, or none if the text has a character that is no token. */
function stretches(formula: string): (Stretch & { text: string })[] {
  try {
    return tokenize(formula).map(({ text, position }, k, tokens) => {
      const end = position + formula.slice(position, tokens[k + 1]?.position).trimEnd().length;
      return { text, start: position, end };
    });
  } catch {
    return [];
  }
}

/** The stretch of `formula` that an error is about, if it is about this formula. */
export function locate(error: unknown, formula: string): Stretch | undefined {
  if (!(error instanceof CountmixError) || formula === "") return undefined;
  const { position, column } = error.details;
  if (position === undefined) return stretches(formula).find(({ text }) => text === column);
  // A model may have several formulas. The second line of the message quotes the one that is meant.
  const quoted = error.message.split("\n")[1]?.replace(/^\s*(\.\.\.)?|(\.\.\.)?\s*$/g, "");
  if (!formula.replace(/\s/g, " ").includes(quoted)) return undefined;
  return stretches(formula).find(({ end }) => end > position) ?? { start: position, end: position + 1 };
}

export class FormulaEditor {
  readonly element: HTMLElement;
  readonly #input: HTMLTextAreaElement;
  /** Lies behind the input with the same text, to carry the underline and to give the box its height. */
  readonly #mirror = h("div", { ariaHidden: "true" });
  readonly #message: HTMLElement;

  constructor(id: string, label: string, placeholder: string, onInput: (formula: string, box: HTMLElement) => void) {
    const input = h("textarea", { id, placeholder, rows: 1, spellcheck: false, autocapitalize: "off" });
    input.oninput = () => onInput(input.value, input);
    input.onkeydown = (event) => void (event.key === "Enter" && !event.isComposing && event.preventDefault());
    this.#input = input;
    this.#message = h("div", { id: `${id}-error`, className: "formula-error", tabIndex: -1 });
    input.setAttribute("aria-describedby", this.#message.id);
    const box = h("div", { className: "formula" }, this.#mirror, input);
    this.element = h("div", { className: "field" }, h("label", { htmlFor: id }, label), box, this.#message);
  }

  show(formula: string, error?: unknown, trouble?: Trouble): void {
    if (this.#input.value !== formula) this.#input.value = formula;
    const place = locate(error, formula);
    const mark = place && h("mark", {}, formula.slice(place.start, place.end) || "\u00a0");
    const rest = place && formula.slice(place.end);
    fill(this.#mirror, formula.slice(0, place?.start) || (!mark && this.#input.placeholder), mark, rest, "\u200b");
    this.#input.ariaInvalid = String(trouble !== undefined);
    fill(this.#message, trouble && troubleNotice(trouble));
  }
}
