import { mark, release } from "../../core/arena";
import { Indices, Vector } from "../../core/vector";
import { SparseCholesky } from "../../linalg/sparse/cholesky";
import { Cliques } from "../../linalg/sparse/cliques";
import { Supernodes } from "../../linalg/sparse/symbolic";
import { expectClose } from "../close";
import { below, distance, gaussJordan, gram, randomVector, times } from "./matrices";

class Pattern {
  count: i32 = 0;
  starts: Indices;
  members: Indices;

  constructor(
    readonly size: i32,
    capacity: i32 = 60_000,
  ) {
    this.starts = Indices.create(capacity);
    this.members = Indices.create(capacity);
  }

  /** Starts a clique. */
  open(): Pattern {
    this.count++;
    this.starts[this.count] = this.starts[this.count - 1];
    return this;
  }

  /** Adds an index to the open clique, unless it is there. */
  add(index: i32): Pattern {
    const end = this.starts[this.count];
    for (let at = this.starts[this.count - 1]; at < end; at++) if (this.members[at] == index) return this;
    this.members[end] = index;
    this.starts.add(this.count, 1);
    return this;
  }

  /** Adds `draws` random indices from first to first + span - 1. */
  draw(draws: i32, first: i32, span: i32): Pattern {
    for (let i = 0; i < draws; i++) this.add(first + below(span));
    return this;
  }

  analyse(): SparseCholesky {
    return new SparseCholesky(this.size, this.count, this.starts, this.members);
  }

  /** Clique c in the new numbering, ascending. */
  ranked(c: i32, rank: Indices): Indices {
    const m = this.starts[c + 1] - this.starts[c];
    const sorted = Indices.create(m);
    for (let i = 0; i < m; i++) {
      const value = rank[this.members[this.starts[c] + i]];
      let at = i;
      for (; at > 0 && sorted[at - 1] > value; at--) sorted[at] = sorted[at - 1];
      sorted[at] = value;
    }
    return sorted;
  }
}

/** The entries of the factor, by eliminating a dense copy of the pattern. */
function countFill(a: Vector, n: i32): f64 {
  const tied = Indices.create(n * n);
  for (let i = 0; i < n * n; i++) tied[i] = i32(a[i] != 0);
  let entries = 0;
  for (let k = 0; k < n; k++) {
    for (let j = k; j < n; j++) {
      if (!tied[j + k * n]) continue;
      entries++;
      for (let i = j; i < n; i++) if (tied[i + k * n]) tied[i + j * n] = 1;
    }
  }
  return entries;
}

function expectInverse(sparse: SparseCholesky, members: Indices, m: i32, inverse: Vector, n: i32): void {
  const block = randomVector(m * m);
  const expected = Vector.create(m * m);
  for (let j = 0; j < m; j++) for (let i = 0; i < m; i++) expected[i + j * m] = inverse[members[i] + members[j] * n];
  sparse.readInverse(members, m, block);
  expectClose(distance(block, expected, m * m), 0, 1e-11);
}

/** Compares everything with dense elimination, twice over, since a factor is reused. */
function check(pattern: Pattern): void {
  const n = pattern.size;
  const sparse = pattern.analyse();
  const taken = Indices.create(n);
  for (let i = 0; i < n; i++) taken.add(sparse.rank[i], 1);
  for (let i = 0; i < n; i++) if (taken[i] != 1) expect(taken[i]).toBe(1, "rank is a permutation");

  for (let round = 1; round <= 2; round++) {
    const dense = Vector.create(n * n);
    sparse.reset(round);
    for (let i = 0; i < n; i++) dense[i + i * n] = round;
    for (let c = 0; c < pattern.count; c++) {
      const m = pattern.starts[c + 1] - pattern.starts[c];
      const members = pattern.ranked(c, sparse.rank);
      const block = gram(randomVector(2 * m), m, 2, 0, m);
      for (let j = 0; j < m; j++) for (let i = 0; i < m; i++) dense.add(members[i] + members[j] * n, block[i + j * m]);
      for (let j = 0; j < m; j++) block.from(j * m).fill(NaN, j);
      sparse.addClique(members, m, block);
    }
    expect(sparse.entries).toBe(countFill(dense, n));
    expect(sparse.factor()).toBe(true);
    expectClose(sparse.logDeterminant(), gaussJordan(dense, n), 1e-12);

    sparse.invert();
    for (let c = 0; c < pattern.count; c++) {
      const members = pattern.ranked(c, sparse.rank);
      let m = pattern.starts[c + 1] - pattern.starts[c];
      if (round == 2)
        for (let i = 0, all = m; i < all; i++)
          if (below(2)) members[i - all + m] = members[i];
          else m--;
      expectInverse(sparse, members, m, dense, n);
    }
    for (let i = 0; i < n; i++) expectInverse(sparse, sparse.rank.from(i), 1, dense, n);

    const x = randomVector(n);
    const solution = times(dense, x, n);
    sparse.solve(x);
    expectClose(distance(x, solution, n), 0, 1e-11);
  }
}

function grid(side: i32): Pattern {
  const pattern = new Pattern(side * side);
  for (let i = 0; i < side * side; i++) {
    if (i % side > 0)
      pattern
        .open()
        .add(i)
        .add(i - 1);
    if (i >= side)
      pattern
        .open()
        .add(i)
        .add(i - side);
  }
  return pattern;
}

/** Each of `many` indices is tied to a few of the first `hubs`. */
function arrow(many: i32, hubs: i32): Pattern {
  const pattern = new Pattern(many + hubs, 8 * many);
  for (let i = 0; i < 3 * many; i++)
    pattern
      .open()
      .add(hubs + i / 3)
      .draw(1, 0, hubs);
  return pattern;
}

describe("the sparse Cholesky factor", () => {
  it("agrees with dense elimination on random patterns", () => {
    check(new Pattern(0));
    check(new Pattern(3));
    for (let trial = 0; trial < 150; trial++) {
      const position = mark();
      const pattern = new Pattern(1 + below(60), 2000);
      const largest = 2 + below(6);
      for (let c = below(2 * pattern.size); c > 0; c--) pattern.open().draw(below(largest + 1), 0, pattern.size);
      check(pattern);
      release(position);
    }
  });

  it("agrees on a grid, and with near-dense rows", () => {
    check(grid(15));
    check(arrow(250, 3));
    check(arrow(250, 12));
  });

  it("agrees with wide supernodes over many shared rows", () => {
    const pattern = new Pattern(290);
    for (let block = 0; block < 4; block++) {
      pattern
        .open()
        .draw(200, 90 + 50 * block, 50)
        .draw(120 + 30 * block, 0, 90);
    }
    check(pattern);
  });

  it("agrees when cliques repeat many times", () => {
    const pattern = new Pattern(120);
    for (let c = 0; c < 3000; c++) pattern.open().draw(2, below(117), 4);
    check(pattern);
  });

  it("reports a matrix that is not positive definite", () => {
    const sparse = grid(5).analyse();
    const block = Vector.create(1);
    block[0] = -2;
    sparse.reset(1);
    sparse.addClique(sparse.rank.from(7), 1, block);
    expect(sparse.factor()).toBe(false);
  });
});

describe("the analysis", () => {
  it("adds no fill to a tree", () => {
    const pattern = new Pattern(5000);
    for (let i = 1; i < 5000; i++) pattern.open().add(i).draw(1, 0, i);
    expect(pattern.analyse().entries).toBeLessThan(1.01 * 9999);
  });

  it("puts hubs last", () => {
    expect(arrow(20_000, 50).analyse().entries).toBeLessThanOrEqual(4 * 20_000 + 1275);
    expect(arrow(20_000, 300).analyse().entries).toBeLessThanOrEqual(4 * 20_000 + 45_150);
  });

  it("fills a grid less than a third as much as its band would", () => {
    expect(grid(100).analyse().entries).toBeLessThan(1e6 / 3);
  });

  it("makes one supernode of a matrix that is nearly full", () => {
    const pattern = new Pattern(500);
    for (let c = 0; c < 3000; c++) pattern.open().draw(17, 0, 500);
    expect(new Supernodes(new Cliques(500, pattern.count, pattern.starts, pattern.members)).count).toBe(1);
  });

  throws("refuses a factor that is too large", () => {
    const pattern = new Pattern(10_000);
    pattern.open().starts[1] = 10_000;
    for (let i = 0; i < 10_000; i++) pattern.members[i] = i;
    pattern.analyse();
  });
});
