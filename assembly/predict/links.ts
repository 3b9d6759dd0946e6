// How new rows depend on the effects of past ones.
import { Indices, Vector } from "../core/vector";
import { dependenceOf } from "../covariance/dependence";
import { Part } from "../families/cells";
import { Input } from "../model/input";
import { entry } from "../model/linear";
import { Posterior } from "./posterior";

/** One term of the new rows, on the levels of the past. */
@final
export class TermLink {
  constructor(
    readonly term: i32,
    /** By row; -1 for a level that the past does not have. */
    readonly codes: Indices,
    /** Two a row, as the past's structure has them, if such a level is to be interpolated. */
    readonly coordinates: Vector,
  ) {}
}

/** Each new row's effects in one part, as a sparse combination of u. */
@final
export class Combinations {
  /** Row i has entries `starts[i] .. starts[i + 1]`. */
  readonly starts: Indices;
  /** For each entry: its place in u, its multiple of b = L u there, and its multiple of u. */
  readonly index: Indices;
  readonly values: Vector;
  readonly loadings: Vector;
  /** By link and row: the share of the population's variance that the past leaves untouched. */
  readonly shares: Vector[];
  /** By row: the level of the problem's first factor that it depends on most, or -1. */
  readonly leading: Indices;

  constructor(posterior: Posterior, next: Input, links: TermLink[], part: Part) {
    const rows = next.rows;
    const starts = Indices.create(rows + 1);
    const shares: Vector[] = [];
    let room: i64 = 0;
    let widest = 0;
    for (let l = 0; l < links.length; l++) {
      const component = posterior.components[links[l].term]!;
      const dependence = links[l].coordinates.exists ? dependenceOf(component.structure) : null;
      const own = component.factor.part == part;
      const width = dependence ? dependence.mostWeights : 0;
      shares.push(Vector.create(own ? rows : 0));
      for (let i = 0; own && i < rows; i++) room += links[l].codes[i] < 0 ? width : component.size;
      widest = max(widest, width);
    }
    const index = Indices.create(room);
    const values = Vector.create(room);
    const loadings = Vector.create(room);
    const leading = Indices.create(rows);
    const levels = Indices.create(widest);
    leading.fill(-1, rows);
    for (let i = 0, e = 0; i < rows; starts[++i] = e) {
      for (let l = 0; l < links.length; l++) {
        const link = links[l];
        const component = posterior.components[link.term]!;
        const factor = component.factor;
        const leads = factor == posterior.problem.factors[0];
        const level = link.codes[i];
        if (factor.part != part) continue;
        if (level >= 0) {
          const term = next.terms[link.term];
          const root = factor.root.from(component.offset * (factor.q + 1));
          const first = posterior.placeOf(component, level);
          for (let a = 0; a < component.size; a++) {
            index[e + a] = first + a;
            values[e + a] = entry(term.effect(a), i);
            for (let b = 0; b <= a; b++) loadings.add(e + b, root[a + b * factor.q] * values[e + a]);
          }
          e += component.size;
          if (leads) leading[i] = level;
        } else if (link.coordinates.exists) {
          const dependence = dependenceOf(component.structure)!;
          const count = dependence.conditional(link.coordinates.from(2 * i), levels, values.from(e));
          const first = posterior.placeOf(component, 0);
          shares[l][i] = dependence.residual;
          for (let k = 0, most = 0.0; k < count; k++, e++) {
            index[e] = first + levels[k];
            loadings[e] = factor.root[0] * values[e];
            if (leads && abs(values[e]) > most) leading[i] = levels[k];
            most = max(most, abs(values[e]));
          }
        } else shares[l][i] = 1;
      }
    }
    this.shares = shares;
    this.starts = starts;
    this.index = index;
    this.values = values;
    this.loadings = loadings;
    this.leading = leading;
  }


  @inline count(i: i32): i32 {
    return this.starts[i + 1] - this.starts[i];
  }

  /** Row i's sum of `weights`, which are its values or its loadings, times entries of x. */
  times(i: i32, weights: Vector, x: Vector): f64 {
    let total = 0.0;
    for (let e = this.starts[i]; e < this.starts[i + 1]; e++) total += weights[e] * x[this.index[e]];
    return total;
  }
}
