/** Sums of powers of the finite values' distance from a centre. They repeat exactly if the values come in one order. */
export class Moments {
  count = 0;
  infinite = 0;
  private first = 0;
  private second = 0;
  private third = 0;
  private fourth = 0;

  /** Without a finite centre, the first value serves. */
  constructor(private centre = NaN) {}

  add(value: number): void {
    if (!Number.isFinite(value)) {
      this.infinite += Number(!Number.isNaN(value));
      return;
    }
    if (!Number.isFinite(this.centre)) this.centre = value;
    const gap = value - this.centre;
    const square = gap * gap;
    this.count++;
    this.first += gap;
    this.second += square;
    this.third += square * gap;
    this.fourth += square * square;
  }

  /** The mean, the standard deviation and the root mean square about the centre, with their Monte Carlo errors. */
  summary(): Record<"mean" | "meanError" | "sd" | "sdError" | "rms" | "rmsError", number> {
    const { count } = this;
    const [a, b, c, d] = [this.first, this.second, this.third, this.fourth].map((sum) => sum / count);
    const variance = Math.max(0, b - a * a);
    const sd = Math.sqrt((variance * count) / (count - 1));
    // The error of the root of a mean square m2, whose squares have mean square m4.
    const rootError = (m2: number, m4: number): number =>
      m2 === 0 ? 0 : Math.sqrt(Math.max(0, m4 - m2 * m2) / (4 * m2 * (count - 1)));
    return {
      mean: this.centre + a,
      meanError: sd / Math.sqrt(count),
      sd,
      sdError: rootError(variance, d - a * (4 * c - a * (6 * b - 3 * a * a))),
      rms: Math.sqrt(b),
      rmsError: rootError(b, d),
    };
  }
}

/** The Monte Carlo error of a share of `count` replicates. */
export function shareError(share: number, count: number): number {
  return Math.sqrt((share * (1 - share)) / count);
}
