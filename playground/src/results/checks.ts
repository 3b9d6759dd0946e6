// Whether the model reproduces the counts. The checks start with each fit, and end when it is no longer current.
import { type Check, diagnose, type Diagnosis, type Model } from "countmix";
import { plotInfluence, plotQQ, plotResiduals, plotRootogram } from "countmix/plot";
import { fitting } from "../state.ts";
import { actions, button, card, disclosure, fill, h, hint } from "../ui/dom.ts";
import { Figure } from "../ui/figure.ts";
import { counted, fixed, number, pValue } from "../ui/format.ts";
import { Job } from "../ui/job.ts";
import { badge, busy, failure, warning } from "../ui/states.ts";
import { table } from "../ui/table.ts";

export const SEED = 1;

const job = new Job();
let latest: Promise<Diagnosis>;
fitting.watch(({ kind }) => kind === "done" || job.cancel());

/** The checks of the current fit once they end, or false if they were stopped or failed. */
export function currentDiagnosis(): Promise<Diagnosis | false> {
  return latest.catch(() => false as const);
}

function checkTable(checks: readonly Check[]): HTMLElement {
  const show = (value: number): string => (Number.isInteger(value) ? fixed(value) : number(value));
  return table("Results of the checks", checks, [
    { heading: "Check", cell: ({ label, statistic }) => h("span", { title: statistic }, label) },
    { heading: "Verdict", cell: ({ flagged }) => (flagged ? badge("Flagged", "bad") : badge("Not flagged", "plain")) },
    { heading: "Observed", minor: true, numeric: true, cell: ({ observed }) => show(observed) },
    { heading: "95% of refits", minor: true, numeric: true, cell: ({ low, high }) => `${show(low)} to ${show(high)}` },
    { heading: "Adjusted p", numeric: true, cell: ({ adjustedPValue }) => pValue(adjustedPValue) },
  ]);
}

function findings(model: Model, diagnosis: Diagnosis): (HTMLElement | false)[] {
  const { checks, skipped, influence, replicates, failed } = diagnosis;
  const flagged = checks.filter((check) => check.flagged);
  const plots = (...draws: ((width: number) => Node)[]): HTMLElement =>
    h("div", { className: "pair" }, ...draws.map((draw) => new Figure(draw).element));
  const influences = influence.flatMap(({ group, levels, terms }) =>
    levels.length > 0 && terms.length > 0 ? (width: number) => plotInfluence(diagnosis, { group, width }) : [],
  );
  return [
    hint(
      `The data is set against ${counted(replicates, "data set")} simulated from this model and refitted`,
      failed > 0 ? `, of which ${fixed(failed)} failed. ` : ". ",
      flagged.length === 0 && "That no check is flagged does not prove the model right: small data can hide a misfit.",
    ),
    ...flagged.map(({ label, message }) => warning(h("p", {}, h("b", {}, `${label}. `), message))),
    checkTable(checks),
    ...skipped.map(({ label, reason }) => hint(`${label}: not checked. ${reason}`)),
    plots(
      (width) => plotRootogram(diagnosis, { width }),
      (width) => plotQQ(diagnosis, { width }),
    ),
    disclosure(
      "Residuals and influence",
      plots((width) => plotResiduals(model, { width }), ...influences),
    ),
  ];
}

/** `verdict` is kept filled with the outcome in a few words, for showing elsewhere. */
export function checksCard(model: Model, verdict: HTMLElement): HTMLElement {
  const body = h("div", { className: "stack tight", tabIndex: -1 });
  const show = (outcome: HTMLElement, ...content: (HTMLElement | false)[]): void => {
    fill(verdict, outcome);
    fill(body, ...content);
  };
  const stop = (): void => {
    job.cancel();
    show(badge("Not checked", "plain"), hint("Stopped."), actions(button("Run the checks", run, "small")));
  };
  function run(): void {
    const bar = h("progress", { ariaLabel: "Refits done", value: 0 });
    show(badge("Checking…", "plain"), bar, actions(busy("Simulating and refitting…"), button("Stop", stop, "small")));
    job.start(
      (signal) =>
        (latest = diagnose(model, {
          seed: SEED,
          signal,
          onProgress: ({ completed, total }) => (bar.value = completed / total),
        })),
      (diagnosis) => {
        const flagged = diagnosis.checks.filter((check) => check.flagged).length;
        const outcome =
          flagged > 0 ? badge(`${counted(flagged, "check")} flagged`, "bad") : badge("No check flagged", "good");
        show(outcome, ...findings(model, diagnosis));
      },
      (error) => show(badge("Not checked", "plain"), failure(error)),
    );
  }
  run();
  return card("Checks", body);
}
