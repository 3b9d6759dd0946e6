// JavaScript source for users to take away.
import { button, h } from "./dom.ts";

/** Characters that JSON leaves as they are, but that would end a script element or hide what the code says. */
const UNSAFE = /[<\p{Cc}\p{Cf}\u2028\u2029]/gu;

function key(name: string): string {
  // Unless it is computed, this key sets the prototype.
  if (name === "__proto__") return `[${literal(name)}]`;
  return /^[A-Za-z_$][\w$]*$/.test(name) ? name : literal(name);
}

/** The source text of a plain value. Whatever a string holds, it stays a string. */
export function literal(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(literal).join(", ")}]`;
  if (typeof value === "object" && value !== null) {
    const entries = Object.entries(value).filter(([, item]) => item !== undefined);
    return entries.length === 0 ? "{}" : `{ ${entries.map(([k, item]) => `${key(k)}: ${literal(item)}`).join(", ")} }`;
  }
  return JSON.stringify(value).replace(UNSAFE, (character, at: number, text: string) =>
    character === "<" && !"/!".includes(text[at + 1]) ? character : `\\u{${character.codePointAt(0)!.toString(16)}}`,
  );
}

export function codeBlock(code: string): HTMLElement {
  const text = h("pre", {}, h("code", {}, code));
  const outcome = h("span", { role: "status", className: "hint" });
  const copy = async (): Promise<void> => {
    try {
      await navigator.clipboard.writeText(code);
      outcome.textContent = "Copied";
    } catch {
      getSelection()?.selectAllChildren(text);
      outcome.textContent = "The browser would not copy it. It is selected for you to copy.";
    }
  };
  return h(
    "div",
    { className: "code" },
    text,
    h("div", { className: "actions" }, button("Copy the code", copy), outcome),
  );
}
