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

/**
 * Replaces an element's content without losing the user's place: sections that were open stay open, and the focus
 * passes to the new control with the same label, or else to the element.
 */
export function fill(element: HTMLElement, ...children: Child[]): void {
  const title = (section: Element): string | null => section.firstChild!.textContent;
  const opened = [...element.querySelectorAll("details[open]")].map(title);
  const focused = element.contains(document.activeElement) ? document.activeElement : undefined;
  element.replaceChildren(...present(children));
  for (const section of element.querySelectorAll("details")) section.open ||= opened.includes(title(section));
  if (!focused) return;
  const labelled = [...element.querySelectorAll<HTMLElement>("[aria-label]")];
  (labelled.find(({ ariaLabel }) => ariaLabel === focused.ariaLabel) ?? element).focus({ preventScroll: true });
}

/** Takes both the eye and the keyboard to an element. */
export function reveal(element: HTMLElement): void {
  element.tabIndex = -1;
  element.focus({ preventScroll: true });
  element.scrollIntoView();
}

export function card(title: string, ...children: Child[]): HTMLElement {
  return h("section", { className: "card", ariaLabel: title }, h("h2", {}, title), ...children);
}

/** A card with something at the far end of its title's line. */
export function headedCard(title: string, aside: Child, ...children: Child[]): HTMLElement {
  const header = h("header", {}, h("h2", {}, title), aside);
  return h("section", { className: "card", ariaLabel: title }, header, ...children);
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

/** A section whose content is not computed until it is opened. */
export function lazyDisclosure(title: string, render: () => Node): HTMLDetailsElement {
  const element = disclosure(title);
  element.addEventListener("toggle", () => element.append(render()), { once: true });
  return element;
}

export function disclosure(title: string, ...children: Child[]): HTMLDetailsElement {
  return h("details", {}, h("summary", {}, title), ...children);
}
