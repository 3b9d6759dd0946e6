import { fail } from "../core/host";
import { Status } from "../core/status";
import { Indices, Vector } from "../core/vector";
import { triangle } from "../covariance/structure";
import { factor, forwardSolve, logDeterminant } from "../linalg/cholesky";
import { addScaled, dot } from "../linalg/level1";
import { SparseCholesky } from "../linalg/sparse/cholesky";
import { Cliques, ENTRY_LIMIT } from "../linalg/sparse/cliques";
import { Random } from "../math/random";
import { Prior } from "./prior";
import { scatter, Sites } from "./sites";
import { OPERATIONS_PER_SITE, Solver } from "./solver";

/**
 * H by a sparse Cholesky factor, and its inverse on that factor's pattern. The constraints A u = 0 are imposed afterwards:
 * with A H^-1 A' = R R' and V = H^-1 A' R^-T, C = H^-1 - V V', and the determinant gains that of R R'.
 */
@final
export class CholeskySolver extends Solver {
  private readonly matrix: SparseCholesky;
  /** The places in the matrix of its diagonal, of the prior's links, and of each site's pairs of entries, row by row. */
  private readonly diagonalPlaces: Indices;
  private readonly linkPlaces: Indices;
  private readonly sitePlaces: Indices;
  /** A' and V by columns, V by rows, and R. */
  private constraints: Vector = Vector.none();
  private corrections: Vector = Vector.none();
  private correctionRows: Vector = Vector.none();
  private root: Vector = Vector.none();
  private readonly work: Vector;

  constructor(sites: Sites, prior: Prior) {
    super(sites, prior);
    const pattern = patternOf(sites, prior);
    const matrix = new SparseCholesky(pattern.size, pattern.count, pattern.starts, pattern.members);
    this.matrix = matrix;
    this.diagonalPlaces = Indices.create(sites.size);
    this.linkPlaces = Indices.create(prior.links);
    this.sitePlaces = Indices.create(sites.count * triangle(sites.width));
    this.work = Vector.create(sites.size);
    this.operations = matrix.flops + f64(prior.constraints) * prior.constraints * sites.size;
    this.findPlaces();
    const entries = f64(prior.constraints) * sites.size;
    if (entries > ENTRY_LIMIT / 3) fail(Status.FactorTooLarge, 3 * entries);
    this.constraints = Vector.create(i64(entries));
    this.corrections = Vector.create(i64(entries));
    this.correctionRows = Vector.create(i64(entries));
    this.root = Vector.create(prior.constraints * prior.constraints);
    prior.writeConstraints(this.constraints);
  }

  factor(weights: Vector[]): bool {
    const sites = this.sites;
    const values = this.matrix.values;
    const width = sites.width;
    const loadings = sites.loadings;
    this.clear();
    for (let e = 0; e < width; e++) {
      for (let f = 0; f <= e; f++) {
        const weight = weights[sites.axisOf[e] + sites.axisOf[f]];
        const own = this.placesOf(e, f);
        for (let s = 0, k = 0, count = sites.count; s < count; s++, k += width)
          values.add(own[s], weight[s] * loadings[k + e] * loadings[k + f]);
      }
    }
    return this.decompose();
  }

  /** The matrix becomes Q. */
  clear(): void {
    const prior = this.prior;
    const values = this.matrix.values;
    this.matrix.clear();
    for (let j = 0, size = this.sites.size; j < size; j++) values[this.diagonalPlaces[j]] = prior.diagonal[j];
    for (let f = 0; f < prior.fields.length; f++) {
      const dependence = prior.fields[f].dependence;
      const own = this.linkPlaces.from(prior.fields[f].firstLink);
      for (let k = 0, links = dependence.links; k < links; k++) values[own[k]] = dependence.couplings[k];
    }
  }

  /** Adds a value for each site, at its entries e >= f. */
  addEntries(e: i32, f: i32, values: Vector): void {
    scatter(this.matrix.values, this.placesOf(e, f), values, this.sites.count);
  }

  decompose(): bool {
    const sites = this.sites;
    sites.problem.work += sites.count * triangle(sites.width) + this.matrix.flops / OPERATIONS_PER_SITE;
    return this.matrix.factor() && this.constrain();
  }

  solve(x: Vector): void {
    this.matrix.solveUnranked(x, this.work);
    this.project(x);
  }

  logDeterminant(): f64 {
    return this.matrix.logDeterminant() + logDeterminant(this.root, this.prior.constraints, this.prior.constraints);
  }

  invert(): void {
    this.invertPattern();
    this.findResponses();
  }

  /** Enough for `diagonal`, `linked`, `gather` and `covariance`. */
  invertPattern(): void {
    const sites = this.sites;
    const prior = this.prior;
    const inverse = this.matrix.inverseValues;
    const constrained = prior.constraints > 0;
    this.matrix.invert();
    for (let j = 0, size = sites.size; j < size; j++)
      this.diagonal[j] = inverse[this.diagonalPlaces[j]] - (constrained ? this.correction(j, j) : 0);
    for (let f = 0; f < prior.fields.length; f++) {
      const field = prior.fields[f];
      const dependence = field.dependence;
      for (let k = 0, link = field.firstLink; k < dependence.links; k++, link++) {
        this.linked[link] = inverse[this.linkPlaces[link]];
        if (constrained)
          this.linked.add(link, -this.correction(field.first + dependence.left[k], field.first + dependence.right[k]));
      }
    }
  }

  gather(e: i32, f: i32, first: i32, count: i32, target: Vector): void {
    const inverse = this.matrix.inverseValues;
    const places = this.placesOf(e, f).from(first);
    const width = this.sites.width;
    const index = this.sites.index.from(first * width);
    for (let s = 0; s < count; s++) target[s] = inverse[places[s]];
    for (let s = 0; this.prior.constraints > 0 && s < count; s++)
      target.add(s, -this.correction(index[s * width + e], index[s * width + f]));
  }

  covariance(i: i32, j: i32): f64 {
    const place = this.matrix.position(i, j);
    return place < 0 ? 0 : this.matrix.inverseValues[place] - this.correction(i, j);
  }

  draw(random: Random, target: Vector): void {
    const size = this.sites.size;
    for (let j = 0; j < size; j++) this.work[j] = random.normal();
    this.matrix.backSolve(this.work);
    for (let j = 0; j < size; j++) target[j] = this.work[this.matrix.rank[j]];
    this.project(target);
  }

  private placesOf(e: i32, f: i32): Indices {
    return this.sitePlaces.from((triangle(e) + f) * this.sites.count);
  }

  /** x -= V R^-1 A x. */
  private project(x: Vector): void {
    const size = this.sites.size;
    const count = this.prior.constraints;
    const sums = this.work;
    for (let c = 0; c < count; c++) sums[c] = dot(this.constraints.from(c * size), x, size);
    forwardSolve(this.root, count, count, sums);
    for (let c = 0; c < count; c++) addScaled(x, -sums[c], this.corrections.from(c * size), size);
  }

  /** Entry (i, j) of V V'. */
  private correction(i: i32, j: i32): f64 {
    const count = this.prior.constraints;
    return dot(this.correctionRows.from(i * count), this.correctionRows.from(j * count), count);
  }

  private constrain(): bool {
    const size = this.sites.size;
    const count = this.prior.constraints;
    if (count == 0) return true;
    this.corrections.copy(this.constraints, count * size);
    for (let c = 0; c < count; c++) {
      const column = this.corrections.from(c * size);
      this.matrix.solveUnranked(column, this.work);
      for (let d = c; d < count; d++) this.root[d + c * count] = dot(this.constraints.from(d * size), column, size);
    }
    if (!factor(this.root, count, count)) return false;
    for (let j = 0; j < size; j++) {
      const row = this.correctionRows.from(j * count);
      for (let c = 0; c < count; c++) row[c] = this.corrections[j + c * size];
      forwardSolve(this.root, count, count, row);
      for (let c = 0; c < count; c++) this.corrections[j + c * size] = row[c];
    }
    return true;
  }

  private findPlaces(): void {
    const sites = this.sites;
    const matrix = this.matrix;
    for (let j = 0; j < sites.size; j++) this.diagonalPlaces[j] = matrix.position(j, j);
    for (let f = 0; f < this.prior.fields.length; f++) {
      const field = this.prior.fields[f];
      const dependence = field.dependence;
      for (let k = 0; k < dependence.links; k++)
        this.linkPlaces[field.firstLink + k] = matrix.position(
          field.first + dependence.left[k],
          field.first + dependence.right[k],
        );
    }
    for (let e = 0, next = 0; e < sites.width; e++) {
      for (let f = 0; f <= e; f++) {
        for (let s = 0, k = 0; s < sites.count; s++, k += sites.width)
          this.sitePlaces[next++] = matrix.position(sites.index[k + e], sites.index[k + f]);
      }
    }
  }
}

/** The cliques of H are the sites, and the links of each field: or the whole field, if it has every link. */
export function patternOf(sites: Sites, prior: Prior): Cliques {
  let cliques = sites.width > 1 ? sites.count : 0;
  let next = cliques * sites.width;
  const starts = Indices.create(cliques + prior.links + prior.fields.length + 1);
  const members = Indices.create(next + 2 * prior.links + prior.fields.length);
  members.copy(sites.index, next);
  for (let s = 0; s <= cliques; s++) starts[s] = s * sites.width;
  for (let f = 0; f < prior.fields.length; f++) {
    const first = prior.fields[f].first;
    const dependence = prior.fields[f].dependence;
    if (2.0 * dependence.links == f64(dependence.levels) * (dependence.levels - 1)) {
      for (let j = 0; j < dependence.levels; j++) members[next++] = first + j;
      starts[++cliques] = next;
      continue;
    }
    for (let k = 0; k < dependence.links; k++) {
      members[next++] = first + dependence.left[k];
      members[next++] = first + dependence.right[k];
      starts[++cliques] = next;
    }
  }
  return new Cliques(sites.size, cliques, starts, members);
}
