// One call of every public function. Runs in Node and, bundled, in browsers.
import * as countmix from "countmix";
import * as plot from "countmix/plot";
import { measure } from "../harness/timing.mjs";
import { asRows, createInput } from "./inputs.mjs";

const byName = { ...countmix, ...plot };
const marginal = { scope: "marginal" };
const few = { replicates: 10, seed: 1, workers: 1 };
const term = "treated";
const design = { visits: 4 };
const everything = { include: ["effects", "data"] };

function byScope(name, options) {
  return Object.fromEntries(
    ["conditional", "typical", "marginal", "posterior"].map((scope) => [
      `${name}, ${scope}`,
      ({ model, data }) => byName[name](model, data, { scope, ...options }),
    ]),
  );
}

const eachOf = (names, call) => Object.fromEntries(names.map((name) => [name, (given) => call(name, given)]));

const forecasts = {
  ...byScope("predict"),
  ...byScope("probabilities", { counts: [0, 1, 2] }),
  ...byScope("predictionIntervals"),
  ...byScope("logLikelihood"),
  "simulate, 10 replicates": ({ model, data }) => countmix.simulate(model, { ...marginal, ...few, data }),
};

/** These read `data`, so they are timed from row objects as well. */
export const dataCalls = {
  fitSync: ({ formula, data }) => countmix.fitSync(formula, data),
  fit: ({ formula, data }) => countmix.fit(formula, data),
  "fitMany, 1 response": ({ formula, data }) => fitMany(formula, data),
  writeCsv: ({ data }) => countmix.writeCsv(data),
  ...forecasts,
};

/** These need only what `fitted` gives, and refit nothing. */
export const modelCalls = {
  ...forecasts,
  "predict, posterior, 100 rows": ({ model, firstRows }) => countmix.predict(model, firstRows, { scope: "posterior" }),
  ...eachOf(
    [
      "summary",
      "rateRatios",
      "randomEffects",
      "vcov",
      "jointTests",
      "icc",
      "medianRateRatio",
      "rSquared",
      "robust",
      "saveModel",
      "toRows",
    ],
    (name, { model }) => byName[name](model),
  ),
  "saveModel, with effects and data": ({ model }) => countmix.saveModel(model, everything),
  "loadModel, with effects and data": ({ saved }) => countmix.loadModel(saved),
  ...eachOf(["compareModels", "modelTable"], (name, { model }) => byName[name]({ a: model, b: model })),
  ...eachOf(["averageRatios", "averageDifferences"], (name, { model }) => byName[name](model, marginal)),
  ...eachOf(["marginalMeans", "contrasts"], (name, { model }) => byName[name](model, { ...marginal, by: term })),
  groupRates: ({ model }) => groupRates(model),
  "countCovariance, 100 rows": ({ model, firstRows }) => countmix.countCovariance(model, firstRows, marginal),
  "confint, wald": ({ model }) => countmix.confint(model, { method: "wald" }),
  "confint, robust": ({ model }) => countmix.confint(model, { method: "robust" }),
  "residuals, pearson": ({ model }) => countmix.residuals(model),
  "residuals, quantile": ({ model }) => countmix.residuals(model, { type: "quantile" }),
  "simulate, posterior, 10 replicates": ({ model }) => countmix.simulate(model, { ...few, scope: "posterior" }),
  ...eachOf(["plotRateRatios", "plotRandomEffects", "plotDistributions", "plotResiduals"], (name, { model }) =>
    byName[name](model),
  ),
  plotPredictions: ({ model }) => plot.plotPredictions(model, { ...marginal, x: "time", by: term }),
  plotTrajectories: ({ model }) => plot.plotTrajectories(model, { ...marginal, x: "time" }),
};

/** Their time should be that of their refits. */
export const refitCalls = {
  "confint, profile": ({ model }) => countmix.confint(model, { workers: 1 }),
  "diagnose, 40 replicates": ({ model }) => diagnose(model),
  "crossValidate, 10 folds": ({ model }) => countmix.crossValidate(model, { workers: 1 }),
  "crossValidate, 10 folds of groups": ({ model }) => countmix.crossValidate(model, { by: "g", workers: 1 }),
  "bootstrap, 10 replicates": ({ model }) => countmix.bootstrap(model, few),
  "bootstrap, groups, 10 replicates": ({ model }) => countmix.bootstrap(model, { ...few, method: "groups" }),
  "power, 10 replicates": ({ model }) => countmix.power(model, { ...few, term }),
  "simulationStudy, 10 replicates": ({ model }) => countmix.simulationStudy(model, few),
};

export const calls = {
  ...dataCalls,
  ...eachOf(["readTable", "inspectTable"], (name, { csv }) => byName[name](csv)),
  ...Object.fromEntries(
    ["pmf", "logPmf", "cdf", "upperTail", "logLikelihood"].map((name) => [
      `poisson.${name}`,
      ({ data, means }) => countmix.poisson[name](data.y, means),
    ]),
  ),
  "poisson.quantile": ({ means }) => countmix.poisson.quantile(0.9, means),
  ...modelCalls,
  ...refitCalls,
  defineModel: () => plannedModel(),
  compare: ({ smaller, model }) => countmix.compare(smaller, model),
  "toRows, of a prediction": ({ prediction }) => countmix.toRows(prediction),
  async "simulateStream, 10 replicates"({ model }) {
    let total = 0;
    for await (const [first] of countmix.simulateStream(model, { ...marginal, ...few })) total += first;
    return total;
  },
  "bootstrapTest, 10 replicates": ({ smaller, model }) => countmix.bootstrapTest(smaller, model, few),
  "powerCurve, 2 points of 10": ({ model }) => countmix.powerCurve(model, { ...few, term, ratios: [0.8, 0.9] }),
  "sampleSize, 100 replicates": ({ planned }) =>
    countmix.sampleSize(planned, { ...few, replicates: 100, design, term: "treatment" }),
  studyDesign: ({ model }) => countmix.studyDesign({ ...design, groups: model.varianceComponents[0].levels }),
  ...eachOf(["plotQQ", "plotRootogram", "plotInfluence"], (name, { diagnosis }) => byName[name](diagnosis)),
  plotGroupRates: ({ rates }) => plot.plotGroupRates(rates),
  "plotGroupRates, funnel": ({ rates }) => plot.plotGroupRates(rates, { type: "funnel" }),
  plotCalibration: ({ validation }) => plot.plotCalibration(validation),
  plotVolcano: ({ many }) => plot.plotVolcano(many, { term }),
  plotSeries: ({ series }) => plot.plotSeries(series),
  plotSmooths: ({ smooth }) => plot.plotSmooths(smooth),
  plotPower: ({ curve }) => plot.plotPower(curve),
  svgText: ({ figure }) => plot.svgText(figure),
  "report, given a diagnosis": ({ model, diagnosis }) => plot.report(model, { diagnosis }),
};

const fitMany = (formula, data) => countmix.fitMany(formula.slice(1), data, { responses: ["y"], workers: 1 });
const groupRates = (model) => countmix.groupRates(model, { group: model.varianceComponents[0]?.group, workers: 1 });
const diagnose = (model) => countmix.diagnose(model, { ...few, replicates: 40 });

function plannedModel() {
  return countmix.defineModel("y ~ treatment + (1 | subject)", {
    coefficients: { "(Intercept)": 0.7, treatment: -0.4 },
    varianceComponents: [{ group: "subject", sd: [0.5] }],
  });
}

/** What `modelCalls` and `refitCalls` take, for one of `inputs`. */
export function fitted(name, settings) {
  const { formula, data, options } = createInput(name, settings);
  const model = countmix.fitSync(formula, data, options);
  const rows = asRows(data);
  return {
    formula,
    data,
    options,
    model,
    rows,
    firstRows: rows.slice(0, 100),
    saved: countmix.saveModel(model, everything),
  };
}

/** What all the calls take. */
export async function prepare(name, settings) {
  const given = fitted(name, settings);
  const { formula, data, options, model } = given;
  const planned = plannedModel();
  const prediction = countmix.predict(model, data, { scope: "conditional" });
  return {
    ...given,
    planned,
    prediction,
    rates: await groupRates(model),
    validation: await countmix.crossValidate(model),
    many: await fitMany(formula, data),
    series: countmix.fitSync(formula.replace("(1 | g)", "ou(time | g)"), data),
    smooth: countmix.fitSync(formula.replace("x1", "s(x1)"), data),
    smaller: countmix.fitSync(formula.replace("treated + ", ""), data, options),
    csv: countmix.writeCsv(data),
    means: prediction.mean,
    diagnosis: await diagnose(model),
    curve: await countmix.powerCurve(planned, { ...few, design, term: "treatment", groups: [20, 40, 80] }),
    figure: plot.plotResiduals(model),
  };
}

/** There are some hundreds of timings, so each gets little time; a slow call runs once to warm up and once to count. */
export const quickly = (task) => measure(task, { budget: 0.045, runs: 1 });

/** Seconds for each of the named calls. */
export async function timeCalls(given, names) {
  const seconds = {};
  for (const name of names) seconds[name] = (await quickly(() => calls[name](given))).seconds;
  return seconds;
}
