// Which model predicts the birds at a site that it has not seen?
import { readFileSync, writeFileSync } from "node:fs";
import { compareModels, crossValidate, fit, modelTable, readTable, toRows, writeCsv } from "countmix";
import { plotCalibration, svgText } from "countmix/plot";

const survey = await readTable(readFileSync(new URL("birds.csv", import.meta.url)));
const formula = "birds ~ habitat + wind + (1 | site)";
const models = {
  Poisson: await fit(formula, survey),
  "Extra zeros": await fit(formula, survey, { zeroInflation: "~ 1" }),
  "Negative binomial": await fit(formula, survey, { family: "nbinom2" }),
  "Without wind": await fit("birds ~ habitat + (1 | site)", survey, { family: "nbinom2" }),
};
writeFileSync("models-aic.csv", writeCsv(compareModels(models)));
console.log(modelTable(models));
writeFileSync("models.md", modelTable(models, { format: "markdown" }));

// Whole sites are held out, and every model gets the same folds.
const scores = await crossValidate(models, { by: "site", seed: 1 });
writeFileSync("models.csv", writeCsv(toRows(scores)));
// The best comes first.
writeFileSync("models.svg", svgText(plotCalibration(scores[0])));
