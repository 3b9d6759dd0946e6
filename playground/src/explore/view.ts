// The part "Explore": one row's count, for one group and for the population of groups.
import { fitState, withFitState } from "../results/view.ts";
import { fitted, type Fitted, fitting } from "../state.ts";
import { card, fill, h, hint } from "../ui/dom.ts";
import { throttled } from "../ui/job.ts";
import { attempt, empty } from "../ui/states.ts";
import { covariateControls, type Value } from "./covariates.ts";
import { Distributions } from "./distributions.ts";
import { effectControls } from "./effects.ts";

function explorer(fit: Fitted): HTMLElement {
  const [row, effects] = [new Map<string, Value>(), new Map<string, number[]>()];
  const distributions = new Distributions(fit.model);
  const redraw = throttled(() => distributions.show(Object.fromEntries(row), Object.fromEntries(effects)), 16);
  const covariates = covariateControls(fit, (column, value) => {
    row.set(column, value);
    redraw();
  });
  const sliders = effectControls(fit.model, effects, redraw);
  redraw();
  return h(
    "div",
    { className: "split explore" },
    h(
      "div",
      { className: "stack" },
      card("Covariates", ...covariates, covariates.length === 0 && hint("This model has none.")),
      card(
        "Random effects",
        hint(
          sliders.length > 0
            ? "How far this group lies from a typical one. Only the conditional distribution follows it."
            : "This model has none, so its two distributions are the same.",
        ),
        ...sliders,
      ),
    ),
    distributions.element,
  );
}

function exploreState(): HTMLElement | undefined {
  if (fitting.value.kind === "done" || fitting.value.kind === "busy") return fitState();
  return empty("No model to explore", "Go to ", h("a", { href: "#fit" }, "Fit"), " and finish one first.");
}

export function exploreView(): HTMLElement {
  const content = h("div");
  fitted.watch((fit) => fill(content, fit && attempt(() => explorer(fit))));
  return withFitState(content, exploreState);
}
