import { mul } from "../../core/lanes";
import { Indices, join, Vector } from "../../core/vector";
import { Factor } from "../../design/factor";
import { addProducts } from "../../model/linear";
import { Combinations } from "../combinations";
import { addLinks, Prior } from "../prior";
import { scatter, Sites } from "../sites";
import { Crossing } from "./crossing";
import { FactorBlock, Region } from "./region";
import { HEIGHT } from "./stack";

/**
 * H, as weights on the cells of one region of all factors: the first two blocks crossed, that crossed with the third, and so
 * on. Entries are those of the whole's sites.
 */
@final
export class CellPrecision {
  readonly blocks: FactorBlock[];
  readonly root: Region;
  /** By entry: the element of u that it has in each cell. */
  readonly effects: Indices[] = [];
  /** The diagonal of H - Q. */
  readonly diagonal: Vector;
  /** 1 / (1 + that), where it is positive. */
  readonly rates: Vector;
  /** By block: its own cell in each cell. */
  private readonly homes: Indices[] = [];
  /** By entry: its place among those of a cell. */
  private readonly places: Indices;
  private readonly products: Vector = Vector.create(HEIGHT);

  constructor(
    readonly sites: Sites,
    readonly prior: Prior,
    partition: Factor[][],
  ) {
    const places = Indices.create(sites.width);
    const blocks: FactorBlock[] = [];
    let root: Region | null = null;
    for (let b = 0, place = 0; b < partition.length; b++) {
      const block = new FactorBlock(sites, new Sites(sites.problem, partition[b], false));
      blocks.push(block);
      for (let k = 0; k < partition[b].length; k++) {
        const f = sites.factors.indexOf(partition[b][k]);
        for (let e = sites.offsets[f]; e < sites.offsets[f + 1]; e++) places[e] = place++;
      }
      root = root ? cross(root, block, sites.count) : block;
    }
    const cellOf = root!.cellOf;
    this.blocks = blocks;
    this.root = root!;
    this.places = places;
    this.diagonal = Vector.create(sites.size);
    this.rates = Vector.create(sites.size);
    for (let e = 0; e < sites.width; e++) {
      const effects = Indices.create(root!.count);
      for (let s = 0; s < sites.count; s++) effects[cellOf[s]] = sites.index[s * sites.width + e];
      this.effects.push(effects);
    }
    for (let b = 0; b < blocks.length; b++) {
      const homes = Indices.create(root!.count);
      for (let s = 0; blocks[b].width > 1 && s < sites.count; s++) homes[cellOf[s]] = blocks[b].cellOf[s];
      this.homes.push(homes);
    }
  }

  /** By cell. */
  weights(e: i32, f: i32): Vector {
    return this.root.weights(this.places[e], this.places[f]);
  }

  covariances(e: i32, f: i32): Vector {
    return this.root.covariances(this.places[e], this.places[f]);
  }

  /** Takes W by pair of axes and site, and the current loadings. False if a block of H is not positive definite. */
  weigh(weights: Vector[]): bool {
    const sites = this.sites;
    const width = sites.width;
    const cells = this.root.count;
    const alone = cells == sites.count;
    this.diagonal.fill(0, sites.size);
    for (let e = 0; e < width && !alone; e++) for (let f = 0; f <= e; f++) this.weights(e, f).fill(0, cells);
    for (let first = 0; first < sites.count; first += HEIGHT) {
      const count = min(HEIGHT, sites.count - first);
      const cellOf = this.root.cellOf.from(first);
      for (let e = 0; e < width; e++) {
        for (let f = 0; f <= e; f++) {
          const weight = weights[sites.axisOf[e] + sites.axisOf[f]].from(first);
          const target = this.weights(e, f);
          const products = alone ? target.from(first) : this.products;
          const left = sites.loadings.from(first * width + e);
          const right = sites.loadings.from(first * width + f);
          for (let s = 0, k = 0; s < count; s += 2, k += 2 * width)
            products.setPair(
              s,
              mul(mul(weight.pair(s), join(left, k, left, k + width)), join(right, k, right, k + width)),
            );
          if (!alone) scatter(target, cellOf, products, count);
        }
      }
    }
    for (let e = 0; e < width; e++) scatter(this.diagonal, this.effects[e], this.weights(e, e), cells);
    for (let j = 0; j < sites.size; j++) this.rates[j] = 1 / (1 + max(this.diagonal[j], 0));
    for (let b = 0, first = 0; b < this.blocks.length; first += this.blocks[b++].width) {
      const block = this.blocks[b];
      if (block.own == block.solver) continue;
      block.own.clear();
      for (let e = 0; e < block.width; e++) {
        for (let f = 0; f <= e; f++) {
          const totals = block.weights(e, f);
          totals.fill(0, block.count);
          scatter(totals, this.homes[b], this.root.weights(first + e, first + f), cells);
          block.own.addEntries(e, f, totals);
        }
      }
      if (!block.own.decompose()) return false;
    }
    return true;
  }

  /** Solves with each block alone, at all of the weights or at its `shares`. */
  solveBlocks(source: Vector, target: Vector, shares: bool): void {
    for (let b = 0; b < this.blocks.length; b++)
      this.blocks[b].solve(source, target, shares ? Vector.none() : this.rates);
  }

  /** target = H x. */
  times(x: Vector, target: Vector): void {
    const sites = this.sites;
    sites.problem.work += sites.count;
    this.prior.times(x, target);
    addProducts(target, this.diagonal, x, sites.size);
    for (let e = 1; e < sites.width; e++)
      for (let f = 0; f < e; f++)
        addLinks(target, this.effects[e], this.effects[f], this.weights(e, f), x, this.root.count);
  }
}

function cross(left: Region, right: Region, sites: i32): Region {
  return new Crossing(left, right, new Combinations(left.cellOf, left.count, right.cellOf, right.count, sites), sites);
}
