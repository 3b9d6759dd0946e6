// Inputs that the race does not have. Runs in Node and in browsers.
import { createRandom, generate, shapes } from "../shapes.mjs";

const mapColumns = (data, change) => Object.fromEntries(Object.entries(data).map(([name, x]) => [name, change(x)]));

export function asRows(columns) {
  const entries = Object.entries(columns);
  return Array.from(entries[0][1], (_, row) => Object.fromEntries(entries.map(([name, x]) => [name, x[row]])));
}

function shuffled(data, random) {
  const order = data.y.map((_, row) => row);
  for (let last = order.length - 1; last > 0; last--) {
    const other = random.below(last + 1);
    [order[last], order[other]] = [order[other], order[last]];
  }
  return mapColumns(data, (values) => order.map((row) => values[row]));
}

/** New groups and counts: the group of each row is `groupOf`, and each of `slopes` varies by group. */
function redrawn(data, random, groupOf, slopes = []) {
  const effects = new Map();
  const g = data.g.map(groupOf);
  const y = g.map((group, row) => {
    if (!effects.has(group)) effects.set(group, [0.6 * random.normal(), ...slopes.map(() => 0.3 * random.normal())]);
    const [intercept, ...own] = effects.get(group);
    const eta = own.reduce((sum, slope, k) => sum + slope * data[slopes[k]][row], intercept);
    return random.poisson(Math.exp(0.5 + 0.25 * data.x1[row] + eta));
  });
  return { ...data, g, y };
}

const FIXED = "y ~ treated + time + x1 + x2";
const BASE = { ...shapes["intercept-large"], rows: 50_000, g: 5_000 };
const positives = (data) => mapColumns(data, (values) => values.filter((_, row) => data.y[row] > 0));

function withSlopes(slopes) {
  return {
    formula: BASE.formula.replace("(1 | g)", `(1 + ${slopes.join(" + ")} | g)`),
    rows: 10_000,
    g: 500,
    change: (data, random) => redrawn(data, random, (group) => group, slopes),
  };
}

const binomial = (options) => ({
  formula: BASE.formula.replace("y ~", "cbind(y, 5 - y) ~"),
  options,
  change: (data) => ({ ...data, y: data.y.map((y) => Math.min(y, 5)) }),
});

/** The groups lie on a square grid, and the counts follow a wave across it. `tables` gives any `structures` of g. */
function onMap(term, side, tables) {
  const place = (group) => [Number(group.slice(1)) % side, Math.floor(Number(group.slice(1)) / side)];
  return {
    formula: BASE.formula.replace("(1 | g)", term),
    rows: 4 * side * side,
    g: side * side,
    sd: 0.2,
    change(data, random) {
      const [east, north] = [0, 1].map((axis) => data.g.map((group) => place(group)[axis]));
      const more = (row) => random.poisson(Math.exp(Math.sin(east[row] / 3) + Math.cos(north[row] / 4)));
      return { ...data, east, north, y: data.y.map((y, row) => y + more(row)) };
    },
    structures(groups) {
      const apart = (a, b) => Math.hypot(...place(a).map((x, axis) => x - place(b)[axis]));
      return tables && { g: tables(groups, apart) };
    },
  };
}

const neighbours = (groups, apart) => ({
  neighbours: groups.flatMap((from, k) =>
    groups.slice(k, k + 100).flatMap((to) => (apart(from, to) === 1 ? { from, to } : [])),
  ),
});

const covariance = (groups, apart) => ({
  covariance: {
    g: groups,
    ...Object.fromEntries(groups.map((a) => [a, groups.map((b) => Math.exp(-apart(a, b) / 5))])),
  },
});

/** Each differs from 50,000 rows in 5,000 groups by what it lists. `change` reworks the generated columns. */
export const inputs = {
  small: { rows: 300, g: 50 },
  large: {},
  "ten times as large": { rows: 500_000, g: 50_000 },
  "shuffled rows": { change: shuffled },
  // The sizes follow a power law: one group has a third of the rows, and most have one or two.
  "very unequal groups": {
    change: (data, random) => redrawn(data, random, () => `g${Math.floor(random.uniform() ** -1.7)}`),
  },
  "a group for each row": { change: (data, random) => redrawn(data, random, (_, row) => `g${row}`) },
  "missing values": { change: (data) => ({ ...data, x1: data.x1.map((x, row) => (row % 20 ? x : null)) }) },
  "splines and interactions": { formula: "y ~ treated * ns(time, 4) + poly(x1, 3) + scale(x2) + (1 | g)" },
  "no random effects": { formula: FIXED },
  "three random effects": withSlopes(["time", "x1"]),
  "four random effects": withSlopes(["time", "x1", "x2"]),
  "shuffled and nested": { ...shapes.nested, change: shuffled },
  "shuffled and crossed": { ...shapes["crossed-large"], change: shuffled },
  nbinom2: { dispersion: 2, options: { family: "nbinom2" } },
  nbinom1: { dispersion: 2, options: { family: "nbinom1" } },
  binomial: binomial({ family: "binomial" }),
  probit: binomial({ family: "binomial", link: "probit" }),
  betaBinomial: { ...binomial({ family: "betaBinomial" }), dispersion: 2 },
  comPoisson: { ...shapes["com-poisson"], rows: 10_000, g: 1_000 },
  genPoisson: { dispersion: 2, options: { family: "genPoisson" } },
  "a dispersion formula": { dispersion: 2, options: { family: "nbinom2", dispersion: "~ x2" } },
  "large counts": { rows: 10_000, g: 1_000, intercept: 6, dispersion: 8, options: { family: "nbinom2" } },
  truncatedPoisson: { options: { family: "truncatedPoisson" }, change: positives },
  truncatedNbinom2: { dispersion: 2, options: { family: "truncatedNbinom2" }, change: positives },
  "zero-inflated nbinom2": { dispersion: 2, zeroShare: 0.25, options: { family: "nbinom2", zeroInflation: "~ x2" } },
  hurdle: { zeroShare: 0.25, options: { family: "truncatedPoisson", zeroInflation: "~ x2" } },
  "zeros by group": shapes["zeros-by-group"],
  "a factor of 60 levels": shapes["intercept-wide"],
  "three tiers": shapes["three-tiers"],
  "crossed nbinom2": {
    ...shapes["crossed-small"],
    rows: 10_000,
    g: 500,
    dispersion: 2,
    options: { family: "nbinom2" },
  },
  "sparse crossed": { ...shapes["crossed-huge"], rows: 20_000, g: 4_000, h: 2_000 },
  smooths: shapes.smooth,
  "many series": shapes["ar1-panel"],
  "one series": {
    ...shapes["ar1-series"],
    formula: `${FIXED} + ou(visit)`,
    change: (data) => ({ ...data, treated: data.x2.map(Math.round) }),
  },
  "a map": onMap("car(g) + (1 | g)", 50, neighbours),
  places: onMap("matern(east, north)", 16),
  relatives: onMap("related(g)", 16, covariance),
};

/** `{ formula, data, options }` for one of `inputs`. The small input is never scaled. */
export function createInput(name, { seed, scale }) {
  const shape = { ...BASE, ...inputs[name] };
  const generated = generate(shape, { seed, scale: name === "small" ? 1 : scale });
  const data = shape.change?.(generated, createRandom(seed + 1)) ?? generated;
  const structures = shape.structures?.([...new Set(data.g)]);
  return { formula: shape.formula, data, options: { ...shape.options, ...(structures && { structures }) } };
}
