import { Vector } from "../core/vector";
import { createFamily } from "../families/index";

/** In the order of `FUNCTIONS` in `src/wasm/elementary.ts`. */
const enum Elementary {
  Exp,
  Log,
  Log1p,
  Log10,
  Log2,
  Sin,
  Cos,
}

/** Exact at powers of 2, without the tables of `Math.log2`. */
function log2(x: f64): f64 {
  const estimate = Math.log(x) / Math.LN2;
  return reinterpret<u64>(x) << 12 == 0 ? nearest(estimate) : estimate;
}

export function applyElementary(name: i32, values: Vector, length: i32): void {
  if (name == Elementary.Exp) for (let i = 0; i < length; i++) values[i] = Math.exp(values[i]);
  else if (name == Elementary.Log) for (let i = 0; i < length; i++) values[i] = Math.log(values[i]);
  else if (name == Elementary.Log1p) for (let i = 0; i < length; i++) values[i] = Math.log1p(values[i]);
  else if (name == Elementary.Log10) for (let i = 0; i < length; i++) values[i] = Math.log10(values[i]);
  else if (name == Elementary.Sin) for (let i = 0; i < length; i++) values[i] = Math.sin(values[i]);
  else if (name == Elementary.Cos) for (let i = 0; i < length; i++) values[i] = Math.cos(values[i]);
  else for (let i = 0; i < length; i++) values[i] = log2(values[i]);
}

/** In the order of `FUNCTIONS` in `src/wasm/links.ts`. */
const enum LinkFunction {
  Apply,
  Inverse,
  Slope,
}

export function applyLink(family: i32, name: i32, values: Vector, length: i32): void {
  const link = createFamily(family).link;
  for (let i = 0; i < length; i++) {
    const x = values[i];
    values[i] =
      name == LinkFunction.Apply ? link.apply(x) : name == LinkFunction.Inverse ? link.inverse(x) : link.slope(x);
  }
}
