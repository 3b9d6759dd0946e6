import { mark, release } from "../../core/arena";
import { Vector } from "../../core/vector";
import { Problem } from "../../design/problem";
import { toUser } from "../../design/scale";
import { AUTOMATIC, LAPLACE } from "../../likelihood/accuracy";
import { chooseLikelihood } from "../../likelihood/choose";
import { hermiteLogWeights, hermiteNodes, MOST_NODES } from "../../likelihood/hermite";
import { Likelihood } from "../../likelihood/likelihood";
import { expectClose } from "../close";
import { BruteForce } from "./brute";
import { responses, Shape, simulatedInput } from "./inputs";

/** Modes are found to a tolerance, which leaves about 1e-8 of noise in a value: a shorter step would measure that. */
const STEP = 5e-4;

/** Those that `BruteForce` can integrate. */
function hierarchies(): Shape[] {
  return [
    new Shape("no random term", ""),
    new Shape("no random term, with extras", "").withExtras(),
    new Shape("an intercept", "g1"),
    new Shape("an intercept, with extras", "g1").withExtras(),
    new Shape("a slope alone", "gt"),
    new Shape("a correlated slope", "g1t"),
    new Shape("a correlated slope, with extras", "g1t").withExtras(),
    new Shape("an uncorrelated slope", "g1t|"),
    new Shape("a slope, with compound symmetry", "g1t="),
    new Shape("two terms on one factor", "g1 gt"),
    new Shape("nested", "g1 h1"),
    new Shape("nested, with extras", "g1 h1").withExtras(),
  ];
}

function structures(): Shape[] {
  return hierarchies().concat([
    new Shape("three effects", "g1tu"),
    new Shape("three effects with one correlation", "g1tu="),
    new Shape("crossed, with one correlation", "g1 k1tu="),
    new Shape("three tiers", "i1 g1 h1"),
    new Shape("nested, with a slope", "g1t h1"),
    new Shape("crossed", "k1 g1"),
    new Shape("crossed, with extras", "g1 k1").withExtras(),
    new Shape("three crossed", "g1 k1 m1"),
    new Shape("crossed, with slopes", "g1t k1u"),
    new Shape("crossed, with slopes and extras", "g1t| k1u").withExtras(),
    new Shape("long groups", "g1", 2501, 2),
    new Shape("long groups, with a slope and extras", "g1t", 1301, 2).withExtras(),
  ]);
}

/** An ordinary point that is no maximum. */
function somePoint(problem: Problem): Vector {
  const x = Vector.create(problem.size);
  for (let j = 0; j < problem.size; j++) x[j] = 0.15 * Math.sin(1 + 2 * j);
  x[0] = 0.5;
  if (problem.input.twoPart) x[problem.blocks[1].first] = -1;
  for (let j = problem.coefficients; j < problem.size; j++) if (problem.isBoundary(j)) x.add(j, 0.4);
  return x;
}

function expectNear(actual: f64, expected: f64, tolerance: f64, floor: f64, what: string): void {
  const near = abs(actual - expected) <= tolerance * max(floor, abs(expected));
  expect(near).toBe(true, `${what}: ${actual} against ${expected}`);
}

function expectDerivatives(likelihood: Likelihood, x: Vector, name: string): void {
  const size = likelihood.size;
  const gradient = Vector.create(size);
  const above = Vector.create(size);
  const below = Vector.create(size);
  const information = Vector.create(size * size);
  likelihood.evaluate(x, gradient);
  likelihood.freeze(true);
  likelihood.evaluate(x, gradient);
  information.copy(likelihood.information, size * size);
  const floor = max(1, 0.02 * likelihood.problem.rows);
  for (let j = 0; j < size; j++) {
    const centre = x[j];
    x[j] = centre + STEP;
    const high = likelihood.evaluate(x, above);
    x[j] = centre - STEP;
    const low = likelihood.evaluate(x, below);
    x[j] = centre;
    expectNear(gradient[j], (high - low) / (2 * STEP), 2e-5, floor, `${name}, gradient ${j}`);
    for (let i = 0; likelihood.analytic && i < size; i++) {
      const change = (below[i] - above[i]) / (2 * STEP);
      expectNear(information[i + j * size], change, 2e-4, floor, `${name}, information ${i} ${j}`);
    }
  }
}

/** A few nodes are tried on one factor only: over several, their gradient is that of the exact integral. */
function expectAllDerivatives(nodes: i32): void {
  const shapes = structures();
  const kinds = responses();
  for (let s = 0; s < shapes.length; s++) {
    for (let r = 0; r < kinds.length; r++) {
      const position = mark();
      const problem = new Problem(simulatedInput(shapes[s], kinds[r]));
      if (nodes <= LAPLACE || problem.factors.length == 1) {
        const likelihood = chooseLikelihood(problem, nodes);
        likelihood.tolerance = 1e-5;
        expectDerivatives(likelihood, somePoint(problem), `${shapes[s].name}, ${kinds[r].name}`);
      }
      release(position);
    }
  }
}

describe("derivatives match differences", () => {
  it("when integrating to tolerance", () => expectAllDerivatives(AUTOMATIC));
  it("by Laplace", () => expectAllDerivatives(LAPLACE));
  it("with three nodes", () => expectAllDerivatives(3));
});

describe("the value", () => {
  it("is the integral, within the tolerance asked for or with many nodes", () => {
    const shapes = hierarchies();
    const kinds = responses();
    for (let s = 0; s < shapes.length; s++) {
      for (let r = 0; r < kinds.length; r++) {
        const position = mark();
        const problem = new Problem(simulatedInput(shapes[s], kinds[r]));
        const x = somePoint(problem);
        const user = Vector.create(problem.layout.size);
        const gradient = Vector.create(problem.size);
        toUser(problem, x, user);
        const exact = new BruteForce(problem.input, user).logLikelihood();
        const name = `${shapes[s].name}, ${kinds[r].name}`;
        const automatic = chooseLikelihood(problem, AUTOMATIC);
        expectNear(automatic.evaluate(x, gradient) - exact, 0, automatic.tolerance, 1, name);
        expectNear(chooseLikelihood(problem, 25).evaluate(x, gradient) - exact, 0, 1e-5, 1, `${name}, 25 nodes`);
        release(position);
      }
    }
  });
});

describe("Gauss-Hermite rules", () => {
  it("have the known nodes", () => {
    expectClose(hermiteNodes(1)[0], 0, 1e-15);
    expectClose(hermiteNodes(2)[1], 1, 1e-15);
    expectClose(hermiteNodes(3)[0], -sqrt(3.0), 1e-15);
    expectClose(hermiteNodes(5)[4], sqrt(5 + sqrt(10.0)), 1e-15);
  });

  it("give the normal's moments up to degree 2n - 1, with ascending nodes", () => {
    for (let count = 1; count <= MOST_NODES; count++) {
      const nodes = hermiteNodes(count);
      const logWeights = hermiteLogWeights(count);
      for (let k = 1; k < count; k++) expect(nodes[k] > nodes[k - 1]).toBe(true);
      let exact = 1.0;
      for (let power = 0; power < min(2 * count, 60); power += 2) {
        let moment = 0.0;
        for (let k = 0; k < count; k++) moment += Math.exp(logWeights[k] - 0.5 * nodes[k] ** 2) * nodes[k] ** power;
        expectClose(moment, exact, 1e-11);
        exact *= power + 1;
      }
    }
  });
});
