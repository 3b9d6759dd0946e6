import { Scratch } from "../../core/scratch";
import { Indices, Vector } from "../../core/vector";

/** The most doubles that one tier keeps at a time. */
const MOST_KEPT = 1 << 22;

/** The nodes that units keep while the one unit of the top tier that holds them all is being integrated. */
@final
export class Shelf {
  /** Per unit: the address of its nodes, how many there are, and the shift that they were laid at. */
  private readonly places: Indices;
  private readonly counts: Indices;
  private readonly origins: Vector;
  private readonly space: Scratch = new Scratch();
  private used: i32 = 0;

  constructor(units: i32) {
    this.places = Indices.create(units);
    this.counts = Indices.create(units);
    this.origins = Vector.create(units);
  }

  /** Call for every unit of the next top unit, before any is kept. */
  forget(unit: i32): void {
    this.counts[unit] = this.used = 0;
  }

  /** NaN if the unit has none. */
  origin(unit: i32): f64 {
    return this.counts[unit] > 0 ? this.origins[unit] : NaN;
  }

  /** Absent unless the unit has just these nodes. */
  find(unit: i32, count: i32, origin: f64): Vector {
    return this.counts[unit] == count && this.origins[unit] == origin
      ? changetype<Vector>(this.places[unit])
      : Vector.none();
  }

  /** Where to write them. Absent if there is no more room. */
  reserve(unit: i32, count: i32, origin: f64, length: i64): Vector {
    if (this.counts[unit] != count) {
      if (this.used + length > MOST_KEPT) return Vector.none();
      // What was reserved before the space last grew stays where it is.
      this.places[unit] = changetype<i32>(this.space.take(this.used + length).from(this.used));
      this.used += i32(length);
    }
    this.counts[unit] = count;
    this.origins[unit] = origin;
    return changetype<Vector>(this.places[unit]);
  }
}
