import { Vector } from "../../core/vector";
import { Part } from "../../families/cells";
import { FamilyKind } from "../../families/index";
import { Fit } from "../../fit/fit";
import { Separation } from "../../fit/separation";
import { AUTOMATIC, LAPLACE } from "../../likelihood/accuracy";
import { Input } from "../../model/input";
import { expectClose } from "../close";
import { denseColumn, responses, Shape, simulatedInput } from "../likelihood/inputs";

/** Six rows in two levels that alternate: the first has counts 3, 5 and 4, and the second has `count` three times. */
function twoLevels(count: f64): Fit {
  const input = new Input(6, FamilyKind.Poisson);
  const fixed = input.addPart(Part.Count, Vector.none());
  const ones = Vector.create(6);
  const second = Vector.create(6);
  input.y = Vector.create(6);
  for (let i = 0; i < 6; i++) {
    ones[i] = 1;
    second[i] = i & 1;
    input.y[i] = i & 1 ? count : 3 + (i % 3);
  }
  fixed.columns.push(denseColumn(ones, 6));
  fixed.columns.push(denseColumn(second, 6));
  const fit = new Fit(input, AUTOMATIC);
  fit.run(Vector.none());
  return fit;
}

describe("a fit", () => {
  it("of two levels has the logs of their means, with variances of 1 / count", () => {
    const fit = twoLevels(2);
    const values = Vector.create(2);
    const covariance = Vector.create(4);
    fit.values(values);
    fit.covariance(covariance);
    expect(fit.converged && !fit.drifting).toBe(true);
    expectClose(values[0], Math.log(4), 1e-8);
    expectClose(values[1], Math.log(0.5), 1e-8);
    expectClose(covariance[0], 1 / 12.0, 1e-4, 0);
    expectClose(covariance[3], 1 / 12.0 + 1 / 6.0, 1e-4, 0);
  });

  it("finds the rows of a level of zeros, and where its coefficient is heading", () => {
    const fit = twoLevels(0);
    const separation = new Separation(fit, fit.problem.blocks[0]);
    const heading = Vector.create(2);
    separation.heading(heading);
    expect(fit.converged && fit.drifting).toBe(true);
    for (let i = 0; i < 6; i++) expect(separation.loose[i]).toBe(-(i & 1));
    expectClose(heading[0], 0, 1e-12);
    expectClose(heading[1], -1, 1e-12);
  });

  it("reaches the same maximum from a start on the boundary", () => {
    const shapes = ["g1", "g1t", "g1 h1", "g1 k1"];
    for (let k = 0; k < 4 * shapes.length; k++) {
      const input = simulatedInput(new Shape("", shapes[k >> 2], 200, 20), responses()[k & 1]);
      const nodes = k & 2 ? LAPLACE : AUTOMATIC;
      const cold = new Fit(input, nodes);
      const warm = new Fit(input, nodes);
      cold.run(Vector.none());
      warm.run(Vector.create(warm.problem.layout.size));
      expect(cold.converged && warm.converged).toBe(true);
      expectClose(warm.logLik - cold.logLik, 0, 2e-3);
    }
  });
});
