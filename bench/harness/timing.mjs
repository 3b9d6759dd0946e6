// Warm timing by the median. Runs in Node and in browsers.

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

/** Calls `task` for `budget` seconds and at least `runs` times, after a third as long to warm up. */
export async function measure(task, { budget = 1, runs = 3 } = {}) {
  let result;
  async function repeat(seconds, least) {
    const times = [];
    for (const end = performance.now() + 1000 * seconds; times.length < least || performance.now() < end;) {
      const start = performance.now();
      result = task();
      if (result instanceof Promise) result = await result;
      times.push((performance.now() - start) / 1000);
    }
    return times;
  }
  await repeat(budget / 3, 1);
  const times = await repeat(budget, runs);
  return { seconds: median(times), runs: times.length, result };
}
