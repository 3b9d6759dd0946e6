// One model on many genes: its speed beside a loop of single fits, and its false discoveries with few donors.
import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import * as countmix from "countmix";
import { generateGenes } from "../genes.mjs";
import { positive, withData } from "../harness/options.mjs";
import { count, duration, multiple, printSetting, printTable, wrong } from "../harness/report.mjs";
import { measure } from "../harness/timing.mjs";
import { shapes } from "../shapes.mjs";

const FORMULA = "~ treated + time + x1 + x2 + (1 | g)";
const OPTIONS = { family: "nbinom2" };
const RATE = 0.05;

async function timeMany({ genes, seed, scale, against }) {
  const { data, names } = generateGenes(genes, { seed, rows: Math.round(scale * shapes.gene.rows) });
  const { fitSync } = against ? await import(pathToFileURL(resolve(against))) : countmix;
  const loop = await measure(() => names.map((name) => fitSync(name + FORMULA, data, OPTIONS).logLik));
  const rows = [["A loop of fitSync", duration(loop.seconds / genes), "", ""]];
  for (const workers of [1, 2]) {
    const { seconds, result } = await measure(() =>
      countmix.fitMany(FORMULA, data, { ...OPTIONS, responses: names, workers }),
    );
    const gap = result.fits.reduce((most, { logLik }, k) => Math.max(most, Math.abs(logLik - loop.result[k])), 0);
    const answer = gap < 0.01 ? gap.toExponential(0) : wrong(`${gap}`);
    rows.push([`fitMany, workers: ${workers}`, duration(seconds / genes), multiple(loop.seconds / seconds), answer]);
  }
  printTable(`${count(genes)} genes`, ["Run", "A gene", "Ratio", "Largest gap in log-likelihood"], rows);
  printSetting([], "one and two workers");
}

/** One gene in ten has an effect. */
async function countDiscoveries({ genes, seed, scale, donors, screens }) {
  const effect = (k) => (k % 10 === 0 ? 1.5 : 0);
  const totals = { adjusted: [0, 0, 0, 0], asymptotic: [0, 0, 0, 0] };
  for (let screen = 0; screen < screens; screen++) {
    const shape = { seed: seed + 2 * screen, g: donors, rows: Math.round(scale * 50 * donors), effect };
    const { data, names } = generateGenes(genes, shape);
    for (const [inference, total] of Object.entries(totals)) {
      const { rows } = await countmix.fitMany(FORMULA, data, { ...OPTIONS, responses: names, inference });
      const tests = rows.filter(({ term }) => term === "treated");
      const nulls = tests.filter((_, k) => effect(k) === 0);
      const [all, mistaken] = [tests, nulls].map((own) => own.filter((row) => row.adjustedPValue < RATE).length);
      const below = (limit) => nulls.filter(({ pValue }) => pValue < limit).length / nulls.length;
      [mistaken / Math.max(all, 1), all - mistaken, below(RATE), below(0.001)].forEach(
        (value, j) => (total[j] += value),
      );
    }
  }
  printTable(
    `Means of ${screens} screens of ${count(genes)} genes in ${donors} donors, at a nominal rate of ${RATE}`,
    ["Inference", "False discovery rate", "True discoveries", `Null p < ${RATE}`, "Null p < 0.001"],
    Object.entries(totals).map(([name, total]) => [name, ...total.map((value) => (value / screens).toPrecision(2))]),
  );
}

export default function (program) {
  withData(program.command("many"))
    .description("time fitMany against a loop of fitSync")
    .option("--genes <number>", "how many responses", positive, 200)
    .option("--against <file>", "the entry of another build of countmix, for the loop")
    .action(timeMany);
  withData(program.command("discoveries"))
    .description("simulate the false discoveries of fitMany with few donors")
    .option("--genes <number>", "in each screen", positive, 1000)
    .option("--donors <number>", "half of them treated", positive, 10)
    .option("--screens <number>", "how many to simulate", positive, 20)
    .action(countDiscoveries);
}
