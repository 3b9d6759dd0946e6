// The benchmark's data sets, simulated from a seed. Runs in Node and in browsers.

const FIXED = "y ~ treated + time + x1 + x2";
const INTERCEPT = `${FIXED} + (1 | g)`;
const SLOPE = `${FIXED} + (1 + time | g)`;
const NESTED = `${FIXED} + (1 | h/g)`;
const CROSSED = `${FIXED} + (1 | g) + (1 | h)`;

/**
 * `g` and `h` count the levels of the grouping factors, and `layout` says how h relates to g. `options` go to `fit`.
 * `target` is the speed sought, as a multiple of the faster R package's.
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
    /** The arrivals of a unit-rate process up to time `mean`. */
    poisson(mean) {
      let arrivals = -1;
      for (let left = mean; left >= 0; left += Math.log(uniform())) arrivals++;
      return arrivals;
    },
  };
}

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
  const [rows, groups, others] = [shape.rows, shape.g, shape.h ?? 0].map((count) => Math.round(count * scale));
  const random = createRandom(seed);
  const effects = (length, spread) => Float64Array.from({ length }, () => spread * random.normal());
  const labels = (length, label) => Array.from({ length }, (_, level) => label(level));
  const rounded = (x) => Math.round(x * 1e4) / 1e4;

  const [intercepts, slopes] = [effects(groups, sd), effects(groups, slopeSd)];
  const [otherEffects, siteEffects] = [effects(others, 0.4), effects(sites, 0.2)];
  const groupLabels = labels(groups, (level) => `g${level}`);
  const otherLabels = labels(others, (level) => `h${level}`);
  const siteLabels = labels(sites, (level) => `s${String(level).padStart(2, "0")}`);
  const otherOf = layout && secondFactor(layout, groups, others, random);

  const names = ["y", "treated", "time", "x1", "x2", "g", ...(layout ? ["h"] : []), ...(sites ? ["site"] : [])];
  // Sized at once, so that growing them leaves no garbage to blur a measurement of memory.
  const data = Object.fromEntries(names.map((name) => [name, Array.from({ length: rows }, () => 0)]));
  for (let row = 0; row < rows; row++) {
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
    const mean = Math.exp(eta) * (dispersion ? random.gamma(dispersion) : 1);
    data.y[row] = random.uniform() < zeroShare ? 0 : random.poisson(mean);
  }
  return data;
}
