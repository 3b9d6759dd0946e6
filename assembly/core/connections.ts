import { Indices } from "./vector";

/** Finds the connected parts of a graph. */
@final
export class Connections {
  private readonly links: Indices;
  /** How many parts there are, once they are numbered. */
  count: i32 = 0;

  constructor(private readonly size: i32) {
    this.links = Indices.create(size);
    for (let i = 0; i < size; i++) this.links[i] = i;
  }

  join(i: i32, j: i32): void {
    const a = this.root(i);
    const b = this.root(j);
    this.links[max(a, b)] = min(a, b);
  }

  /** The part of each item, numbered by first appearance. Nothing can be joined after this. */
  number(): Indices {
    const links = this.links;
    // A link points to an earlier item, which by then holds its part's number.
    for (let i = 0; i < this.size; i++) links[i] = links[i] == i ? this.count++ : links[links[i]];
    return links;
  }

  private root(i: i32): i32 {
    const links = this.links;
    while (links[i] != i) {
      links[i] = links[links[i]];
      i = links[i];
    }
    return i;
  }
}
