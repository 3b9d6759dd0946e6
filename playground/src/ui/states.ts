// How empty, busy and failed look, everywhere.
import { actions, button, type Child, h } from "./dom.ts";

export function empty(title: string, ...advice: Child[]): HTMLElement {
  return h("div", { className: "empty" }, h("strong", {}, title), h("p", {}, ...advice));
}

export function busy(message: string): HTMLElement {
  return h("p", { className: "busy" }, message);
}

export function warning(...children: Child[]): HTMLElement {
  return h("div", { className: "notice" }, ...children);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function failure(error: unknown, ...remedies: Child[]): HTMLElement {
  return h("div", { className: "notice error", role: "alert" }, h("p", {}, messageOf(error)), ...remedies);
}

/** A change that one click makes. */
export interface Fix {
  readonly words: string;
  readonly apply: () => void;
}

export interface Trouble {
  readonly message: string;
  readonly fixes: readonly Fix[];
}

export function fixButtons(fixes: readonly Fix[]): Child {
  return fixes.length > 0 && actions(...fixes.map(({ words, apply }) => button(words, apply, "small")));
}

export function troubleNotice({ message, fixes }: Trouble): HTMLElement {
  return failure(message, fixButtons(fixes));
}

export function badge(text: string, tone: "good" | "bad" | "plain"): HTMLElement {
  return h("span", { className: `badge ${tone}` }, text);
}

/** What `render` gives, or its error, so that one part that cannot be shown does not take the others with it. */
export function attempt<Result>(render: () => Result): Result | HTMLElement {
  try {
    return render();
  } catch (error) {
    return failure(error);
  }
}
