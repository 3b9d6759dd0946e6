import { mark, release } from "../core/arena";
import { Connections } from "../core/connections";
import { Indices, Vector } from "../core/vector";
import { Dependence, dependenceOf } from "../covariance/dependence";
import { Factor } from "../design/factor";
import { multiply } from "../linalg/level1";
import { Sites } from "./sites";

/** A factor whose levels are correlated. Its effects are `first` onwards of u, and its links `firstLink` onwards of all. */
@final
export class Field {
  constructor(
    readonly factor: Factor,
    readonly dependence: Dependence,
    readonly first: i32,
    readonly firstLink: i32,
  ) {}
}

/** The normal law of u, by its precision Q: the identity, with a block for each field. */
@final
export class Prior {
  readonly size: i32;
  readonly fields: Field[] = [];
  readonly diagonal: Vector;
  /** The entries of Q below its diagonal, and the sets of effects that sum to zero. */
  links: i32 = 0;
  constraints: i32 = 0;
  logDeterminant: f64 = 0;

  constructor(sites: Sites) {
    const factors = sites.factors;
    this.size = sites.size;
    this.diagonal = Vector.create(sites.size);
    this.diagonal.fill(1, sites.size);
    for (let f = 0; f < factors.length; f++) {
      const dependence = dependenceOf(factors[f].components[0].structure);
      if (!dependence) continue;
      this.fields.push(new Field(factors[f], dependence, sites.firsts[f], this.links));
      this.links += dependence.links;
      this.constraints += dependence.constraints;
    }
  }

  /** Call when the problem's parameters have changed, or another problem may have used its structures. */
  update(): void {
    this.logDeterminant = 0;
    for (let f = 0; f < this.fields.length; f++) {
      const field = this.fields[f];
      const dependence = field.dependence;
      dependence.setShape(field.factor.components[0].shape);
      this.diagonal.from(field.first).copy(dependence.diagonal, dependence.levels);
      this.logDeterminant += dependence.logDeterminant;
    }
  }

  /** target = Q u. */
  times(u: Vector, target: Vector): void {
    multiply(target, this.diagonal, u, this.size);
    for (let f = 0; f < this.fields.length; f++) {
      const dependence = this.fields[f].dependence;
      const first = this.fields[f].first;
      addLinks(
        target.from(first),
        dependence.left,
        dependence.right,
        dependence.couplings,
        u.from(first),
        dependence.links,
      );
    }
  }

  /** The sets of effects that stay independent given the rows. */
  connect(sites: Sites): Connections {
    const fields = this.fields;
    const connections = new Connections(sites.size);
    for (let k = 0, width = sites.width; k < sites.count * width; k += width)
      for (let e = 1; e < width; e++) connections.join(sites.index[k], sites.index[k + e]);
    for (let f = 0; f < fields.length; f++) {
      const dependence = fields[f].dependence;
      for (let k = 0; k < dependence.links; k++)
        connections.join(fields[f].first + dependence.left[k], fields[f].first + dependence.right[k]);
    }
    return connections;
  }

  /** Takes from v its mean in each set of effects that sum to zero. */
  centre(v: Vector): void {
    for (let f = 0; f < this.fields.length; f++) {
      const dependence = this.fields[f].dependence;
      if (dependence.constraints == 0) continue;
      const position = mark();
      const sets = dependence.sets;
      const own = v.from(this.fields[f].first);
      const sums = Vector.create(dependence.levels);
      const sizes = sizesOfSets(dependence);
      for (let j = 0; j < dependence.levels; j++) sums.add(sets[j], own[j]);
      for (let j = 0; j < dependence.levels; j++)
        if (sets[j] < dependence.constraints) own.add(j, -sums[sets[j]] / sizes[sets[j]]);
      release(position);
    }
  }

  /** Writes the constraints A u = 0 as the columns of a zeroed matrix, each of length 1. */
  writeConstraints(target: Vector): void {
    for (let f = 0; f < this.fields.length; f++) {
      const dependence = this.fields[f].dependence;
      const sets = dependence.sets;
      const sizes = sizesOfSets(dependence);
      for (let j = 0; j < dependence.levels; j++) {
        if (sets[j] >= dependence.constraints) continue;
        target[sets[j] * this.size + this.fields[f].first + j] = 1 / sqrt(sizes[sets[j]]);
      }
      target = target.from(dependence.constraints * this.size);
    }
  }
}

/** target += A x, for the symmetric A that has `values[k]` at `left[k]` and `right[k]`, and no diagonal. */
export function addLinks(target: Vector, left: Indices, right: Indices, values: Vector, x: Vector, count: i32): void {
  // Neighbours in the list often add to one element, and would wait for each other. The two halves seldom do.
  const half = count >> 1;
  for (let k = 0, other = count - half; k < count - half; k++, other++) {
    addLink(target, left[k], right[k], values[k], x);
    if (k < half) addLink(target, left[other], right[other], values[other], x);
  }
}


@inline
function addLink(target: Vector, i: i32, j: i32, value: f64, x: Vector): void {
  target.add(i, value * x[j]);
  target.add(j, value * x[i]);
}

function sizesOfSets(dependence: Dependence): Vector {
  const sizes = Vector.create(dependence.levels);
  for (let j = 0; j < dependence.levels; j++) sizes.add(dependence.sets[j], 1);
  return sizes;
}
