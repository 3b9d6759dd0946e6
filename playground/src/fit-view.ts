// The part "Fit": data and model on one side, what comes of them on the other.
import { columnsCard } from "./data/columns.ts";
import { dataCard } from "./data/source.ts";
import { modelCard } from "./model/card.ts";
import { keepFitted } from "./model/fitting.ts";
import { results } from "./results/view.ts";
import { h } from "./ui/dom.ts";

export function fitView(): HTMLElement {
  const columns = columnsCard();
  keepFitted();
  return h(
    "div",
    { className: "split fit" },
    h("div", { className: "stack controls" }, dataCard(columns), modelCard()),
    h("div", { className: "stack outputs" }, columns, results()),
  );
}
