// Every command, from files, in a process of its own.
import { fitSync, saveModel, writeCsv } from "countmix";
import { count, duration, printTable, progress } from "../harness/report.mjs";
import { createInput } from "./inputs.mjs";
import { PROGRAM } from "./program.mjs";

const FILES = "model.json data.csv";
const REPLICATES = "--replicates 10 --seed 1 --workers 1";

/** In this order: some read what an earlier one writes. */
const COMMANDS = [
  "demo",
  "fit data.csv FORMULA",
  "fit data.csv FORMULA --json --save saved.json --include effects,data",
  "fit data.csv FORMULA --report report.html",
  `predict ${FILES} --scope marginal`,
  `predict ${FILES} --scope marginal --counts 0,1,2 --prediction-interval`,
  "fit-many data.csv TERMS --responses y --workers 1",
  `intervals ${FILES}`,
  ...["ratios", "differences"].map((name) => `${name} ${FILES} --scope marginal`),
  ...["means", "contrasts"].map((name) => `${name} ${FILES} --scope marginal --by treated`),
  ...["joint-tests", "group-rates", "cross-validate"].map((name) => `${name} ${FILES}`),
  ...["compare", "table"].map((name) => `${name} model.json saved.json`),
  `diagnose ${FILES} --replicates 40 --seed 1 --workers 1`,
  `simulate ${FILES} --scope marginal ${REPLICATES}`,
  `power ${FILES} --term treated ${REPLICATES}`,
  `study ${FILES} ${REPLICATES}`,
  `bootstrap ${FILES} ${REPLICATES} --shard 1/1 --output shard.json`,
  "merge shard.json",
];

export default function ({ seed, scale, only }, { folder }) {
  const rows = COMMANDS.filter((command) => only?.test(command) ?? true).map((command) => [command]);
  const header = ["countmix"];
  for (const size of ["small", "large"]) {
    progress(`commands, ${size}`);
    const { formula, data } = createInput(size, { seed, scale });
    folder.write("data.csv", writeCsv(data));
    folder.write("model.json", saveModel(fitSync(formula, data)));
    header.push(`${count(data.y.length)} rows`);
    for (const row of rows) {
      const words = row[0].split(" ").map((word) => ({ FORMULA: formula, TERMS: formula.slice(1) })[word] ?? word);
      row.push(duration(folder.time(PROGRAM, ...words)));
    }
  }
  printTable("Every command", header, rows);
}
