// A registry that stands in for src/workers/tasks.ts. Shared memory lets a test see what the workers do.
import { CountmixError } from "../../src/core/errors.ts";
import { withEngine } from "../../src/wasm/engine.ts";

const threadId = () => process.getBuiltinModule("node:worker_threads").threadId;

function spin(milliseconds) {
  const end = performance.now() + milliseconds;
  while (performance.now() < end);
}

/** Holds a worker until `count` of them have arrived. */
function meet(counter, count) {
  Atomics.add(counter, 0, 1);
  while (Atomics.load(counter, 0) < count) spin(1);
}

let lastResult;
let lastSetup;

export const tasks = {
  thread: threadId,
  double(values) {
    lastResult = values.map((value) => 2 * value);
    return { nested: new Map([["doubled", [lastResult, lastResult]]]) };
  },
  lastLength: () => lastResult.length,
  holdsSetup() {
    process.getBuiltinModule("node:v8").setFlagsFromString("--expose-gc");
    process.getBuiltinModule("node:vm").runInNewContext("gc")();
    return lastSetup.deref() !== undefined;
  },
  throughEngine: (values) => withEngine((engine) => engine.read(engine.write(values), values.length)),
  meet({ counter, count }) {
    meet(counter, count);
    return threadId();
  },
  refuse() {
    throw new CountmixError("invalid-count", "Row 3 is negative.", { row: 3, column: "y", value: -1 });
  },
  crash() {
    throw new RangeError("out of range");
  },
  count(steps, report) {
    for (let step = 1; step <= steps; step++) report({ step });
    return steps;
  },
  forever(counter, report) {
    report({ started: true });
    for (;;) Atomics.add(counter, 0, 1);
  },
  die({ counter, deaths }) {
    if (Atomics.add(counter, 0, 1) < deaths) process.exit(3);
    return "survived";
  },
};

export const jobs = {
  squares({ counters, cost = 0, dieAt = -1, deaths = 1, failAt = -1, table }) {
    // counters: setups, replicates run, deaths
    if (counters) Atomics.add(counters, 0, 1);
    return (first, count) => {
      const values = new Float64Array(count);
      for (let k = first; k < first + count; k++) {
        if (k === dieAt && Atomics.add(counters, 2, 1) < deaths) process.exit(3);
        if (k === failAt) tasks.refuse();
        if (counters) Atomics.add(counters, 1, 1);
        if (cost > 0) spin(cost);
        values[k - first] = k * k;
      }
      return { values, table, thread: threadId() };
    };
  },
  meet:
    ({ counter, count }) =>
    () =>
      tasks.meet({ counter, count }),
  remember(setup) {
    lastSetup = new WeakRef(setup);
    return () => setup.value;
  },
  forever: (counter) => () => tasks.forever(counter, () => {}),
  refuse: tasks.refuse,
};
