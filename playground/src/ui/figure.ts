import { fill, h } from "./dom.ts";
import { attempt } from "./states.ts";

/** A plot is not drawn narrower than this, but shrunk. */
const LEAST_WIDTH = 240;

/** Holds a plot that is drawn at the width it is given, so that its text keeps its size on any screen. */
export class Figure {
  readonly #drawing = h("div");
  /** Has the width but no height, so that drawing never resizes what is observed. */
  readonly #ruler = h("span", { className: "ruler" });
  readonly element = h("figure", {}, this.#ruler, this.#drawing);
  #draw?: (width: number) => Node;
  #width = 0;

  constructor(draw?: (width: number) => Node) {
    this.#draw = draw;
    new ResizeObserver(([{ contentRect }]) => {
      const width = Math.floor(contentRect.width);
      if (width === 0 || width === this.#width) return;
      this.#width = width;
      this.show(this.#draw);
    }).observe(this.#ruler);
  }

  show(draw?: (width: number) => Node): void {
    this.#draw = draw;
    fill(this.#drawing, draw && this.#width > 0 && attempt(() => draw(Math.max(LEAST_WIDTH, this.#width))));
  }
}
