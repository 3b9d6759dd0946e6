import { mark, release } from "../../core/arena";
import { Indices, Vector } from "../../core/vector";
import { Dependence } from "../../covariance/dependence";
import { StructureKind } from "../../covariance/index";
import { Clusters } from "../../design/clusters";
import { Problem } from "../../design/problem";
import { Part } from "../../families/cells";
import { Gaussian } from "../../latent/gaussian";
import { AUTOMATIC, LAPLACE } from "../../likelihood/accuracy";
import { chooseLikelihood } from "../../likelihood/choose";
import { LaplaceLikelihood } from "../../likelihood/latent/laplace";
import { PropagationLikelihood } from "../../likelihood/latent/propagation";
import { addScaled, largest } from "../../linalg/level1";
import { Random } from "../../math/random";
import { Input, Term } from "../../model/input";
import { Resampler } from "../../simulate/resampler";
import { Maximiser } from "../../optimize/maximiser";
import { expectClose } from "../close";
import { expectDerivatives, somePoint } from "../likelihood/derivatives";
import { Response, responses, Shape, simulatedInput } from "../likelihood/inputs";
import { field, kinds, LEVELS } from "./fields";

/** The first term becomes one of this kind. */
function withField(terms: string, kind: StructureKind, response: Response, part: Part = Part.Count): Input {
  const input = simulatedInput(new Shape("", terms).withExtras(), response);
  const term = new Term(part, input.terms[0].codes, LEVELS, field(kind));
  term.columns.push(null);
  input.terms[0] = term;
  return input;
}

function valueOf(input: Input, nodes: i32): f64 {
  const problem = new Problem(input, true);
  return chooseLikelihood(problem, nodes).evaluate(somePoint(problem), Vector.create(problem.size));
}

describe("the gradient matches differences", () => {
  it("by both methods, for every structure and family, with effects in either part", () => {
    for (let k = 0; k < 4 * kinds().length; k++) {
      for (let r = 0; r < responses().length; r++) {
        const position = mark();
        const response = responses()[r];
        const part = k & 2 && response.twoPart ? Part.Zero : Part.Count;
        const problem = new Problem(withField(k & 2 ? "g1 k1t" : "g1", kinds()[k >> 2], response, part));
        const likelihood = chooseLikelihood(problem, k & 1 ? LAPLACE : AUTOMATIC);
        const x = somePoint(problem);
        // At a small SD of few levels, the differences themselves are off by more than the tolerance.
        for (let j = problem.coefficients; j < problem.size; j++) if (problem.isBoundary(j)) x[j] = max(x[j], 0.5);
        // Each site's rule may leave 2e-6 in the value, and a singular matrix 3e-8 of rounding, which differences magnify.
        const exact = k & 1 && kinds()[k >> 2] != StructureKind.Related;
        expectDerivatives(likelihood, x, `case ${k}, ${response.name}`, exact ? 2e-5 : 3e-4);
        release(position);
      }
    }
  });
});

describe("the solver", () => {
  it("has the prior's covariances where no row has weight, constraints and all", () => {
    for (let k = 0; k < kinds().length; k++) {
      const problem = new Problem(withField("g1", kinds()[k], responses()[0]));
      const dependence = problem.components[0].structure as Dependence;
      const gaussian = new Gaussian(problem);
      problem.setParameters(somePoint(problem));
      gaussian.update();
      expect(gaussian.solver.factor(gaussian.weights)).toBe(true);
      gaussian.solver.invert();
      expectClose(gaussian.solver.logDeterminant(), dependence.logDeterminant, 1e-6);
      for (let e = 0; e < dependence.links; e++) {
        const a = dependence.left[e];
        const b = dependence.right[e];
        expectClose(gaussian.solver.diagonal[a], dependence.variance(a), 1e-5);
        expectClose(
          gaussian.solver.linked[e] / sqrt(dependence.variance(a) * dependence.variance(b)),
          dependence.correlation(a, b),
          1e-5,
        );
      }
    }
  });

  it("draws with the variance that it gives a combination", () => {
    const problem = new Problem(withField("g1 k1t", StructureKind.Car, responses()[0]));
    const gaussian = new Gaussian(problem);
    const random = new Random();
    const u = Vector.create(gaussian.sites.size);
    const index = Indices.create(2);
    const ones = Vector.create(2);
    problem.setParameters(somePoint(problem));
    expect(gaussian.find()).toBe(true);
    index[0] = 3;
    index[1] = LEVELS;
    ones.fill(1, 2);
    let variance = 0.0;
    for (let d = 0; d < 20000; d++) {
      gaussian.solver.draw(random, u);
      expectClose(u[3] + u[5] + u[7], 0, 1e-12);
      variance += (u[3] + u[LEVELS]) ** 2 / 20000;
    }
    expectClose(variance, gaussian.solver.variance(index, ones, 2), 0.04, 0);
  });
});

describe("rows taken out of a series", () => {
  it("split into clusters whose log-likelihoods add up", () => {
    const input = withField("g1", StructureKind.Ar1, responses()[0]);
    const clusters = new Clusters(input);
    expect(clusters.count).toBe(2);
    expectClose(
      valueOf(clusters.subset(0), LAPLACE) + valueOf(clusters.subset(1), LAPLACE),
      valueOf(input, LAPLACE),
      1e-9,
    );
  });

  it("are independent copies when a series is drawn twice", () => {
    const input = withField("g1", StructureKind.Ou, responses()[0]);
    const clusters = new Clusters(input);
    const inside = Indices.create(1);
    inside[0] = 1;
    const twice = new Resampler(input, clusters.codes, 2, inside).take(Indices.create(2), 2);
    expectClose(valueOf(twice, LAPLACE), 2 * valueOf(clusters.subset(0), LAPLACE), 1e-9);
  });
});

describe("a large crossed model", () => {
  it("has the general engine's gradient, and nearly its information on the coefficients", () => {
    const input = simulatedInput(new Shape("", "g1", 12000, 600), responses()[0]);
    const random = new Random();
    const codes = Indices.create(input.rows);
    for (let i = 0; i < input.rows; i++) codes[i] = random.below(300);
    input.terms.push(input.terms[0].recoded(codes, 300));
    const problem = new Problem(input);
    const crossed = chooseLikelihood(problem, LAPLACE);
    const general = new LaplaceLikelihood(new Gaussian(problem));
    const x = somePoint(problem);
    const base = Vector.create(problem.size);
    const near = Vector.create(problem.size);
    const exact = Vector.create(problem.size);
    x.from(problem.coefficients).fill(0.6, 2);
    general.freeze(true);
    expectClose(crossed.evaluate(x, base), general.evaluate(x, exact), 1e-10);
    for (let j = 0; j < problem.size; j++) expectClose(base[j], exact[j], 1e-6);
    const known = crossed.approximate();
    x.add(1, 1e-4);
    general.evaluate(x, near);
    addScaled(exact, -1, near, known);
    addScaled(exact, -1e-4, crossed.information.from(problem.size), known);
    expect(largest(exact, known)).toBeLessThan(0.01 * 1e-4 * crossed.information[problem.size + 1]);
  });
});

describe("expectation propagation on crossed factors", () => {
  it("learns the slopes of its remainder from the differences that give its information", () => {
    const likelihood = sparselyCrossed();
    const size = likelihood.size;
    const x = somePoint(likelihood.problem);
    const point = Vector.create(size);
    const gradient = Vector.create(size);
    const slopes = Vector.create(size);
    x.from(likelihood.problem.coefficients).fill(0.6, 2);
    point.copy(x, size);
    likelihood.evaluate(x, gradient);
    expect(likelihood.average(gradient)).toBe(true);
    likelihood.correct(point);
    likelihood.correction!.evaluate(x, slopes);
    for (let j = 0; j < size; j++) {
      let difference = 0.0;
      for (let side = -1; side <= 1; side += 2) {
        point.copy(x, size);
        point.add(j, (side * 0.01) / likelihood.units[j]);
        likelihood.evaluate(point, gradient);
        difference += (side * likelihood.remainder()) / 0.02;
      }
      expect(abs(slopes[j] / likelihood.units[j] - difference)).toBeLessThan(0.02 * likelihood.correction!.value);
    }
  });

  it("has an average information near the observed one, at the maximum", () => {
    const likelihood = sparselyCrossed();
    const size = likelihood.size;
    const x = somePoint(likelihood.problem);
    const observed = Vector.create(size * size);
    const maximiser = new Maximiser(likelihood);
    expect(maximiser.run(x)).toBe(true);
    observed.copy(likelihood.information, size * size);
    likelihood.evaluate(x, maximiser.gradient);
    likelihood.average(maximiser.gradient);
    for (let j = 0; j < size; j++)
      expectClose(likelihood.information[j * (size + 1)] / observed[j * (size + 1)], 1, 0.2);
  });
});

function sparselyCrossed(): PropagationLikelihood {
  const input = simulatedInput(new Shape("", "g1", 2000, 400), responses()[0]);
  const random = new Random();
  const codes = Indices.create(input.rows);
  for (let i = 0; i < input.rows; i++) codes[i] = (2 * input.terms[0].codes[i]) / 5 + random.below(2);
  input.terms.push(input.terms[0].recoded(codes, 161));
  return new PropagationLikelihood(new Gaussian(new Problem(input)));
}
