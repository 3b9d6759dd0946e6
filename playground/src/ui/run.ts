// Long work that the user starts, watches and may stop.
import { button, type Child, fill, h } from "./dom.ts";
import { Job, throttled } from "./job.ts";
import { failure } from "./states.ts";

const REDRAW_MILLISECONDS = 150;

export class Run {
  readonly stop: HTMLButtonElement;
  /** Says how the run stands, or how it ended. */
  readonly state = h("div", { role: "status" });
  /** Call it as often as there is progress. */
  readonly redraw = throttled(() => this.#draw?.(), REDRAW_MILLISECONDS);
  readonly #job = new Job();
  readonly #start: HTMLElement;
  #draw?: () => void;

  constructor(start: HTMLElement, stopLabel: string, stopped: () => Child) {
    this.#start = start;
    this.stop = Object.assign(
      button(stopLabel, () => this.finish(stopped())),
      { disabled: true },
    );
  }

  get isRunning(): boolean {
    return !this.stop.disabled;
  }

  /** `draw` shows the progress so far: at the start, now and then, and once more at the end. */
  begin<T>(work: (signal: AbortSignal) => Promise<T>, draw: () => void, done: (result: T) => Child): void {
    this.#draw = draw;
    this.stop.disabled = false;
    fill(this.state);
    draw();
    this.#job.start(
      work,
      (result) => this.finish(done(result)),
      (error) => this.finish(failure(error)),
    );
  }

  finish(message: Child): void {
    this.#job.cancel();
    if (document.activeElement === this.stop) this.#start.focus();
    this.stop.disabled = true;
    this.#draw?.();
    this.#draw = undefined;
    fill(this.state, message);
  }
}
