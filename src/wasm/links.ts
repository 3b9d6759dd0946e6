// A link's functions, as the engine has them.
import { familyCode } from "../core/family.ts";
import { linkTraits } from "../core/link.ts";
import type { Link } from "../core/link.ts";
import { withEngine } from "./engine.ts";

/** In the order of `LinkFunction` in `assembly/exports/elementary.ts`. */
const FUNCTIONS = ["apply", "inverse", "slope"] as const;

/** The link of each mean; the mean at each predictor; or the derivative of that. */
export function linkValues(link: Link, name: (typeof FUNCTIONS)[number], values: Float64Array): Float64Array {
  const code = familyCode({ family: linkTraits(link).trials ? "binomial" : "poisson", link });
  return withEngine((engine) => {
    const pointer = engine.write(values);
    engine.kernels.applyLink(code, FUNCTIONS.indexOf(name), pointer, values.length);
    return engine.read(pointer, values.length);
  });
}
