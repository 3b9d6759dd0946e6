// The small-sample distribution of each of the user's parameters.
import { Indices, Vector } from "../core/vector";
import { triangle } from "../covariance/structure";
import { covarianceToUser } from "../design/scale";
import { addScaled, dot } from "../linalg/level1";
import { asColumn, asSquare } from "../linalg/matrix";
import { addProduct } from "../linalg/product";
import { mapEigenvalues } from "../linalg/symmetric";
import { Adjustment } from "./adjustment";
import { coefficientGradients } from "./gradients";
import { boundedDf } from "./uncertainty";

/** With this many units, the likelihood's own curvature gets half its say in narrowing an interval. With few it is erratic. */
const HALF_TRUSTED = 30.0;

/** Arrays that are laid out as the user's parameters, in the order of `PIVOTS` in `src/core/adjustment.ts`. */
export const enum Pivot {
  Restricted,
  Noise,
  Df,
  Units,
  Count,
}

/**
 * Each parameter is likened to one of a balanced normal model, which has so many independent units and so many degrees of
 * freedom left among them. A unit's own estimate of an effect varies by the effect's variance plus some noise.
 */
@final
export class Pivots {
  private readonly count: i32;
  private readonly restricted: Vector;
  private readonly noise: Vector;
  private readonly df: Vector;
  private readonly units: Vector;

  /** `target` is zeroed. */
  constructor(
    private readonly adjustment: Adjustment,
    target: Vector,
  ) {
    const count = adjustment.problem.layout.size;
    this.count = count;
    this.restricted = target.from(Pivot.Restricted * count);
    this.noise = target.from(Pivot.Noise * count);
    this.df = target.from(Pivot.Df * count);
    this.units = target.from(Pivot.Units * count);
  }

  fill(): void {
    this.adjustment.fit.values(this.restricted);
    this.df.fill(Infinity, this.count);
    this.units.fill(Infinity, this.count);
    this.fillCoefficients();
    if (this.adjustment.space.size > 0) this.fillVariances();
    this.fillOthers();
    this.adjustment.writeRestricted(this.restricted);
  }

  private fillCoefficients(): void {
    const problem = this.adjustment.problem;
    const uncertainty = this.adjustment.uncertainty;
    const n = problem.coefficients;
    const gradients = coefficientGradients(problem);
    const used = Indices.create(n);
    for (let j = 0; j < problem.layout.coefficients; j++) {
      const gradient = gradients.from(j * n);
      let count = 0;
      for (let k = 0; k < n; k++) if (gradient[k] != 0) used[count++] = k;
      let squares = 0.0;
      for (let m = 0; m < uncertainty.count; m++) {
        const spread = quadraticForm(uncertainty.spread(m), n, gradient, used, count);
        squares += spread * spread;
      }
      const reference = quadraticForm(uncertainty.reference, n, gradient, used, count);
      if (!(reference > 0 && squares >= 0) || uncertainty.count == 0) continue;
      this.df[j] = boundedDf((2 * reference * reference) / squares);
      // The units exceed the df by the coefficients that they bear, which bounds an increase that has outrun its tangent.
      const lost = (this.df[j] * quadraticForm(uncertainty.increase, n, gradient, used, count)) / reference;
      this.units[j] = this.df[j] + min(max(lost, 0), max(this.df[j], f64(n)));
    }
  }

  /** The working model gives the shape of each distribution, and the likelihood itself its width, where it can. */
  private fillVariances(): void {
    const adjustment = this.adjustment;
    const space = adjustment.space;
    const count = this.count;
    const totals = Vector.create(count);
    space.toUser(this.totals(), totals);
    const variances = this.variancesOf(adjustment.root);
    const fittedVariances = this.variancesOf(adjustment.fittedRoot);
    const exact = Vector.create(count);
    this.raiseToVariances(adjustment.fitted, exact);
    // Only a robust covariance matrix differs from the fitted one in the variances.
    if (adjustment.uncertainty.robust) this.raiseToVariances(adjustment.covariance, exact);
    for (let j = 0; j < count; j++) {
      const isSpread = j == space.spreadPlace;
      const value = isSpread ? adjustment.model.spread : this.restricted[j];
      const total = max(totals[j], value);
      if (!(variances[j] > 0 && total > 0)) continue;
      const ratio = (exact[j] * (isSpread ? value * value : 1)) / fittedVariances[j];
      const units = (2 * total * total) / fittedVariances[j];
      const trusted =
        adjustment.fit.singular || adjustment.fit.atLimit || !(ratio > 0) ? 0 : units / (units + HALF_TRUSTED);
      const width = ratio > 1 ? ratio : 1 - trusted * (1 - ratio);
      this.noise[j] = total - value;
      const df = (2 * total * total) / (width * variances[j]);
      this.df[j] = max(df, boundedDf(df));
      this.units[j] = units / width + this.df[j] - df;
    }
  }

  /** A covariance takes the distribution of its weaker variance. A shape rests on every pair of neighbouring levels. */
  private fillOthers(): void {
    const terms = this.adjustment.space.terms;
    for (let t = 0; t < terms.length; t++) {
      const first = this.adjustment.problem.layout.terms[t];
      for (let a = 0; a < terms[t].size; a++) {
        const own = first + triangle(a + 1) - 1;
        for (let b = 0; b < a; b++) {
          const other = first + triangle(b + 1) - 1;
          this.copy(this.df[own] < this.df[other] ? own : other, first + triangle(a) + b);
        }
      }
      if (!terms[t].component.structure.hasShape) continue;
      // Much of what the coefficients cost such a term is the shape's. Only the variance's own bias may shift its profile.
      const bias = max(this.adjustment.restricted.usualStep[terms[t].first], 0);
      const units = this.df[first] * (1 + bias / (this.restricted[first] + this.noise[first]));
      if (units < this.units[first]) this.units[first] = units;
      this.noise[first + 1] = 0;
      this.df[first + 1] = this.units[first + 1] = terms[t].component.factor.levels;
    }
  }

  private copy(source: i32, target: i32): void {
    this.noise[target] = 0;
    this.df[target] = this.df[source];
    this.units[target] = this.units[source];
  }

  /** Each term's G plus noise. Were its levels alike, tr(V^-1 V_k) would be their number times the inverse of that. */
  private totals(): Vector {
    const space = this.adjustment.space;
    const restricted = this.adjustment.restricted;
    const size = space.size;
    const totals = Vector.create(size);
    for (let t = 0; t < space.terms.length + i32(space.spreadPlace >= 0); t++) {
      const direction = Vector.create(size);
      const half = Vector.create(size);
      if (t == space.terms.length) direction[size - 1] = 1;
      else {
        const term = space.terms[t];
        const own = term.matrix(restricted.expected, 0.5);
        term.write(
          mapEigenvalues(own, term.size, (value) => (value > 0 ? 1 / value : 0)),
          direction,
        );
      }
      addProduct(asColumn(half, size), asSquare(restricted.full, size), asColumn(direction, size), 2);
      const square = dot(half, direction, size);
      if (square > 0) addScaled(totals, dot(restricted.expected, direction, size) / square, direction, size);
    }
    return totals;
  }

  /** The diagonal of R R' on the user's scale. */
  private variancesOf(root: Vector): Vector {
    const space = this.adjustment.space;
    const variances = Vector.create(this.count);
    const change = Vector.create(this.count);
    for (let m = 0; m < space.free; m++) {
      space.toUser(root.from(m * space.size), change);
      for (let j = 0; j < this.count; j++) variances.add(j, change[j] * change[j]);
    }
    return variances;
  }

  private raiseToVariances(covariance: Vector, target: Vector): void {
    const count = this.count;
    const user = Vector.create(count * count);
    covarianceToUser(this.adjustment.problem, this.adjustment.fit.x, covariance, user);
    for (let j = 0; j < count; j++) target[j] = max(target[j], user[j * (count + 1)]);
  }
}

/** g'A g, where g is 0 except at the `used` places. */
function quadraticForm(a: Vector, n: i32, g: Vector, used: Indices, count: i32): f64 {
  let total = 0.0;
  for (let j = 0; j < count; j++) {
    const line = a.from(used[j] * n);
    let inner = 0.0;
    for (let i = 0; i < count; i++) inner += line[used[i]] * g[used[i]];
    total += inner * g[used[j]];
  }
  return total;
}
