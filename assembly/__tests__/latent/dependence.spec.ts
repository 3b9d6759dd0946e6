import { Indices, Vector } from "../../core/vector";
import { Dependence } from "../../covariance/dependence";
import { StructureKind } from "../../covariance/index";
import { Random } from "../../math/random";
import { Series } from "../../covariance/series";
import { expectClose } from "../close";
import { field, kinds, LEVELS, vectorOf } from "./fields";

function at(kind: StructureKind, shape: f64, nu: f64 = 1.5): Dependence {
  const dependence = field(kind, nu);
  dependence.setShape(dependence.shapeFromUser(shape));
  return dependence;
}

function covariance(dependence: Dependence, a: i32, b: i32): f64 {
  return dependence.correlation(a, b) * sqrt(dependence.variance(a) * dependence.variance(b));
}

describe("correlated levels", () => {
  it("have the correlations of their definitions", () => {
    expectClose(at(StructureKind.Ar1, -0.6).correlation(1, 2), -0.216, 1e-9);
    expectClose(at(StructureKind.Ar1, -0.6).correlation(4, 5), 0, 0);
    expectClose(at(StructureKind.Ou, 2).correlation(2, 0), Math.exp(-2), 1e-9);
    expectClose(at(StructureKind.Matern, 2, 0.5).correlation(0, 2), Math.exp(-2), 1e-9);
    expectClose(at(StructureKind.Matern, 2, 1.5).correlation(0, 2), 3 * Math.exp(-2), 1e-9);
    expectClose(at(StructureKind.Matern, 2, 2.5).correlation(0, 2), (13 / 3.0) * Math.exp(-2), 1e-9);
  });

  it("scale each part of a map apart, and leave an island standard", () => {
    const map = field(StructureKind.Car);
    // The pseudo-inverse of a path of three has the diagonal 5/9, 2/9, 5/9, and -4/9 between its ends.
    expectClose(map.variance(5), 2 / Math.cbrt(50), 1e-12);
    expectClose(map.correlation(3, 7), -0.8, 1e-12);
    expectClose(map.variance(1) * map.variance(2) * map.variance(4) * map.variance(6), 1, 1e-12);
    expectClose(map.variance(0), 1, 0);
    expectClose(map.correlation(1, 3), 0, 0);
  });

  it("are drawn with their covariances", () => {
    const draws = 20000;
    const random = new Random();
    const u = Vector.create(LEVELS);
    for (let k = 0; k < kinds().length; k++) {
      const dependence = at(kinds()[k], 0.7);
      const moments = Vector.create(LEVELS * LEVELS);
      random.reseed(1, k, 0);
      for (let d = 0; d < draws; d++) {
        dependence.draw(random, u);
        for (let e = 0; e < LEVELS * LEVELS; e++) moments.add(e, (u[e / LEVELS] * u[e % LEVELS]) / draws);
      }
      for (let e = 0; e < LEVELS * LEVELS; e++)
        expectClose(moments[e], covariance(dependence, e / LEVELS, e % LEVELS), 0.05, dependence.variance(e / LEVELS));
    }
  });

  it("give a new site the covariances that it should have with the known ones", () => {
    const levels = Indices.create(LEVELS);
    const weights = Vector.create(LEVELS);
    // With a range of 2, both kinds have the correlation exp(-|gap| / 2) along the first series.
    for (let k = 0; k < 6; k++) {
      const dependence = at(k & 1 ? StructureKind.Ou : StructureKind.Matern, 2, 0.5);
      const time = [-1.0, 3.5, 11.0][k >> 1];
      const count = dependence.conditional(vectorOf([0, time]), levels, weights);
      let shared = 0.0;
      let variance = dependence.residual;
      for (let a = 0; a < count; a++) {
        shared += weights[a] * covariance(dependence, levels[a], 3);
        for (let b = 0; b < count; b++)
          variance += weights[a] * weights[b] * covariance(dependence, levels[a], levels[b]);
      }
      expectClose(shared, Math.exp(-abs(time - 6) / 2), 1e-6);
      expectClose(variance, 1, 1e-6);
    }
  });
});

describe("a series", () => {
  it("multiplies by its correlation matrix, and by the derivative of that", () => {
    for (let k = 0; k < 2; k++) {
      const series = field(kinds()[k]) as Series;
      const t = vectorOf([1, -2, 0.5, 3, -1, 2, 0.25, -4]);
      const product = Vector.create(LEVELS);
      const derivative = Vector.create(LEVELS);
      series.setShape(0.7);
      series.correlate(t, product, derivative);
      for (let a = 0; a < LEVELS; a++) {
        const sums = Vector.create(3);
        for (let side = -1; side <= 1; side++) {
          series.setShape(0.7 + side * 1e-4);
          for (let b = 0; b < LEVELS; b++) sums.add(side + 1, series.correlation(a, b) * t[b]);
        }
        expectClose(product[a], sums[1], 1e-8);
        expectClose(derivative[a], (sums[2] - sums[0]) / 2e-4, 1e-6);
      }
    }
  });
});
