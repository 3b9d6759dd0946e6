// Whole powers. The operator ** would bring in the general function, which is large and slow.

@inline
export function square(x: f64): f64 {
  return x * x;
}

/** x^n for a whole n of at least 0, by squaring. */
export function wholePower(x: f64, n: f64): f64 {
  let power = 1.0;
  for (let bits = u64(n); bits > 0; bits >>= 1, x *= x) if (bits & 1) power *= x;
  return power;
}
