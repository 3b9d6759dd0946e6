// Where each parameter lies in `Parameters.values`. `assembly/model/layout.ts` says the same to the engine.
import { triangleIndex } from "./arrays.ts";
import type { Design } from "./design.ts";
import type { Model } from "./model.ts";
import { PARTS, partOf } from "./parts.ts";
import type { PartName } from "./parts.ts";
import { STRUCTURES } from "./structures.ts";
import type { StructureName } from "./structures.ts";

/** The first coefficient of each part; -1 for a part with none. */
export interface Layout extends Readonly<Record<PartName, number>> {
  /** How many coefficients the parts have together. */
  readonly coefficients: number;
  /** For each random term, where the lower triangle of its covariance matrix starts. Its shape, if any, follows that. */
  readonly components: readonly number[];
  readonly size: number;
}

function layoutOf(widths: readonly number[], terms: readonly (readonly [StructureName, effects: number])[]): Layout {
  let size = 0;
  const take = (count: number): number => (size += count) - count;
  const [count, zero, dispersion] = widths.map((width) => (width > 0 ? take(width) : -1));
  const coefficients = size;
  const components = terms.map(([name, effects]) =>
    take(triangleIndex(effects, 0) + Number("shape" in STRUCTURES[name])),
  );
  return { count, zero, dispersion, coefficients, components, size };
}

/** Whether the dispersion is one number, and a parameter. */
export function estimatesDispersion({ dispersion, spec }: Model): boolean {
  return dispersion !== undefined && spec.dispersion === undefined;
}

export function parameterLayout(model: Model): Layout {
  const widths = [
    model.coefficients.length,
    model.zeroCoefficients?.length ?? 0,
    model.dispersionCoefficients?.length ?? Number(estimatesDispersion(model)),
  ];
  for (const { part, basisSize } of model.smooths) widths[PARTS.indexOf(part)] += basisSize;
  return layoutOf(
    widths,
    model.varianceComponents.map(({ structure, terms }) => [structure, terms.length]),
  );
}

export function designLayout(design: Design): Layout {
  return layoutOf(
    PARTS.map((name) => partOf(design, name)?.columns.length ?? 0),
    design.random.map(({ structure, columns }) => [structure, columns.length]),
  );
}
