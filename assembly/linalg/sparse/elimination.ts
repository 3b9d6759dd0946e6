// Approximate minimum degree (Amestoy, Davis and Duff, 1996). The graph is held as elements, at first the given
// cliques: eliminating a variable replaces all its elements by their union, the front.
import { Indices } from "../../core/vector";
import { wholePower } from "../../math/power";
import { Cliques, ENTRY_LIMIT, Incidence, unset } from "./cliques";
import { Queue } from "./queue";

/** Once a front holds this share of the variables left, their order no longer matters. */
const FULL_SHARE = 0.8;

/** How many elements a list may gain before it is read again. Reading long lists at every step would be quadratic. */
@inline
function slack(length: i32): i32 {
  return max(length - 32, 0) >> 3;
}

/** Works on the variables whose `weight` is 1, starting from their exact `degree`. */
export class Elimination {
  /** Variables given a rank so far, and those still in the graph. */
  ranked: i32 = 0;
  private remaining: i32 = 0;
  private queue: Queue;

  // Variable v lies in the elements lists[listStart[v] ..][0 .. listLength[v]), some perhaps absorbed by now.
  private lists: Indices;
  private listStart: Indices;
  private listLength: Indices;
  private listLimit: Indices;
  /** Variables with the same elements act as one, of their total weight. Its members form a ring. */
  private ring: Indices;
  private lastFront: Indices;
  private hash: Indices;
  private hashHead: Indices;
  private hashNext: Indices;

  // Element `count + v` is the front of pivot v. An absorbed element has a weight of 0.
  private members: StaticArray<Indices>;
  private memberCount: Indices;
  private elementWeight: Indices;
  /** The weight of an element outside the current front; valid where `stamps` holds the current `stamp`. */
  private outside: Indices;
  private stamps: Indices;
  private stamp: i32 = 0;

  private front: Indices;
  private frontCount: i32 = 0;

  constructor(
    private pattern: Cliques,
    incidence: Incidence,
    private weight: Indices,
    private degree: Indices,
    private rank: Indices,
  ) {
    const size = pattern.size;
    const elements = pattern.count + size;
    const total = incidence.starts[size];
    this.queue = new Queue(size);
    this.lists = Indices.create(total + (total >> 3));
    this.listStart = Indices.create(size);
    this.listLength = Indices.create(size);
    this.listLimit = Indices.create(size);
    this.ring = Indices.create(size);
    this.lastFront = unset(size);
    this.hash = Indices.create(size);
    this.hashHead = unset(size);
    this.hashNext = Indices.create(size);
    this.members = new StaticArray<Indices>(elements);
    this.memberCount = Indices.create(elements);
    this.elementWeight = Indices.create(elements);
    this.outside = Indices.create(elements);
    this.stamps = Indices.create(elements);
    this.front = Indices.create(size);
    this.load(incidence);
  }

  /** Ranks variables until the rest are as good as dense, or the factor is sure to be refused or to pass a budget of operations. */
  run(budget: f64): void {
    let entries = 0.0;
    let operations = 0.0;
    while (this.remaining > 0) {
      const pivot = this.queue.pop();
      const before = this.ranked;
      this.retire(pivot);
      let frontWeight = this.gatherFront(pivot);
      if (frontWeight == 0) continue;
      if (frontWeight >= FULL_SHARE * this.remaining || entries + 0.5 * frontWeight * frontWeight > ENTRY_LIMIT) return;
      if (operations + wholePower(f64(frontWeight), 3) / 3 > budget) return;
      this.measureOverlaps();
      frontWeight -= this.updateLists(pivot);
      this.mergeTwins();
      this.closeFront(pivot, frontWeight);
      entries += f64(this.ranked - before) * frontWeight;
      operations += f64(this.ranked - before) * frontWeight * frontWeight;
    }
  }

  private load(incidence: Incidence): void {
    const pattern = this.pattern;
    for (let c = 0; c < pattern.count; c++) {
      const members = pattern.members.from(pattern.starts[c]);
      const count = pattern.starts[c + 1] - pattern.starts[c];
      this.members[c] = members;
      this.memberCount[c] = count;
      for (let i = 0; i < count; i++) this.elementWeight.add(c, this.weight[members[i]]);
    }
    for (let v = pattern.size - 1, used = 0; v >= 0; v--) {
      if (!this.weight[v]) continue;
      let length = 0;
      for (let slot = incidence.starts[v]; slot < incidence.starts[v + 1]; slot++) {
        if (this.elementWeight[incidence.cliques[slot]] > 1) this.lists[used + length++] = incidence.cliques[slot];
      }
      this.listStart[v] = used;
      this.listLength[v] = length;
      this.listLimit[v] = length + slack(length);
      used += this.listLimit[v];
      this.ring[v] = v;
      this.queue.insert(v, this.degree[v]);
      this.remaining++;
    }
  }


  @inline private list(v: i32): Indices {
    return this.lists.from(this.listStart[v]);
  }

  /** Gives v and its twins the next ranks. */
  private retire(v: i32): void {
    for (let left = this.weight[v], twin = v; left > 0; left--, twin = this.ring[twin]) this.rank[twin] = this.ranked++;
    this.remaining -= this.weight[v];
    this.weight[v] = 0;
  }

  /** Absorbs the pivot's elements into `front`, and returns its weight. */
  private gatherFront(pivot: i32): i32 {
    const list = this.list(pivot);
    let frontWeight = 0;
    this.frontCount = 0;
    for (let slot = 0; slot < this.listLength[pivot]; slot++) {
      const element = list[slot];
      if (!this.elementWeight[element]) continue;
      this.elementWeight[element] = 0;
      const members = this.members[element];
      for (let i = 0, count = this.memberCount[element]; i < count; i++) {
        const v = members[i];
        if (!this.weight[v] || this.lastFront[v] == pivot) continue;
        this.lastFront[v] = pivot;
        this.front[this.frontCount++] = v;
        frontWeight += this.weight[v];
        this.queue.remove(v, this.degree[v]);
      }
    }
    return frontWeight;
  }

  /** Fills `outside`. Lists with slack left are not read, so it may be too high, as an approximate degree may. */
  private measureOverlaps(): void {
    const stamp = ++this.stamp;
    const stamps = this.stamps;
    const outside = this.outside;
    for (let i = 0; i < this.frontCount; i++) {
      const v = this.front[i];
      if (this.listLength[v] < this.listLimit[v]) continue;
      const list = this.list(v);
      for (let slot = 0, length = this.listLength[v]; slot < length; slot++) {
        const element = list[slot];
        outside[element] = (stamps[element] == stamp ? outside[element] : this.elementWeight[element]) - this.weight[v];
        stamps[element] = stamp;
      }
    }
  }

  /**
   * Adds the new element to the front's lists, drops absorbed ones, and bounds each degree outside the front.
   * A variable with nothing outside it is eliminated along with the pivot; returns the weight of those.
   */
  private updateLists(pivot: i32): i32 {
    const before = this.ranked;
    for (let i = 0; i < this.frontCount; i++) {
      const v = this.front[i];
      const list = this.list(v);
      let length = this.listLength[v];
      this.hash[v] = -1;
      if (length >= this.listLimit[v]) {
        let external = 0;
        let hash: u32 = 0;
        length = 0;
        for (let slot = 0, end = this.listLength[v]; slot < end; slot++) {
          const element = list[slot];
          if (this.outside[element] <= 0) {
            this.elementWeight[element] = 0;
            continue;
          }
          external += this.outside[element];
          hash += element;
          list[length++] = element;
        }
        if (length == 0) {
          this.retire(v);
          continue;
        }
        this.degree[v] = min(this.degree[v], external);
        this.listLimit[v] = length + 1 + slack(length + 1);
        this.hash[v] = hash % this.pattern.size;
        this.hashNext[v] = this.hashHead[this.hash[v]];
        this.hashHead[this.hash[v]] = v;
      }
      list[length] = this.pattern.count + pivot;
      this.listLength[v] = length + 1;
    }
    return this.ranked - before;
  }

  /** Merges the variables of the front that lie in the same elements. */
  private mergeTwins(): void {
    for (let i = 0; i < this.frontCount; i++) {
      const hash = this.hash[this.front[i]];
      if (hash < 0) continue;
      for (let v = this.hashHead[hash]; v >= 0 && this.hashNext[v] >= 0; v = this.hashNext[v]) {
        if (!this.weight[v]) continue;
        const stamp = ++this.stamp;
        const length = this.listLength[v];
        for (let slot = 0; slot < length; slot++) this.stamps[this.list(v)[slot]] = stamp;
        for (let twin = this.hashNext[v]; twin >= 0; twin = this.hashNext[twin]) {
          if (!this.weight[twin] || this.listLength[twin] != length) continue;
          let shared = 0;
          while (shared < length && this.stamps[this.list(twin)[shared]] == stamp) shared++;
          if (shared < length) continue;
          this.weight.add(v, this.weight[twin]);
          this.weight[twin] = 0;
          const after = this.ring[v];
          this.ring[v] = this.ring[twin];
          this.ring[twin] = after;
        }
      }
      this.hashHead[hash] = -1;
    }
  }

  /** Stores the front as an element, and queues its variables again. */
  private closeFront(pivot: i32, frontWeight: i32): void {
    const members = Indices.create(this.frontCount);
    let count = 0;
    for (let i = 0; i < this.frontCount; i++) {
      const v = this.front[i];
      if (!this.weight[v]) continue;
      members[count++] = v;
      this.degree[v] = min(this.degree[v] + frontWeight, this.remaining) - this.weight[v];
      this.queue.insert(v, this.degree[v]);
    }
    const element = this.pattern.count + pivot;
    this.members[element] = members;
    this.memberCount[element] = count;
    this.elementWeight[element] = count > 1 ? frontWeight : 0;
  }
}
