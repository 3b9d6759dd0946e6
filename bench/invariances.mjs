// What must not change when the same data are written another way, for every function that reads a model.
import { createRandom } from "./shapes.mjs";

/** Of the larger of two answers. Searches stop within a hundredth of a standard error, and some traces are probed. */
const TOLERANCE = 0.02;
/** What the log-likelihood of a larger model may lack: the error of the integrals. */
const SHORTFALL = 0.01;
const LABELLED = ["f", "g", "h", "half", "from", "to"];

const relabel = (row) => {
  const turned = LABELLED.filter((name) => name in row).map((name) => [
    name,
    `${(row[name].slice(1) * 7919 + 905) % 1009}_${row[name]}`,
  ]);
  return { ...row, ...Object.fromEntries(turned) };
};
const original = (label) => String(label).replaceAll(/\d+_/g, "");
const moved = (origin, unit) => (row) => ({
  ...row,
  t: origin + unit * row.t,
  visit: row.visit + 2000,
  day: origin + unit * row.day,
  east: origin + unit * row.east,
});

/**
 * Each gives two ways of writing a model's data, as what differs from the model: rows, options, `each` to rewrite any row,
 * and `saved`. `regrouped` says that the two have different rows.
 */
export const CHANGES = {
  "row order": ({ rows }, random) => {
    const keys = rows.map(random.uniform);
    return [{}, { rows: rows.toSorted((a, b) => keys[a.id] - keys[b.id]) }];
  },
  labels: ({ options: { structures } }) => [
    {},
    {
      each: relabel,
      options: { structures: structures && { g: { neighbours: structures.g.neighbours.map(relabel) } } },
    },
  ],
  units: (_, random) => {
    const unit = 10 ** (8 * random.uniform() - 4);
    return [{}, { each: moved(2e4 * unit, unit) }];
  },
  weights: ({ rows }, random) => {
    // Many exact copies would be data with no spread of their own.
    const weighted = rows.map((row) => ({ ...row, w: random.below(10) === 0 ? 2 : 1 }));
    const repeated = weighted.flatMap((row) => Array(row.w).fill(row));
    return [{ rows: repeated }, { rows: weighted, options: { weights: "w" }, regrouped: true }];
  },
  trials: ({ rows, options }) => {
    if (options.family !== "binomial" || options.zeroInflation) return undefined;
    const single = rows.flatMap((row) => Array.from({ length: row.n }, (_, k) => ({ ...row, n: 1, y: +(k < row.y) })));
    return [{}, { rows: single, regrouped: true }];
  },
  saving: () => [{}, { saved: true }],
};

const pick = (result, ...fields) => Object.fromEntries(fields.map((field) => [field, result[field]]));
const keyed = (rows, key, ...fields) =>
  Object.fromEntries(rows.map((row) => [original(key(row)), pick(row, ...fields)]));
/** The terms that mean the same under every change. */
const focal = (rows, ...fields) =>
  keyed(
    rows.filter(({ term }) => term === "x" || term === "arm"),
    ({ term }) => term,
    ...fields,
  );
const TEST = ["stdError", "df", "pValue"];
const LIMITS = ["confLow", "confHigh"];
const SCOPES = ["typical", "marginal", "conditional", "posterior"];

/** By name, functions of the library, a model, a few rows to ask about, and the fitted rows. */
const READERS = {
  estimates: (_, model) => ({
    ...pick(model, "dispersion", "nParameters"),
    warnings: model.warnings.map(({ code }) => code).join(),
    coefficients: focal(model.coefficients, "estimate", ...TEST),
    smooths: model.smooths.map((smooth) => pick(smooth, "edf", "pValue")),
  }),
  ...Object.fromEntries(
    SCOPES.flatMap((scope) => [
      [
        `predict ${scope}`,
        (c, model, rows) => pick(c.predict(model, rows, { scope }), "mean", "variance", "stdError", ...LIMITS),
      ],
      [`probabilities ${scope}`, (c, model, rows) => c.probabilities(model, rows, { scope, counts: [1, 2] }).values],
    ]),
  ),
  ...Object.fromEntries(
    ["marginal", "posterior"].flatMap((scope) => [
      [
        `predictionIntervals ${scope}`,
        (c, model, rows) => pick(c.predictionIntervals(model, rows, { scope }), "low", "high"),
      ],
      [`countCovariance ${scope}`, (c, model, rows) => c.countCovariance(model, rows, { scope }).correlation],
      [`logLikelihood ${scope}`, (c, model, rows) => c.logLikelihood(model, rows, { scope }).value],
    ]),
  ),
  rateRatios: (c, model) => focal(c.rateRatios(model), "ratio", ...LIMITS),
  averageRatios: (c, model) => focal(c.averageRatios(model, { scope: "marginal" }), "ratio", ...TEST),
  averageDifferences: (c, model) => focal(c.averageDifferences(model, { scope: "marginal" }), "difference", ...TEST),
  marginalMeans: (c, model) => {
    const { rows } = c.marginalMeans(model, { scope: "marginal", by: "f", weights: "proportional" });
    return keyed(rows, ({ levels }) => levels.f, "mean", ...LIMITS);
  },
  contrasts: (c, model) =>
    c.contrasts(model, { scope: "marginal", by: "arm" }).rows.map((row) => pick(row, "ratio", ...TEST)),
  jointTests: (c, model) =>
    keyed(c.jointTests(model), ({ term }) => term, "statistic", "df", "denominatorDf", "pValue"),
  confint: async (c, model) => focal(await c.confint(model, { terms: ["arm"], workers: 0 }), ...LIMITS),
  robust: (c, model, _, data) => focal(c.robust(model, { cluster: "g", data }).coefficients, ...TEST),
  vcov: (c, model) => c.vcov(model).matrix[1][1],
  variation: (c, model) => [c.icc(model).icc, c.rSquared(model)],
  medianRateRatio: (c, model) => keyed(c.medianRateRatio(model), ({ group }) => group, "ratio"),
  groupRates: async (c, model) => {
    const rates = await c.groupRates(model, { group: "g", seed: 1, workers: 0 });
    // With a slope in t, a ratio is that at t = 0, which moves with the origin.
    const ratios = model.formula.includes(" t | g") ? [] : ["ratio", "exceedance", ...LIMITS];
    return keyed(rates, ({ level }) => level, "observed", "expected", ...ratios);
  },
  randomEffects: (c, model) => {
    const effects = c
      .randomEffects(model)
      .filter(({ term }) => term !== "(Intercept)" || !model.formula.includes(" t | g"));
    const lasting = effects.filter(({ term, level }) => term !== "t" && /^[a-z]\d+$/.test(original(level)));
    return keyed(lasting, ({ part, level, term }) => `${part} ${level} ${term}`, "estimate", "stdError");
  },
};

/** Those that have a value for each fitted row, or count the rows. */
const ROW_READERS = {
  logLik: (_, model) => pick(model, "logLik"),
  residuals: (c, model, _, fitted) => {
    const residuals = c.residuals(model, { type: "pearson" });
    return Object.fromEntries(fitted.map(({ id }, i) => [id, residuals[i]]));
  },
};

/** Those that draw random numbers, which only the same rows in the same order repeat. */
const few = { seed: 1, replicates: 2, workers: 0 };
const SEEDED_READERS = {
  simulate: async (c, model) => (await c.simulate(model, { ...few, scope: "marginal" })).counts,
  bootstrap: async (c, model) => focal((await c.bootstrap(model, few)).coefficients, "stdError"),
  crossValidate: async (c, model) => (await c.crossValidate(model, { folds: 2, seed: 1, workers: 0 })).logScore,
  "quantile residuals": (c, model) => c.residuals(model, { type: "quantile", seed: 1 }),
};

function flatten(value, path, into) {
  if (typeof value !== "object" || value === null) return into.set(path, value);
  for (const [key, inner] of Object.entries(value)) flatten(inner, `${path}.${key}`, into);
  return into;
}

/** A refusal is an answer too, if it is foreseen. */
async function read(countmix, reader, ...given) {
  try {
    return await reader(countmix, ...given);
  } catch (error) {
    return error instanceof countmix.CountmixError && error.code !== "internal" ? error.code : { crash: error.message };
  }
}

function agree(path, a, b) {
  if (path.endsWith(".crash")) return false;
  if (typeof a !== "number" || Object.is(a, b)) return Object.is(a, b) && !Number.isNaN(a);
  if (/df$/i.test(path)) return Math.abs(1 / a - 1 / b) < TOLERANCE / 2;
  if (/^predictionIntervals/.test(path)) return Math.abs(a - b) <= 1 + TOLERANCE * a;
  if (/logLik$/.test(path)) return Math.abs(a - b) < SHORTFALL;
  const floor = /^(vcov|probabilities)|stdError$/.test(path) ? 0.01 : 0.3;
  return Math.abs(a - b) <= TOLERANCE * Math.max(Math.abs(a), Math.abs(b), floor);
}

/** For one of the `knownModel`s, a line for each reader that some change moves, and for each nested model that scores higher. */
export async function faultsOf(countmix, known, seed, skipped = []) {
  const written = ({ rows = known.rows, options, each = (row) => row, saved }) => {
    const data = rows.map(each);
    let model = countmix.fitSync(known.formula, data, { ...known.options, ...options });
    if (saved) model = countmix.loadModel(countmix.saveModel(model, { include: ["effects", "data"] }));
    const asked = [0, 1, 50].map((id) => each({ ...known.rows[id], w: 1 }));
    const answers = new Map();
    const answer = async (name, reader) =>
      answers.get(name) ??
      answers.set(name, flatten(await read(countmix, reader, model, asked, data), name, new Map())).get(name);
    return { model, answer };
  };
  const plain = written({});
  const faults = [];
  for (const change of Object.keys(CHANGES)) {
    const ways = CHANGES[change](known, createRandom(seed));
    if (!ways) continue;
    const [first, second] = ways.map((way) => (Object.keys(way).length > 0 ? written(way) : plain));
    if (!(first.model.converged && second.model.converged)) {
      faults.push({ change, text: "a fit did not converge" });
      continue;
    }
    const readers = { ...READERS, ...(ways[1].regrouped ? {} : ROW_READERS), ...(ways[1].saved ? SEEDED_READERS : {}) };
    for (const [name, reader] of Object.entries(readers)) {
      if (skipped.includes(name)) continue;
      const [a, b] = [await first.answer(name, reader), await second.answer(name, reader)];
      const path = [...a.keys(), ...b.keys()].find((key) => !agree(key, a.get(key), b.get(key)));
      if (path) faults.push({ change, text: `${path} is ${a.get(path)}, then ${b.get(path)}` });
    }
  }
  for (const formula of known.smaller) {
    const gain = plain.model.logLik - countmix.fitSync(formula, known.rows, known.options).logLik;
    if (!(gain > -SHORTFALL)) faults.push({ change: "nesting", text: `${formula} is higher by ${-gain}` });
  }
  return faults;
}
