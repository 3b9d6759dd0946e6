// The part "Plan a study": a power curve that sharpens while its replicates arrive.
import { defineModel, power } from "countmix";
import { plotPower } from "countmix/plot";
import { codeBlock } from "../ui/code.ts";
import { actions, button, card, disclosure, fill, h, hint } from "../ui/dom.ts";
import { Figure } from "../ui/figure.ts";
import { counted, duration, fixed } from "../ui/format.ts";
import { Job, throttled } from "../ui/job.ts";
import { empty, failure, warning } from "../ui/states.ts";
import { studyForm } from "./form.ts";
import { conclusion, type Point, pointTable } from "./outcome.ts";
import { describeStudy, FORMULA, type Study, studyScript } from "./study.ts";

const REDRAW_MILLISECONDS = 120;
const READING =
  "Each replicate draws a study, fits it and makes a two-sided Wald test; one whose fit fails has found nothing. " +
  "The intervals show simulation error, not doubt about your assumptions.";

/** Every size runs at once. The workers serve them in turn, so that the whole curve sharpens together. */
async function simulate(study: Study, signal: AbortSignal, report: (point: Point) => void): Promise<void> {
  const model = defineModel(FORMULA, study.definition);
  const run = async (groups: number): Promise<void> => {
    const result = await power(model, { ...study.options, groups, signal, onProgress: report });
    report({ ...result, completed: result.replicates, total: result.replicates });
  };
  await Promise.all(study.groups.map(run));
}

export function planView(): HTMLElement {
  const job = new Job();
  const figure = new Figure();
  const [headline, numbers, code] = [h("p", { className: "headline" }), h("div"), h("div")];
  const [tally, bar] = [hint(), h("progress", { ariaLabel: "Replicates done", value: 0 })];
  const state = h("div", { role: "status" }, empty("No curve yet", "Describe a two-arm study, then simulate it."));
  const outcome = h(
    "div",
    { className: "stack tight", hidden: true },
    bar,
    tally,
    headline,
    figure.element,
    numbers,
    hint(READING),
    disclosure("Code", code),
  );
  const start = h("button", { className: "primary" }, "Simulate");
  const stop = button("Stop", () => finish(warning("Stopped. The curve rests on the replicates that had arrived.")));
  let draw = (): void => {};

  function finish(message: HTMLElement): void {
    job.cancel();
    draw();
    draw = () => {};
    if (document.activeElement === stop) start.focus();
    stop.disabled = true;
    fill(state, message);
  }

  const redraw = throttled(() => draw(), REDRAW_MILLISECONDS);
  const form = studyForm((assumptions) => {
    const [study, began, latest] = [describeStudy(assumptions), performance.now(), new Map<number, Point>()];
    draw = () => {
      const points = study.groups.flatMap((groups) => latest.get(groups) ?? []);
      const [done, total] = [
        points.reduce((sum, { completed }) => sum + completed, 0),
        study.groups.length * assumptions.replicates,
      ];
      const seconds = (performance.now() - began) / 1000;
      bar.value = done / total;
      tally.textContent = `${fixed(done)} of ${fixed(total)} studies simulated and fitted in ${duration(seconds)}, on ${counted(navigator.hardwareConcurrency, "core")}.`;
      headline.textContent = points.length === study.groups.length ? conclusion(points, study.target) : "\u00a0";
      // The plot states one number of replicates for all points: that of the least advanced.
      const replicates = Math.min(...points.map(({ completed }) => completed));
      const curve = { points: points.map((point) => ({ ...point, replicates })), target: study.target };
      if (points.length > 0) figure.show((width) => plotPower(curve, { width, title: "" }));
      fill(numbers, points.length > 0 && pointTable(points));
    };
    const report = (point: Point): void => {
      latest.set(point.groups, point);
      redraw();
    };
    job.start(
      (signal) => simulate(study, signal, report),
      () => finish(h("p", { className: "unseen" }, "Finished.")),
      (error) => finish(failure(error)),
    );
    fill(state, h("p", { className: "unseen" }, "Simulating…"));
    fill(code, codeBlock(studyScript(study)));
    outcome.hidden = stop.disabled = false;
    figure.show();
    draw();
  });
  form.oninput = () =>
    outcome.hidden || finish(warning("The description has changed since this curve. Simulate again."));
  start.setAttribute("form", form.id);
  stop.disabled = true;
  return h("div", { className: "split" }, form, card("Power", actions(start, stop), state, outcome));
}
