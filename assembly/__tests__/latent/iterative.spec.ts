import { mark, release } from "../../core/arena";
import { Indices, Vector } from "../../core/vector";
import { Factor } from "../../design/factor";
import { Problem } from "../../design/problem";
import { Part } from "../../families/cells";
import { Gaussian } from "../../latent/gaussian";
import { partition } from "../../latent/partition";
import { LaplaceLikelihood } from "../../likelihood/latent/laplace";
import { PropagationLikelihood } from "../../likelihood/latent/propagation";
import { addScaled, dot, largest } from "../../linalg/level1";
import { Random } from "../../math/random";
import { Input, Term } from "../../model/input";
import { Maximiser } from "../../optimize/maximiser";
import { expectClose } from "../close";
import { expectDerivatives, somePoint } from "../likelihood/derivatives";
import { denseColumn, Response, responses, Shape, simulatedInput } from "../likelihood/inputs";
import { field, kinds, LEVELS } from "./fields";

/** Adds an intercept whose levels fall at random, but in the same town as the first term's. */
function cross(input: Input, levels: i32, towns: i32 = 1, like: Term = input.terms[0]): Term {
  const random = new Random();
  const codes = Indices.create(input.rows);
  random.reseed(input.terms.length, 0, 0);
  for (let i = 0; i < input.rows; i++)
    codes[i] = random.below(levels / towns) * towns + (input.terms[0].codes[i] % towns);
  const term = new Term(Part.Count, codes, levels, like.structure);
  term.columns.push(null);
  input.terms.push(term);
  return term;
}

function crossed(rows: i32, first: i32, second: i32, towns: i32 = 1, response: Response = responses()[0]): Input {
  const input = simulatedInput(new Shape("", "g1", rows, first), response);
  cross(input, second, towns);
  return input;
}

/** With each factor in a block of its own. */
function iterating(problem: Problem): Gaussian {
  return new Gaussian(
    problem,
    problem.factors.map<Factor[]>((factor) => [factor]),
  );
}

function settle(gaussian: Gaussian): Gaussian {
  const problem = gaussian.problem;
  const x = somePoint(problem);
  for (let j = problem.coefficients; j < problem.size; j++) if (problem.isBoundary(j)) x[j] = 0.7;
  problem.setParameters(x);
  expect(gaussian.find()).toBe(true);
  gaussian.solver.invert();
  return gaussian;
}

/** Calibration leaves this share of the error in the gradient of the variance parameters. */
function expectMadeUp(problem: Problem, share: f64): void {
  const gaussian = settle(iterating(problem));
  const exact = new LaplaceLikelihood(new Gaussian(problem));
  const x = Vector.create(problem.size);
  const truth = Vector.create(problem.size);
  const before = Vector.create(problem.size);
  const after = Vector.create(problem.size);
  x.copy(problem.x, problem.size);
  const value = exact.evaluate(x, truth);
  const likelihood = new LaplaceLikelihood(gaussian);
  likelihood.evaluate(x, before);
  gaussian.solver.calibrate();
  expect(abs(likelihood.evaluate(x, after) - value)).toBeLessThan(1.5 * gaussian.solver.error);
  const count = problem.size - problem.coefficients;
  addScaled(before, -1, truth, problem.size);
  addScaled(after, -1, truth, problem.size);
  expect(largest(after.from(problem.coefficients), count)).toBeLessThan(
    share * largest(before.from(problem.coefficients), count),
  );
  expectDerivatives(likelihood, x, "calibrated", 1e-4);
}

describe("the iterative solver", () => {
  it("is exact where no loop runs through two blocks", () => {
    const input = simulatedInput(new Shape("", "g1", 300, 30), responses()[0]);
    const own = cross(input, input.rows);
    for (let i = 0; i < input.rows; i++) own.codes[i] = i;
    const problem = new Problem(input);
    const exact = settle(new Gaussian(problem));
    const other = settle(iterating(problem));
    const index = exact.sites.index;
    expectClose(other.solver.logDeterminant(), exact.solver.logDeterminant(), 1e-7);
    for (let s = 0; s < exact.sites.count; s++) {
      expectClose(other.shifts[0][s], exact.shifts[0][s], 1e-6);
      expectClose(other.solver.variances[0][s], exact.solver.variances[0][s], 1e-6);
      const i = index[2 * s];
      const j = index[2 * s + 1];
      expectClose(other.solver.covariance(i, j), exact.solver.covariance(i, j), 1e-6);
    }
  });

  it("has the gradient of its own value, in every family, with a field, and with effects in either part", () => {
    for (let r = 0; r < responses().length; r++) {
      const position = mark();
      const response = responses()[r];
      const input = crossed(120, 20, 12, 1, response);
      const codes = cross(input, LEVELS).codes;
      input.terms[2] = new Term(response.twoPart ? Part.Zero : Part.Count, codes, LEVELS, field(kinds()[r % 3]));
      input.terms[2].columns.push(null);
      const problem = new Problem(input);
      const gaussian = settle(iterating(problem));
      const x = Vector.create(problem.size);
      x.copy(problem.x, problem.size);
      gaussian.solver.calibrate();
      expectDerivatives(new LaplaceLikelihood(gaussian), x, `Laplace, ${response.name}`, 1e-4);
      expectDerivatives(new PropagationLikelihood(gaussian), x, response.name, 3e-4);
      release(position);
    }
  });

  it("makes up for the loops of tight communities, and bounds what is left", () => {
    expectMadeUp(new Problem(crossed(3000, 400, 200, 20)), 0.1);
  });

  it("makes up for the loops of pairs that meet again under a slope, in the covariance too", () => {
    const input = simulatedInput(new Shape("", "g1t", 1800, 200), responses()[0]);
    const codes = cross(input, 100, 1, crossed(10, 2, 2).terms[0]).codes;
    for (let i = 0; i < input.rows; i++) codes[i] = (37 * input.terms[0].codes[i] + 11 * (codes[i] % 3) ** 3) % 100;
    expectMadeUp(new Problem(input), 0.25);
  });

  it("draws with the exact covariance", () => {
    const problem = new Problem(crossed(100, 10, 6));
    const solver = settle(iterating(problem)).solver;
    const size = solver.sites.size;
    const contrast = Vector.create(size);
    const u = Vector.create(size);
    const random = new Random();
    contrast.fill(1, 10);
    let variance = 0.0;
    for (let k = 0; k < 4000; k++) {
      solver.draw(random, u);
      variance += dot(u, contrast, size) ** 2 / 4000;
    }
    u.copy(contrast, size);
    settle(new Gaussian(problem)).solver.solve(u);
    expectClose(variance, dot(u, contrast, size), 0.07, 0);
  });
});

describe("the partition", () => {
  it("keeps one block while its factor is cheap, however many levels there are", () => {
    expect(partition(new Problem(crossed(10000, 2000, 1000))).length).toBe(1);
    expect(partition(new Problem(crossed(30000, 6000, 3000, 300))).length).toBe(1);
  });

  it("splits crossed factors that would fill it, and keeps a nested one with its own", () => {
    const input = crossed(30000, 6000, 3000);
    const outer = cross(input, 30);
    for (let i = 0; i < input.rows; i++) outer.codes[i] = input.terms[1].codes[i] % 30;
    const blocks = partition(new Problem(input));
    expect(blocks.map<i32>((block) => block.length)).toStrictEqual([1, 2]);
  });
});

describe("a fit by iteration", () => {
  it("has the estimates and the errors of one by Cholesky, though it measures only some coefficients", () => {
    const input = crossed(6000, 600, 300);
    const random = new Random();
    for (let k = 0; k < 4; k++) {
      const values = Vector.create(input.rows);
      for (let i = 0; i < input.rows; i++) values[i] = random.normal() + (k == 0 ? input.terms[0].codes[i] % 2 : 0);
      input.parts[0].columns.push(denseColumn(values, input.rows));
    }
    const problem = new Problem(input);
    const size = problem.size;
    const exact = new PropagationLikelihood(new Gaussian(problem));
    const other = new PropagationLikelihood(iterating(problem));
    const expected = maximumOf(exact);
    const actual = maximumOf(other);
    expect(other.approximatesClosely).toBe(true);
    for (let j = 0; j < size; j++) {
      const information = exact.information[j * (size + 1)];
      expect(abs(abs(actual[j]) - abs(expected[j])) * sqrt(information)).toBeLessThan(0.05);
      const errorRatio = sqrt(information / other.information[j * (size + 1)]);
      expectClose(errorRatio, 1, j < problem.coefficients ? 0.005 : 0.02, 0);
    }
  });
});

function maximumOf(likelihood: PropagationLikelihood): Vector {
  const x = somePoint(likelihood.problem);
  const maximiser = new Maximiser(likelihood);
  maximiser.run(x);
  expect(maximiser.run(x, true, likelihood.correct(x))).toBe(true);
  return x;
}
