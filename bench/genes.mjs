// Many responses on the predictors of the shape "gene", from rare to plentiful.
import { createRandom, generate, shapes } from "./shapes.mjs";

/** `changes` replaces fields of the shape. `effect(k)` is the log ratio of treatment for gene k, from 0. */
export function generateGenes(genes, { seed = 1, effect = () => -0.3, ...changes } = {}) {
  const shape = { ...shapes.gene, ...changes };
  const { y: _, ...data } = generate(shape, { seed });
  const random = createRandom(seed + 1);
  const names = Array.from({ length: genes }, (_, k) => `y${k + 1}`);
  names.forEach((name, k) => {
    const donors = new Map([...new Set(data.g)].map((donor) => [donor, shape.sd * random.normal()]));
    const intercept = -3.3 + (4.6 * (k + 1)) / genes;
    data[name] = data.g.map((donor, i) => {
      const eta = intercept + effect(k) * data.treated[i] + 0.2 * data.time[i] + 0.25 * data.x1[i] - 0.4 * data.x2[i];
      return random.poisson(Math.exp(eta + donors.get(donor)) * random.gamma(shape.dispersion));
    });
  });
  return { data, names };
}
