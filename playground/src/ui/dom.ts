// Building elements. A string only ever becomes a text node, so nothing from a file can become markup.

export type Child = Node | string | false | null | undefined;

const present = (children: Child[]): (Node | string)[] => children.filter((child): child is Node | string => !!child);

export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<Omit<HTMLElementTagNameMap[Tag], "innerHTML" | "outerHTML">> = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  element.append(...present(children));
  return Object.assign(element, properties);
}

/** Replaces an element's content. A control that had the focus passes it to the new one with the same label. */
export function fill(element: Element, ...children: Child[]): void {
  const focused = element.contains(document.activeElement) && document.activeElement?.ariaLabel;
  element.replaceChildren(...present(children));
  if (!focused) return;
  [...element.querySelectorAll<HTMLElement>("[aria-label]")].find(({ ariaLabel }) => ariaLabel === focused)?.focus();
}

export function card(title: string, ...children: Child[]): HTMLElement {
  return h("section", { className: "card", ariaLabel: title }, h("h2", {}, title), ...children);
}

export function hint(...children: Child[]): HTMLElement {
  return h("p", { className: "hint" }, ...children);
}

export function button(label: string, onclick: () => void, className = ""): HTMLButtonElement {
  return h("button", { type: "button", className, onclick }, label);
}

export function actions(...children: Child[]): HTMLElement {
  return h("div", { className: "actions" }, ...children);
}

export function disclosure(title: string, ...children: Child[]): HTMLDetailsElement {
  return h("details", {}, h("summary", {}, title), ...children);
}
