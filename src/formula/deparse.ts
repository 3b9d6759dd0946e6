// How R writes the pieces of a formula, which decides the names of coefficients.

const RESERVED = "if else repeat while function for next break in TRUE FALSE NULL Inf NaN NA".split(" ");
const UNSPACED = ["/", "^", ":", "%%", "%/%"];

/** 15 significant digits, in scientific notation where that is shorter. */
export function writeNumber(value: number): string {
  const [mantissa, power] = Number(value.toPrecision(15)).toExponential().split("e");
  const scientific = `${mantissa}e${power[0]}${power.slice(1).padStart(2, "0")}`;
  const decimals = Math.max(0, mantissa.replace(".", "").length - 1 - Number(power));
  if (decimals > 100 || value >= 1e21) return scientific;
  const fixed = value.toFixed(decimals);
  return fixed.length <= scientific.length ? fixed : scientific;
}

/** Backquotes stay only on a name that needs them. */
export function writeBackquoted(name: string): string {
  const plain = /^(?:\p{L}|\.(?!\d))[\p{L}\p{M}\p{N}._]*$/u.test(name) && !RESERVED.includes(name);
  return plain ? name : `\`${name.replace(/[\\`]/g, "\\$&")}\``;
}

export function writeOperator(operator: string): string {
  return UNSPACED.includes(operator) ? operator : ` ${operator} `;
}
