// The part "Benchmark": a simulation study, and two races on the visitor's own machine, run one after the other.
import { actions, button, card, fill, h, hint } from "../ui/dom.ts";
import { counted } from "../ui/format.ts";
import { Run } from "../ui/run.ts";
import { busy, empty } from "../ui/states.ts";
import { coverageCard } from "./coverage.ts";
import { raceLoops } from "./loops.ts";
import { raceBars } from "./race.ts";
import { raceWorkers } from "./workers.ts";

const CONTESTS = [
  {
    title: "WebAssembly against JavaScript",
    about:
      "The engine's three hot loops on 200,000 rows, against the same algorithms in tuned JavaScript. Shorter is faster.",
    race: raceLoops,
  },
  {
    title: "One worker against all",
    about: "A bootstrap of a 240-row mixed model, twice from one seed. The number of workers must not change a digit.",
    race: raceWorkers,
  },
];

export function benchmarkView(): HTMLElement {
  const contests = CONTESTS.map((contest) => ({ ...contest, races: h("div", { className: "stack" }) }));
  const start = button("Run the benchmark", begin, "primary");
  const run = new Run(start, "Stop", () => hint("Stopped."));

  function draw(): void {
    for (const { races } of contests) {
      if (run.isRunning) fill(races, busy("Waiting…"));
      else races.querySelector(".busy")?.remove();
      if (!races.firstChild) fill(races, empty("Not measured yet", "Run the benchmark to see this machine's figures."));
    }
  }

  function begin(): void {
    const work = async (signal: AbortSignal): Promise<void> => {
      for (const { title, race, races } of contests) {
        const note = busy("Measuring…");
        fill(run.state, hint(`Running: ${title}.`));
        fill(races, note);
        await race(signal, (result) => note.before(raceBars(result)));
        note.remove();
      }
    };
    run.begin(work, draw, () => hint("Finished."));
  }

  draw();
  return h(
    "div",
    { className: "stack" },
    coverageCard(),
    card(
      "How fast is it here?",
      hint(
        `It runs on this device, whose browser reports ${counted(navigator.hardwareConcurrency, "core")}. Other work slows it, including checks or a search for a sample size still running on this page.`,
      ),
      actions(start, run.stop, run.state),
    ),
    h("div", { className: "pair" }, ...contests.map(({ title, about, races }) => card(title, hint(about), races))),
  );
}
