import { mark, release } from "../core/arena";
import { Buckets } from "../core/buckets";
import { Indices, Vector } from "../core/vector";
import { Problem } from "../design/problem";
import { Accuracy, LAPLACE } from "../likelihood/accuracy";
import { CrossedLikelihood } from "../likelihood/crossed/likelihood";
import { nesting } from "../likelihood/nested/tree";
import { addScaled, dot } from "../linalg/level1";
import { Term } from "../model/input";
import { addEffects, entry } from "../model/linear";
import { Curve, Normal } from "./integrate";
import { Joint, levelVector } from "./joint";
import { Predictor } from "./predictor";
import { Blur, Slice } from "./tables";
import { normalised, Tree } from "./tree";

/** The cost of a slice multiplies with each effect. */
const MOST_EFFECTS = 4;
const NEGLIGIBLE = 1e-12;

/**
 * The density of each new row's random effects, given past rows. It is exact for one grouping factor and for nested
 * intercepts. Otherwise the factor with most levels is exact given the others' modes, and a normal term makes up the
 * variance of the joint normal approximation.
 */
@final
export class Posterior {
  /** The new rows in the order in which to ask for them. */
  order: Indices = Indices.none();
  /** A row's predictor is `base` plus a draw from its `density`. One with no density is normal, with `variance`. */
  readonly base: Vector;
  readonly variance: Vector;
  exact: bool = true;
  /** How often the densities were made anew. Until this changes, one address is one density. */
  builds: i32 = 0;
  leftOut: f64 = 0;
  private problem!: Problem;
  /** By factor of the problem, the level of each new row, or -1. */
  private readonly codes: Indices[] = [];
  /** The new rows' terms on the problem's first factor. */
  private readonly leading: Term[] = [];
  private tree: Tree | null = null;
  private loadings: Vector = Vector.none();
  private joint: Vector = Vector.none();
  /** What the current top unit has allocated starts here. */
  private position: usize = 0;
  private top: i32 = -1;
  private last: Blur | null = null;
  private lastInner: Curve | null = null;

  /** Integrates the terms marked in `free`, and moves both sets of rows to their modes. `links` is as for `Joint`. */
  constructor(
    private readonly past: Predictor,
    private readonly next: Predictor,
    private readonly links: Term[],
    free: Indices,
  ) {
    const count = next.input.rows;
    this.base = Vector.create(count);
    this.variance = Vector.create(count);
    this.variance.copy(next.variance, count);
    const reduced = past.reduce(free);
    const whole = reduced.problem(reduced.input);
    const effects = new CrossedLikelihood(whole, new Accuracy(LAPLACE)).effects(reduced.x);
    const modes: (Vector | null)[] = [];
    for (let t = 0, k = 0; t < links.length; t++) {
      const term = past.input.terms[t];
      const own = free[t] ? levelVector(term) : Vector.none();
      if (free[t])
        effects.toUser(k++, own, Vector.create(i64(term.levels) * term.columns.length * term.columns.length));
      modes.push(own);
    }

    const inner = Indices.create(links.length);
    inner.copy(free, links.length);
    this.exact = this.adopt(whole);
    if (!this.exact) this.keepLargest(whole, inner);
    for (let t = 0; t < links.length; t++) if (free[t] && !inner[t]) this.move(t, modes[t]!);
    if (!this.exact) {
      const part = past.reduce(inner);
      this.adopt(part.problem(part.input));
    }
    this.base.copy(next.eta, count);
    for (let t = 0; t < links.length; t++) if (inner[t]) this.move(t, modes[t]!);
    if (!this.exact) {
      this.joint = new Joint(past, links, count, free).variance;
      addScaled(this.variance, 1, this.joint, count);
    }

    const keys = Indices.create(count);
    const top = this.codes.length - 1;
    for (let i = 0; top >= 0 && i < count; i++) keys[i] = this.codes[top][i] + 1;
    this.order = new Buckets(keys, count, top < 0 ? 1 : this.problem.factors[top].levels + 1).items;
  }

  /** Whether the past says anything about the row. */
  informs(i: i32): bool {
    return !this.exact || this.codes[this.codes.length - 1][i] >= 0;
  }

  /**
   * Valid until the next call. Between calls, the caller may allocate nothing. With `sharp`, the density leaves out its
   * normal term, whose variance is then in `leftOut`.
   */
  density(i: i32, sharp: bool): Curve | null {
    this.leftOut = 0;
    const tree = this.tree;
    const depth = this.codes.length;
    const top = depth > 0 ? this.codes[depth - 1][i] : -1;
    if (top < 0) return null;
    if (top != this.top || !tree) {
      if (this.position) release(this.position);
      this.position = mark();
      this.top = top;
      this.builds++;
      this.lastInner = null;
      if (tree) tree.build(depth - 1, top);
    }
    let f = 0;
    while (this.codes[f][i] < 0) f++;
    const density = tree ? (tree.unit(f, this.codes[f][i]).posterior as Curve) : this.slice(i, top);
    if (!density) return null;
    const variance = this.next.variance[i] + (this.exact ? 0 : max(this.joint[i] - density.width * density.width, 0));
    if (sharp) this.leftOut = variance;
    if (sharp || !(variance > NEGLIGIBLE)) return density;
    if (this.lastInner == density && this.last!.sd == sqrt(variance)) return this.last;
    const blurred = new Blur(density, sqrt(variance), this.problem);
    blurred.centre = density.centre;
    blurred.width = sqrt(variance + density.width * density.width);
    this.lastInner = density;
    return (this.last = blurred);
  }

  /** Ends a pass over the rows, so that the caller may allocate again. */
  finish(): void {
    if (this.position) release(this.position);
    this.position = 0;
    this.top = -1;
  }

  private move(t: i32, modes: Vector): void {
    addEffects(this.past.input.terms[t], modes, this.past.input.rows, this.past.eta);
    addEffects(this.links[t], modes, this.next.input.rows, this.next.eta);
  }

  private linkOf(term: Term): Term {
    return this.links[this.past.input.terms.indexOf(term)];
  }

  /** Takes on a problem, and returns whether its posterior is exact for every new row. */
  private adopt(problem: Problem): bool {
    const factors = problem.factors;
    this.problem = problem;
    this.tree = null;
    this.codes.length = 0;
    this.leading.length = 0;
    for (let f = 0; f < factors.length; f++) this.codes.push(this.linkOf(factors[f].components[0].term).codes);
    if (factors.length == 0) return false;
    const children = nesting(problem);
    if (!children) {
      for (let c = 0; c < factors[0].components.length; c++)
        this.leading.push(this.linkOf(factors[0].components[c].term));
      this.loadings = factors[0].loadings();
      return factors.length == 1 && factors[0].q <= MOST_EFFECTS;
    }
    const tree = new Tree(problem, children);
    this.tree = tree;
    for (let f = 0; f + 1 < factors.length; f++) {
      const codes = this.codes[f];
      for (let i = 0; i < this.next.input.rows; i++)
        if (codes[i] >= 0 && tree.parents[f][codes[i]] != this.codes[f + 1][i]) return false;
    }
    return true;
  }

  /** Leaves marked the terms of the largest factor that some new row is linked to and that can be integrated, if any. */
  private keepLargest(problem: Problem, marks: Indices): void {
    const terms = this.past.input.terms;
    marks.fill(0, terms.length);
    for (let f = 0; f < problem.factors.length; f++) {
      const factor = problem.factors[f];
      let linked = false;
      for (let i = 0; !linked && i < this.next.input.rows; i++) linked = this.codes[f][i] >= 0;
      if (!linked || factor.q > MOST_EFFECTS) continue;
      for (let c = 0; c < factor.components.length; c++) marks[terms.indexOf(factor.components[c].term)] = 1;
      return;
    }
  }

  private slice(i: i32, group: i32): Curve | null {
    const factor = this.problem.factors[0];
    const q = factor.q;
    const a = Vector.create(q);
    for (let c = 0, row = 0; c < this.leading.length; c++) {
      const term = this.leading[c];
      for (let e = 0; e < term.columns.length; e++, row++)
        for (let b = 0; b <= row; b++) a.add(b, factor.root[row + b * q] * entry(term.effect(e), i));
    }
    const sd = sqrt(dot(a, a, q));
    if (!(sd * sd > NEGLIGIBLE)) return null;
    return normalised(new Slice(this.problem, this.loadings, group, a), new Normal().place(0, sd), sd, this.problem);
  }
}
