// What countmix adds to reading a CSV file, to a fit by using a worker, and to starting Node.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { readTable, writeCsv } from "countmix";
import Papa from "papaparse";
import { duration, multiple, printTable, progress, verdict } from "../harness/report.mjs";
import { measure, median } from "../harness/timing.mjs";
import { overhead } from "../studies/browser-page.mjs";
import { createInput } from "./inputs.mjs";
import { PROGRAM } from "./program.mjs";

const MOST_READING = 1.5;

/** The median of each task's seconds over alternating rounds, so that a change in load falls on both. */
async function alternate(rounds, ...tasks) {
  const times = tasks.map(() => []);
  for (let round = 0; round < rounds; round++) for (const [k, task] of tasks.entries()) times[k].push(await task());
  return times.map(median);
}

function csvTexts({ seed, scale, files }) {
  const [small, large] = ["small", "large"].map((size) => createInput(size, { seed, scale }).data);
  const wide = Array.from({ length: 500 }, (_, k) => [
    `x${k}`,
    small.x1.map((_, row) => small.x1[(row + k) % small.x1.length]),
  ]);
  const ids = large.y.map((_, row) => `visit-${(Math.imul(row, 0x9e3779b1) >>> 0).toString(16)}`);
  const tables = { small, large, "500 columns": Object.fromEntries(wide), "unique text ids": { ...large, ids } };
  const real = files ? readdirSync(join(files, "data")).filter((name) => name.endsWith(".csv")) : [];
  return [
    ...Object.entries(tables).map(([name, table]) => [name, writeCsv(table)]),
    ...real.map((name) => [name, readFileSync(join(files, "data", name), "utf8")]),
  ];
}

/** papaparse is told the delimiter and only splits the text: it finds no header and converts no number. */
async function readingRow(name, text) {
  const time = (task) => async () => (await measure(task, { budget: 0.06, runs: 2 })).seconds;
  const [library, ours] = await alternate(
    3,
    time(() => Papa.parse(text, { delimiter: "," })),
    time(() => readTable(text)),
  );
  return [name, duration(library), duration(ours), multiple(ours / library), verdict(ours <= MOST_READING * library)];
}

function addedRow(name, [without, total], allowed) {
  return [name, ...[without, total, total - without, allowed].map(duration), verdict(total - without <= allowed)];
}

export default async function (options, { folder }) {
  const wanted = (name) => options.only?.test(name) ?? true;
  progress("overheads");
  const reading = [];
  for (const [name, text] of csvTexts(options)) if (wanted(`CSV ${name}`)) reading.push(await readingRow(name, text));
  printTable("Reading CSV", ["File", "papaparse", "readTable", "Ratio", `At most ${MOST_READING}x`], reading);

  const added = [];
  if (wanted("worker")) {
    const [small, large] = [await overhead(["intercept-small", 20]), await overhead(["intercept-large", 1])];
    added.push(addedRow("A worker, 240 rows", small, 0.001), addedRow("A worker, 200,000 rows", large, 0.2 * large[0]));
  }
  if (wanted("countmix fit")) {
    const { formula, data } = createInput("small", options);
    folder.write("small.csv", writeCsv(data));
    folder.write("empty.mjs", "");
    const start = () => folder.time("empty.mjs");
    const times = await alternate(15, start, () => folder.time(PROGRAM, "fit", "small.csv", formula));
    added.push(addedRow("countmix fit, over an empty script", times, 0.1));
  }
  printTable("Workers and starting", ["What", "Without", "With", "Added", "At most", ""], added);
}
