// The options of a fit that most models leave alone.
import type { Model } from "countmix";
import { dataset, fitted, setFitOptions, specification, usableColumns } from "../state.ts";
import { fill, h } from "../ui/dom.ts";
import { type Choice, field, plainChoices, select } from "../ui/fields.ts";
import { columnsIn, same, spell } from "./formula-text.ts";

const INTEGRATION: Choice<"auto" | "laplace">[] = [
  ["auto", "To tolerance"],
  ["laplace", "Laplace, as lme4 and glmmTMB"],
];

/** The levels of each column that the model takes as a factor, the reference first. */
export function factorLevels({ spec }: Model): Map<string, readonly string[]> {
  const factors = new Map<string, readonly string[]>();
  for (const [text, state] of spec.variables) {
    const [column = ""] = columnsIn(text);
    const whole = same(text, spell(column)) || /^(as\.)?factor\(/.test(text);
    if (state.kind === "factor" && whole && columnsIn(text).length === 1) factors.set(column, state.levels);
  }
  return factors;
}

function references(model: Model): HTMLElement[] {
  return [...factorLevels(model)].map(([column, levels]) => {
    const choose = (level: string): void =>
      setFitOptions({ reference: { ...specification.value.options.reference, [column]: level } });
    const sorted = levels.toSorted((a, b) => a.localeCompare(b, "en", { numeric: true }));
    return field(`Reference level of ${column}`, select(plainChoices(sorted), levels[0], choose));
  });
}

export function fitOptions(): HTMLElement {
  const element = h("div", { className: "stack tight" });
  const render = (): void => {
    const { weights = "", quadrature } = specification.value.options;
    const numeric = usableColumns().flatMap(({ name, type }) => (type === "number" ? name : []));
    const weigh = (column: string): void => setFitOptions({ weights: column || undefined });
    const integrate = (method: string): void =>
      setFitOptions({ quadrature: method === "auto" ? undefined : "laplace" });
    fill(
      element,
      field("Weights", select([["", "None"], ...plainChoices(numeric)], weights, weigh)),
      field("Integration", select(INTEGRATION, quadrature ? "laplace" : "auto", integrate)),
      ...(fitted.value ? references(fitted.value.model) : []),
    );
  };
  dataset.watch(render);
  fitted.watch(render);
  return element;
}
