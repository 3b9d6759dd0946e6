/** A `Map` is quickest for this many values. With 100,000 it is several times slower than a flat table, mostly in growing. */
const FEW = 2048;
/** Differs from run to run, so that no file can be made to collide. No result depends on it. */
const SEED = (Math.random() * 2 ** 32) | 0;

const bits = new Int32Array(2);
const number = new Float64Array(bits.buffer);

function stir(hash: number, word: number): number {
  const mixed = Math.imul(hash ^ word, 0x9e3779b1);
  return mixed ^ (mixed >>> 15);
}

function hashOf(value: string | number): number {
  let hash = SEED;
  if (typeof value === "string") for (let i = 0; i < value.length; i++) hash = stir(hash, value.charCodeAt(i));
  else {
    number[0] = value + 0;
    hash = stir(stir(hash, bits[0]), bits[1]);
  }
  return stir(hash, 0) & ~1;
}

/** Numbers the distinct labels, or numbers other than NaN, in order of appearance. */
export class Distinct<T extends string | number> {
  readonly values: T[] = [];
  private readonly few = new Map<T, number>();
  /** Pairs of a hash and a code plus 1. At most half are in use. */
  private table?: Int32Array;

  codeOf(value: T): number {
    const { values, few } = this;
    if (this.table) return this.find(this.table, value);
    let code = few.get(value);
    if (code === undefined) few.set(value, (code = values.push(value) - 1));
    if (code === FEW) {
      const table = (this.table = new Int32Array(16 * FEW));
      for (const known of values.splice(0)) this.find(table, known);
    }
    return code;
  }

  private find(table: Int32Array, value: T): number {
    const { values } = this;
    const hash = hashOf(value);
    let at = hash & (table.length - 1);
    for (; table[at + 1] !== 0; at = (at + 2) & (table.length - 1)) {
      if (table[at] === hash && values[table[at + 1] - 1] === value) return table[at + 1] - 1;
    }
    table[at] = hash;
    table[at + 1] = values.push(value);
    if (4 * values.length > table.length) this.grow(table);
    return values.length - 1;
  }

  private grow(old: Int32Array): void {
    const table = (this.table = new Int32Array(2 * old.length));
    for (let from = 0; from < old.length; from += 2) {
      if (old[from + 1] === 0) continue;
      let at = old[from] & (table.length - 1);
      while (table[at + 1] !== 0) at = (at + 2) & (table.length - 1);
      table[at] = old[from];
      table[at + 1] = old[from + 1];
    }
  }
}
