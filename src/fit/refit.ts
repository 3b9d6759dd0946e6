import type { Design } from "../core/design.ts";
import type { Model } from "../core/model.ts";
import { withEngine } from "../wasm/engine.ts";
import { EngineFit } from "../wasm/fit.ts";
import { writeInput } from "../wasm/input.ts";

/** Works on the model's fit, made again in the engine. */
export function withRefit<T>(model: Model, design: Design, work: (fit: EngineFit) => T): T {
  // A fit that ended on a boundary or at infinity is retraced from its own start, so that it ends in the same place.
  const start = model.warnings.length === 0 ? model.parameters.values : undefined;
  return withEngine((engine) =>
    work(new EngineFit(engine, design, writeInput(engine, design), model.quadrature, start)),
  );
}
