// The description of a trial. Each default is neutral, or a figure that the user is expected to replace.
import { card, h } from "../ui/dom.ts";
import { type Choice, field, fields, select } from "../ui/fields.ts";
import { type Limits, readAllocation, readNumber } from "./answers.ts";
import type { Assumptions, Kind } from "./study.ts";

interface Question {
  readonly name: keyof Assumptions;
  readonly label: string;
  readonly value: string;
  /** The answer, or what is wrong with the text. */
  readonly read: (text: string) => number | number[] | string;
  readonly help?: string;
  /** The kinds of trial that ask it; by default all. */
  readonly kinds?: readonly Kind[];
}

const KINDS: Choice<Kind>[] = [
  ["subjects", "Subjects in two arms"],
  ["clusters", "Clusters in two arms"],
  ["wedge", "Stepped wedge of clusters"],
];
const PARALLEL: Kind[] = ["subjects", "clusters"];
const CLUSTERED: Kind[] = ["clusters", "wedge"];

function numeric(
  name: Question["name"],
  label: string,
  value: number,
  limits: Limits,
  rest: Partial<Question> = {},
): Question {
  return { name, label, value: String(value), read: (text) => readNumber(text, limits), ...rest };
}

function readRatio(text: string): number | string {
  const ratio = readNumber(text, { range: [0.01, 100] });
  return ratio === 1 ? "A ratio of 1 is no effect, which no trial can find." : ratio;
}

const whole = (least: number, most: number): Limits => ({ range: [least, most], whole: true });
const SD: Limits = { range: [0, 4] };
const OF_LOG = "Of the log rate";

const SECTIONS: Record<string, Question[]> = {
  "The design": [
    numeric("members", "Subjects per cluster", 20, whole(2, 10_000), { kinds: CLUSTERED, help: "At any one time" }),
    numeric("periods", "Periods", 5, whole(3, 50), { kinds: ["wedge"], help: "The first is all control" }),
    numeric("visits", "Visits per subject", 1, whole(1, 100), { kinds: PARALLEL }),
    numeric("dropout", "Dropout per visit, %", 0, { range: [0, 90] }, { kinds: PARALLEL }),
    { name: "allocation", label: "Control : treated", value: "1:1", read: readAllocation, kinds: PARALLEL },
  ],
  "What you expect": [
    numeric("rate", "Events per visit", 2, { range: [0.0001, 10_000] }, { help: "A typical control subject's mean" }),
    { name: "ratio", label: "Rate ratio", value: "0.7", read: readRatio, help: "The smallest effect that matters" },
    numeric("clusterSd", "SD between clusters", 0.25, SD, { kinds: CLUSTERED, help: OF_LOG }),
    numeric("subjectSd", "SD between subjects", 0.5, SD, { kinds: PARALLEL, help: OF_LOG }),
    numeric("periodSd", "SD between periods", 0, SD, { kinds: ["wedge"], help: "Within one cluster" }),
    {
      name: "dispersion",
      label: "Dispersion",
      value: "",
      read: (text) => (text.trim() === "" ? NaN : readNumber(text, { range: [0.01, 10_000] })),
      help: "Empty for Poisson; lower is noisier",
    },
  ],
  "The test": [
    numeric("alpha", "Significance level, %", 5, { range: [0.001, 50] }),
    numeric("target", "Target power, %", 80, { range: [51, 99.9] }),
    numeric("replicates", "Trials per size", 2000, whole(10, 1_000_000), { help: "More gives a surer answer" }),
  ],
};

class Entry {
  readonly question: Question;
  readonly element: HTMLElement;
  readonly input: HTMLInputElement;
  readonly #problem = h("small", { className: "problem" });

  constructor(question: Question) {
    const { name, label, value, help } = question;
    this.question = question;
    this.input = h("input", {
      name,
      value,
      inputMode: name === "allocation" ? "text" : "decimal",
      autocomplete: "off",
    });
    this.element = field(label, this.input, help);
    this.element.append(this.#problem);
    this.input.onchange = () => this.check();
  }

  /** One that this kind of trial does not ask has its default. */
  get answer(): ReturnType<Question["read"]> {
    return this.question.read(this.element.hidden ? this.question.value : this.input.value);
  }

  check(): boolean {
    const { answer } = this;
    const problem = typeof answer === "string" ? answer : "";
    this.#problem.textContent = problem;
    this.input.ariaInvalid = String(problem !== "");
    this.input.ariaDescription = problem || (this.question.help ?? null);
    return problem === "";
  }
}

export class StudyForm {
  readonly element: HTMLFormElement;
  readonly #kind = select(KINDS, "subjects", () => this.#showKind());
  readonly #entries: Entry[] = [];

  constructor(onSubmit: (assumptions: Assumptions) => void) {
    const cards = Object.entries(SECTIONS).map(([title, questions], k) => {
      const entries = questions.map((question) => new Entry(question));
      this.#entries.push(...entries);
      return card(
        title,
        k === 0 && field("What is randomised", this.#kind),
        fields(...entries.map(({ element }) => element)),
      );
    });
    this.element = h("form", { id: "study", className: "stack" }, ...cards);
    this.element.onsubmit = (event) => {
      event.preventDefault();
      const [invalid] = this.#entries.filter((entry) => !entry.check());
      if (invalid) invalid.input.focus();
      else onSubmit(this.assumptions);
    };
    this.#showKind();
  }

  /** Sound only where every entry passes its check. */
  get assumptions(): Assumptions {
    const answers = this.#entries.map(({ question, answer }) => [question.name, answer]);
    return { kind: this.#kind.value, ...Object.fromEntries(answers) };
  }

  #showKind(): void {
    const kind = this.#kind.value as Kind;
    for (const { element, question } of this.#entries) element.hidden = !(question.kinds?.includes(kind) ?? true);
  }
}
