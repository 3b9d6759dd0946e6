import { Buckets } from "../core/buckets";
import { fail } from "../core/host";
import { Status } from "../core/status";
import { Indices, Vector } from "../core/vector";
import { triangle } from "../covariance/structure";
import { Factor } from "../design/factor";
import { Problem } from "../design/problem";
import { Part } from "../families/cells";
import { addScaled } from "../linalg/level1";
import { ENTRY_LIMIT } from "../linalg/sparse/cliques";

/**
 * The sparse design of the random effects u. Rows with the same levels and the same columns in every factor are one site:
 * u moves all their predictors alike. A site has an axis for the count part, and one for the zero part if that has effects.
 *
 * Values by site are one vector for each axis. Symmetric matrices by site are one for each pair of axes, at a + b.
 */
@final
export class Sites {
  count: i32 = 0;
  /** The length of u, in which factor f has its levels' effects in turn from `firsts[f]`. */
  size: i32 = 0;
  readonly firsts: Indices;
  axes: i32 = 1;
  /** Each site has an entry for every effect of every factor: those of factor f start at `offsets[f]`. */
  width: i32 = 0;
  readonly offsets: Indices;
  /** By entry of a site: its factor, and its axis, which is its `Part`. */
  factorOf: Indices = Indices.none();
  axisOf: Indices = Indices.none();
  /** Site by site: the element of u that an entry multiplies, and its loading, which is an entry of Z L. */
  index: Indices = Indices.none();
  loadings: Vector = Vector.none();
  /** By entry: its column of Z, site by site. */
  readonly columns: Vector[] = [];
  /** The site of each of the problem's rows, and the rows of each site. */
  readonly siteOf: Indices;
  members!: Buckets;

  /** `factors` are all of the problem's, or some of them in the same order. */
  constructor(
    readonly problem: Problem,
    readonly factors: Factor[],
  ) {
    this.firsts = Indices.create(factors.length + 1);
    this.offsets = Indices.create(factors.length + 1);
    this.siteOf = Indices.create(problem.rows);
    for (let f = 0; f < factors.length; f++) {
      this.firsts[f + 1] = this.size += factors[f].levels * factors[f].q;
      this.offsets[f + 1] = this.width += factors[f].q;
      if (factors[f].part == Part.Zero) this.axes = 2;
    }
    this.mergeRows();
    this.members = new Buckets(this.siteOf, problem.rows, this.count);
    const pairs = f64(this.count) * triangle(this.width);
    if (pairs > 4 * ENTRY_LIMIT) fail(Status.FactorTooLarge, pairs);
    this.factorOf = Indices.create(this.width);
    this.axisOf = Indices.create(this.width);
    this.index = Indices.create(this.count * this.width);
    this.loadings = Vector.create(this.count * this.width);
    for (let f = 0, e = 0; f < factors.length; f++) {
      const factor = factors[f];
      for (let a = 0; a < factor.q; a++, e++) {
        this.factorOf[e] = f;
        this.axisOf[e] = factor.part;
        const column = Vector.create(this.count);
        this.columns.push(column);
        for (let s = 0; s < this.count; s++) {
          const row = this.members.items[this.members.starts[s]];
          this.index[s * this.width + e] = this.firsts[f] + factor.codes[row] * factor.q + a;
          column[s] = factor.effect(a)[row];
        }
      }
    }
  }

  /** The pairs of axes. */
  @inline get pairs(): i32 {
    return 2 * this.axes - 1;
  }


  @inline rowsIn(site: i32): i32 {
    return this.members.starts[site + 1] - this.members.starts[site];
  }

  /** The element of u that an entry multiplies at its factor's first level. */
  firstEffect(entry: i32): i32 {
    return this.firsts[this.factorOf[entry]] + entry - this.offsets[this.factorOf[entry]];
  }

  /** The entry that multiplies an element of u. */
  entryOf(effect: i32): i32 {
    let f = 0;
    while (effect >= this.firsts[f + 1]) f++;
    return this.offsets[f] + ((effect - this.firsts[f]) % this.factors[f].q);
  }

  /** New zeroed vectors by site. */
  vectors(count: i32): Vector[] {
    const vectors: Vector[] = [];
    for (let k = 0; k < count; k++) vectors.push(Vector.create(this.count));
    return vectors;
  }

  /** Call when the problem's parameters have changed. */
  update(): void {
    const factors = this.factors;
    const width = this.width;
    this.loadings.fill(0, this.count * width);
    for (let f = 0; f < factors.length; f++) {
      const factor = factors[f];
      for (let k = 0; k < factor.entries; k++) {
        const root = factor.root[factor.row[k] + factor.column[k] * factor.q];
        const column = this.columns[this.offsets[f] + factor.row[k]];
        const own = this.loadings.from(this.offsets[f] + factor.column[k]);
        for (let s = 0, count = this.count; s < count; s++) own.add(s * width, root * column[s]);
      }
    }
  }

  /** target = Z~ u. */
  times(u: Vector, target: Vector[]): void {
    const index = this.index;
    const loadings = this.loadings;
    const width = this.width;
    for (let a = 0; a < this.axes; a++) target[a].fill(0, this.count);
    for (let e = 0; e < width; e++) {
      const own = target[this.axisOf[e]];
      for (let s = 0, k = e, count = this.count; s < count; s++, k += width) own.add(s, loadings[k] * u[index[k]]);
    }
  }

  /** target += Z~' r. */
  addTransposed(r: Vector[], target: Vector): void {
    const index = this.index;
    const loadings = this.loadings;
    const width = this.width;
    for (let e = 0; e < width; e++) {
      const own = r[this.axisOf[e]];
      for (let s = 0, k = e, count = this.count; s < count; s++, k += width) target.add(index[k], loadings[k] * own[s]);
    }
  }

  /** Sums a vector by row into one by site. */
  total(rows: Vector, target: Vector): void {
    target.fill(0, this.count);
    this.addRows(target, 1, rows, 0, this.problem.rows);
  }

  /** Adds a multiple of the `values` of `count` rows, from row `first` on, to their sites. */
  addRows(target: Vector, multiple: f64, values: Vector, first: i32, count: i32): void {
    const siteOf = this.siteOf.from(first);
    if (this.count == this.problem.rows) addScaled(target.from(first), multiple, values, count);
    else for (let i = 0; i < count; i++) target.add(siteOf[i], multiple * values[i]);
  }

  /** Numbers the sites by their first rows, which are kept in a hash table. */
  private mergeRows(): void {
    const rows = this.problem.rows;
    const distinct = this.problem.order.largest <= 1 && this.factors[0] == this.problem.factors[0];
    const bits = distinct ? 0 : 33 - clz(rows);
    const table = Indices.create(1 << bits);
    for (let i = 0; i < rows; i++) {
      let slot = distinct ? 0 : i32(this.hash(i) >> (64 - bits));
      while (table[slot] > 0 && !this.alike(table[slot] - 1, i)) slot = (slot + 1) & ((1 << bits) - 1);
      this.siteOf[i] = table[slot] > 0 ? this.siteOf[table[slot] - 1] : this.count++;
      if (!distinct) table[slot] = i + 1;
    }
  }

  private hash(row: i32): u64 {
    const factors = this.factors;
    let hash: u64 = 0;
    for (let f = 0; f < factors.length; f++) {
      hash = mix(hash, factors[f].codes[row]);
      for (let a = 0; a < factors[f].q; a++) hash = mix(hash, reinterpret<u64>(factors[f].effect(a)[row]));
    }
    return hash;
  }

  private alike(i: i32, j: i32): bool {
    const factors = this.factors;
    for (let f = 0; f < factors.length; f++) {
      if (factors[f].codes[i] != factors[f].codes[j]) return false;
      for (let a = 0; a < factors[f].q; a++) if (factors[f].effect(a)[i] != factors[f].effect(a)[j]) return false;
    }
    return true;
  }
}

/** Fibonacci hashing: the multiplier is 2^64 over the golden ratio. */
@inline
function mix(hash: u64, value: u64): u64 {
  return (rotl<u64>(hash, 29) ^ value) * 0x9e3779b97f4a7c15;
}
