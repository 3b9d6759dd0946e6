// Does progabide prevent seizures, and how many?
import { readFileSync, writeFileSync } from "node:fs";
import { averageDifferences, fit, modelTable, readTable, writeCsv } from "countmix";
import { plotPredictions, svgText } from "countmix/plot";

const trial = await readTable(readFileSync(new URL("epilepsy.csv", import.meta.url)));
const options = { family: "nbinom2", reference: { treatment: "placebo" } };
const models = {
  Unadjusted: await fit("seizures ~ treatment + period + (1 | subject)", trial, options),
  Adjusted: await fit("seizures ~ treatment + period + log2(baseline) + age + (1 | subject)", trial, options),
};

const labels = {
  treatment: "Treatment",
  period: "Visit",
  "log2(baseline)": "Doubling of baseline seizures",
  baseline: "Seizures at baseline",
  age: "Age",
  subject: "Patients",
};
const table = { labels, per: { age: 10 } };
console.log(modelTable(models, table));
writeFileSync("trial.html", modelTable(models, { ...table, format: "html" }));

// The ratio compares one patient on and off the drug. The difference is over all the patients.
const differences = averageDifferences(models.Adjusted, { scope: "marginal" });
console.log(differences[0].sentence);
writeFileSync("trial.csv", writeCsv(differences));

const figure = plotPredictions(models.Adjusted, {
  scope: "marginal",
  x: "baseline",
  by: "treatment",
  observed: true,
  log: true,
  labels,
  title: "Seizures on each treatment",
  yLabel: "Seizures in two weeks",
});
writeFileSync("trial.svg", svgText(figure));
