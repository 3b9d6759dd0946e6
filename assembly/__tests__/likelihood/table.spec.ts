import { Vector } from "../../core/vector";
import { Accuracy, AUTOMATIC } from "../../likelihood/accuracy";
import { MOST_NODES } from "../../likelihood/hermite";
import { initialRules, PoissonIntegrals, QUADRATURE_RESULTS } from "../../likelihood/poisson/integrals";
import { createIntegrals, TabulatedIntegrals } from "../../likelihood/poisson/table";

const GROUPS = 1501;

describe("tabulated Poisson integrals", () => {
  it("are those of the largest rule, on the grid, off it and past its ends, as sigma changes", () => {
    const totals = [0.0, 1, 2.5, 7, 255, 256];
    const counts = Vector.create(GROUPS);
    const means = Vector.create(GROUPS);
    for (let g = 0; g < GROUPS; g++) {
      counts[g] = totals[g % totals.length];
      means[g] = g < totals.length ? 1 : Math.exp(-30 + (39.0 * g) / GROUPS);
    }
    const automatic = new Accuracy(AUTOMATIC);
    const fixed = new Accuracy(MOST_NODES);
    const tabulated = createIntegrals(automatic, GROUPS, 1, counts, GROUPS, 1);
    const plain = new PoissonIntegrals(fixed, GROUPS, 1);
    expect(tabulated instanceof TabulatedIntegrals).toBe(true);
    const rules = initialRules(automatic, GROUPS);
    const found = Vector.create(QUADRATURE_RESULTS);
    const exact = Vector.create(QUADRATURE_RESULTS);
    const sigmas = [0.0, 0.03, 0.4, -1, 2];
    for (let s = 0; s < sigmas.length; s++) {
      automatic.begin(1e-12);
      tabulated.integrate(counts, means, rules, GROUPS, sigmas[s]);
      plain.integrate(counts, means, initialRules(fixed, GROUPS), GROUPS, sigmas[s]);
      for (let g = 0; g < GROUPS; g++) {
        tabulated.copyResults(g, found, 1);
        plain.copyResults(g, exact, 1);
        // Derivatives in sigma grow as the square of the mean.
        const mean = 1 + exact[1];
        for (let j = 0; j + 1 < QUADRATURE_RESULTS; j++) {
          const allowed = j < 2 ? 1e-9 * mean : 1e-6 * (mean * mean + abs(exact[j]));
          if (abs(found[j] - exact[j]) <= allowed) continue;
          expect(found[j]).toBe(exact[j], `result ${j} at S ${counts[g]}, M ${means[g]} and sigma ${sigmas[s]}`);
        }
      }
    }
  });
});
