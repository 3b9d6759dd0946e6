import { mark, release } from "../../core/arena";
import { Vector } from "../../core/vector";
import { Problem } from "../../design/problem";
import { toUser } from "../../design/scale";
import { AUTOMATIC, LAPLACE } from "../../likelihood/accuracy";
import { chooseLikelihood, isPlain } from "../../likelihood/choose";
import { hermiteLogWeights, hermiteNodes, MOST_NODES } from "../../likelihood/hermite";
import { expectClose } from "../close";
import { BruteForce } from "./brute";
import { expectDerivatives, expectNear, somePoint } from "./derivatives";
import { responses, Shape, simulatedInput } from "./inputs";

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
    new Shape("an intercept in the zero part", "g10"),
    new Shape("a slope in the zero part, with extras", "g1t0").withExtras(),
    new Shape("intercepts in both parts", "g1 g10"),
    new Shape("intercepts in both parts, with extras", "g1 g10").withExtras(),
    new Shape("nested", "g1 h1"),
    new Shape("nested, with extras", "g1 h1").withExtras(),
  ];
}

function structures(): Shape[] {
  return hierarchies().concat([
    new Shape("three effects", "g1tu"),
    new Shape("slopes in both parts", "g1t g1u0", 23, 4),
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

/** A few nodes are tried on one factor only: over several, their gradient is that of the exact integral. */
function expectAllDerivatives(nodes: i32): void {
  const shapes = structures();
  const kinds = responses();
  for (let s = 0; s < shapes.length; s++) {
    for (let r = 0; r < kinds.length; r++) {
      const position = mark();
      const problem = new Problem(simulatedInput(shapes[s], kinds[r]));
      if (nodes <= LAPLACE || (problem.factors.length == 1 && isPlain(problem))) {
        const likelihood = chooseLikelihood(problem, nodes);
        likelihood.tolerance = 1e-6;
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
        if (isPlain(problem))
          expectNear(chooseLikelihood(problem, 25).evaluate(x, gradient) - exact, 0, 1e-5, 1, `${name}, 25 nodes`);
        release(position);
      }
    }
  });
});

describe("three effects", () => {
  it("are integrated to tolerance on two rules, as on one fine grid", () => {
    const shapes = [new Shape("plain", "g1tu"), new Shape("with extras", "g1tu").withExtras()];
    const kinds = responses();
    for (let k = 0; k < 2 * kinds.length; k++) {
      const position = mark();
      const problem = new Problem(simulatedInput(shapes[k & 1], kinds[k >> 1]));
      const x = somePoint(problem);
      const gradient = Vector.create(problem.size);
      const automatic = chooseLikelihood(problem, AUTOMATIC);
      const gap = automatic.evaluate(x, gradient) - chooseLikelihood(problem, 16).evaluate(x, gradient);
      expectNear(gap, 0, automatic.tolerance, 1, `${shapes[k & 1].name}, ${kinds[k >> 1].name}`);
      release(position);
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
