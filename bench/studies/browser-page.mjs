// The measurements of browser.mjs, made inside the page. Times are in seconds.
import { measure, median } from "../harness/timing.mjs";
import { generate, shapes } from "../shapes.mjs";

const PACKAGE = "../../dist/index.js";
const now = () => performance.now() / 1000;

function problem(name, scale) {
  return [shapes[name].formula, generate(shapes[name], { scale })];
}

/** From asking for the module, so its download over loopback is counted. */
export async function firstFit() {
  const small = problem("intercept-small");
  const start = now();
  const { fit } = await import(PACKAGE);
  await fit(...small);
  return now() - start;
}

/** The longest that a timer is kept waiting during a page's first fit, of 50,000 rows. */
export async function longestBlock(asRows) {
  const { fit } = await import(PACKAGE);
  const [formula, columns] = problem("slope-large");
  const rowAt = (_, row) => Object.fromEntries(Object.entries(columns).map(([name, values]) => [name, values[row]]));
  const data = asRows ? columns.y.map(rowAt) : columns;
  const turn = (delay) => new Promise((resolve) => setTimeout(resolve, delay));
  // Making the data leaves garbage to collect, which is not the fit's doing.
  await turn(1000);
  let [last, longest, done] = [now(), 0, false];
  const fitting = fit(formula, data).finally(() => (done = true));
  while (!done) {
    await turn();
    [last, longest] = [now(), Math.max(longest, now() - last)];
  }
  await fitting;
  return longest;
}

/** From aborting a large fit to its rejection, and to the result of a small fit on a pool of one. */
export async function cancelling() {
  const { configure, fit } = await import(PACKAGE);
  configure({ workers: 1 });
  const [small, large] = [problem("intercept-small"), problem("slope-large", 10)];
  const controller = new AbortController();
  let start;
  controller.signal.addEventListener("abort", () => (start = now()));
  const options = { signal: controller.signal, onProgress: () => controller.abort() };
  const { code } = await fit(...large, options).catch((error) => error);
  if (code !== "cancelled") throw new Error("The fit was not cancelled.");
  const rejected = now() - start;
  await fit(...small);
  return [rejected, now() - start];
}

/** The same fit on this thread and in a warm worker, in alternating rounds. Calls are grouped for the coarse clock. */
export async function overhead([name, calls]) {
  const { fit, fitSync } = await import(PACKAGE);
  const input = problem(name);
  async function time(fitter) {
    const { seconds } = await measure(async () => {
      for (let call = 0; call < calls; call++) await fitter(...input);
    });
    return seconds / calls;
  }
  const [here, there] = [[], []];
  for (let round = 0; round < 3; round++) {
    here.push(await time(fitSync));
    there.push(await time(fit));
  }
  return [median(here), median(there)];
}
