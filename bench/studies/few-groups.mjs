// Studies with few groups, each with a known truth, and what every interval and test says about that truth.
import { averageDifferences, averageRatios, bootstrap, compare, confint, contrasts, defineModel } from "countmix";
import { fitSync, jointTests, marginalMeans, predict, rateRatios, robust, simulate } from "countmix";

/** `arm` varies between groups, and `x` within them. */
export const TRUTH = { arm: 0.4, x: 0.3 };
const UNEQUAL = [3, 24, 6, 12, 36, 4, 9, 18];
const SUCCESSES = "cbind(y, trials - y)";
const ALPHA = 0.05;
const BOOTSTRAP_REPLICATES = 199;

/** Besides those: `dose` and `period` are factors between and within groups, `h` is nested in `g`, and `r` crosses it. */
function layOut({ groups, size = 12, unequal }) {
  const rows = Array.from({ length: groups }, (_, g) =>
    Array.from({ length: unequal ? UNEQUAL[g % UNEQUAL.length] : size }, (_unused, i) => ({
      g: `g${g}`,
      arm: g % 2,
      dose: `d${Math.floor(g / 2) % 3}`,
      x: (i % 2) - 0.5 + 0.3 * Math.sin(g + 7 * i),
      period: `p${i % 3}`,
      h: `h${Math.floor(i / 4)}`,
      r: `r${Math.floor(i / 2) % 6}`,
      time: i,
      trials: 10,
    })),
  ).flat();
  return Object.fromEntries(Object.keys(rows[0]).map((name) => [name, rows.map((row) => row[name])]));
}

/** Twelve areas in four rows of three. */
const GRID = Array.from({ length: 12 }, (_, g) => [...(g % 3 < 2 ? [g + 1] : []), ...(g < 9 ? [g + 3] : [])]).flatMap(
  (others, g) => others.map((other) => ({ from: `g${g}`, to: `g${other}` })),
);

const sds = (...each) => each.map((sd) => ({ sd: [sd] }));
const zeros = (zeroInflation) => ({ zeroInflation, zeroCoefficients: { "(Intercept)": -1 } });

/** By default Poisson, with a mean of 5, an intercept of SD 0.5 for each group, and 12 rows a group. */
export const designs = {
  "6 groups": { groups: 6 },
  "6 unequal groups": { groups: 6, unequal: true },
  "8 groups": { groups: 8 },
  "12 unequal groups": { groups: 12, unequal: true },
  "30 unequal groups": { groups: 30, unequal: true },
  "6 groups, SD 1": { groups: 6, components: sds(1) },
  "8 groups, SD 0.15": { groups: 8, components: sds(0.15), nearZero: true },
  "8 groups, SD 0": { groups: 8, components: sds(0), nearZero: true },
  "10 groups, mean 0.3, SD 1": { groups: 10, mean: 0.3, components: sds(1), nearZero: true },
  "6 groups, nbinom2": { groups: 6, family: "nbinom2", dispersion: 4 },
  "12 pairs of rows, nbinom2": { groups: 12, size: 2, mean: 30, family: "nbinom2", dispersion: 8 },
  "8 unequal groups, nbinom1": { groups: 8, unequal: true, family: "nbinom1", dispersion: 1.5 },
  "6 groups, binomial": { groups: 6, mean: 0.6, family: "binomial", response: SUCCESSES },
  "6 groups, betaBinomial": { groups: 6, mean: 0.6, family: "betaBinomial", dispersion: 15, response: SUCCESSES },
  "6 groups, genPoisson": { groups: 6, family: "genPoisson", dispersion: 2 },
  "6 groups, zero-inflated": { groups: 6, size: 24, ...zeros("~ 1") },
  "8 groups, hurdle, effects in both parts": {
    groups: 8,
    size: 24,
    family: "truncatedPoisson",
    ...zeros("~ 1 + (1 | g)"),
    components: sds(0.5, 1),
  },
  "6 groups, slopes": { groups: 6, random: "(1 + x | g)", components: [{ sd: [0.5, 0.4], correlation: 0.3 }] },
  "12 unequal groups, slopes": {
    groups: 12,
    unequal: true,
    random: "(1 + x | g)",
    components: [{ sd: [0.5, 0.4], correlation: 0.3 }],
  },
  "6 groups, nested": { groups: 6, random: "(1 | g) + (1 | g:h)", components: sds(0.5, 0.3) },
  "6 by 6, crossed": { groups: 6, random: "(1 | g) + (1 | r)", components: sds(0.5, 0.4) },
  "8 groups, cs": { groups: 8, random: "cs(0 + period | g)", components: [{ sd: [0.5, 0.5, 0.5], rho: 0.6 }] },
  "6 series, ar1": { groups: 6, random: "ar1(time | g)", components: [{ sd: [0.5], rho: 0.7 }] },
  "12 areas, car": { groups: 12, size: 4, random: "car(g)", structures: { g: { neighbours: GRID } } },
};

/** The design's formula, its data sets, and how to fit one of them with some more terms, or fewer. */
export async function drawStudies(design, sets, seed, arm = TRUTH.arm) {
  const {
    mean = 5,
    random = "(1 | g)",
    components = sds(0.5),
    response = "y",
    family,
    zeroInflation,
    structures,
  } = design;
  const formulaOf = (fixed) => `${response} ~ ${fixed} + ${random}`;
  const truth = defineModel(formulaOf("arm + x"), {
    family,
    zeroInflation,
    structures,
    dispersion: design.dispersion,
    zeroCoefficients: design.zeroCoefficients,
    coefficients: { "(Intercept)": Math.log(mean), ...TRUTH, arm },
    varianceComponents: components,
    ...(random.includes("period") && { levels: { period: ["p0", "p1", "p2"] } }),
  });
  const rows = layOut(design);
  const data = { ...rows, y: rows.trials.map(() => 0) };
  const { counts } = await simulate(truth, { data, scope: "marginal", replicates: sets, seed, workers: 0 });
  return {
    truth,
    formula: truth.formula,
    sets: counts.map((y) => ({ ...rows, y: Array.from(y) })),
    fit: (set, fixed = "arm + x", inference = "adjusted") =>
      fitSync(formulaOf(fixed), set, { family, zeroInflation, structures, inference }),
  };
}

const holds = ({ confLow, confHigh }, truth) => confLow <= truth && truth <= confHigh;
const accepts = ({ pValue }) => !(pValue <= ALPHA);
const termOf = (rows, name) => rows.find(({ term }) => term === name);
const trueSd = ({ truth }) => truth.varianceComponents[0].sd[0];

function threeOf(label, [between, within], sd, study) {
  return {
    [`${label}, between`]: holds(between, TRUTH.arm),
    [`${label}, within`]: holds(within, TRUTH.x),
    [`${label}, SD`]: holds(sd, trueSd(study)),
  };
}

async function byConfint(study, model, method) {
  const rows = await confint(model, { method, workers: 0 });
  const sd = rows.find(({ kind }) => kind === "sd");
  return threeOf(`\`confint\`, ${method}`, rows.slice(1), sd, study);
}

/** Whether the coefficient table and the first SD's interval hold the truth, and the asymptotic table too. */
export async function tableChecks(study, set) {
  const model = study.fit(set);
  const [, between, within] = model.coefficients;
  const { group, terms } = model.varianceComponents[0];
  const [sd] = await confint(model, { method: "wald", terms: [`sd(${terms[0]} | ${group})`], workers: 0 });
  return {
    Between: holds(between, TRUTH.arm),
    Within: holds(within, TRUTH.x),
    SD: holds(sd, trueSd(study)),
    Asymptotic: holds(study.fit(set, undefined, "asymptotic").coefficients[1], TRUTH.arm),
  };
}

function meanChecks(study, model) {
  const checks = {};
  const data = { arm: [1], x: [0] };
  for (const scope of ["typical", "marginal"]) {
    const [mean] = predict(study.truth, data, { scope }).mean;
    const predicted = predict(model, data, { scope });
    checks[`\`marginalMeans\`, ${scope}`] = holds(
      marginalMeans(model, { scope, by: "arm", at: { x: 0 } }).rows[1],
      mean,
    );
    checks[`\`predict\`, ${scope}`] = holds({ confLow: predicted.confLow[0], confHigh: predicted.confHigh[0] }, mean);
  }
  return checks;
}

/** The same for every other interval, and whether each test accepts a term that has no effect. */
export async function readerChecks(study, set, seed, { bootstraps }) {
  const model = study.fit(set);
  const ratio = Math.exp(TRUTH.arm);
  const scope = "marginal";
  const [difference] = averageDifferences(study.truth, { scope, data: set });
  const checks = {
    "`rateRatios`": holds(rateRatios(model)[0], ratio),
    "`averageRatios`": holds(averageRatios(model, { scope })[0], ratio),
    "`averageDifferences`": holds(averageDifferences(model, { scope })[0], difference.difference),
    "`contrasts`": holds(contrasts(model, { scope, by: "arm" }).rows[0], ratio),
    ...meanChecks(study, model),
  };
  for (const [where, term] of Object.entries({ between: "dose", within: "period" })) {
    const larger = study.fit(set, `arm + x + ${term}`);
    checks[`\`jointTests\`, ${where}`] = accepts(termOf(jointTests(larger), term));
    checks[`\`jointTests\`, robust, ${where}`] = accepts(termOf(jointTests(robust(larger)), term));
    checks[`\`compare\`, ${where}`] = accepts(compare(model, larger));
  }
  for (const method of ["wald", "profile", "robust"]) Object.assign(checks, await byConfint(study, model, method));
  for (const method of bootstraps ? ["parametric", "groups"] : []) {
    const result = await bootstrap(model, { method, replicates: BOOTSTRAP_REPLICATES, seed, workers: 0 });
    Object.assign(checks, threeOf(`\`bootstrap\`, ${method}`, result.coefficients.slice(1), result.sds[0], study));
  }
  return checks;
}

/** Whether our test finds the arm's effect, and the t-test on the groups' log means, which rejects past `critical`. */
export function powerChecks(study, set, critical) {
  const totals = new Map();
  set.y.forEach((y, i) => totals.set(set.g[i], y + (totals.get(set.g[i]) ?? 0)));
  const logs = [...totals.values()].map((total) => Math.log(Math.max(total, 0.5)));
  const arms = [0, 1].map((arm) => logs.filter((_, g) => g % 2 === arm));
  const means = arms.map((own) => own.reduce((sum, each) => sum + each) / own.length);
  const squares = arms.flatMap((own, arm) => own.map((each) => (each - means[arm]) ** 2));
  const variance = squares.reduce((sum, each) => sum + each) / (logs.length - 2);
  const t = (means[1] - means[0]) / Math.sqrt((4 * variance) / logs.length);
  return { ours: !accepts(study.fit(set).coefficients[1]), t: Math.abs(t) > critical };
}
