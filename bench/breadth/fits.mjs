// Awkward inputs and real files, through each way of fitting them.
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { fit, fitSync, readTable, writeCsv } from "countmix";
import { count, duration, printTable, progress, wrong } from "../harness/report.mjs";
import { quickly } from "./calls.mjs";
import { asRows, createInput, inputs } from "./inputs.mjs";
import { PROGRAM } from "./program.mjs";

const HEADER = ["Input", "Rows", "fitSync", "A row", "As objects", "fit", "countmix fit"];

/** The tables of any `structures` are written to the folder. */
function flagsOf({ structures, ...options }, folder) {
  for (const [name, table] of Object.entries(structures?.g ?? {}))
    folder.write((options[name] = `${name}.csv`), writeCsv(table));
  return Object.entries(options).flatMap(([name, value]) => [`--${name.replace("zeroI", "zero-i")}`, value]);
}

/** The cells of `HEADER`. Every way must give the same, converged fit. */
async function eachWay(name, { formula, data, options }, file, folder) {
  progress(name);
  const rows = asRows(data);
  const runs = [
    await quickly(() => fitSync(formula, data, options)),
    await quickly(() => fitSync(formula, rows, options)),
    await quickly(() => fit(formula, data, options)),
  ];
  const { nObs, logLik } = runs[0].result;
  const sound = runs.every(({ result }) => result.converged && result.logLik === logLik);
  const [here, ...others] = runs.map(({ seconds }) => seconds);
  const times = [...others, folder.time(PROGRAM, "fit", file, formula, ...flagsOf(options, folder))];
  const perRow = `${((1e6 * here) / nObs).toFixed(2)} µs`;
  return [sound ? name : wrong(`${name}: wrong`), count(nObs), duration(here), perRow, ...times.map(duration)];
}

export default async function ({ seed, scale, only, files }, { chromium, folder }) {
  const wanted = (name) => only?.test(name) ?? true;
  const simulated = [];
  for (const name of Object.keys(inputs).filter(wanted)) {
    const input = createInput(name, { seed, scale });
    folder.write("input.csv", writeCsv(input.data));
    const cells = await eachWay(name, input, "input.csv", folder);
    simulated.push([...cells, chromium ? duration(await chromium.run("fitInput", name, { seed, scale })) : ""]);
  }
  printTable("Fits of simulated data", [...HEADER, "fit in Chromium"], simulated);

  const real = [];
  const cases = files ? JSON.parse(readFileSync(resolve(files, "cases.json"), "utf8")) : [];
  for (const { id, data, formula, family, zeroInflation } of cases.filter((each) => wanted(each.id))) {
    const file = resolve(files, "data", data);
    const options = { family, ...(zeroInflation && { zeroInflation }) };
    real.push(await eachWay(id, { formula, data: await readTable(readFileSync(file)), options }, file, folder));
  }
  printTable("Fits of real files", HEADER, real);
}
