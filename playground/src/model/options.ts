// The options of a fit that most models leave alone.
import type { FitOptions, Model } from "countmix";
import { type CodedVariable, codeSpec, type Coding } from "../library.ts";
import { dataset, fitted, specification, usableColumns } from "../state.ts";
import { fill, h } from "../ui/dom.ts";
import { type Choice, field, plainChoices, select } from "../ui/fields.ts";
import { valueWords } from "../ui/words.ts";
import { setFitOptions } from "./revisions.ts";

const INTEGRATION: Choice<string>[] = [
  ["", "To tolerance"],
  ["laplace", "Laplace, as lme4 and glmmTMB"],
];

const INFERENCE: Choice<string>[] = [
  ["", "Adjusted for few groups"],
  ["asymptotic", "Asymptotic, as lme4 and glmmTMB"],
];

export function variablesOf({ terms, smooths }: Coding): CodedVariable[] {
  return [...terms, ...smooths].flatMap(({ variables }) => variables);
}

/** The levels of each column that the model takes as a factor, the reference first. */
export function factorLevels({ spec }: Model): Map<string, readonly string[]> {
  const variables = codeSpec(spec).parts.flatMap(variablesOf);
  const factors = new Map<string, readonly string[]>();
  for (const { variable, levels } of variables) {
    const inner = variable.expression.kind === "factor" ? variable.expression.x : variable.expression;
    if (levels && inner.kind === "column") factors.set(inner.name, levels);
  }
  return factors;
}

function references(): HTMLElement[] {
  if (!fitted.value) return [];
  const { model, dataset: data } = fitted.value;
  return [...factorLevels(model)].map(([column, levels]) => {
    const choose = (level: string): void =>
      setFitOptions({ reference: { ...specification.value.options.reference, [column]: level } });
    const sorted = levels.toSorted((a, b) => a.localeCompare(b, "en", { numeric: true }));
    const choices = sorted.map((level): Choice<string> => [level, valueWords(level, column, data)]);
    return field(`Reference level of ${column}`, select(choices, levels[0], choose));
  });
}

export function fitOptions(): HTMLElement[] {
  const [chosen, levels] = [h("div", { className: "stack tight" }), h("div", { className: "stack tight" })];
  const render = (): void => {
    const { options } = specification.value;
    const menu = (label: string, option: keyof FitOptions, choices: Choice<string>[]): HTMLElement => {
      const choose = (value: string): void => setFitOptions({ [option]: value || undefined });
      return field(label, select(choices, String(options[option] ?? ""), choose));
    };
    const numeric = usableColumns().flatMap(({ name, type }) => (type === "number" ? name : []));
    // Whatever has become of the weights' column, the model still has it.
    const weights = [...new Set([...numeric, ...(options.weights ? [options.weights] : [])])];
    fill(
      chosen,
      menu("Weights", "weights", [["", "None"], ...plainChoices(weights)]),
      menu("Tests and intervals", "inference", INFERENCE),
      menu("Integration", "quadrature", INTEGRATION),
    );
  };
  dataset.watch(render);
  specification.watch(render);
  fitted.watch(() => fill(levels, ...references()));
  return [chosen, levels];
}
