// The part "Benchmark": two races on the visitor's own machine, run one after the other.
import { actions, button, card, fill, h, hint } from "../ui/dom.ts";
import { counted } from "../ui/format.ts";
import { Job } from "../ui/job.ts";
import { busy, empty, failure } from "../ui/states.ts";
import { raceLoops } from "./loops.ts";
import { raceBars } from "./race.ts";
import { raceWorkers } from "./workers.ts";

const CONTESTS = [
  {
    title: "WebAssembly against JavaScript",
    about:
      "The engine's three hot loops on 200,000 rows, against the same algorithms in tuned JavaScript. Shorter is faster.",
    run: raceLoops,
  },
  {
    title: "One worker against all",
    about: "A bootstrap of a 240-row mixed model, twice from one seed. The number of workers must not change a digit.",
    run: raceWorkers,
  },
];

export function benchmarkView(): HTMLElement {
  const job = new Job();
  const contests = CONTESTS.map((contest) => ({ ...contest, races: h("div", { className: "stack" }) }));
  const state = h("div", { role: "status" });
  const start = button("Run the benchmark", run, "primary");
  const stop = button("Stop", () => finish(hint("Stopped.")));

  function finish(message?: HTMLElement): void {
    job.cancel();
    if (document.activeElement === stop) start.focus();
    stop.disabled = true;
    fill(state, message);
    for (const { races } of contests) {
      races.querySelector(".busy")?.remove();
      if (!races.firstChild) fill(races, empty("Not measured yet", "Run the benchmark to see this machine's figures."));
    }
  }

  function run(): void {
    stop.disabled = false;
    for (const { races } of contests) fill(races, busy("Waiting…"));
    job.start(
      async (signal) => {
        for (const { title, run, races } of contests) {
          const note = busy("Measuring…");
          fill(state, hint(`Running: ${title}.`));
          fill(races, note);
          await run(signal, (race) => note.before(raceBars(race)));
          note.remove();
        }
      },
      () => finish(hint("Finished.")),
      (error) => finish(failure(error)),
    );
  }

  finish();
  return h(
    "div",
    { className: "stack" },
    card(
      "How fast is it here?",
      hint(
        `It runs on this device, whose browser reports ${counted(navigator.hardwareConcurrency, "core")}. Other work slows it, including checks or a power curve still running on this page.`,
      ),
      actions(start, stop, state),
    ),
    h("div", { className: "pair" }, ...contests.map(({ title, about, races }) => card(title, hint(about), races))),
  );
}
