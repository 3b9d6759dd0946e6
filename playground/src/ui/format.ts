// Numbers and names as the page shows them, the same under every locale.

const special = (value: number): string => (Number.isNaN(value) ? "–" : value > 0 ? "∞" : "−∞");
const signed = (text: string): string => text.replace(/^-/, "−");

export function fixed(value: number, decimals = 0): string {
  if (!Number.isFinite(value)) return special(value);
  const digits = { minimumFractionDigits: decimals, maximumFractionDigits: decimals };
  return signed(value.toLocaleString("en-US", { ...digits, signDisplay: "negative" }));
}

/** At least three significant digits. */
export function number(value: number): string {
  const size = Math.abs(value);
  if (size === 0 || !Number.isFinite(size)) return fixed(value);
  if (size < 1e-4 || size >= 1e9) return signed(value.toExponential(2));
  return fixed(value, Math.max(0, 2 - Math.floor(Math.log10(size))));
}

/** With enough decimals that a ratio such as 1.00003 does not print as 1.000. */
export function ratio(value: number, low: number, high: number): string {
  const decimals = 1 - Math.floor(Math.log10(high - low));
  if (!(value >= 0.01 && value < 100)) return number(value);
  const usual = Math.min(3, 2 - Math.floor(Math.log10(value)));
  return fixed(value, decimals > usual ? Math.min(decimals, 8) : usual);
}

export function pValue(p: number): string {
  return p < 0.001 ? "<0.001" : fixed(p, 3);
}

export function percent(share: number): string {
  return `${fixed(100 * share, 1)}%`;
}

export function quoted(value: unknown): string {
  return `“${String(value)}”`;
}

export function capitalised(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

export function counted(count: number, noun: string): string {
  return `${fixed(count)} ${noun}${count === 1 ? "" : "s"}`;
}

export function duration(seconds: number): string {
  return seconds < 1 ? `${fixed(1000 * seconds, seconds < 0.01 ? 1 : 0)} ms` : `${fixed(seconds, 2)} s`;
}
