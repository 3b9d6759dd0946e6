/** The replicates `first` to `first + count - 1`. */
export interface Range {
  readonly first: number;
  readonly count: number;
  /** Every batch but the last holds a multiple of this many. */
  readonly grain?: number;
  /** One for each replicate from 0. A batch is given its own, so no worker holds them all. */
  readonly items?: readonly unknown[];
}

/** Long enough to hide a round trip, short enough to stop at once. */
const BATCH_MILLISECONDS = 30;
const LEAST_MILLISECONDS = 4;

/** The time of a tiny batch says little, least of all on a browser's coarse clock. */
const MOST_GROWTH = 8;

/** Cuts a range into batches, each sized by how long the last one took. */
export class Schedule {
  private next: number;
  private readonly end: number;
  private readonly grain: number;
  private longest = 0;
  private perReplicate = 0;

  constructor({ first, count, grain = 1 }: Range) {
    this.next = first;
    this.end = first + count;
    this.grain = grain;
  }

  get grainsLeft(): number {
    return Math.ceil((this.end - this.next) / this.grain);
  }

  get millisecondsLeft(): number {
    return (this.end - this.next) * this.perReplicate;
  }

  /** The next batch. Near the end it is a share of what is left, so that the workers finish together. */
  take(workers: number): Range {
    const share = workers > 1 ? this.millisecondsLeft / workers : Infinity;
    const milliseconds = Math.min(BATCH_MILLISECONDS, Math.max(share, LEAST_MILLISECONDS));
    const wanted = Math.min(milliseconds / this.perReplicate, this.longest * MOST_GROWTH);
    const count = Math.min(Math.max(1, Math.round(wanted / this.grain)) * this.grain, this.end - this.next);
    this.next += count;
    return { first: this.next - count, count };
  }

  record(count: number, milliseconds: number): void {
    this.longest = Math.max(this.longest, count);
    this.perReplicate = milliseconds / count;
  }
}
