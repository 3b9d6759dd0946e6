// The part "Plan a study": a search for the smallest trial that has the power, and what to keep of it.
import { defineModel, type Power, sampleSize, type SampleSize, toRows, writeCsv } from "countmix";
import { plotPower, svgText } from "countmix/plot";
import { codeBlock } from "../ui/code.ts";
import { actions, card, type Child, disclosure, fill, h, hint, reveal } from "../ui/dom.ts";
import { downloadButton } from "../ui/download.ts";
import { Figure } from "../ui/figure.ts";
import { capitalised, counted, fixed, percent } from "../ui/format.ts";
import { Run } from "../ui/run.ts";
import { busy, empty, warning } from "../ui/states.ts";
import { table } from "../ui/table.ts";
import { StudyForm } from "./form.ts";
import { headline, methods, uncertainty } from "./methods.ts";
import { type Assumptions, describeStudy, type Study, studyScript } from "./study.ts";

function pointTable({ unit }: Study, points: readonly Power[]): HTMLElement {
  return table(
    "Power by size",
    points.toSorted((a, b) => a.groups - b.groups),
    [
      { heading: capitalised(`${unit}s`), cell: ({ groups }) => fixed(groups) },
      { heading: "Power", numeric: true, cell: ({ power }) => percent(power) },
      {
        heading: "95% interval",
        numeric: true,
        cell: ({ confLow, confHigh }) => `${percent(confLow)} to ${percent(confHigh)}`,
      },
      points.some(({ failed }) => failed > 0) && {
        heading: "Failed fits",
        numeric: true,
        cell: ({ failed }) => fixed(failed),
      },
    ],
  );
}

function keepsakes(study: Study, result: SampleSize): Child[] {
  const [paragraph, script] = [methods(study, result), studyScript(study, result.groups)];
  return [
    h("h3", {}, "For the methods section"),
    h("p", { className: "methods" }, paragraph),
    actions(
      downloadButton("Download the paragraph", "sample-size.txt", () => `${paragraph}\n`),
      downloadButton("Download the figure", "sample-size.svg", () =>
        svgText(plotPower(result, { xLabel: `Number of ${study.unit}s` })),
      ),
      downloadButton("Download the table", "sample-size.csv", () => writeCsv(toRows(result.points))),
      downloadButton("Download the script", "sample-size.mjs", () => script),
    ),
    disclosure("Code", codeBlock(script)),
  ];
}

export function planView(): HTMLElement {
  const figure = new Figure();
  const [answer, numbers, rest] = [h("div", { role: "status" }), h("div"), h("div", { className: "stack tight" })];
  const outcome = h("div", { className: "stack tight" }, answer, figure.element, rest, numbers);
  const start = h("button", { className: "primary" }, "Find the sample size");
  const run = new Run(start, "Stop", () => warning("Stopped before the answer. These are the sizes tried so far."));
  const stale = warning("The faded results are of an earlier description. Find the sample size again.");
  /** What the outcome rests on. */
  let basis: string | undefined;

  const fade = (isStale: boolean): void => {
    outcome.inert = run.state.hidden = isStale;
    stale.hidden = !isStale;
  };

  function search(assumed: Assumptions): void {
    const study = describeStudy(assumed);
    let points: readonly Power[] = [];
    const draw = (): void => {
      const curve = { points, target: study.options.target };
      figure.show(
        points.length > 0
          ? (width) => plotPower(curve, { width, title: "", xLabel: `Number of ${study.unit}s` })
          : undefined,
      );
      fill(numbers, points.length > 0 && pointTable(study, points));
      fill(run.state, busy(points.length > 0 ? `Trying ${counted(points.at(-1)!.groups, study.unit)}…` : "Starting…"));
    };
    const onProgress = (progress: { points: readonly Power[] }): void => {
      points = progress.points;
      run.redraw();
    };
    const done = (result: SampleSize): undefined => {
      points = result.points;
      fill(answer, h("p", { className: "headline" }, headline(study, result)), hint(uncertainty(study, result)));
      fill(rest, ...keepsakes(study, result));
    };
    basis = JSON.stringify(assumed);
    fade(false);
    for (const part of [answer, rest]) fill(part);
    const { formula, definition, options } = study;
    run.begin(
      async (signal) => sampleSize(defineModel(formula, definition), { ...options, signal, onProgress }),
      draw,
      done,
    );
    // In one column, the outcome lies below the form.
    if (element.getBoundingClientRect().top > innerHeight / 2) reveal(element);
  }

  const form = new StudyForm(search);
  form.element.onchange = form.element.oninput = () => {
    fade(basis !== undefined && basis !== JSON.stringify(form.assumptions));
    if (outcome.inert && run.isRunning) run.finish(warning("The search stopped when the description changed."));
  };
  start.setAttribute("form", form.element.id);
  fade(false);
  fill(run.state, empty("No answer yet", "Describe a trial, then find its size."));
  const element = card(
    "Sample size",
    actions(start, run.stop),
    h("div", { role: "status" }, stale),
    run.state,
    outcome,
  );
  return h("div", { className: "split plan" }, form.element, element);
}
