// Every change to the specification passes through here, so that it can be undone.
import type { FitOptions } from "countmix";
import { type Specification, specification } from "../state.ts";
import { Cell } from "../ui/cell.ts";

/** The specifications before this one, the latest last. */
export const earlier = new Cell<readonly Specification[]>([]);

/** The control that made the latest changes, and what it found before the first of them. */
let run: { readonly control: object; readonly start: Specification } | undefined;

/**
 * What a menu should apply its choice to. The arrow keys choose every option that they pass, so each choice starts again
 * from where the menu began.
 */
export function startOf(control: object): Specification {
  return run?.control === control ? run.start : specification.value;
}

export function revise(next: Specification, control?: object): void {
  const isTyping = control instanceof HTMLTextAreaElement && run?.control === control;
  run = control && { control, start: startOf(control) };
  if (!isTyping) earlier.set([...earlier.value, specification.value]);
  specification.set(next);
}

export function setFitOptions(changes: FitOptions, control?: object): void {
  revise({ ...specification.value, options: { ...specification.value.options, ...changes } }, control);
}

export function undo(): void {
  const previous = earlier.value.at(-1);
  if (previous) restart(previous, earlier.value.slice(0, -1));
}

export function restart(next: Specification, history: readonly Specification[] = []): void {
  run = undefined;
  earlier.set(history);
  specification.set(next);
}
