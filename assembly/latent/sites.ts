import { mark, release } from "../core/arena";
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
import { Combinations } from "./combinations";

/**
 * The sparse design of the random effects u. Rows with the same levels and the same columns in every factor are one site:
 * u moves all their predictors alike. A site has an axis for the count part, and one for the zero part if that has effects.
 *
 * Values by site are one vector for each axis. Symmetric matrices by site are one for each pair of axes, at a + b.
 */
@final
export class Sites {
  readonly count: i32;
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
  readonly members: Buckets;

  /** `factors` are all of the problem's, or some of them in the same order. Unless `byColumns`, rows merge by levels alone. */
  constructor(
    readonly problem: Problem,
    readonly factors: Factor[],
    byColumns: bool = true,
  ) {
    const siteOf = Indices.create(problem.rows);
    const count = mergeRows(problem, factors, byColumns, siteOf);
    this.count = count;
    this.siteOf = siteOf;
    this.members = new Buckets(siteOf, problem.rows, count);
    this.firsts = Indices.create(factors.length + 1);
    this.offsets = Indices.create(factors.length + 1);
    for (let f = 0; f < factors.length; f++) {
      this.firsts[f + 1] = this.size += factors[f].levels * factors[f].q;
      this.offsets[f + 1] = this.width += factors[f].q;
      if (factors[f].part == Part.Zero) this.axes = 2;
    }
    const pairs = f64(this.count) * triangle(this.width);
    if (pairs > 4 * ENTRY_LIMIT) fail(Status.FactorTooLarge, pairs);
    this.factorOf = Indices.create(this.width);
    this.axisOf = Indices.create(this.width);
    this.index = Indices.create(this.count * this.width);
    // With a spare site, for two-lane loops.
    this.loadings = Vector.create((this.count + 1) * this.width);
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
    else scatter(target, siteOf, values, count, multiple);
  }
}

/** Adds a multiple of each value at its place in the target. */
export function scatter(target: Vector, places: Indices, values: Vector, count: i32, multiple: f64 = 1): void {
  for (let k = 0; k < count; k++) target.add(places[k], multiple * values[k]);
}

/** Numbers the sites by their first rows, and returns how many there are. */
function mergeRows(problem: Problem, factors: Factor[], byColumns: bool, siteOf: Indices): i32 {
  const rows = problem.rows;
  const position = mark();
  let codes = Indices.create(rows);
  let count = 1;
  const columns: Vector[] = [];
  for (let f = 0; f < factors.length; f++) {
    const pairs = new Combinations(codes, count, factors[f].codes, factors[f].levels, rows);
    codes = pairs.codes;
    count = pairs.count;
    for (let a = 0; byColumns && !factors[f].intercept && a < factors[f].q; a++) columns.push(factors[f].effect(a));
  }
  siteOf.copy(codes, rows);
  if (count < rows && columns.length > 0) count = splitByColumns(codes, columns, rows, siteOf);
  release(position);
  return count;
}

/** The first row of each site is kept in a hash table. */
function splitByColumns(codes: Indices, columns: Vector[], rows: i32, siteOf: Indices): i32 {
  const bits = 33 - clz(rows);
  const table = Indices.create(1 << bits);
  let count = 0;
  for (let i = 0; i < rows; i++) {
    let hash = mix(0, codes[i]);
    for (let c = 0; c < columns.length; c++) hash = mix(hash, reinterpret<u64>(columns[c][i]));
    let slot = i32(hash >> (64 - bits));
    for (; table[slot] > 0; slot = (slot + 1) & ((1 << bits) - 1)) {
      const other = table[slot] - 1;
      let alike = codes[other] == codes[i];
      for (let c = 0; c < columns.length; c++) alike = alike && columns[c][other] == columns[c][i];
      if (alike) break;
    }
    siteOf[i] = table[slot] > 0 ? siteOf[table[slot] - 1] : count++;
    table[slot] = i + 1;
  }
  return count;
}

/** Fibonacci hashing: the multiplier is 2^64 over the golden ratio. */
@inline
function mix(hash: u64, value: u64): u64 {
  return (rotl<u64>(hash, 29) ^ value) * 0x9e3779b97f4a7c15;
}
