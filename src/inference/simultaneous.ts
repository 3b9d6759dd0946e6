// Tukey's and Dunnett's adjustments: the distribution of the largest |t| among a family of contrasts.
import { normalCdf, twoSidedP } from "../wasm/distributions.ts";
import { criticalValue } from "./wald.ts";
import type { NullDistribution } from "./wald.ts";

/** A normal density is negligible this many SDs out. */
const REACH = 7;
/** The spacing and the last index of the table of normal tails. Past its end a tail is below 1e-30. */
const [SPACING, LAST] = [1 / 16, 192];
/** A loading of 1 would make the integrand a step. This one changes a p-value by less than 0.1%. */
const MOST_LOADING = 0.9999;

/** E f(Z) for a standard normal Z, where f is negligible above `far`. The trapezoid rule converges exponentially. */
function normalMean(f: (z: number) => number, far: number, step: number): number {
  let sum = 0;
  for (let z = -REACH; z < far + REACH; z += step) sum += Math.exp(-0.5 * z * z) * f(z);
  return (sum * step) / Math.sqrt(2 * Math.PI);
}

/** The log of `tail` over a single contrast's tail. It rises smoothly from 0, so a cubic interpolates it to 1e-6. */
function logExcess(tail: (c: number) => number): (c: number) => number {
  const table: number[] = [0];
  const at = (k: number): number => (table[k] ??= Math.log(tail(k * SPACING) / twoSidedP(k * SPACING)));
  return (c) => {
    const place = Math.min(c / SPACING, LAST);
    const k = Math.min(Math.max(Math.floor(place) - 1, 0), LAST - 3);
    const u = place - k;
    const outer = ((u - 1) * (u - 2) * (u * at(k + 3) - (u - 3) * at(k))) / 6;
    return outer + (u * (u - 3) * ((u - 2) * at(k + 1) - (u - 1) * at(k + 2))) / 2;
  };
}

/** The largest of `count` statistics Z / s, from P(max |Z| > c), where s^2 is chi-squared over its df. */
function studentised(normalTail: (c: number) => number, count: number): NullDistribution {
  const excess = logExcess(normalTail);
  const upperTail = (t: number, df: number): number => {
    const single = twoSidedP(t, df);
    if (!(single > 0)) return single;
    if (df === Infinity) return Math.min(1, single * Math.exp(excess(t)));
    // The single tail times the mean excess given that it is reached, summed over log s outwards from the peak.
    const [peak, step] = [-0.5 * Math.log1p((t * t) / df), Math.min(0.05, 0.4 / Math.sqrt(df))];
    const logDensity = (u: number): number => df * (u - Math.expm1(2 * u) / 2);
    let [total, sum] = [0, 0];
    for (const side of [1, -1]) {
      for (let u = peak + (side * step) / 2, weight = 1; weight > 1e-10 * total; u += side * step) {
        weight = Math.exp(logDensity(u) - logDensity(peak)) * twoSidedP(t * Math.exp(u));
        total += weight;
        sum += weight * Math.exp(excess(t * Math.exp(u)));
      }
    }
    return Math.min(1, single * (sum / total || count));
  };
  // The excess at the answer is a number of effective tests, which Sidak's formula turns back into the answer.
  const solve = (level: number, df: number): number => {
    let c = criticalValue(level ** (1 / count), df);
    for (let move = 1, k = 0; Math.abs(move) > 1e-9 * c && k < 100; k++) {
      const tests = Math.log1p(-upperTail(c, df)) / Math.log1p(-twoSidedP(c, df));
      move = criticalValue(level ** (1 / tests), df) - c;
      c += move;
    }
    return c;
  };
  let last = { level: NaN, df: NaN, value: NaN };
  return {
    upperTail,
    criticalValue(level, df) {
      if (level !== last.level || df !== last.df) last = { level, df, value: df > 0 ? solve(level, df) : NaN };
      return last.value;
    },
  };
}

/** All pairs of `means` means, by the studentised range. With unequal errors this is Kramer's form, which errs safely. */
export function tukey(means: number): NullDistribution {
  // Given that the largest is z, the chance that one of the others is more than the range below it.
  const tail = (c: number): number =>
    normalMean(
      (z) => {
        const below = normalCdf(z);
        const far = Math.min(1, normalCdf(z - c * Math.SQRT2) / below);
        return -means * below ** (means - 1) * Math.expm1((means - 1) * Math.log1p(-far));
      },
      c,
      0.125,
    );
  return studentised(tail, (means * (means - 1)) / 2);
}

/** Least squares for r[i][j] = loading[i] loading[j] off the diagonal, one loading at a time. */
function loadingsOf(correlation: readonly ArrayLike<number>[]): number[] {
  const loadings = correlation.map(() => Math.SQRT1_2);
  for (let sweep = 0, moved = 1; sweep < 200 && moved > 1e-9; sweep++) {
    moved = 0;
    correlation.forEach((row, i) => {
      let [along, size] = [0, 0];
      loadings.forEach((other, j) => j !== i && ((along += row[j] * other), (size += other * other)));
      const next = Math.max(-MOST_LOADING, Math.min(MOST_LOADING, along / size || 0));
      moved = Math.max(moved, Math.abs(next - loadings[i]));
      loadings[i] = next;
    });
  }
  return loadings;
}

/**
 * Several means against one. Their contrasts are independent given the error that they share, exactly so if the means
 * are independent or equally correlated. Otherwise the nearest correlations of that form are used (Hsu 1992).
 */
export function dunnett(correlation: readonly ArrayLike<number>[]): NullDistribution {
  const loadings = loadingsOf(correlation);
  const own = loadings.map((loading) => Math.sqrt(1 - loading * loading));
  const step = 0.5 * Math.min(...own);
  const tail = (c: number): number => {
    const given = (z: number): number => {
      const beyond = (shared: number, k: number): number => normalCdf((shared - c) / own[k]);
      const logNone = loadings.reduce(
        (sum, loading, k) => sum + Math.log1p(-Math.min(1, beyond(loading * z, k) + beyond(-loading * z, k))),
        0,
      );
      return -Math.expm1(logNone);
    };
    // Even in z, so the positive side is counted twice.
    return normalMean((z) => (z > 0 ? 2 * given(z) : 0), c, REACH / (Math.ceil(REACH / step) + 0.5));
  };
  return studentised(tail, loadings.length);
}
