// The description of a study. The browser checks each field against its limits.
import { card, h } from "../ui/dom.ts";
import { field, fields } from "../ui/fields.ts";
import type { Assumptions } from "./study.ts";

interface Question {
  readonly name: keyof Assumptions;
  readonly label: string;
  /** A question with none may be left empty. */
  readonly value?: number;
  readonly range: readonly [number, number];
  readonly whole?: boolean;
  readonly help?: string;
}

const SECTIONS: Record<string, Question[]> = {
  "What you expect": [
    {
      name: "rate",
      label: "Control rate",
      value: 2,
      range: [0.0001, 10_000],
      help: "A typical subject's, per unit of exposure",
    },
    { name: "ratio", label: "Rate ratio", value: 0.7, range: [0.01, 100], help: "The smallest effect that matters" },
    { name: "sd", label: "SD between subjects", value: 0.5, range: [0, 4], help: "Of the log rate" },
    { name: "dispersion", label: "Dispersion", range: [0.01, 10_000], help: "Negative binomial; lower is noisier" },
  ],
  "The design": [
    {
      name: "subjects",
      label: "Most subjects",
      value: 160,
      range: [16, 20_000],
      whole: true,
      help: "Both arms together",
    },
    { name: "allocation", label: "Treated per control", value: 1, range: [1, 5], whole: true },
    { name: "visits", label: "Visits", value: 4, range: [1, 100], whole: true },
    { name: "exposure", label: "Exposure per visit", value: 2, range: [0.0001, 10_000] },
    { name: "dropout", label: "Dropout per visit, %", value: 10, range: [0, 90] },
    { name: "alpha", label: "Significance level, %", value: 5, range: [0.001, 50] },
    { name: "target", label: "Target power, %", value: 80, range: [1, 99.9] },
    { name: "replicates", label: "Replicates per size", value: 5000, range: [10, 10_000_000], whole: true },
  ],
};

function ask({ name, label, value, range: [min, max], whole, help }: Question): HTMLElement {
  const input = h("input", { type: "number", name, step: whole ? "1" : "any", required: value !== undefined });
  return field(
    label,
    Object.assign(input, { min, max, value: value ?? "", placeholder: value ? "" : "Poisson" }),
    help,
  );
}

export function studyForm(onSubmit: (assumptions: Assumptions) => void): HTMLFormElement {
  const cards = Object.entries(SECTIONS).map(([title, questions]) => card(title, fields(...questions.map(ask))));
  const form = h("form", { id: "study", className: "stack" }, ...cards);
  form.onsubmit = (event) => {
    event.preventDefault();
    const answers = [...form.querySelectorAll("input")].map(({ name, valueAsNumber }) => [name, valueAsNumber]);
    onSubmit(Object.fromEntries(answers));
  };
  return form;
}
