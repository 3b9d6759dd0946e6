// The benchmark's data sets, simulated from a seed. Runs in Node and in browsers.

const FIXED = "y ~ treated + time + x1 + x2";
const INTERCEPT = `${FIXED} + (1 | g)`;
const SLOPE = `${FIXED} + (1 + time | g)`;
const NESTED = `${FIXED} + (1 | h/g)`;
const CROSSED = `${FIXED} + (1 | g) + (1 | h)`;
const SERIES = { sd: 0, peer: "glmmTMB", target: 15, laplaceTarget: 50 };

/**
 * `g` and `h` count the levels of the grouping factors, and `layout` says how h relates to g. `options` go to `fit`.
 * `target` is the speed sought, as a multiple of the faster of glmmTMB and lme4, or of the one `peer` that a shape names.
 * `laplaceTarget` is the same for a fit by Laplace.
 */
export const shapes = {
  "intercept-small": { formula: INTERCEPT, rows: 240, g: 60, target: 100 },
  "intercept-large": { formula: INTERCEPT, rows: 200_000, g: 20_000, target: 200 },
  "intercept-sparse": { formula: INTERCEPT, rows: 30_000, g: 10_000, intercept: -2.8, sd: 1.6, target: 100 },
  "intercept-wide": { formula: `${FIXED} + site + (1 | g)`, rows: 20_000, g: 1_000, sites: 60, target: 200 },
  "slope-small": { formula: SLOPE, rows: 480, g: 60, slopeSd: 0.3, target: 50 },
  "slope-large": { formula: SLOPE, rows: 50_000, g: 5_000, slopeSd: 0.3, target: 100 },
  nested: { formula: NESTED, rows: 50_000, g: 5_000, h: 250, layout: "nested", target: 50 },
  "crossed-small": { formula: CROSSED, rows: 2_400, g: 60, h: 40, layout: "crossed", target: 30 },
  "crossed-large": { formula: CROSSED, rows: 50_000, g: 3_000, h: 500, layout: "crossed", target: 30 },
  nbinom2: { formula: INTERCEPT, rows: 50_000, g: 5_000, dispersion: 2, options: { family: "nbinom2" }, target: 300 },
  "zero-inflated": {
    formula: INTERCEPT,
    rows: 50_000,
    g: 5_000,
    zeroShare: 0.25,
    options: { zeroInflation: "~ 1" },
    target: 100,
  },
  "four-effects": {
    formula: `${FIXED} + (1 + time + x1 + x2 | g)`,
    rows: 10_000,
    g: 500,
    slopeSd: 0.3,
    otherSlopeSd: 0.2,
    peer: "glmmTMB",
    target: 30,
  },
  "three-tiers": {
    formula: `${NESTED} + (1 | row)`,
    rows: 10_000,
    g: 2_000,
    h: 200,
    layout: "nested",
    rowSd: 0.5,
    peer: "glmmTMB",
    target: 30,
  },
  "crossed-huge": {
    formula: CROSSED,
    rows: 1e6,
    g: 100_000,
    h: 50_000,
    layout: "crossed",
    peer: "gpboost",
    target: 10,
  },
  "ar1-panel": { ...SERIES, formula: `${FIXED} + ar1(visit | g)`, rows: 20_000, g: 2_000, rowSd: 0.8, rho: 0.6 },
  "ar1-series": { ...SERIES, formula: "y ~ time + x1 + x2 + ar1(visit | g)", rows: 2_000, g: 1, rowSd: 0.6, rho: 0.8 },
  smooth: {
    formula: "y ~ treated + s(x1) + s(x2) + (1 | g)",
    rows: 50_000,
    g: 200,
    wave: 0.5,
    peer: "mgcv",
    target: 3,
  },
  "com-poisson": {
    formula: INTERCEPT,
    rows: 1_000,
    g: 100,
    intercept: -0.5,
    trials: 12,
    options: { family: "comPoisson" },
    peer: "glmmTMB",
    target: 1000,
  },
  "zeros-by-group": {
    formula: INTERCEPT,
    rows: 20_000,
    g: 1_000,
    intercept: 1.2,
    zeroShare: 0.25,
    zeroSd: 1,
    options: { zeroInflation: "~ 1 + (1 | g)" },
    peer: "glmmTMB",
    target: 40,
  },
  // One gene of a single-cell study.
  gene: {
    formula: INTERCEPT,
    rows: 20_000,
    g: 40,
    sd: 0.4,
    dispersion: 1,
    options: { family: "nbinom2" },
    peer: "glmmTMB",
  },
};

/** A million rows each. `megabytes` is the most that a fit should take above its input. */
export const largeShapes = {
  "million-intercept": { formula: INTERCEPT, rows: 1e6, g: 100_000, megabytes: 400 },
  "million-nested": { formula: NESTED, rows: 1e6, g: 100_000, h: 5_000, layout: "nested", megabytes: 2000 },
  "million-crossed": { formula: CROSSED, rows: 1e6, g: 50_000, h: 2_000, layout: "crossed", megabytes: 2000 },
  "million-nearly-nested": { formula: CROSSED, rows: 1e6, g: 100_000, h: 10_000, layout: "movers", megabytes: 2000 },
};

/** In the "movers" layout, this share of pupils (g) changes halfway to another class (h) of the same school. */
const MOVER_SHARE = 0.05;
const CLASSES_PER_SCHOOL = 20;

/** Random numbers from the xoshiro128** generator of Blackman and Vigna. */
export function createRandom(seed) {
  const rotate = (x, by) => (x << by) | (x >>> (32 - by));
  let [a, b, c, d] = [seed | 0, 0x243f6a88, 0x13198a2e, 0x03707344];
  const uniform = () => {
    const bits = Math.imul(rotate(Math.imul(b, 5), 7), 9) >>> 0;
    const shifted = b << 9;
    c ^= a;
    d ^= b;
    b ^= c;
    a ^= d;
    c ^= shifted;
    d = rotate(d, 11);
    return (bits + 0.5) / 2 ** 32;
  };
  // Nearby seeds start from nearly the same state.
  for (let i = 0; i < 32; i++) uniform();
  return {
    uniform,
    below: (limit) => Math.floor(uniform() * limit),
    normal: () => Math.sqrt(-2 * Math.log(uniform())) * Math.sin(2 * Math.PI * uniform()),
    /** With a mean of 1; `shape` is a whole number. */
    gamma(shape) {
      let product = 1;
      for (let i = 0; i < shape; i++) product *= uniform();
      return -Math.log(product) / shape;
    },
    binomial(trials, chance) {
      let successes = 0;
      for (let i = 0; i < trials; i++) if (uniform() < chance) successes++;
      return successes;
    },
    /** The arrivals of a unit-rate process up to time `mean`. */
    poisson(mean) {
      let arrivals = -1;
      for (let left = mean; left >= 0; left += Math.log(uniform())) arrivals++;
      return arrivals;
    },
  };
}

const logistic = (x) => 1 / (1 + Math.exp(-x));

/** A function from a row's level of g, and its time, to its level of h. */
function secondFactor(layout, groups, others, random) {
  if (layout === "crossed") return () => random.below(others);
  if (layout === "nested") return (group) => group % others;
  const later = Int32Array.from({ length: groups }, (_, pupil) => {
    const home = pupil % others;
    if (random.uniform() >= MOVER_SHARE) return home;
    const first = home - (home % CLASSES_PER_SCHOOL);
    const classes = Math.min(CLASSES_PER_SCHOOL, others - first);
    return first + ((home - first + 1 + random.below(classes - 1)) % classes);
  });
  return (pupil, time) => (time < 0 ? pupil % others : later[pupil]);
}

/** Plain columns for a shape: arrays of numbers, and of strings for factors. `scale` multiplies rows, g and h. */
export function generate(shape, { seed = 1, scale = 1 } = {}) {
  const { intercept = 0.5, sd = 0.6, slopeSd = 0, sites = 0, zeroShare = 0, dispersion, layout } = shape;
  const { otherSlopeSd, zeroSd, rowSd, rho = 0, wave = 0, trials } = shape;
  const [rows, others] = [shape.rows, shape.h ?? 0].map((count) => Math.round(count * scale));
  // A single series grows longer instead.
  const groups = shape.g === 1 ? 1 : Math.round(shape.g * scale);
  const random = createRandom(seed);
  const effects = (length, spread) => Float64Array.from({ length }, () => spread * random.normal());
  const labels = (length, label) => Array.from({ length }, (_, level) => label(level));
  const rounded = (x) => Math.round(x * 1e4) / 1e4;

  const [intercepts, slopes] = [effects(groups, sd), effects(groups, slopeSd)];
  const [otherEffects, siteEffects] = [effects(others, 0.4), effects(sites, 0.2)];
  const [x1Slopes, x2Slopes, zeroEffects] = [otherSlopeSd, otherSlopeSd, zeroSd].map((sd) => sd && effects(groups, sd));
  const groupLabels = labels(groups, (level) => `g${level}`);
  const otherLabels = labels(others, (level) => `h${level}`);
  const siteLabels = labels(sites, (level) => `s${String(level).padStart(2, "0")}`);
  const otherOf = layout && secondFactor(layout, groups, others, random);

  const names = ["y", "treated", "time", "x1", "x2", "g", ...(layout ? ["h"] : []), ...(sites ? ["site"] : [])];
  if (rowSd) names.push(rho ? "visit" : "row");
  // Sized at once, so that growing them leaves no garbage to blur a measurement of memory.
  const data = Object.fromEntries(names.map((name) => [name, Array.from({ length: rows }, () => 0)]));
  for (let row = 0, rowEffect = 0; row < rows; row++) {
    const group = Math.floor((row * groups) / rows);
    const treated = (data.treated[row] = group % 2);
    const time = (data.time[row] = rounded((2 * ((row * groups) % rows)) / rows - 1));
    const x1 = (data.x1[row] = rounded(random.normal()));
    const x2 = (data.x2[row] = rounded(random.uniform()));
    let eta = intercept - 0.3 * treated + 0.2 * time + 0.25 * x1 - 0.4 * x2 + intercepts[group] + slopes[group] * time;
    data.g[row] = groupLabels[group];
    if (layout) {
      const other = otherOf(group, time);
      data.h[row] = otherLabels[other];
      eta += otherEffects[other];
    }
    if (sites) {
      const site = random.below(sites);
      data.site[row] = siteLabels[site];
      eta += siteEffects[site];
    }
    if (otherSlopeSd) eta += x1Slopes[group] * x1 + x2Slopes[group] * x2;
    if (wave) eta += wave * (Math.sin(1.5 * x1) + Math.cos(7 * x2));
    if (rowSd) {
      const memory = data.g[row - 1] === data.g[row] ? rho : 0;
      eta += rowEffect = memory * rowEffect + Math.sqrt(1 - memory ** 2) * rowSd * random.normal();
      if (rho) data.visit[row] = memory ? data.visit[row - 1] + 1 : 1;
      else data.row[row] = `r${row}`;
    }
    const mean = Math.exp(eta) * (dispersion ? random.gamma(dispersion) : 1);
    const zeroChance = zeroSd ? logistic(Math.log(zeroShare / (1 - zeroShare)) + zeroEffects[group]) : zeroShare;
    if (random.uniform() >= zeroChance)
      data.y[row] = trials ? random.binomial(trials, logistic(eta)) : random.poisson(mean);
  }
  return data;
}
