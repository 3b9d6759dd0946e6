// The engine's exp in JavaScript: a table of 2^(j/1024) times a cubic. It is quicker than Math.exp.

const FRACTIONS = Float64Array.from({ length: 1024 }, (_, j) => 2 ** (j / 1024));
const POWERS = Float64Array.from({ length: 2048 }, (_, j) => 2 ** (j - 1024));
/** Adding and then subtracting 1.5 * 2^52 rounds to a whole number. */
const SHIFT = 6755399441055744;

export function tableExp(value) {
  const x = value < -708 ? -708 : value > 709 ? 709 : value;
  const k = x * 1477.3197218702985 + SHIFT - SHIFT;
  const r = x - k * 0.0006769015433292225 - k * 1.8634911418658083e-13;
  const power = FRACTIONS[k & 1023] * POWERS[(k >> 10) + 1024];
  return power + power * (r + r * r * (0.5000000039539765 + r * (1 / 6)));
}
