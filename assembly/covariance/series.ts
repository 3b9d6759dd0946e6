import { Indices, Vector } from "../core/vector";
import { expFast } from "../math/exp";
import { logFast } from "../math/log";
import { wholePower } from "../math/power";
import { Random } from "../math/random";
import { Dependence } from "./dependence";
import { boundedShape } from "./structure";

/** Each step's correlation is shrunk by this factor, so that Q stays finite and its factor keeps six digits. */
const MOST_CORRELATION = 1 - 1e-10;

/**
 * Stationary Markov series, with levels sorted by series and then by time: u_j = r_j u_(j-1) + sqrt(1 - r_j^2) e_j.
 * In `whole` times r = rho^gap, and the shape is atanh(rho). Otherwise r = exp(-gap / range), and it is log(range).
 */
@final
export class Series extends Dependence {
  /** r_j, which is 0 where a series begins, and its derivative in the shape. */
  readonly steps: Vector;
  readonly slopes: Vector;

  /** `coordinates` holds each level's series and time. */
  constructor(
    levels: i32,
    private readonly coordinates: Vector,
    private readonly whole: bool,
  ) {
    super(levels, levels);
    this.steps = Vector.create(levels);
    this.slopes = Vector.create(levels);
    for (let j = 1; j < levels; j++) {
      const continues = coordinates[2 * j] == coordinates[2 * j - 2];
      if (continues) this.link(j - 1, j);
      this.sets[j] = this.sets[j - 1] + i32(!continues);
    }
  }

  get hasShape(): bool {
    return true;
  }

  shapeToUser(theta: f64): f64 {
    return this.whole ? Math.tanh(theta) : Math.exp(theta);
  }

  shapeFromUser(value: f64): f64 {
    return boundedShape(this.whole ? Math.atanh(value) : Math.log(value));
  }

  /** A correlation of a half over a typical gap. */
  get startingShape(): f64 {
    let logGap = 0.0;
    for (let k = 0; k < this.links; k++) logGap += logFast(this.gap(this.left[k], this.right[k])) / this.links;
    const range = Math.exp(logGap) / Math.LN2;
    return this.shapeFromUser(this.whole ? Math.exp(-1 / range) : range);
  }

  protected update(): void {
    const user = this.shapeToUser(this.shape);
    let last = NaN;
    let r = 0.0;
    let slope = 0.0;
    let precision = 1.0;
    let logPrecision = 0.0;
    this.diagonal.fill(1, this.levels);
    this.logDeterminant = 0;
    for (let k = 0; k < this.links; k++) {
      const j = this.right[k];
      const gap = this.gap(j - 1, j);
      if (gap != last) {
        last = gap;
        r = this.over(gap, user);
        slope = this.whole ? gap * this.over(gap - 1, user) * (1 - user * user) : (r * gap) / user;
        precision = 1 / ((1 - r) * (1 + r));
        logPrecision = logFast(precision);
      }
      this.steps[j] = r;
      this.slopes[j] = slope;
      this.diagonal[j] = precision;
      this.diagonal.add(j - 1, r * r * precision);
      this.couplings[k] = -r * precision;
      this.logDeterminant += logPrecision;
    }
  }

  pullBack(diagonal: Vector, linked: Vector): f64 {
    let total = 0.0;
    for (let k = 0; k < this.links; k++) {
      const j = this.right[k];
      const r = this.steps[j];
      const precision = 1 / ((1 - r) * (1 + r));
      // The moments of the innovation u_j - r u_(j-1): with u_(j-1), and with itself.
      const crossed = linked[k] - r * diagonal[j - 1];
      const squared = diagonal[j] - r * linked[k] - r * crossed;
      total += this.slopes[j] * precision * (crossed + r * (1 - squared * precision));
    }
    return total;
  }

  /** Writes K t and its derivative in the shape, for the correlation matrix K: each is a sum from the left and one from the right. */
  correlate(t: Vector, product: Vector, derivative: Vector): void {
    for (let j = 0, sum = 0.0, slope = 0.0; j < this.levels; j++) {
      derivative[j] = slope = this.slopes[j] * sum + this.steps[j] * slope;
      product[j] = sum = t[j] + this.steps[j] * sum;
    }
    for (let j = this.levels - 1, sum = 0.0, slope = 0.0; j > 0; j--) {
      sum += t[j];
      derivative.add(j - 1, (slope = this.slopes[j] * sum + this.steps[j] * slope));
      product.add(j - 1, (sum *= this.steps[j]));
    }
  }

  correlation(a: i32, b: i32): f64 {
    if (a == b) return 1;
    return this.sets[a] == this.sets[b] ? this.over(abs(this.gap(a, b)), this.shapeToUser(this.shape)) : 0;
  }

  draw(random: Random, target: Vector): void {
    for (let j = 0, u = 0.0; j < this.levels; j++) {
      const r = this.steps[j];
      target[j] = u = r * u + sqrt((1 - r) * (1 + r)) * random.normal();
    }
  }

  /** Only the nearest level on each side counts. */
  conditional(coordinates: Vector, levels: Indices, weights: Vector): i32 {
    const known = this.coordinates;
    const series = coordinates[0];
    const time = coordinates[1];
    let next = 0;
    for (let end = this.levels; next < end;) {
      const j = (next + end) >> 1;
      if (known[2 * j] < series || (known[2 * j] == series && known[2 * j + 1] < time)) next = j + 1;
      else end = j;
    }
    const user = this.shapeToUser(this.shape);
    let count = 0;
    weights.fill(0, min(2, this.levels));
    for (let j = max(next - 1, 0); j <= min(next, this.levels - 1); j++) {
      if (known[2 * j] != series) continue;
      levels[count] = j;
      weights[count++] = this.over(abs(time - known[2 * j + 1]), user);
    }
    const a = count > 0 ? weights[0] : 0;
    const b = count > 1 ? weights[1] : 0;
    const unexplained = 1 - a * a * b * b;
    if (count > 1) {
      weights[0] = (a * (1 - b * b)) / unexplained;
      weights[1] = (b * (1 - a * a)) / unexplained;
    }
    this.residual = ((1 - a * a) * (1 - b * b)) / unexplained;
    return count;
  }

  get chained(): bool {
    return true;
  }

  get mostWeights(): i32 {
    return 2;
  }

  get divisible(): bool {
    return true;
  }

  select(levels: Indices, copies: Indices, count: i32): Dependence {
    const coordinates = Vector.create(2 * count);
    for (let k = 0, series = 0; k < count; k++) {
      if (k > 0 && (this.sets[levels[k]] != this.sets[levels[k - 1]] || copies[k] != copies[k - 1])) series++;
      coordinates[2 * k] = series;
      coordinates[2 * k + 1] = this.coordinates[2 * levels[k] + 1];
    }
    return new Series(count, coordinates, this.whole);
  }


  @inline private gap(from: i32, to: i32): f64 {
    return this.coordinates[2 * to + 1] - this.coordinates[2 * from + 1];
  }

  /** The correlation over a gap, at the user's rho or range. */
  private over(gap: f64, user: f64): f64 {
    return MOST_CORRELATION * (this.whole ? wholePower(user, gap) : expFast(-min(gap / user, 300)));
  }
}
