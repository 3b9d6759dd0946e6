// Values of functions on a lattice, remembered in static memory. Rows that differ only in where they lie on it share them.
import { scramble } from "./hash";
import { Vector } from "./vector";

const ENTRIES = 16384;
/** A key and two values. */
const ENTRY_BYTES = 24;
const TABLE = memory.data(ENTRIES * ENTRY_BYTES, 16);

let owners: u64 = 0;

/** The longest step of a lattice, 2^n or 1.5 times that, which is no longer than `most`. */
export function latticeStep(most: f64): f64 {
  return reinterpret<f64>((reinterpret<u64>(most) >> 51) << 51);
}

/** A function is known by a hash of 64 bits, and a later one may take its entries. */
@final
export class Memo {
  /** Whether the last `at` gave an entry that the caller must fill. */
  fresh: bool = false;
  private readonly owner: u64 = scramble(++owners);
  private key: u64 = 0;

  /** Turns to the function that these numbers describe, from this point of its lattice on. */
  select(a: f64, b: f64, c: f64, step: f64, first: f64): void {
    let key = scramble(this.owner + reinterpret<u64>(a));
    key = scramble(key + reinterpret<u64>(b));
    key = scramble(key + reinterpret<u64>(c));
    this.key = scramble(key + reinterpret<u64>(step)) + i64(first);
  }

  /** The two values at the kth point. */
  @inline at(k: i32): Vector {
    const key = this.key + k;
    const entry = TABLE + (usize(key) & (ENTRIES - 1)) * ENTRY_BYTES;
    this.fresh = load<u64>(entry) != key;
    store<u64>(entry, key);
    return changetype<Vector>(entry + 8);
  }
}
