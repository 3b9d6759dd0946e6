// The engine's part in intervals and tests.
import type { DesignColumn } from "../core/design.ts";
import type { PartName } from "../core/parts.ts";
import { withEngine } from "./engine.ts";
import type { Pointer } from "./engine.ts";
import type { EngineFit } from "./fit.ts";

export type Entries = Pick<DesignColumn, "values" | "rows">;

/** How many of the columns are linearly independent, judged as the fit judges aliasing. */
export function columnRank(columns: readonly Entries[], rowCount: number): number {
  return withEngine((engine) => {
    const { kernels } = engine;
    const input = kernels.createInput(rowCount, 0, 0, 0, 0);
    const linear = kernels.addPart(input, 0, 0);
    for (const { values, rows } of columns) {
      kernels.addColumn(linear, engine.write(values), engine.writeIndices(rows), values.length);
    }
    return kernels.columnRank(input);
  });
}

type Limits = [low: number, high: number];
type Roots = readonly number[];

/**
 * Profile-likelihood limits, where the root of the deviance is each of two `roots`. A limit is the edge of the parameter's range if the
 * deviance never gets that high, and NaN if the search fails. Valid for as long as the fit.
 */
export class EngineProfile {
  private readonly fit: EngineFit;
  private readonly pointer: Pointer;

  /** `incidental`: nobody asked for these limits, so the search gives up early. */
  constructor(fit: EngineFit, incidental = false) {
    this.fit = fit;
    this.pointer = fit.engine.kernels.createProfile(fit.pointer, incidental);
  }

  /** `estimate` matters only if it is infinite, when one limit is too. */
  coefficient(part: PartName, column: number, estimate: number, roots: Roots): Limits {
    const quantity = this.fit.engine.kernels.coefficientQuantity(this.fit.pointer, this.fit.placeOf(part), column);
    if (Number.isFinite(estimate)) return this.limits(quantity, roots);
    return estimate < 0
      ? [estimate, this.limit(quantity, 1, roots, true)]
      : [this.limit(quantity, -1, roots, true), estimate];
  }

  dispersion(roots: Roots): Limits {
    const { kernels } = this.fit.engine;
    const quantity = kernels.dispersionQuantity(this.fit.pointer);
    const power = 1 / kernels.dispersionPower(quantity);
    const [low, high] = this.limits(quantity, roots);
    return power > 0 ? [low ** power, high ** power] : [high ** power, low ** power];
  }

  /** The SD of effect `a` if `b` is the same, and otherwise their correlation. */
  component(term: number, a: number, b: number, roots: Roots): Limits {
    const [low, high] = this.limits(this.fit.engine.kernels.componentQuantity(this.fit.pointer, term, a, b), roots);
    return a === b ? [low, high] : [Math.cos(high), Math.cos(low)];
  }

  /** A term's rho or range. */
  shape(term: number, roots: Roots): Limits {
    const { kernels } = this.fit.engine;
    const quantity = kernels.shapeQuantity(this.fit.pointer, term);
    return this.limits(quantity, roots).map((angle) => kernels.shapeOfAngle(quantity, angle)) as Limits;
  }

  private limits(quantity: Pointer, roots: Roots): Limits {
    return [this.limit(quantity, -1, roots), this.limit(quantity, 1, roots)];
  }

  private limit(quantity: Pointer, side: number, roots: Roots, diverges = false): number {
    return this.fit.engine.kernels.profileLimit(this.pointer, quantity, side, roots[Number(side > 0)], diverges);
  }
}

/** v' C^-1 v for estimates v with covariance matrix C; NaN if that is singular. */
export function waldStatistic(estimates: ArrayLike<number>, covariance: Float64Array): number {
  return withEngine((engine) =>
    engine.kernels.waldStatistic(engine.write(covariance), engine.write(estimates), estimates.length),
  );
}
