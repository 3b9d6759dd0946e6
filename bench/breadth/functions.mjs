// Every public function on a small and a large input: in Node from columns and from row objects, and in Chromium.
import { count, duration, printTable, progress } from "../harness/report.mjs";
import { calls, dataCalls, prepare, timeCalls } from "./calls.mjs";

export default async function ({ seed, scale, only }, { chromium }) {
  const names = Object.keys(calls).filter((name) => only?.test(name) ?? true);
  const readingData = names.filter((name) => name in dataCalls);
  const [columns, sizes] = [[], []];
  for (const size of ["small", "large"]) {
    progress(`functions, ${size}`);
    const given = await prepare(size, { seed, scale });
    sizes.push(count(given.model.nObs));
    columns.push(
      await timeCalls(given, names),
      await timeCalls({ ...given, data: given.rows }, readingData),
      (await chromium?.run("functions", size, { seed, scale }, names)) ?? {},
    );
  }
  // A page's clock ticks in tenths of a millisecond.
  const cell = (seconds) => (seconds === undefined ? "" : seconds === 0 ? "under 0.1 ms" : duration(seconds));
  printTable(
    "Every function",
    ["Call", ...sizes.flatMap((size) => [`${size} rows`, "As objects", "Chromium"])],
    names.map((name) => [name, ...columns.map((times) => cell(times[name]))]),
  );
}
