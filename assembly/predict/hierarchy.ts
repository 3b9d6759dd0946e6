import { mark, release } from "../core/arena";
import { Buckets } from "../core/buckets";
import { Indices, Vector } from "../core/vector";
import { Densities } from "../design/densities";
import { Problem } from "../design/problem";
import { Curve, Normal, Product } from "./integrate";
import { STEP_IN_WIDTHS } from "./lattice";
import { Blur, createSlots, GroupRows, isConcave, stepOf, Table } from "./tables";

/** A unit with this many children keeps the product of their messages from call to call, in 64 bytes a child at most. */
const MANY_CHILDREN = 32;
/** How far from its peak a unit's density is read: so many of its widths, and of the steps that interpolation looks ahead. */
const WARM_WIDTHS = 9.0;
const WARM_STEPS = 8.0;

/**
 * The exact posterior of nested intercepts, by passing messages. With s the sum of the intercepts from the top down to a
 * unit, its density is the likelihood of the rows inside the unit given s, times the density of s given all other rows.
 */
@final
export class Hierarchy {
  /** By factor and level, the unit that it lies in. */
  readonly parents: Indices[] = [];
  private readonly densities: Densities;
  /** By factor and level: the address of its `Unit`, the `age` at which that was made, and the address of any slots it keeps. */
  private readonly units: Indices[] = [];
  private readonly ages: Indices[] = [];
  private readonly kept: Indices[] = [];
  private age: i32 = 1;

  /** `children` comes from `nesting`. */
  constructor(
    readonly problem: Problem,
    readonly children: Buckets[],
  ) {
    const factors = problem.factors;
    this.densities = new Densities(problem, problem.order.largest + 2);
    for (let f = 0; f < factors.length; f++) {
      const levels = factors[f].levels;
      const parents = Indices.create(levels);
      const kept = Indices.create(levels);
      for (let i = 0; f + 1 < factors.length && i < problem.rows; i++)
        parents[factors[f].codes[i]] = factors[f + 1].codes[i];
      for (let level = 0; f > 0 && level < levels; level++) {
        const starts = children[f - 1].starts;
        if (starts[level + 1] - starts[level] >= MANY_CHILDREN) kept[level] = changetype<i32>(createSlots());
      }
      this.parents.push(parents);
      this.units.push(Indices.create(levels));
      this.ages.push(Indices.create(levels));
      this.kept.push(kept);
    }
  }

  /** Fills the slots that top units keep, as far as their rows will read them, so that no later call has to. */
  warm(): void {
    const top = this.problem.factors.length - 1;
    // Without one peak there is no quick sum, and this would cost many fits.
    for (let level = 0; isConcave(this.problem) && level < this.problem.factors[top].levels; level++) {
      if (!this.kept[top][level]) continue;
      const position = mark();
      this.forget();
      const density = this.unit(top, level).posterior;
      const reach = WARM_WIDTHS * density.width + WARM_STEPS * stepOf(this.problem);
      for (let t = -reach; t < reach; t += stepOf(this.problem)) density.at(density.centre + t);
      release(position);
    }
  }

  /** Call when the units made so far have been released. */
  forget(): void {
    this.age++;
  }

  /** Nothing is computed until it is asked for. */
  unit(f: i32, level: i32): Unit {
    if (this.ages[f][level] == this.age) return changetype<Unit>(this.units[f][level]);
    const problem = this.problem;
    const inside =
      f > 0
        ? (new Total(this, f, level, changetype<Vector>(this.kept[f][level])) as Curve)
        : (new GroupRows(problem, this.densities, level) as Curve);
    const parent = f + 1 < problem.factors.length ? this.unit(f + 1, this.parents[f][level]) : null;
    const unit = new Unit(inside, problem.factors[f].root[0], problem, parent);
    this.units[f][level] = changetype<i32>(unit);
    this.ages[f][level] = this.age;
    return unit;
  }
}


@final
class Unit {
  private density: Product | null = null;
  private blurred: Blur | null = null;

  constructor(
    private readonly inside: Curve,
    private readonly sd: f64,
    private readonly problem: Problem,
    private readonly parent: Unit | null,
  ) {}

  /** The likelihood of the rows inside, given the sum of the intercepts above. */
  get message(): Blur {
    if (!this.blurred) this.blurred = new Blur(this.inside, this.sd, this.problem);
    return this.blurred!;
  }

  get posterior(): Product {
    if (this.density) return this.density!;
    const parent = this.parent;
    let outside: Curve = new Normal().place(0, this.sd);
    if (parent) {
      const whole = parent.posterior;
      outside = new Blur(new Quotient(whole, this.message), this.sd, this.problem).near(whole.centre, whole.width);
    }
    return (this.density = normalised(this.inside, outside, this.sd, this.problem, 0, min(this.sd, 0.5)));
  }
}

/** The density proportional to a likelihood times a prior of about this `sd`. `centre` and `width` are guesses at its own. */
export function normalised(
  likelihood: Curve,
  prior: Curve,
  sd: f64,
  problem: Problem,
  centre: f64,
  width: f64,
): Product {
  const density = new Product(likelihood, prior);
  density.centre = centre;
  density.width = width;
  density.logDivisor = density.mass(0, sd, isConcave(problem));
  return density;
}

/** The product of the messages from a unit's children. */
@final
class Total extends Table {
  constructor(
    private readonly tree: Hierarchy,
    private readonly factor: i32,
    private readonly level: i32,
    slots: Vector,
  ) {
    super(stepOf(tree.problem), slots);
  }

  compute(t: f64): f64 {
    const children = this.tree.children[this.factor - 1];
    let total = 0.0;
    for (let c = children.starts[this.level]; c < children.starts[this.level + 1]; c++)
      total += this.tree.unit(this.factor - 1, children.items[c]).message.compute(t);
    return total;
  }
}


@final
class Quotient extends Table {
  constructor(
    private readonly whole: Curve,
    private readonly part: Table,
  ) {
    super(min(part.step, STEP_IN_WIDTHS * whole.width));
  }

  compute(t: f64): f64 {
    return this.whole.at(t) - this.part.compute(t);
  }
}
