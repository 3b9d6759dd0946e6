import { Vector } from "../core/vector";
import { dependenceOf } from "../covariance/dependence";
import { triangle } from "../covariance/structure";
import { DEPENDENT_VARIANCE } from "../covariance/unstructured";
import { factorSemidefinite } from "../linalg/cholesky";
import { scale } from "../linalg/level1";
import { Random } from "../math/random";
import { Term } from "../model/input";

/** Where one random term's effects come from: a normal distribution for each level, the population's to begin with. */
@final
export class EffectSource {
  readonly q: i32;
  /** The last draw: `values[level * q + effect]`. */
  readonly values: Vector;
  /** The Cholesky factor of the population's covariance matrix. */
  readonly root: Vector;
  private shape: f64 = 0;
  private population: bool = true;
  private means: Vector = Vector.none();
  /** The Cholesky factor of each level's covariance matrix, if it has its own. */
  roots: Vector = Vector.none();

  constructor(readonly term: Term) {
    const q = term.columns.length;
    this.q = q;
    this.values = Vector.create(i64(term.levels) * q);
    this.root = Vector.create(q * q);
  }

  /** Takes the lower triangle of G, row by row. */
  setCovariance(lower: Vector): void {
    const q = this.q;
    for (let a = 0, next = 0; a < q; a++) for (let b = 0; b <= a; b++) this.root[a + b * q] = lower[next++];
    factorSemidefinite(this.root, q, q, DEPENDENT_VARIANCE);
    if (this.term.structure.hasShape) this.shape = this.term.structure.shapeFromUser(lower[triangle(q)]);
  }

  /**
   * Gives each level its own distribution. Absent `means` are zeros, and absent `covariances` (q by q, level by level)
   * hold the effects at their means. So the typical scope has neither, and the conditional scope only means.
   */
  setLevels(means: Vector, covariances: Vector): void {
    const q = this.q;
    const levels = this.term.levels;
    this.population = false;
    this.means = means;
    this.roots = Vector.none();
    if (!covariances.exists) return;
    this.roots = Vector.create(i64(levels) * q * q);
    this.roots.copy(covariances, levels * q * q);
    for (let level = 0; level < levels; level++)
      factorSemidefinite(this.roots.from(level * q * q), q, q, DEPENDENT_VARIANCE);
  }

  draw(random: Random): void {
    const q = this.q;
    const levels = this.term.levels;
    if (this.means.exists) this.values.copy(this.means, levels * q);
    else this.values.fill(0, levels * q);
    if (!this.population && !this.roots.exists) return;
    const dependence = dependenceOf(this.term.structure);
    if (dependence && this.population) {
      // A refit may have moved the shape since the last draw.
      dependence.setShape(this.shape);
      dependence.draw(random, this.values);
      return scale(this.values, this.root[0], levels);
    }
    for (let level = 0; level < levels; level++) {
      const root = this.population ? this.root : this.roots.from(level * q * q);
      const own = this.values.from(level * q);
      for (let b = 0; b < q; b++) {
        const z = random.normal();
        for (let a = b; a < q; a++) own.add(a, root[a + b * q] * z);
      }
    }
  }
}
