// Random models and data for the convergence sweep: every family and structure, from easy to hopeless.
import { createRandom } from "./shapes.mjs";

const STRUCTURES = {
  none: "",
  intercept: " + (1 | g)",
  slope: " + (1 + t | g)",
  uncorrelated: " + (1 + t || g)",
  "three effects": " + (1 + t + x | g)",
  nested: " + (1 | h/g)",
  "row effects": " + (1 | g) + (1 | row)",
  crossed: " + (1 | g) + (1 | h)",
  "crossed slope": " + (1 + t | g) + (1 | h)",
};
const USUAL = ["intercept", "intercept", "intercept", "slope", "nested", "crossed"];
const FAMILIES = ["poisson", "nbinom2", "nbinom1", "binomial", "truncatedPoisson", "truncatedNbinom2"];

/** Marsaglia and Tsang's method, with a mean of 1. */
export function gamma(random, shape) {
  if (shape < 1) return ((gamma(random, shape + 1) * (shape + 1)) / shape) * random.uniform() ** (1 / shape);
  const d = shape - 1 / 3;
  for (;;) {
    const x = random.normal();
    const v = (1 + x / Math.sqrt(9 * d)) ** 3;
    if (v > 0 && Math.log(random.uniform()) < x ** 2 / 2 + d - d * v + d * Math.log(v)) return (d * v) / shape;
  }
}

/** Past a mean of 100, a rounded normal is Poisson enough for a test of convergence. */
function poisson(random, mean) {
  return mean < 100 ? random.poisson(mean) : Math.round(mean + Math.sqrt(mean) * random.normal());
}

export function drawCount(random, { family, dispersion, zeroShare }, eta, trials) {
  if (random.uniform() < zeroShare) return 0;
  if (family === "binomial") {
    return Array.from({ length: trials }).filter(() => random.uniform() < 1 / (1 + Math.exp(-eta))).length;
  }
  const mean = Math.min(Math.exp(eta), 1e11);
  const size = family === "nbinom1" ? mean * dispersion : /nbinom2/i.test(family) ? dispersion : Infinity;
  for (let attempt = 0; attempt < 50; attempt++) {
    const count = poisson(random, size < Infinity ? mean * gamma(random, size) : mean);
    if (count > 0 || !family.startsWith("truncated")) return count;
  }
  return 1;
}

/** The model with this seed: `{ formula, options, data }` for `fit`, and `design`, which says how it was made. */
export function randomModel(seed) {
  const random = createRandom(seed);
  const pick = (items) => items[random.below(items.length)];
  const chance = (share) => random.uniform() < share;
  const logUniform = (low, high) => low * (high / low) ** random.uniform();
  const anySd = () => (chance(0.1) ? 0 : chance(0.25) ? 4 * random.uniform() : logUniform(0.05, 1.5));

  const family = pick(["poisson", "poisson", ...FAMILIES]);
  const design = {
    family,
    structure: pick([...USUAL, ...Object.keys(STRUCTURES)]),
    groups: Math.round(logUniform(3, 200)),
    rowsPerGroup: Math.round(logUniform(2, 20)),
    mean: family === "binomial" ? logUniform(0.01, 100) : logUniform(0.01, chance(0.35) ? 1e6 : 100),
    sd: anySd(),
    otherSd: anySd() / 2,
    slopeSd: anySd() / 3,
    dispersion: logUniform(0.3, 100),
    zeroShare: chance(0.2) ? 0.5 * random.uniform() : 0,
    imbalance: chance(0.4) ? 1.2 : 0,
    scale: chance(0.3) ? logUniform(1e-6, 1e6) : 1,
    shift: chance(0.3) ? 2000 : 0,
    levels: pick([0, 0, 3, 8]),
    exposure: family !== "binomial" && chance(0.3),
    trials: pick([1, 5, 60]),
  };
  const { structure, groups, levels } = design;
  const hasSlope = STRUCTURES[structure].includes("+ t");
  const others = Math.max(3, Math.round(groups / pick([2, 5, 10])));
  const otherEffects = Array.from({ length: others }, () => design.otherSd * random.normal());
  const levelEffects = Array.from({ length: levels }, () => 0.5 * random.normal());
  const correlation = 2 * random.uniform() - 1;

  const rows = [];
  for (let g = 0; g < groups; g++) {
    const [first, second] = [random.normal(), random.normal()];
    const slope = design.slopeSd * (correlation * first + Math.sqrt(1 - correlation ** 2) * second);
    for (let left = design.rowsPerGroup * Math.exp(design.imbalance * random.normal()); left > 0; left--) {
      const [x, t, level] = [random.normal(), 2 * random.uniform() - 1, random.below(levels)];
      const h = structure === "nested" ? g % others : random.below(others);
      const exposure = design.exposure ? logUniform(0.1, 10) : 1;
      let eta = Math.log(design.mean * exposure) + 0.3 * x + 0.2 * t - 0.3 * (g % 2) + (levelEffects[level] ?? 0);
      if (structure !== "none") eta += design.sd * first + (hasSlope ? slope * t : 0);
      if (STRUCTURES[structure].includes("h")) eta += otherEffects[h];
      if (structure === "row effects") eta += design.otherSd * random.normal();
      const y = drawCount(random, design, eta, design.trials);
      const labels = { g: `g${g}`, h: `h${h}`, row: `r${rows.length}`, f: `f${level}` };
      rows.push({ y, n: design.trials, x: (x + design.shift) * design.scale, t, arm: g % 2, exposure, ...labels });
    }
  }

  const response = family === "binomial" ? "cbind(y, n - y)" : "y";
  const extras = `${levels ? " + f" : ""}${design.exposure ? " + offset(log(exposure))" : ""}`;
  const zeroInflation = design.zeroShare > 0 ? pick(["~ 1", "~ 1", "~ arm"]) : undefined;
  return {
    formula: `${response} ~ x + t + arm${extras}${STRUCTURES[structure]}`,
    options: { family, zeroInflation },
    data: Object.fromEntries(Object.keys(rows[0]).map((name) => [name, rows.map((row) => row[name])])),
    design,
  };
}

/** The families and links that can be fitted to the same counts. */
const RELATIVES = {
  binomial: [
    { link: "probit" },
    { link: "cloglog" },
    { family: "betaBinomial" },
    { family: "betaBinomial", link: "cloglog" },
  ],
  truncated: [{ family: "truncatedNbinom1" }, { family: "truncatedNbinom2" }],
  other: [{ family: "comPoisson" }, { family: "genPoisson" }, { family: "comPoisson" }, { family: "nbinom2" }],
};

/** The data of `randomModel(seed)` under a family that they were not drawn from, often with a formula for its dispersion. */
export function relatedModel(seed) {
  const model = randomModel(seed);
  const random = createRandom(seed + 1);
  const pick = (items) => items[random.below(items.length)];
  const options = {
    ...model.options,
    ...pick(RELATIVES[/^binomial|^truncated/.exec(model.options.family) ?? "other"]),
  };
  if (options.family !== "binomial") options.dispersion = pick(["~ 1", "~ 1", "~ arm", "~ t"]);
  return { ...model, options, design: { ...model.design, family: options.family } };
}

/** Whether the counts are all at an edge of what the family allows, or hold nothing of a spread that the model has. */
function saysNothing({ data: { y, n }, options: { family, zeroInflation }, formula }) {
  const all = (value) => y.every((count) => count === value);
  if (all(0) || (family.startsWith("truncated") && all(1))) return true;
  if (!/binomial/i.test(family)) return /^(com|gen)/.test(family) && y.every((count) => count <= 1);
  const needsTrials = family !== "binomial" || zeroInflation || formula.includes("| row");
  return all(n[0]) || (n[0] === 1 && Boolean(needsTrials));
}

/**
 * What becomes of a model under `fitSync`. It is "converged"; or "named" when it has converged and a warning gives the cause
 * of each number that is not finite, or when the data say nothing and the refusal says so; or a kind of failure.
 */
export function classify(fitSync, given, extra = {}) {
  let model;
  try {
    model = fitSync(given.formula, given.data, { ...given.options, ...extra });
  } catch (error) {
    if (error.code !== "not-estimable") return { outcome: "crashed", error };
    return { outcome: saysNothing(given) ? "named" : "not converged", error };
  }
  if (!model.converged) return { outcome: "not converged", model };
  const causes = model.warnings.filter(({ code }) => ["separation", "aliased", "boundary"].includes(code));
  const isNamed = (term) =>
    causes.some(({ message }) => /finite estimate/.test(message) || message.includes(`"${term}"`));
  const loose = [
    ...model.coefficients,
    ...(model.zeroCoefficients ?? []),
    ...(model.dispersionCoefficients ?? []),
  ].filter(({ estimate, stdError }) => !Number.isFinite(estimate + stdError));
  const variances = model.varianceComponents.flatMap(({ sd, correlation }) => [...sd, ...correlation.flat()]);
  if (![model.logLik, ...variances].every(Number.isFinite) || !loose.every(({ term }) => isNamed(term)))
    return { outcome: "NaN", model };
  const named = loose.length > 0 || model.warnings.some(({ code }) => code === "unidentified");
  return { outcome: named ? "named" : "converged", model };
}
