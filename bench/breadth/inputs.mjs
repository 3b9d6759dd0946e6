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
  "no random effects": { formula: "y ~ treated + time + x1 + x2" },
  "three random effects": withSlopes(["time", "x1"]),
  "four random effects": withSlopes(["time", "x1", "x2"]),
  "shuffled and nested": { ...shapes.nested, change: shuffled },
  "shuffled and crossed": { ...shapes["crossed-large"], change: shuffled },
  nbinom2: { dispersion: 2, options: { family: "nbinom2" } },
  nbinom1: { dispersion: 2, options: { family: "nbinom1" } },
  binomial: {
    formula: BASE.formula.replace("y ~", "cbind(y, 5 - y) ~"),
    options: { family: "binomial" },
    change: (data) => ({ ...data, y: data.y.map((y) => Math.min(y, 5)) }),
  },
  truncatedPoisson: { options: { family: "truncatedPoisson" }, change: positives },
  truncatedNbinom2: { dispersion: 2, options: { family: "truncatedNbinom2" }, change: positives },
  "zero-inflated nbinom2": { dispersion: 2, zeroShare: 0.25, options: { family: "nbinom2", zeroInflation: "~ x2" } },
  hurdle: { zeroShare: 0.25, options: { family: "truncatedPoisson", zeroInflation: "~ x2" } },
};

/** `{ formula, data, options }` for one of `inputs`. The small input is never scaled. */
export function createInput(name, { seed, scale }) {
  const shape = { ...BASE, ...inputs[name] };
  const generated = generate(shape, { seed, scale: name === "small" ? 1 : scale });
  const data = shape.change?.(generated, createRandom(seed + 1)) ?? generated;
  return { formula: shape.formula, data, options: shape.options };
}
