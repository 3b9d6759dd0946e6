import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { fitSync, randomEffects } from "../../src/index.ts";
import { codesOf, expectSameEstimate, expectWithin } from "./support.ts";

const { data, fits } = JSON.parse(readFileSync("test/fixtures/fits.json", "utf8"));

/** The peers only get close to an SD of 0. */
const warningsFor = ({ components }) => (components.some(({ sd }) => Math.min(...sd) < 1e-3) ? ["singular"] : []);

function expectEstimates(actual, { term, estimate, stdError }, tolerance) {
  expect(actual.map((entry) => entry.term)).toEqual(term);
  term.forEach((name, j) =>
    expectSameEstimate(actual[j], { term: name, estimate: estimate[j], stdError: stdError[j] }, tolerance),
  );
}

test.each(fits.map((peer) => [peer.peer, peer.formula, peer.options, peer]))(
  "%s: %s, %j",
  (name, formula, options, peer) => {
    const model = fitSync(formula, data, { ...options, inference: "asymptotic" });
    const tolerance = name === "glm" ? 1e-5 : 2e-3;
    expect(codesOf(model)).toEqual(warningsFor(peer));
    expectWithin(model.logLik, peer.logLik, 1e-4, "logLik");
    expectEstimates(model.coefficients, peer.coefficients, tolerance);
    if (peer.zeroCoefficients) expectEstimates(model.zeroCoefficients, peer.zeroCoefficients, tolerance);
    if (peer.dispersion) expectWithin(model.dispersion / peer.dispersion, 1, 1e-3, "dispersion");
    if (peer.aic) expectWithin(model.aic, peer.aic, 2e-4, "aic");
    if (peer.bic) expectWithin(model.bic, peer.bic, 2e-4, "bic");
    expect(model.varianceComponents).toHaveLength(peer.components.length);
    for (const { group, sd, correlation } of peer.components) {
      const own = model.varianceComponents.find((component) => component.group === group);
      sd.forEach((value, a) => expectWithin(own.sd[a], value, 3e-4, "sd"));
      correlation.flat().forEach((value, k) => expectWithin(own.correlation.flat()[k], value, 1e-3, "correlation"));
    }
    const effects = peer.effects?.level ? randomEffects(model) : [];
    peer.effects?.level?.forEach((level, k) => {
      const { group, term, estimate, stdError } = peer.effects;
      const own = effects.find((e) => e.group === group[k] && e.term === term[k] && e.level === level);
      expectSameEstimate(own, { term: level, estimate: estimate[k], stdError: stdError[k] }, tolerance);
    });
  },
);

test.each([
  ["count ~ x", "auto", { method: "none" }],
  ["count ~ x + (1 | g)", 1, { method: "laplace" }],
  ["count ~ x + (1 | g)", "laplace", { method: "laplace" }],
  ["count ~ x + (1 | g)", 3, { method: "adaptive-quadrature", nodes: 3 }],
  ["count ~ x + (1 + t | g)", 2, { method: "adaptive-quadrature", nodes: 2 }],
  ["rich ~ x + (1 + t + x + u | g)", "auto", { method: "adaptive-quadrature" }],
  ["rich ~ x + (1 + t + x + u + exposure || g)", "auto", { method: "expectation-propagation" }],
  ["count ~ x + (1 | site) + (1 | g)", "auto", { method: "nested-quadrature" }],
  ["count ~ x + (1 | site/g)", 5, { method: "nested-quadrature", nodes: 5 }],
  ["count ~ x + (1 | site/g)", 1, { method: "laplace" }],
  ["count ~ x + (1 | g) + (1 | rater)", "auto", { method: "quadrature-laplace" }],
  ["count ~ x + (1 | g) + (1 | rater)", 5, { method: "quadrature-laplace", nodes: 5 }],
  ["count ~ x + (1 | g) + (1 | rater)", 1, { method: "laplace" }],
])("%s with quadrature %j says that it used %j", (formula, quadrature, integration) => {
  expect(fitSync(formula, data, { quadrature })).toMatchObject({ quadrature, integration, converged: true });
});

test.each(fits.filter(({ peer, components }) => peer === "glmmTMB" && components.length > 0))(
  "where groups are large, the default is near Laplace: $formula, $options.family",
  ({ formula, options, coefficients, components }) => {
    const model = fitSync(formula, data, { ...options, quadrature: "auto" });
    expect(codesOf(model)).toEqual(warningsFor({ components }));
    expectEstimates(model.coefficients, coefficients, 0.1);
  },
);
