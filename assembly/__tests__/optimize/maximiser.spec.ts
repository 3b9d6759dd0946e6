import { Vector } from "../../core/vector";
import { diagonalise } from "../../linalg/eigen";
import { dot } from "../../linalg/level1";
import { Maximiser } from "../../optimize/maximiser";
import { Objective } from "../../optimize/objective";
import { expectClose } from "../close";

/** Returns the value at (a, b), its two derivatives, and minus its second derivatives in aa, ab and bb. */
type Surface = (a: f64, b: f64) => f64[];

class Known extends Objective {
  constructor(
    private readonly surface: Surface,
    concave: i32,
    analytic: bool,
  ) {
    super(2, concave, analytic);
  }

  evaluate(x: Vector, gradient: Vector): f64 {
    const surface = this.surface;
    const at = surface(x[0], x[1]);
    gradient[0] = at[1];
    gradient[1] = at[2];
    for (let k = 0; this.analytic && k < 4; k++) this.information[k] = at[3 + (k + 1) / 2];
    return at[0];
  }
}

class Search {
  readonly x: Vector;
  readonly maximiser: Maximiser;
  readonly converged: bool;

  constructor(surface: Surface, a: f64, b: f64, concave: i32, analytic: bool) {
    const x = Vector.create(2);
    const maximiser = new Maximiser(new Known(surface, concave, analytic));
    x[0] = a;
    x[1] = b;
    this.x = x;
    this.maximiser = maximiser;
    this.converged = maximiser.run(x);
  }
}

/** With the Hessian, and from the gradient alone. */
function searches(surface: Surface, a: f64, b: f64, concave: i32): Search[] {
  return [new Search(surface, a, b, concave, true), new Search(surface, a, b, concave, false)];
}

function rosenbrock(a: f64, b: f64): f64[] {
  const gap = b - a * a;
  return [
    -100 * gap * gap - (1 - a) * (1 - a),
    400 * a * gap + 2 - 2 * a,
    -200 * gap,
    800 * a * a - 400 * gap + 2,
    -400 * a,
    200,
  ];
}

/** A saddle at (1, 0) between maxima at b = 1 and -1, as at a variance of 0 that is not the best. */
function twoPeaks(a: f64, b: f64): f64[] {
  return [-(a - 1) * (a - 1) - (b * b - 1) * (b * b - 1), 2 - 2 * a, 4 * b - 4 * b * b * b, 2, 0, 12 * b * b - 4];
}

function ridge(a: f64, b: f64): f64[] {
  const gap = a + b - 2;
  return [-gap * gap, -2 * gap, -2 * gap, 2, 2, 2];
}

/** Poisson counts of 0 and 5. */
function separated(a: f64, b: f64): f64[] {
  return [5 * b - Math.exp(a) - Math.exp(b), -Math.exp(a), 5 - Math.exp(b), Math.exp(a), 0, Math.exp(b)];
}

function bounded(a: f64, b: f64): f64[] {
  return [Math.log(a) - 10 * a - b * b, 1 / a - 10, -2 * b, 1 / (a * a), 0, 2];
}

function endless(a: f64, b: f64): f64[] {
  return [b - a * a, -2 * a, 1, 2, 0, 0];
}

describe("the maximiser", () => {
  it("follows a curved valley", () => {
    searches(rosenbrock, -1.2, 1, 0).forEach((search) => {
      expect(search.converged).toBe(true);
      expectClose(search.x[0], 1, 1e-4);
      expectClose(search.x[1], 1, 1e-4);
      expectClose(search.maximiser.value, 0, 1e-7);
    });
  });

  it("leaves a saddle where the gradient vanishes, and ends with the inverse information", () => {
    searches(twoPeaks, 1, 0, 1).forEach((search) => {
      const covariance = Vector.create(4);
      search.maximiser.curvature.inverse(covariance);
      expect(search.converged).toBe(true);
      expectClose(abs(search.x[1]), 1, 1e-5);
      expectClose(covariance[0], 1 / 2.0, 2e-3, 0);
      expectClose(covariance[3], 1 / 8.0, 2e-3, 0);
    });
  });

  it("stops on a flat ridge, and shows it as an eigenvalue of 0", () => {
    searches(ridge, -3, 1, 1).forEach((search) => {
      expect(search.converged).toBe(true);
      expectClose(search.x[0] + search.x[1], 2, 1e-6);
      expectClose(search.maximiser.curvature.eigenvalue(0), 0, 1e-6);
    });
  });

  it("reaches a supremum at infinity, with a step that still points there", () => {
    searches(separated, 3, -3, 2).forEach((search) => {
      expect(search.converged).toBe(true);
      expectClose(search.maximiser.value, 5 * Math.log(5) - 5, 1e-6);
      expectClose(search.maximiser.step[0], -1, 1e-2);
    });
  });

  it("backs away from where the function is not defined, and does not start there", () => {
    searches(bounded, 2, 1, 2).forEach((search) => expectClose(search.x[0], 0.1, 1e-6));
    searches(bounded, -1, 1, 2).forEach((search) => expect(search.converged).toBe(false));
  });

  it("gives up on a function with no bound", () => {
    searches(endless, 1, 0, 1).forEach((search) => expect(search.converged).toBe(false));
  });
});

/** 200 normal values of mean square 1.5 and variance 1 + exp(a) + b^2, with a slight cost for exp(a): its peak is at b^2 = 0.5. */
function sharedSpread(a: f64, b: f64): f64[] {
  const s = Math.exp(a);
  const v = 1 + s + b * b;
  const slope = (100 * (1.5 / v - 1)) / v;
  const bend = (100 * (3 / v - 1)) / (v * v);
  return [
    -100 * (Math.log(v) + 1.5 / v) - s,
    (slope - 1) * s,
    2 * b * slope,
    bend * s * s - (slope - 1) * s,
    2 * b * s * bend,
    4 * b * b * bend - 2 * slope,
  ];
}

describe("steering", () => {
  it("follows the ridge on which a dispersion and an SD explain the same spread", () => {
    const objective = new Known(sharedSpread, 0, true);
    objective.signs[0] = 1;
    objective.levels.fill(200, 2);
    const x = Vector.create(2);
    x[0] = -1;
    x[1] = 0.3;
    const maximiser = new Maximiser(objective);
    expect(maximiser.run(x)).toBe(true);
    expect(x[0]).toBeLessThan(-15);
    expectClose(x[1] * x[1], 0.5, 1e-6);
    expect(maximiser.iterations).toBeLessThan(10);
  });
});

describe("diagonalise", () => {
  it("finds the eigenpairs of the second-difference matrix", () => {
    const n = 6;
    const a = Vector.create(n * n);
    const vectors = Vector.create(n * n);
    for (let i = 0; i < n; i++) for (let j = 0; j < n; j++) a[i + j * n] = i == j ? 2 : -f64(abs(i - j) == 1);
    diagonalise(a, n, vectors);
    let seen = 0;
    for (let j = 0; j < n; j++) {
      const k = i32(Math.round((Math.acos(1 - a[j * (n + 1)] / 2) * (n + 1)) / Math.PI));
      const angle = (k * Math.PI) / (n + 1);
      const known = Vector.create(n);
      for (let i = 0; i < n; i++) known[i] = Math.sin((i + 1) * angle) * sqrt(2.0 / (n + 1));
      expectClose(a[j * (n + 1)], 2 - 2 * Math.cos(angle), 1e-14);
      expectClose(abs(dot(known, vectors.from(j * n), n)), 1, 1e-14);
      seen |= 1 << (k - 1);
    }
    expect(seen).toBe((1 << n) - 1);
  });
});
