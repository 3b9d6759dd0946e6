// The engine's part in intervals and tests.
import type { DesignColumn } from "../core/design.ts";
import { designLayout } from "../core/parameters.ts";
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

/**
 * Profile-likelihood limits, where the root of the deviance is `z`. A limit is the edge of the parameter's range if the
 * deviance never gets that high, and NaN if the search fails. Valid for as long as the fit.
 */
export class EngineProfile {
  private readonly fit: EngineFit;
  private readonly z: number;
  private readonly pointer: Pointer;

  /** `incidental`: nobody asked for these limits, so the search gives up early. */
  constructor(fit: EngineFit, z: number, incidental = false) {
    this.fit = fit;
    this.z = z;
    this.pointer = fit.engine.kernels.createProfile(fit.pointer, incidental);
  }

  /** `estimate` matters only if it is infinite, when one limit is too. */
  coefficient(part: PartName, column: number, estimate: number): Limits {
    const quantity = this.fit.engine.kernels.coefficientQuantity(this.fit.pointer, this.fit.placeOf(part), column);
    if (Number.isFinite(estimate)) return this.limits(quantity);
    return estimate < 0 ? [estimate, this.limit(quantity, 1, true)] : [this.limit(quantity, -1, true), estimate];
  }

  dispersion(): Limits {
    const { kernels } = this.fit.engine;
    const quantity = kernels.dispersionQuantity(this.fit.pointer);
    const power = 1 / kernels.dispersionPower(quantity);
    const [low, high] = this.limits(quantity);
    return power > 0 ? [low ** power, high ** power] : [high ** power, low ** power];
  }

  /** The SD of effect `a` if `b` is the same, and otherwise their correlation. */
  component(term: number, a: number, b: number): Limits {
    const [low, high] = this.limits(this.fit.engine.kernels.componentQuantity(this.fit.pointer, term, a, b));
    return a === b ? [low, high] : [Math.cos(high), Math.cos(low)];
  }

  /** A term's rho or range. */
  shape(term: number): Limits {
    const { kernels } = this.fit.engine;
    const quantity = kernels.shapeQuantity(this.fit.pointer, term);
    return this.limits(quantity).map((angle) => kernels.shapeOfAngle(quantity, angle)) as Limits;
  }

  private limits(quantity: Pointer): Limits {
    return [this.limit(quantity, -1), this.limit(quantity, 1)];
  }

  private limit(quantity: Pointer, side: number, diverges = false): number {
    return this.fit.engine.kernels.profileLimit(this.pointer, quantity, side, this.z, diverges);
  }
}

/** The sandwich covariance matrix of the parameters. `codes` gives each design row's cluster. */
export function robustCovariance(
  { engine, design, pointer }: EngineFit,
  codes: Int32Array,
  clusters: number,
): Float64Array {
  const length = designLayout(design).size ** 2;
  const target = engine.kernels.createVector(length);
  engine.kernels.robustCovariance(pointer, engine.writeIndices(codes), clusters, target);
  return engine.read(target, length);
}

/** v' C^-1 v for estimates v with covariance matrix C; NaN if that is singular. */
export function waldStatistic(estimates: ArrayLike<number>, covariance: Float64Array): number {
  return withEngine((engine) =>
    engine.kernels.waldStatistic(engine.write(covariance), engine.write(estimates), estimates.length),
  );
}
