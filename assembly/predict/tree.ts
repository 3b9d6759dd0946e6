import { Buckets } from "../core/buckets";
import { Indices } from "../core/vector";
import { Problem } from "../design/problem";
import { Densities } from "../likelihood/densities";
import { Curve, Normal, Product } from "./integrate";
import { Blur, GroupRows, isConcave, stepOf, Table } from "./tables";

/**
 * The exact posterior of nested intercepts, by passing messages. With s the sum of the intercepts from the top down to a
 * unit, its density is the likelihood of the rows inside the unit given s, times the density of s given all other rows.
 */
@final
export class Tree {
  /** By factor and level, the unit that it lies in. */
  readonly parents: Indices[] = [];
  private readonly densities: Densities;
  /** By factor and level, the address of its `Unit`. Only those of the current top unit are valid. */
  private readonly units: Indices[] = [];

  /** `children` comes from `nesting`. */
  constructor(
    private readonly problem: Problem,
    private readonly children: Buckets[],
  ) {
    const factors = problem.factors;
    this.densities = new Densities(problem, problem.order.largest + 2);
    for (let f = 0; f < factors.length; f++) {
      const parents = Indices.create(factors[f].levels);
      for (let i = 0; f + 1 < factors.length && i < problem.rows; i++)
        parents[factors[f].codes[i]] = factors[f + 1].codes[i];
      this.parents.push(parents);
      this.units.push(Indices.create(factors[f].levels));
    }
  }

  /** Makes a unit and all those inside it. Nothing is computed until it is asked for. */
  build(f: i32, level: i32): Unit {
    const problem = this.problem;
    const total = f > 0 ? new Total(stepOf(problem)) : null;
    const inside: Curve = total ? (total as Curve) : (new GroupRows(problem, this.densities, level) as Curve);
    const unit = new Unit(inside, problem.factors[f].root[0], problem);
    for (
      let c = total ? this.children[f - 1].starts[level] : 0;
      total && c < this.children[f - 1].starts[level + 1];
      c++
    ) {
      const child = this.build(f - 1, this.children[f - 1].items[c]);
      child.parent = unit;
      total.parts.push(child.message);
    }
    this.units[f][level] = changetype<i32>(unit);
    return unit;
  }

  unit(f: i32, level: i32): Unit {
    return changetype<Unit>(this.units[f][level]);
  }
}


@final
class Unit {
  parent: Unit | null = null;
  private density: Product | null = null;
  private blurred: Blur | null = null;

  constructor(
    private readonly inside: Curve,
    private readonly sd: f64,
    private readonly problem: Problem,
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
    if (parent) outside = new Blur(new Quotient(parent.posterior, this.message), this.sd, this.problem);
    return (this.density = normalised(this.inside, outside, this.sd, this.problem));
  }
}

/** The density proportional to a likelihood times a prior of about this standard deviation. */
export function normalised(likelihood: Curve, prior: Curve, sd: f64, problem: Problem): Product {
  const density = new Product(likelihood, prior);
  density.width = min(sd, 0.5);
  density.logDivisor = density.mass(0, sd, isConcave(problem));
  return density;
}

/** The product of the messages from a unit's children. */
@final
class Total extends Table {
  readonly parts: Table[] = [];

  compute(t: f64): f64 {
    let total = 0.0;
    for (let c = 0; c < this.parts.length; c++) total += this.parts[c].compute(t);
    return total;
  }
}


@final
class Quotient extends Table {
  constructor(
    private readonly whole: Curve,
    private readonly part: Table,
  ) {
    super(part.step);
  }

  compute(t: f64): f64 {
    return this.whole.at(t) - this.part.compute(t);
  }
}
