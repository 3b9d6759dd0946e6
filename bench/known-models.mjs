// Small models with a known truth and enough data to find it: every family and link under every structure.
import { drawCount, gamma } from "./random-models.mjs";
import { createRandom } from "./shapes.mjs";

const TRUTH = { "(Intercept)": 0.6, x: 0.3, arm: -0.4 };
const SD = 0.6;
const GROUPS = 20;
const VISITS = 6;
const RHO = 0.6;

const logistic = (eta) => 1 / (1 + Math.exp(-eta));
const successes = (random, n, succeeds) => Array.from({ length: n }).filter(() => succeeds(random.uniform())).length;

/** A count whose probabilities are in proportion to `weights`. */
function drawFrom(random, weights) {
  let left = random.uniform() * weights.reduce((sum, weight) => sum + weight);
  return weights.findIndex((weight) => (left -= weight) <= 0);
}

/** The Conway-Maxwell-Poisson weights with this mean, by bisection on the log of the rate. */
function comWeights(mean, nu) {
  let weights;
  for (let [low, high] = [-20, 20]; high - low > 1e-6;) {
    const middle = (low + high) / 2;
    weights = [1];
    for (let y = 1; y < 20 + 4 * mean; y++) weights.push((weights[y - 1] * Math.exp(middle)) / y ** nu);
    if (weights.reduce((sum, weight, y) => sum + weight * (y - mean), 0) > 0) high = middle;
    else low = middle;
  }
  return weights;
}

/** A generalised Poisson count is the size of a branching process. */
function branching(random, mean, dispersion) {
  const offspring = 1 - 1 / Math.sqrt(dispersion);
  let total = 0;
  for (let born = random.poisson(mean * (1 - offspring)); born > 0; born = random.poisson(born * offspring))
    total += born;
  return total;
}

function betaBinomial(random, eta, n, size = 6) {
  const [a, b] = [logistic(eta), logistic(-eta)].map((share) => share * gamma(random, share * size));
  return successes(random, n, (u) => u < a / (a + b));
}

function truncatedNbinom1(random, eta) {
  return drawCount(random, { family: "nbinom1", dispersion: 1 }, eta) || truncatedNbinom1(random, eta);
}

const plain = (family) => [{ family }, (random, eta, n) => drawCount(random, { family, dispersion: 2 }, eta, n)];

/** The options of `fit`, and a draw from a linear predictor and a number of trials. */
export const FAMILIES = {
  ...Object.fromEntries(
    ["poisson", "nbinom2", "nbinom1", "binomial", "truncatedPoisson", "truncatedNbinom2"].map((f) => [f, plain(f)]),
  ),
  truncatedNbinom1: [{ family: "truncatedNbinom1" }, truncatedNbinom1],
  comPoisson: [{ family: "comPoisson" }, (random, eta) => drawFrom(random, comWeights(Math.exp(eta), 1.6))],
  genPoisson: [{ family: "genPoisson" }, (random, eta) => branching(random, Math.exp(eta), 2)],
  betaBinomial: [{ family: "betaBinomial" }, betaBinomial],
  probit: [
    { family: "binomial", link: "probit" },
    (random, eta, n) => successes(random, n, () => random.normal() < eta),
  ],
  cloglog: [
    { family: "binomial", link: "cloglog" },
    (random, eta, n) => successes(random, n, (u) => u > Math.exp(-Math.exp(eta))),
  ],
  "dispersion formula": [{ family: "nbinom2", dispersion: "~ t" }, plain("nbinom2")[1]],
};

/** `effect(key)` is a normal draw that is the same for the same key, and `series(g, k)` has the correlation RHO^lag. */
const byGroup = ({ g }, effect) => SD * effect(g);
const crossed = (row, effect) => byGroup(row, effect) + 0.4 * effect(row.h);
const slope = (column) => (row, effect) => byGroup(row, effect) + 0.4 * effect(`slope ${row.g}`) * row[column];
const inTime = ({ g, visit }, effect) => SD * series(effect, g, visit);

function series(effect, name, k) {
  const fresh = effect(`${name} at ${k}`);
  return k === 0 ? fresh : RHO * series(effect, name, k - 1) + Math.sqrt(1 - RHO ** 2) * fresh;
}

/** The groups' effects as a random walk along a line of areas, scaled as `car` is. */
function walk({ g }, effect) {
  const mean = (of) => meanOf(Array.from({ length: GROUPS }, (_, k) => of(k)));
  const at = (k) => (k === 0 ? 0 : at(k - 1) + effect(`step ${k}`));
  const distance = (j) => mean((k) => Math.abs(j - k));
  const scale = Math.exp(mean((j) => Math.log(distance(j) - mean(distance) / 2)) / 2);
  return (SD * (at(Number(g.slice(1))) - mean(at))) / scale;
}

/** The terms, each row's effect, the terms of a model nested in it, and any zero part with its linear predictor. */
export const STRUCTURES = {
  none: { terms: "", effect: () => 0 },
  intercept: { terms: "+ (1 | g)", effect: byGroup, within: "" },
  slope: { terms: "+ (1 + t | g)", effect: slope("t"), within: "+ (1 | g)" },
  uncorrelated: { terms: "+ (1 + x || g)", effect: slope("x"), within: "+ (1 | g)" },
  nested: {
    terms: "+ (1 | g/half)",
    effect: (row, e) => byGroup(row, e) + 0.4 * e(row.g + row.half),
    within: "+ (1 | g)",
  },
  crossed: { terms: "+ (1 | g) + (1 | h)", effect: crossed, within: "+ (1 | g)" },
  "sparse crossed": { terms: "+ (1 | g) + (1 | h)", effect: crossed, within: "+ (1 | h)", others: 47 },
  cs: {
    terms: "+ cs(0 + f | g)",
    effect: (row, effect) => Math.SQRT1_2 * SD * (effect(row.g) + effect(row.g + row.f)),
    within: "+ (1 | g)",
  },
  ar1: { terms: "+ ar1(visit | g)", effect: inTime, within: "+ (1 | g)" },
  ou: { terms: "+ ou(day | g)", effect: inTime, within: "+ (1 | g)" },
  "ar1 and intercept": {
    terms: "+ ar1(visit | g) + (1 | h)",
    effect: (row, effect) => inTime(row, effect) + 0.4 * effect(row.h),
    within: "+ ar1(visit | g)",
  },
  car: { terms: "+ car(g)", effect: walk, within: "" },
  matern: {
    terms: "+ matern(east, north, nu = 0.5)",
    effect: ({ east }, effect) => SD * series(effect, "line", east),
    within: "",
  },
  smooth: { terms: "+ s(t, k = 5) + (1 | g)", effect: (row, e) => byGroup(row, e) + 0.5 * Math.sin(3 * row.t) },
  zeros: { terms: "+ (1 | g)", effect: byGroup, within: "", zeroInflation: "~ t", zeta: ({ t }) => t / 2 - 1.2 },
  "zero effects": {
    terms: "+ (1 | g)",
    effect: byGroup,
    within: "",
    zeroInflation: "~ 1 + (1 | g)",
    zeta: ({ g }, effect) => effect(`zero ${g}`) - 1.2,
  },
};

/** Any run of as many seeds as there are pairs of a family and a structure has each pair once. */
export function knownModel(seed) {
  const [family, structure] = [FAMILIES, STRUCTURES].map(
    (table) => Object.keys(table)[seed % Object.keys(table).length],
  );
  const [options, draw] = FAMILIES[family];
  const { terms, effect, within, others = 6, zeroInflation, zeta } = STRUCTURES[structure];
  const random = createRandom(seed);
  const effects = new Map();
  const effectOf = (key) => effects.get(key) ?? effects.set(key, random.normal()).get(key);
  const hasTrials = /binomial/i.test(options.family);

  const rows = Array.from({ length: GROUPS * VISITS }, (_, id) => {
    const [k, visit] = [Math.floor(id / VISITS), id % VISITS];
    const row = {
      id,
      x: random.normal(),
      t: 2 * random.uniform() - 1,
      arm: k % 2,
      f: `f${(visit + k) % 3}`,
      g: `g${k}`,
      h: `h${random.below(others)}`,
      half: `p${visit % 2}`,
      visit,
      day: 7 * visit,
      east: k,
      north: 0,
      n: 2 + random.below(6),
      exposure: hasTrials ? 1 : 1 + random.below(3),
    };
    const fixed = TRUTH["(Intercept)"] + TRUTH.x * row.x + TRUTH.arm * row.arm + Math.log(row.exposure);
    const isZero = zeta && random.uniform() < logistic(zeta(row, effectOf));
    return { ...row, y: isZero ? 0 : draw(random, fixed + effect(row, effectOf), row.n) };
  });

  const line = `${hasTrials ? "cbind(y, n - y) ~" : "y ~ offset(log(exposure)) +"} x + arm + f`;
  const fixed = terms.includes("s(t") ? line : `${line} + t`;
  const neighbours = Array.from({ length: GROUPS - 1 }, (_, k) => ({ from: `g${k}`, to: `g${k + 1}` }));
  return {
    name: `${family}, ${structure}`,
    family,
    structure,
    formula: `${fixed} ${terms}`,
    smaller: within === undefined ? [] : [`${fixed} ${within}`, `${fixed.replace(" + f", "")} ${terms}`],
    options: { ...options, zeroInflation, structures: structure === "car" ? { g: { neighbours } } : undefined },
    rows,
  };
}

export const meanOf = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

/** For each true coefficient: its error in standard errors, positive away from 0, and whether its interval holds it. */
export function errorsOf(fitSync, { formula, rows, options }) {
  const { converged, coefficients, varianceComponents } = fitSync(formula, rows, options);
  const known = coefficients.filter(({ term }) => term in TRUTH);
  const sd = varianceComponents.find(({ part, group }) => part === "count" && /^(g|east:north)$/.test(group))?.sd[0];
  return {
    converged,
    errors: known.map(({ term, estimate, stdError }) => (Math.sign(TRUTH[term]) * (estimate - TRUTH[term])) / stdError),
    covered: known.map(({ term, confLow, confHigh }) => Number(confLow < TRUTH[term] && TRUTH[term] < confHigh)),
    sdRatio: sd === undefined ? undefined : sd / SD,
  };
}

/** Whether errors average under a fifth of a standard error, beside what chance allows so many. */
export const isCentred = (errors) => Math.abs(meanOf(errors)) < 0.2 + 3 / Math.sqrt(errors.length);
