// Arithmetic on two doubles at once. AssemblyScript has no operators on v128, so these short names stand in.

@inline
export function splat(x: f64): v128 {
  return f64x2.splat(x);
}


@inline
export function add(a: v128, b: v128): v128 {
  return f64x2.add(a, b);
}


@inline
export function sub(a: v128, b: v128): v128 {
  return f64x2.sub(a, b);
}


@inline
export function mul(a: v128, b: v128): v128 {
  return f64x2.mul(a, b);
}


@inline
export function div(a: v128, b: v128): v128 {
  return f64x2.div(a, b);
}


@inline
export function neg(a: v128): v128 {
  return f64x2.neg(a);
}

/** a b + c, rounded twice. */
@inline
export function madd(a: v128, b: v128, c: v128): v128 {
  return f64x2.add(f64x2.mul(a, b), c);
}


@inline
export function atMost(a: v128, limit: v128): v128 {
  return f64x2.pmin(a, limit);
}


@inline
export function atLeast(a: v128, limit: v128): v128 {
  return f64x2.pmax(a, limit);
}


@inline
export function choose(mask: v128, yes: v128, no: v128): v128 {
  return v128.bitselect(yes, no, mask);
}


@inline
export function low(a: v128): f64 {
  return f64x2.extract_lane(a, 0);
}


@inline
export function high(a: v128): f64 {
  return f64x2.extract_lane(a, 1);
}

/** The sum of the two lanes. */
@inline
export function total(a: v128): f64 {
  return low(a) + high(a);
}

/** A length rounded up to whole pairs. */
@inline
export function even(length: i32): i32 {
  return (length + 1) & ~1;
}
