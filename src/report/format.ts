// Numbers for people to read. Nothing here depends on the locale.

/** A number that is not finite, as R prints it. */
function special(value: number): string {
  return Number.isNaN(value) ? "NA" : value > 0 ? "Inf" : "-Inf";
}

/** Exactly this many decimals, and never "-0.00". */
export function formatFixed(value: number, decimals: number): string {
  return Number.isFinite(value) ? value.toFixed(decimals).replace(/^-(?=[0.]+$)/, "") : special(value);
}

/** This many decimals, or an exponent where they would show fewer than two digits or the number is huge. */
export function formatNumber(value: number, decimals = 3): string {
  const size = Math.abs(value);
  const awkward = Number.isFinite(value) && value !== 0 && (size < 10 ** (1 - Math.max(2, decimals)) || size >= 1e9);
  return awkward ? value.toExponential(2) : formatFixed(value, decimals);
}

export function formatPValue(p: number): string {
  return p < 0.0001 ? "<0.0001" : formatFixed(p, 4);
}

export function formatInterval(low: number, high: number, decimals = 3): string {
  return `${formatNumber(low, decimals)} to ${formatNumber(high, decimals)}`;
}

/** Enough decimals, from 3 to 8, that a narrow interval such as 1.00002 to 1.00005 does not print as 1.000 to 1.000. */
export function decimalsToSeparate(low: number, high: number): number {
  const needed = 1 - Math.floor(Math.log10(high - low));
  return high > low && needed > 3 ? Math.min(needed, 8) : 3;
}

/** Past a thousand degrees of freedom, t is normal to the digits that are shown. */
export function formatDf(df: number): string {
  return df >= 999.5 ? ">999" : df.toFixed(df < 99.95 ? 1 : 0);
}
