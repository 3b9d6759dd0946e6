// What was fitted, to which rows, and how well that went.
import type { Integration, Model } from "countmix";
import { variantName } from "../model/families.ts";
import { formulaOf, SIDE_PARTS } from "../model/parts.ts";
import type { Fitted } from "../state.ts";
import { actions, button, type Child, h, hint, reveal } from "../ui/dom.ts";
import { counted, duration, fixed } from "../ui/format.ts";
import { badge, warning } from "../ui/states.ts";
import { figures } from "../ui/table.ts";
import { inPageWords } from "../ui/words.ts";

const METHODS: Record<Integration["method"], string> = {
  none: "with no random effects to integrate",
  laplace: "by the Laplace approximation",
  "adaptive-quadrature": "by adaptive quadrature",
  "nested-quadrature": "by nested quadrature",
  "quadrature-laplace": "by quadrature over the largest factor and Laplace over the rest",
  "expectation-propagation": "by expectation propagation",
  "forward-filter": "by a forward filter",
};

function describeOmitted({ omitted: { rows, missing, empty } }: Model): string {
  const causes = missing.map(({ column, rows }) => `${fixed(rows)} missing “${column}”`);
  if (empty > 0) causes.push(`${fixed(empty)} with no exposure, trials or weight`);
  return `${counted(rows, "row")} left out: ${causes.join(", ")}.`;
}

/** Ways to the cards that lie far below this one. */
function shortcuts(): HTMLElement {
  const to = (words: string, title: string): HTMLElement =>
    button(words, () => reveal(document.querySelector(`section[aria-label="${title}"]`)!), "link");
  return actions(
    to("Checks", "Checks"),
    to("Other families", "Other families"),
    to("Downloads", "Download and reproduce"),
  );
}

function detail(label: string, code?: string): Child {
  return code && h("span", {}, `, with the ${label.toLowerCase()} `, h("code", {}, code));
}

export function overviewCard({ model, options, dataset, seconds }: Fitted, verdict: HTMLElement): HTMLElement {
  const title = `${variantName(options)} ${model.varianceComponents.length > 0 ? "mixed model" : "regression"}`;
  const state = model.converged ? badge("Converged", "good") : badge("Not converged", "bad");
  return h(
    "section",
    { className: "card", ariaLabel: "Fitted model" },
    h("header", {}, h("h2", {}, title), actions(state, verdict)),
    h(
      "p",
      {},
      h("code", {}, model.formula),
      ...SIDE_PARTS.map(({ option, label }) => detail(label, formulaOf(options, option))),
      detail("Weights", options.weights),
    ),
    figures(
      ["Rows", fixed(model.nObs)],
      ["Log-likelihood", fixed(model.logLik, 2)],
      ["AIC", fixed(model.aic, 1)],
      ["BIC", fixed(model.bic, 1)],
    ),
    h(
      "div",
      { className: "spread" },
      hint(`Fitted in ${duration(seconds)}, ${METHODS[model.integration.method]}.`),
      shortcuts(),
    ),
    model.omitted.rows > 0 && warning(describeOmitted(model)),
    ...model.warnings.map(({ message }) => warning(inPageWords(message, dataset))),
  );
}
