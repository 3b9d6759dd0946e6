import { scramble } from "../core/hash";
import { normalQuantile } from "./normal";

/**
 * Random numbers from xoshiro256++ (Blackman and Vigna, 2021), started at a hash of a key. Each key has a state of its
 * own, reached in a few nanoseconds, so a replicate never depends on which ran before it, or where.
 */
@final
export class Random {
  private s0: u64 = 0;
  private s1: u64 = 0;
  private s2: u64 = 0;
  private s3: u64 = 0;

  constructor() {
    this.reseed(0, 0, 0);
  }

  /** `stream` separates the uses within one replicate. */
  reseed(seed: f64, replicate: f64, stream: i32): void {
    // Adding 0 turns -0 into 0.
    const first = scramble(reinterpret<u64>(seed + 0));
    const second = scramble(first + reinterpret<u64>(replicate + 0));
    this.s2 = scramble(second + u64(stream));
    this.s3 = scramble(this.s2);
    this.s1 = scramble(second ^ this.s3);
    this.s0 = scramble(first ^ this.s1);
  }


  @inline private bits(): u64 {
    const s0 = this.s0;
    const s1 = this.s1;
    const s2 = this.s2 ^ s0;
    const s3 = this.s3;
    this.s0 = s0 ^ s3 ^ s1;
    this.s1 = s1 ^ s2;
    this.s2 = s2 ^ (s1 << 17);
    this.s3 = rotl<u64>(s3 ^ s1, 45);
    return rotl<u64>(s0 + s3, 23) + s0;
  }

  /** Uniform on (0, 1): never 0, 1 or one half. */
  uniform(): f64 {
    return f64(i64((this.bits() >> 11) | 1)) * (1.0 / 9007199254740992);
  }

  normal(): f64 {
    return normalQuantile(this.uniform());
  }

  /** Uniform on 0, ..., n - 1, for n > 0. Draws that would favour some results are thrown away (Lemire, 2019). */
  below(n: i32): i32 {
    const bound = u32(n);
    let product: u64;
    do product = (this.bits() >> 32) * u64(bound);
    while (u32(product) < bound && u32(product) < (0 - bound) % bound);
    return i32(product >> 32);
  }
}
