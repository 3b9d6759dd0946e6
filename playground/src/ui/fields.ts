// Labelled controls.
import { button, h } from "./dom.ts";

/** A value and the words for it. */
export type Choice<T extends string> = readonly [T, string];

export function field(label: string, control: HTMLElement, help?: string): HTMLElement {
  control.ariaLabel = label;
  if (help) control.ariaDescription = help;
  return h("label", { className: "field" }, h("span", {}, label), control, help && h("small", {}, help));
}

export function fields(...children: (HTMLElement | false | undefined)[]): HTMLElement {
  return h("div", { className: "fields" }, ...children);
}

export function select<T extends string>(
  choices: readonly Choice<T>[],
  value: T,
  onChange?: (value: T) => void,
): HTMLSelectElement {
  const options = choices.map(([value, words]) => h("option", { value }, words));
  const element = h("select", { value }, ...options);
  element.onchange = () => onChange?.(element.value as T);
  return element;
}

/** Choices whose words are the values themselves. */
export function plainChoices(values: readonly string[]): Choice<string>[] {
  return values.map((value) => [value, value]);
}

export function textInput(value: string, placeholder: string, onChange: (text: string) => void): HTMLInputElement {
  const input = h("input", { value, placeholder, spellcheck: false, autocapitalize: "off" });
  const commit = (): void => {
    if (input.value.trim() !== value) onChange((value = input.value.trim()));
  };
  // Not "change", which stays silent about text that was carried over from a box that this one replaced.
  input.onkeydown = ({ key }) => void (key === "Enter" && commit());
  input.onblur = () => queueMicrotask(() => input.isConnected && commit());
  return input;
}

export function fileButton(label: string, onOpen: (file: File) => void, className = ""): HTMLElement[] {
  const input = h("input", { type: "file", hidden: true });
  input.onchange = () => {
    const file = input.files?.[0];
    // Choosing the same file again, once it is mended, is then a change too.
    input.value = "";
    if (file) onOpen(file);
  };
  return [button(label, () => input.click(), className), input];
}

interface Slider {
  readonly min: number;
  readonly max: number;
  readonly step: number;
  readonly value: number;
  readonly describe: (value: number) => string;
  readonly onInput: (value: number) => void;
}

export function slider(label: string, { min, max, step, value, describe, onInput }: Slider): HTMLElement {
  const [shown, input] = [h("b"), h("input", { type: "range", ariaLabel: label })];
  Object.assign(input, { min, max, step, value });
  input.oninput = () => {
    shown.textContent = input.ariaValueText = describe(input.valueAsNumber);
    onInput(input.valueAsNumber);
  };
  input.dispatchEvent(new Event("input"));
  return h("label", { className: "field slider" }, h("span", {}, label), shown, input);
}
