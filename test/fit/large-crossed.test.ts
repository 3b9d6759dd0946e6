// Crossed factors too large for a Cholesky factor. The solver's spec compares it with one at small sizes.
import { expect, test } from "vitest";
import { createRandom } from "../../bench/shapes.mjs";
import { fitSync, predict, randomEffects } from "../../src/index.ts";
import { codesOf, coefficient, expectSameEstimate, expectWithin, logistic } from "./support.ts";

const FORMULA = "y ~ x + (1 | customer) + (1 | product)";

function purchases(count, customers, products, respond) {
  const random = createRandom(1);
  const tastes = Array.from({ length: customers }, () => 0.8 * random.normal());
  const appeals = Array.from({ length: products }, () => 0.5 * random.normal());
  const rows = Array.from({ length: count }, () => {
    const [customer, product, x] = [random.below(customers), random.below(products), random.normal()];
    const eta = 0.3 * x + tastes[customer] + appeals[product];
    return { y: respond(random, eta), x, customer: `c${customer}`, product: `p${product}`, eta };
  });
  return { rows, appeals };
}

function expectTruth(model, intercept) {
  expect(codesOf(model)).toEqual([]);
  for (const [term, truth] of Object.entries({ "(Intercept)": intercept, x: 0.3 }))
    expectWithin(coefficient(model, term).estimate, truth, 3 * coefficient(model, term).stdError, term);
  expectWithin(model.varianceComponents[0].sd[0], 0.8, 0.08, "customers");
  expectWithin(model.varianceComponents[1].sd[0], 0.5, 0.08, "products");
}

const { rows, appeals } = purchases(20_000, 4000, 2500, (random, eta) => random.poisson(Math.exp(eta)));
const model = fitSync(FORMULA, rows);

test("the fit finds the truth, and is the same to the bit each time", () => {
  expectTruth(model, 0);
  expect(fitSync(FORMULA, rows).parameters.covariance).toEqual(model.parameters.covariance);
});

test("the order of the rows and the labels hardly matter", () => {
  const relabelled = rows.toReversed().map((row) => ({ ...row, product: [...row.product].toReversed().join("") }));
  const other = fitSync(FORMULA, relabelled);
  other.coefficients.forEach((actual, j) => expectSameEstimate(actual, model.coefficients[j], 0.01));
  expectWithin(other.logLik, model.logLik, model.integration.error, "logLik");
});

test("the effects' errors are calibrated", () => {
  const effects = randomEffects(model).filter(({ group }) => group === "product");
  const squares = effects.map(
    ({ level, estimate, stdError }) => ((estimate - appeals[level.slice(1)]) / stdError) ** 2,
  );
  expectWithin(squares.reduce((a, b) => a + b) / squares.length, 1, 0.1);
});

test("posterior predictions add up to the counts", () => {
  const total = rows.reduce((sum, { y }) => sum + y, 0);
  const { mean } = predict(model, rows, { scope: "posterior" });
  expectWithin(
    mean.reduce((a, b) => a + b),
    total,
    0.005 * total,
  );
});

test("sparse binary outcomes fit with 6,000 levels tied together", () => {
  const sparse = purchases(60_000, 9000, 6000, (random, eta) => Number(random.uniform() < logistic(eta - 1)));
  expectTruth(fitSync(FORMULA, sparse.rows, { family: "binomial" }), -1);
});

test("nbinom2 at its Poisson limit has the Poisson likelihood", () => {
  const { rows } = purchases(9000, 1200, 900, (random, eta) => random.poisson(Math.exp(eta)));
  const limit = fitSync(FORMULA, rows, { family: "nbinom2" });
  expect(codesOf(limit)).toEqual(["boundary"]);
  expectWithin(limit.logLik, fitSync(FORMULA, rows).logLik, 0.1, "logLik");
});

test("large counts give the errors that their logarithms would", () => {
  const { rows } = purchases(9000, 1200, 900, (random, eta) =>
    Math.round(Math.exp(eta + 7) + Math.exp((eta + 7) / 2) * random.normal()),
  );
  const large = fitSync(FORMULA, rows, { inference: "asymptotic" });
  const [customers, products] = large.varianceComponents.map(({ sd }) => sd[0] ** 2);
  const expected = Math.sqrt(customers / 1200 + products / 900);
  expectWithin(coefficient(large, "(Intercept)").stdError, expected, 0.005 * expected);
});
