import { Vector } from "../core/vector";
import { dependenceOf } from "../covariance/dependence";
import { triangle } from "../covariance/structure";
import { DEPENDENT_VARIANCE } from "../covariance/unstructured";
import { factorSemidefinite } from "../linalg/cholesky";
import { scale } from "../linalg/level1";
import { Random } from "../math/random";
import { Term } from "../model/input";
import { unpacked } from "../model/layout";

/** Where one random term's effects come from: the population, unless they are held. */
@final
export class EffectSource {
  readonly q: i32;
  /** The last draw: `values[level * q + effect]`. */
  readonly values: Vector;
  /** The Cholesky factor of the population's covariance matrix. */
  private readonly root: Vector;
  private readonly shape: f64;
  private held: bool = false;

  /** `parameters` are the term's own. */
  constructor(
    readonly term: Term,
    parameters: Vector,
  ) {
    const q = term.columns.length;
    const root = unpacked(parameters, q);
    factorSemidefinite(root, q, q, DEPENDENT_VARIANCE);
    this.q = q;
    this.values = Vector.create(i64(term.levels) * q);
    this.root = root;
    this.shape = term.structure.hasShape ? term.structure.shapeFromUser(parameters[triangle(q)]) : 0;
  }

  /** Absent `effects` are zeros. */
  hold(effects: Vector): void {
    this.held = true;
    if (effects.exists) this.values.copy(effects, this.term.levels * this.q);
    else this.values.fill(0, this.term.levels * this.q);
  }

  draw(random: Random): void {
    if (this.held) return;
    const q = this.q;
    const levels = this.term.levels;
    const dependence = dependenceOf(this.term.structure);
    if (dependence) {
      // A refit may have moved the shape since the last draw.
      dependence.setShape(this.shape);
      dependence.draw(random, this.values);
      return scale(this.values, this.root[0], levels);
    }
    this.values.fill(0, levels * q);
    for (let level = 0; level < levels; level++) {
      const own = this.values.from(level * q);
      for (let b = 0; b < q; b++) {
        const z = random.normal();
        for (let a = b; a < q; a++) own.add(a, this.root[a + b * q] * z);
      }
    }
  }
}
