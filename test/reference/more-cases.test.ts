// Models over time and space, with smooths and with more parts, against glmmTMB, mgcv and exact maxima.
import { describe, expect, test } from "vitest";
import { fit, predict } from "../../src/index.ts";
import { expectFixedAgreement, expectWithin, readCases, readData, USUAL } from "./support.ts";

/** `sd` is the error that any SD may have, however small it is. */
const LAPLACE = { ...USUAL, sd: 0.005 };
const EXACT = {
  time: { logLik: () => 0.1, estimate: 0.05, spread: 0.02, sd: 0 },
  space: { logLik: () => 0.1, estimate: 0.1, spread: 0.03, sd: 0.02 },
};
const CURVE = { estimate: 0.3, spread: 0.15, edf: 0.7 };

const cases = readCases("more-cases.json");

function expectAgreement(model, reference, tolerance) {
  expectFixedAgreement(model, reference, tolerance);
  expect(model.varianceComponents.map(({ sd }) => sd.length)).toEqual(reference.sds.map((sds) => sds.length));
  reference.sds.forEach((sds, k) => {
    const { group, sd } = model.varianceComponents[k];
    sds.forEach((expected, i) => {
      expectWithin(`SD in ${group}`, sd[i], expected, Math.max(tolerance.spread * expected, tolerance.sd));
    });
  });
}

function expectCurve(model, table, { rows, logMean, stdError, edf }) {
  const predicted = predict(model, table, { scope: "typical" });
  rows.forEach((row, k) => {
    const mean = predicted.mean[row];
    expectWithin(`row ${row}`, Math.log(mean), logMean[k], CURVE.estimate * stdError[k]);
    expectWithin(`error of row ${row}`, predicted.stdError[row] / mean, stdError[k], CURVE.spread * stdError[k]);
  });
  edf.forEach((expected, k) => expectWithin("edf", model.smooths[k].edf, expected, CURVE.edf));
}

async function readStructures(structures) {
  const read = {};
  for (const [group, files] of Object.entries(structures)) {
    const [[kind, name]] = Object.entries(files);
    read[group] = { [kind]: await readData(name) };
  }
  return read;
}

describe.each(cases)("$stage $id", (item) => {
  const { stage, data, formula, options, structures, laplace, exact, curve } = item;

  async function fitCleanly(more) {
    const given = structures && { structures: await readStructures(structures) };
    const model = await fit(formula, await readData(data), { inference: "asymptotic", ...options, ...given, ...more });
    expect({ converged: model.converged, warnings: model.warnings }).toEqual({ converged: true, warnings: [] });
    return model;
  }

  test.runIf(laplace)("by Laplace", async () => {
    expectAgreement(await fitCleanly({ quadrature: "laplace" }), laplace, LAPLACE);
  });

  test("by default", async () => {
    const model = await fitCleanly({});
    if (exact) expectAgreement(model, exact, EXACT[stage]);
    if (curve) expectCurve(model, await readData(data), curve);
  });
});
