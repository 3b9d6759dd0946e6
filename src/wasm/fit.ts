// A fit in the engine, read back as plain arrays.
import type { Design, LinearPart } from "../core/design.ts";
import type { GroupEffects, Integration, Quadrature, Scaled } from "../core/model.ts";
import { designLayout } from "../core/parameters.ts";
import type { PartName } from "../core/parts.ts";
import type { Engine, Pointer } from "./engine.ts";

/** In the order of `Method` in `assembly/likelihood/likelihood.ts`. */
const METHODS = [
  "none",
  "laplace",
  "adaptive-quadrature",
  "nested-quadrature",
  "quadrature-laplace",
  "expectation-propagation",
  "forward-filter",
] as const;

export interface Outcome {
  readonly logLik: number;
  readonly converged: boolean;
  readonly singular: boolean;
  /** The dispersion is at the Poisson limit. */
  readonly atLimit: boolean;
  /** Some predictor may be heading for infinity: `separation` settles it. */
  readonly drifting: boolean;
  readonly unidentified: boolean;
  readonly integration: Integration;
  /** The part of its error that more nodes would not remove, the levels that share it, and whether it voids the fit. */
  readonly approximation: { readonly error: number; readonly levels: number; readonly failed: boolean };
  readonly iterations: number;
  readonly df: number;
}

/** By column: for one that depends on earlier ones, the change in the part's coefficients that no row would notice. */
export type Aliases = ReadonlyMap<number, Float64Array>;

export interface Separation {
  /** -1 or 1 for each design row whose predictor is at that infinity, and otherwise 0. */
  readonly loose: Int32Array;
  /** The aliases of the other rows. */
  readonly aliases: Aliases;
  /** The direction in which the coefficients were moving. */
  readonly heading: Float64Array;
}

/** The engine's code for a choice of quadrature. */
export function nodesOf(quadrature: Quadrature): number {
  return quadrature === "auto" ? 0 : quadrature === "laplace" ? 1 : quadrature;
}

/** Valid for as long as the job that made it. */
export class EngineFit {
  readonly engine: Engine;
  readonly design: Design;
  readonly pointer: Pointer;
  readonly outcome: Outcome;
  private modes: Pointer = 0;

  /** `input` is the design as `writeInput` wrote it; `start` holds the parameters of a similar fit. */
  constructor(engine: Engine, design: Design, input: Pointer, quadrature: Quadrature, start?: Float64Array) {
    this.engine = engine;
    this.design = design;
    const reports = engine.onIteration !== undefined;
    this.pointer = engine.kernels.runFit(input, nodesOf(quadrature), engine.write(start), reports);
    this.outcome = this.readOutcome();
  }

  /** The engine's adjustment, which must be made before the fit is profiled. Unless `adjusted` it changes nothing. */
  adjust(adjusted = true): Pointer {
    return this.engine.kernels.createAdjustment(
      this.pointer,
      adjusted && this.design.random.length > 0 ? this.findModes() : 0,
    );
  }

  parameters(adjustment: Pointer = 0): { values: Float64Array; covariance: Float64Array } {
    const { engine } = this;
    const { size } = designLayout(this.design);
    const values = engine.kernels.createVector(size);
    const covariance = engine.kernels.createVector(size * size);
    engine.kernels.fitParameters(this.pointer, adjustment, values, covariance);
    return { values: engine.read(values, size), covariance: engine.read(covariance, size * size) };
  }

  scaled(adjustment: Pointer = 0): Scaled {
    const { engine, pointer } = this;
    const { size, coefficients } = designLayout(this.design);
    const lengths = [coefficients ** 2, size, size ** 2];
    const targets = lengths.map((length) => engine.kernels.createVector(length));
    engine.kernels.scaledParameters(pointer, adjustment, targets[0], targets[1], targets[2]);
    const [basis, values, covariance] = targets.map((target, k) => engine.read(target, lengths[k]));
    const terms = this.design.random.map(({ columns }, term) =>
      engine.read(engine.kernels.termBasis(pointer, term), columns.length ** 2),
    );
    return { basis, terms, values, covariance };
  }

  /** For each coefficient, the least and the largest value of its column. */
  ranges(): Float64Array {
    const length = 2 * designLayout(this.design).coefficients;
    const target = this.engine.kernels.createVector(length);
    this.engine.kernels.columnRanges(this.pointer, target);
    return this.engine.read(target, length);
  }

  effects(): GroupEffects[] {
    const { engine } = this;
    const { kernels } = engine;
    if (this.design.random.length === 0) return [];
    const effects = this.findModes();
    return this.design.random.map(({ levels, columns }, term) => {
      const count = levels.length * columns.length;
      const read = (scaled: boolean): Omit<GroupEffects, "labels"> => {
        const modes = kernels.createVector(count);
        const covariances = kernels.createVector(count * columns.length);
        kernels.termEffects(effects, term, modes, covariances, scaled);
        return { modes: engine.read(modes, count), covariances: engine.read(covariances, count * columns.length) };
      };
      return {
        labels: levels,
        ...read(false),
        ...(columns.some(Boolean) && { scaledCovariances: read(true).covariances }),
      };
    });
  }

  aliases(part: LinearPart): Aliases {
    return this.readAliases(this.engine.kernels.fitBasis(this.pointer, this.placeOf(part.name)), part);
  }

  separation(part: LinearPart): Separation {
    const { engine } = this;
    const { kernels } = engine;
    const heading = kernels.createVector(part.columns.length);
    const found = kernels.findSeparation(this.pointer, this.placeOf(part.name), heading);
    return {
      loose: engine.readIndices(kernels.looseRows(found), this.design.rows),
      aliases: this.readAliases(kernels.heldBasis(found), part),
      heading: engine.read(heading, part.columns.length),
    };
  }

  placeOf(part: PartName): number {
    return this.design.parts.findIndex(({ name }) => name === part);
  }

  private findModes(): Pointer {
    return (this.modes ||= this.engine.kernels.fitEffects(this.pointer));
  }

  private readAliases(basis: Pointer, { columns }: LinearPart): Aliases {
    const { engine } = this;
    const aliases = new Map<number, Float64Array>();
    const direction = engine.kernels.createVector(columns.length);
    engine.readIndices(engine.kernels.aliasedColumns(basis), columns.length).forEach((aliased, column) => {
      if (!aliased) return;
      engine.kernels.aliasDirection(basis, column, direction);
      aliases.set(column, engine.read(direction, columns.length));
    });
    return aliases;
  }

  private readOutcome(): Outcome {
    const { engine } = this;
    const fields = engine.kernels.createVector(14);
    engine.kernels.fitOutcome(this.pointer, fields);
    const [logLik, converged, singular, atLimit, drifting, unidentified, code, nodes, error, iterations, df] =
      engine.view(fields, 11);
    const [left, levels, failed] = engine.view(fields, 14).subarray(11);
    const method = METHODS[code];
    return {
      logLik,
      converged: converged === 1,
      singular: singular === 1,
      atLimit: atLimit === 1,
      drifting: drifting === 1,
      unidentified: unidentified === 1,
      integration:
        method === "none"
          ? { method }
          : { method, ...(method !== "laplace" && { nodes: Math.max(nodes, 1) }), error: error + left },
      approximation: { error: left, levels, failed: failed === 1 },
      iterations,
      df,
    };
  }
}
