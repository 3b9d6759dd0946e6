// Times the engine's hot loops against JavaScript, and compares their answers. Runs in Node and in browsers.
import { createLoops } from "countmix/loops";
import { measure } from "../harness/timing.mjs";
import { generate, shapes } from "../shapes.mjs";
import { createBaseline } from "./loops.mjs";

const NODES = 12;
const LOOPS = [
  { key: "logPmf", name: "Log-pmf sum", unit: "row", target: 4 },
  { key: "quadrature", name: `Quadrature, ${NODES} nodes`, unit: "group", target: 3 },
  { key: "gradient", name: "Gradient", unit: "row", target: 3 },
];

/** The shape `intercept-large`, at the parameters that it is simulated from. */
export function loopInput({ seed, scale }) {
  const data = generate(shapes["intercept-large"], { seed, scale });
  return {
    counts: Float64Array.from(data.y),
    columns: [data.y.map(() => 1), data.treated, data.time, data.x1, data.x2].map((column) =>
      Float64Array.from(column),
    ),
    coefficients: [0.5, -0.3, 0.2, 0.25, -0.4],
    groups: Int32Array.from(data.g, (label) => Number(label.slice(1))),
    sd: 0.6,
    nodes: NODES,
  };
}

function agree(a, b) {
  const [ours, theirs] = [a, b].map((result) => (typeof result === "number" ? [result] : [...result]));
  return ours.every((value, i) => Math.abs(value - theirs[i]) <= 1e-8 * Math.max(1, Math.abs(value)));
}

/** Seconds per call. Browsers round their clocks to as much as a millisecond, so calls are timed in batches. */
async function time(loop, units, budget) {
  const batch = Math.ceil(2e6 / units);
  const { seconds, result } = await measure(
    () => {
      for (let call = 1; call < batch; call++) loop();
      return loop();
    },
    { budget },
  );
  return { seconds: seconds / batch, result };
}

/**
 * Yields `{ name, unit, target, wasm, mathExp, tableExp, agree }` for each loop. The three times are nanoseconds per
 * unit: in the engine, and in JavaScript with each kind of exp. Each is measured for `budget` seconds.
 */
export async function* compareLoops({ seed = 1, scale = 1, budget = 0.5 } = {}) {
  const input = loopInput({ seed, scale });
  const engine = createLoops(input);
  const versions = [engine, createBaseline(input, engine.rule, false), createBaseline(input, engine.rule, true)];
  for (const { key, ...loop } of LOOPS) {
    const rows = input.counts.length;
    const units = loop.unit === "row" ? rows : input.groups.at(-1) + 1;
    const runs = [];
    for (const version of versions) runs.push(await time(version[key], rows, budget));
    const [wasm, mathExp, tableExp] = runs.map(({ seconds }) => (1e9 * seconds) / units);
    yield { ...loop, wasm, mathExp, tableExp, agree: runs.every(({ result }) => agree(runs[0].result, result)) };
  }
}
