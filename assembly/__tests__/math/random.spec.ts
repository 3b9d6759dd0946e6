import { betaTail, gammaTail } from "../../math/beta";
import { normalCdf } from "../../math/normal";
import { Random } from "../../math/random";
import { sampleBinomial, sampleGamma, samplePoisson } from "../../math/samplers";
import { expectGoodFit } from "../goodness";

const DRAWS = 300_000;
const BINS = 80;
const random = new Random();

/** Tests a sampler of parameters a and b against its cdf, in bins that end at first, first + width, ... */
function checkSampler(
  draw: (a: f64, b: f64) => f64,
  cdf: (x: f64, a: f64, b: f64) => f64,
  a: f64,
  b: f64,
  first: f64,
  width: f64,
): void {
  random.reseed(a, b, 0);
  const observed = new Array<f64>(BINS + 1).fill(0);
  for (let i = 0; i < DRAWS; i++) {
    const bin = i32(min(max(ceil((draw(a, b) - first) / width), 0), BINS));
    observed[bin] += 1;
  }
  const probabilities: f64[] = [];
  let below = 0.0;
  for (let i = 0; i <= BINS; i++) {
    const upTo = i < BINS ? cdf(first + i * width, a, b) : 1;
    probabilities.push(upTo - below);
    below = upTo;
  }
  expectGoodFit(observed, probabilities, `parameters ${a} and ${b}`);
}

/** Uniforms, taken through `draw` from keys or from one stream, fall evenly into an 8 by 10 grid of pairs. */
function checkPairs(draw: (i: i32, second: bool) => f64, label: string): void {
  const observed = new Array<f64>(80).fill(0);
  for (let i = 0; i < DRAWS; i++) {
    const bin = 10 * i32(8 * draw(i, false)) + i32(10 * draw(i, true));
    observed[bin] += 1;
  }
  expectGoodFit(observed, new Array<f64>(80).fill(1.0 / 80), label);
}

function firstUniform(seed: f64, replicate: f64, stream: i32): f64 {
  random.reseed(seed, replicate, stream);
  return random.uniform();
}

describe("the generator", () => {
  it("gives a key the numbers that a separate implementation does, whatever ran before", () => {
    random.normal();
    expect(firstUniform(42, 7, 1)).toBe(0.6490609125624017);
    const next: f64[] = [0.23917882389335265, 0.573213060618221, 0.7255775973011017, 0.6405763597738342];
    for (let i = 0; i < next.length; i++) expect(random.uniform()).toBe(next[i]);
    expect(firstUniform(-0.0, 0, 0)).toBe(new Random().uniform());
  });

  it("shows no dependence along a stream, or between neighbouring keys", () => {
    checkPairs((i, second) => random.uniform(), "one stream");
    checkPairs((i, second) => firstUniform(2 * i + i32(second), 0, 0), "seeds");
    checkPairs((i, second) => firstUniform(1, 2 * i + i32(second), 0), "replicates");
    checkPairs((i, second) => firstUniform(1, i, i32(second)), "streams");
    checkPairs((i, second) => (second ? firstUniform(i, -1, 0) : firstUniform(-1, i, 0)), "swapped");
  });

  it("draws whole numbers evenly, also where plain scaling would favour some", () => {
    const thirds = (x: f64, n: f64, unused: f64): f64 => min((x + 1) / 3, 1);
    checkSampler((n, unused) => f64(random.below(i32(n)) % 3), thirds, 3, 0, 0, 1);
    checkSampler((n, unused) => f64(random.below(i32(n)) % 3), thirds, 3.0 * 0x20000000, 0, 0, 1);
    expect(random.below(1)).toBe(0);
  });
});

describe("the samplers", () => {
  it("draw normals", () => {
    checkSampler(
      (a, b) => random.normal(),
      (x, a, b) => normalCdf(x),
      0,
      0,
      -4,
      0.1,
    );
  });

  it("draw Poisson counts on both sides of the switch, and at extreme means", () => {
    const means: f64[] = [0.001, 1, 9.999, 10, 10.7, 55, 1e4, 1e9, 1e14];
    for (let i = 0; i < means.length; i++) {
      const sd = sqrt(means[i]);
      const cdf = (x: f64, mean: f64, unused: f64): f64 => gammaTail(x + 1, mean, true);
      const draw = (mean: f64, unused: f64): f64 => samplePoisson(random, mean);
      checkSampler(draw, cdf, means[i], 0, max(floor(means[i] - 4 * sd), 0), ceil(sd / 10));
    }
  });

  it("draw binomial counts on both sides of each switch", () => {
    const trials: f64[] = [1, 2, 19, 20, 21, 1e9, 1e9, 500, 1e12];
    const chances: f64[] = [0.3, 0.5, 0.5, 0.5, 0.49, 9.99e-9, 1.001e-8, 0.2, 0.4];
    for (let i = 0; i < trials.length; i++) {
      const mean = trials[i] * chances[i];
      const cdf = (x: f64, n: f64, p: f64): f64 => (x < n ? betaTail(x + 1, n - x, ((n - x) * p) / (1 - p), true) : 1);
      const draw = (n: f64, p: f64): f64 => sampleBinomial(random, n, p);
      checkSampler(draw, cdf, trials[i], chances[i], max(floor(mean - 4 * sqrt(mean)), 0), ceil(sqrt(mean) / 10));
    }
  });

  it("draw gamma variables on both sides of shape 1, and at extreme shapes", () => {
    const shapes: f64[] = [0.01, 0.999, 1, 3.5, 1e4, 1e20];
    for (let i = 0; i < shapes.length; i++) {
      const sd = sqrt(shapes[i]);
      const cdf = (x: f64, shape: f64, unused: f64): f64 => gammaTail(shape, x, false);
      const draw = (shape: f64, unused: f64): f64 => sampleGamma(random, shape);
      checkSampler(draw, cdf, shapes[i], 0, max(shapes[i] - 4 * sd, 1e-9), sd / 10);
    }
  });
});
