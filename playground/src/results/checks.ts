// Whether the model reproduces the counts. The checks start with each fit, and end when it is no longer current.
import { type Check, diagnose, type Diagnosis, type Remedy } from "countmix";
import { plotQQ, plotRootogram } from "countmix/plot";
import { withVariant } from "../model/families.ts";
import { revise } from "../model/revisions.ts";
import { type Fitted, specification } from "../state.ts";
import { actions, button, card, type Child, fill, h, hint, lazyDisclosure } from "../ui/dom.ts";
import { Figure } from "../ui/figure.ts";
import { counted, fixed, number, pValue } from "../ui/format.ts";
import { attempt, badge, busy, fixButtons, messageOf, warning } from "../ui/states.ts";
import { table } from "../ui/table.ts";
import { inPageWords } from "../ui/words.ts";
import { fitJob } from "./job.ts";
import { residualSection } from "./residuals.ts";

export const SEED = 1;

let latest: Promise<Diagnosis>;

/** The checks of the current fit once they end. False if they were stopped, and nothing if they cannot be made. */
export function currentDiagnosis(): Promise<Diagnosis | false | undefined> {
  return latest.catch((error) => (error?.code === "cancelled" || error?.name === "AbortError" ? false : undefined));
}

function checkTable(checks: readonly Check[]): HTMLElement {
  const show = (value: number): string => (Number.isInteger(value) ? fixed(value) : number(value));
  return table("Results of the checks", checks, [
    { heading: "Check", cell: ({ label, statistic }) => h("span", { title: statistic }, label) },
    { heading: "Verdict", cell: ({ flagged }) => (flagged ? badge("Flagged", "bad") : badge("Not flagged", "plain")) },
    { heading: "Observed", numeric: true, cell: ({ observed }) => show(observed) },
    { heading: "95% of refits", numeric: true, cell: ({ low, high }) => `${show(low)} to ${show(high)}` },
    { heading: "Adjusted p", numeric: true, cell: ({ adjustedPValue }) => pValue(adjustedPValue) },
  ]);
}

function findings(fit: Fitted, diagnosis: Diagnosis, onChange: () => void): Child[] {
  const { checks, skipped, replicates, failed } = diagnosis;
  const flagged = checks.filter((check) => check.flagged);
  const apply = ({ formula = fit.formula, options = {} }: Remedy): void => {
    onChange();
    revise({ formula, options: withVariant(specification.value.options, options) });
  };
  const advice = ({ label, message, remedies }: Check): HTMLElement =>
    warning(
      h("p", {}, h("b", {}, `${label}. `), inPageWords(message, fit.dataset)),
      fixButtons(remedies.map((remedy) => ({ words: remedy.label, apply: () => apply(remedy) }))),
    );
  const plots = [plotRootogram, plotQQ].map((plot) => new Figure((width) => plot(diagnosis, { width })).element);
  return [
    hint(
      `The data is set against ${counted(replicates, "data set")} simulated from this model and refitted`,
      failed > 0 ? `, of which ${fixed(failed)} failed. ` : ". ",
      flagged.length === 0 && "That no check is flagged does not prove the model right: small data can hide a misfit.",
    ),
    ...flagged.map(advice),
    checkTable(checks),
    ...skipped.map(({ label, reason }) => hint(`${label}: not checked. ${reason}`)),
    h("div", { className: "pair" }, ...plots),
  ];
}

/** `verdict` is kept filled with the outcome in a few words. `onChange` is called before advice changes the model. */
export function checksCard(fit: Fitted, verdict: HTMLElement, onChange: () => void): HTMLElement {
  const job = fitJob();
  const body = h("div", { className: "stack tight", tabIndex: -1 });
  const show = (outcome: HTMLElement, content: Child[], diagnosis?: Diagnosis): void => {
    const title = diagnosis ? "Residuals and influence" : "Residuals";
    fill(verdict, outcome);
    fill(
      body,
      ...content,
      lazyDisclosure(title, () => attempt(() => residualSection(fit, diagnosis))),
    );
  };
  const stop = (): void => {
    job.cancel();
    show(badge("Not checked", "plain"), [hint("Stopped."), actions(button("Run the checks", run, "small"))]);
  };
  function run(): void {
    const bar = h("progress", { ariaLabel: "Refits done", value: 0 });
    show(badge("Checking…", "plain"), [bar, actions(busy("Simulating and refitting…"), button("Stop", stop, "small"))]);
    job.start(
      (signal) =>
        (latest = diagnose(fit.model, {
          seed: SEED,
          data: fit.dataset.report.data,
          signal,
          onProgress: ({ completed, total }) => (bar.value = completed / total),
        })),
      (diagnosis) => {
        const flagged = diagnosis.checks.filter((check) => check.flagged).length;
        const outcome =
          flagged > 0 ? badge(`${counted(flagged, "check")} flagged`, "bad") : badge("No check flagged", "good");
        show(outcome, findings(fit, diagnosis, onChange), diagnosis);
      },
      (error) => show(badge("Not checked", "plain"), [warning(inPageWords(messageOf(error), fit.dataset))]),
    );
  }
  run();
  return card("Checks", body);
}
