// Everything that a fit yields, and what stands in its place while there is none.
import { fitted, fitting, reading } from "../state.ts";
import { fill, h, reveal } from "../ui/dom.ts";
import { attempt, busy, empty, warning } from "../ui/states.ts";
import { checksCard } from "./checks.ts";
import { comparisonCard } from "./comparison.ts";
import { exportsCard } from "./exports.ts";
import { meansCard } from "./means.ts";
import { overviewCard } from "./overview.ts";
import { curvesCard, ratiosCard } from "./ratios.ts";
import { varianceCard } from "./variance.ts";

/** Says why there is no current fit, or nothing if there is one. */
export function fitState(): HTMLElement | undefined {
  const [status, read] = [fitting.value, reading.value];
  if (read.kind === "busy") return busy(read.message);
  if (read.kind === "failed") return empty("No data yet", "The file could not be read as it stands.");
  if (status.kind === "busy") return busy(status.message);
  if (status.kind === "idle") return empty("No model yet", "Give one column the role “Count”, or type a formula.");
  if (status.kind === "done") return undefined;
  return fitted.value
    ? warning(
        "This model cannot be fitted: see the message under its formula. The faded results are of an earlier model.",
      )
    : empty("This model cannot be fitted", "The message under its formula says why.");
}

/** A line for the state of the fit above `content`, which is faded and out of reach while it is of an older model. */
export function withFitState(content: HTMLElement, describe = fitState): HTMLElement {
  const state = h("div", { className: "state", role: "status" });
  const follow = (): void => {
    fill(state, describe());
    content.inert = fitting.value.kind !== "done";
  };
  reading.watch(follow);
  fitting.watch(follow);
  return h("div", { className: "results" }, state, content);
}

export function results(): HTMLElement {
  const content = h("div", { className: "stack" });
  const element = withFitState(content);
  const toTop = (): void => reveal(element);
  fitted.watch((fit) => {
    if (!fit) return fill(content);
    const verdict = h("span", { role: "status" });
    const cards = [
      () => overviewCard(fit, verdict),
      () => ratiosCard(fit),
      () => curvesCard(fit),
      () => meansCard(fit),
      () => varianceCard(fit),
      () => checksCard(fit, verdict, toTop),
      () => comparisonCard(fit, toTop),
      () => exportsCard(fit),
    ];
    fill(content, ...cards.map(attempt));
  });
  return element;
}
