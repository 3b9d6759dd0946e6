import type { Design } from "../core/design.ts";
import type { GroupEffects, Model } from "../core/model.ts";
import { checkChoice, checkKeys } from "../core/options.ts";
import { scaledSource } from "../core/scaled.ts";
import { fittedDesign } from "../fit/rows.ts";
import { readScope, resolveEffects } from "../predict/scope.ts";
import { readSeed } from "../simulate/options.ts";
import { rowResiduals } from "../wasm/simulate.ts";
import { withEngine } from "../wasm/engine.ts";
import { EngineFit } from "../wasm/fit.ts";
import { writeInput } from "../wasm/input.ts";
import { RESIDUAL_TYPES } from "./types.ts";
import type { ResidualOptions } from "./types.ts";

/** For a model that was saved with its data but not its effects. */
function findEffects({ quadrature, parameters }: Model, design: Design): GroupEffects[] {
  return withEngine((engine) =>
    new EngineFit(engine, design, writeInput(engine, design), quadrature, parameters.values).effects(),
  );
}

/** One residual for each input row, given the groups' fitted effects; NaN where the fit left the row out. */
export function residuals(model: Model, options: ResidualOptions = {}): Float64Array {
  checkKeys(options, ["type", "seed"]);
  const type = RESIDUAL_TYPES.indexOf(checkChoice("type", options.type ?? "pearson", RESIDUAL_TYPES));
  const seed = readSeed(options.seed ?? 1);
  const design = fittedDesign(model, "residuals");
  const whole = { ...model, effects: model.effects ?? findEffects(model, design) };
  const levels = resolveEffects(whole, readScope(model, { scope: "conditional" }), design).map(({ means }) => ({
    means,
  }));
  const values = rowResiduals({ ...scaledSource(model, design), levels }, type, seed);
  if (!design.kept) return values;
  const spread = new Float64Array(design.inputRows).fill(NaN);
  design.kept.forEach((row, i) => (spread[row] = values[i]));
  return spread;
}
