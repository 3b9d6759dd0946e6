// The ways in which the effects of a random term can vary. `assembly/covariance/` has the mathematics of each.
import { triangleIndex } from "./arrays.ts";

export interface Structure {
  /** How many parameters the covariance matrix of one level has, given its effects. */
  readonly free: (effects: number) => number;
  /** Whether correlations within a level are estimated. */
  readonly correlated: boolean;
  /** The parameter of the correlation across levels, if there is one. It follows the covariance matrix in the layout. */
  readonly shape?: "rho" | "range";
}

const TABLE = {
  us: { free: (effects) => triangleIndex(effects, 0), correlated: true },
  diag: { free: (effects) => effects, correlated: false },
  cs: { free: (effects) => effects + Number(effects > 1), correlated: true },
} satisfies Record<string, Structure>;

export type StructureName = keyof typeof TABLE;

/** In the order of `StructureKind` in `assembly/covariance/index.ts`. */
export const STRUCTURES: Readonly<Record<StructureName, Structure>> = TABLE;

export const STRUCTURE_NAMES = Object.keys(TABLE) as StructureName[];
