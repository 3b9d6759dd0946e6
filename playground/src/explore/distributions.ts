// The conditional and the marginal distribution of one row's count, side by side.
import { type Effects, type Model, predict, predictionIntervals, probabilities, type ScopeOptions } from "countmix";
import { plotDistributions } from "countmix/plot";
import { variantName } from "../model/families.ts";
import { card, fill, h, hint } from "../ui/dom.ts";
import { Figure } from "../ui/figure.ts";
import { fixed, number, percent } from "../ui/format.ts";
import { attempt, warning } from "../ui/states.ts";
import { figures } from "../ui/table.ts";
import type { Value } from "./covariates.ts";

function describe(model: Model, row: object, scoping: ScopeOptions): HTMLElement {
  const { mean, variance } = predict(model, [row], scoping);
  if (Number.isNaN(mean[0])) return warning("The fit cannot tell the mean at these values.");
  const { low, high } = predictionIntervals(model, [row], scoping);
  const { values } = probabilities(model, [row], { ...scoping, counts: [0] });
  return figures(
    ["Mean", number(mean[0])],
    ["Variance", number(variance[0])],
    ["Chance of 0", percent(values[0][0])],
    ["95% of counts", `${fixed(low[0])} to ${fixed(high[0])}`],
  );
}

export class Distributions {
  readonly element: HTMLElement;
  readonly #model: Model;
  readonly #figure = new Figure();
  readonly #conditional = h("div");
  readonly #marginal = h("div");

  constructor(model: Model) {
    this.#model = model;
    this.element = h(
      "div",
      { className: "stack outputs" },
      card(
        "The distribution of the count",
        hint(`${variantName(model.spec)}: `, h("code", {}, model.formula)),
        this.#figure.element,
      ),
      h(
        "div",
        { className: "pair" },
        card(
          "Conditional",
          hint("One group, with its random effects held where the sliders put them."),
          this.#conditional,
        ),
        card(
          "Marginal",
          hint("A new group, of which nothing is known: the average over the population."),
          this.#marginal,
        ),
      ),
    );
  }

  show(row: Record<string, Value>, effects: Effects): void {
    this.#figure.show((width) => plotDistributions(this.#model, { at: row, effects, width, title: "" }));
    fill(
      this.#conditional,
      attempt(() => describe(this.#model, row, { scope: "conditional", effects })),
    );
    fill(
      this.#marginal,
      attempt(() => describe(this.#model, row, { scope: "marginal" })),
    );
  }
}
