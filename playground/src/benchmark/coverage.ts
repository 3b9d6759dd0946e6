// A whole simulation study, shown as it runs: do 95% intervals hold the truth 95% of the time when groups are few?
import { defineModel, type Performance, simulationStudy } from "countmix";
import { actions, button, card, fill, h, hint } from "../ui/dom.ts";
import { duration, fixed, percent } from "../ui/format.ts";
import { Run } from "../ui/run.ts";
import { table } from "../ui/table.ts";

const CLUSTERS = [6, 10, 20, 40];
const INFERENCES = { adjusted: "Adjusted (the default)", asymptotic: "Asymptotic (as lme4)" } as const;
const REPLICATES = 4000;
const LEVEL = 0.95;
/** Where the axis of coverage starts. It ends at 1. */
const LOWEST = 0.75;

type Inference = keyof typeof INFERENCES;

/** The estimate with its simulation error, on an axis that marks the nominal level. */
function gauge({ coverage, mcError }: Performance): HTMLElement {
  const at = (share: number): string => `${100 * Math.min(1, Math.max(0, (share - LOWEST) / (1 - LOWEST)))}%`;
  const track = h("span", { className: "gauge", ariaHidden: "true" }, h("i"));
  const places = {
    level: LEVEL,
    value: coverage,
    low: coverage - 2 * mcError.coverage,
    high: coverage + 2 * mcError.coverage,
  };
  for (const [name, share] of Object.entries(places)) track.style.setProperty(`--${name}`, at(share));
  return h("span", { className: "coverage" }, h("b", {}, percent(coverage)), track);
}

export function coverageCard(): HTMLElement {
  const [bar, tally, outcome] = [h("progress", { ariaLabel: "Trials done", value: 0, hidden: true }), hint(), h("div")];
  const start = button("Run the study", begin, "primary");
  const run = new Run(start, "Stop the study", () => hint("Stopped."));

  function begin(): void {
    const began = performance.now();
    const cells = CLUSTERS.flatMap((groups) =>
      (Object.keys(INFERENCES) as Inference[]).map((inference) => ({ groups, inference })),
    );
    const latest = new Map<(typeof cells)[0], { completed: number; treatment: Performance }>();
    const draw = (): void => {
      const done = [...latest.values()].reduce((sum, { completed }) => sum + completed, 0);
      const column = ([inference, heading]: [string, string]) => ({
        heading,
        cell: (groups: number) => {
          const found = latest.get(cells.find((cell) => cell.groups === groups && cell.inference === inference)!);
          return found ? gauge(found.treatment) : "…";
        },
      });
      bar.value = done / (cells.length * REPLICATES);
      tally.textContent = `${fixed(done)} fits in ${duration((performance.now() - began) / 1000)}. The line marks ${100 * LEVEL}%, on an axis from ${100 * LOWEST}% to 100%.`;
      fill(
        outcome,
        table("Coverage", CLUSTERS, [
          { heading: "Clusters", cell: (groups) => fixed(groups) },
          ...Object.entries(INFERENCES).map(column),
        ]),
      );
    };
    const study = async (cell: (typeof cells)[0], signal: AbortSignal): Promise<void> => {
      const model = defineModel("count ~ treatment + (1 | subject)", {
        coefficients: { "(Intercept)": Math.log(2), treatment: Math.log(0.7) },
        varianceComponents: [{ group: "subject", sd: [0.5] }],
      });
      const note = (parameters: readonly Performance[], completed: number): void => {
        latest.set(cell, { completed, treatment: parameters.find(({ term }) => term === "treatment")! });
        run.redraw();
      };
      const { parameters } = await simulationStudy(model, {
        design: { groups: cell.groups, members: 10 },
        analysis: { inference: cell.inference },
        replicates: REPLICATES,
        seed: 1,
        signal,
        onProgress: (progress) => note(progress.parameters, progress.completed),
      });
      note(parameters, REPLICATES);
    };
    // The workers serve the cells in turn, so that all of them sharpen together.
    run.begin(
      (signal) => Promise.all(cells.map((cell) => study(cell, signal))),
      draw,
      () => hint("The study has finished."),
    );
    bar.hidden = false;
  }

  return card(
    "Do the intervals hold with few groups?",
    hint(
      `Each trial randomises clusters of 10 subjects to two arms, with a rate ratio of 0.7 and an SD between clusters of 0.5. The same ${fixed(REPLICATES)} trials of each size are analysed both ways. A 95% interval should hold the true ratio in 95% of them.`,
    ),
    actions(start, run.stop, run.state),
    bar,
    outcome,
    tally,
  );
}
