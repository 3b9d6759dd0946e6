// The ways in which the effects of a random term can vary. `assembly/covariance/` has the mathematics of each.
import { triangleIndex } from "./arrays.ts";

/** The tables that the option `structures` can give. */
export type TableName = "neighbours" | "covariance";

/** What tells how far apart two levels are. Each has a file in `src/design/dependence/`. */
export type SiteKind = "times" | "places" | TableName;

export interface Structure {
  /** How many parameters the covariance matrix of one level has, given its effects. */
  readonly free: (effects: number) => number;
  /** Whether correlations within a level are estimated. */
  readonly correlated: boolean;
  /** Whether they are all the same. */
  readonly shared?: boolean;
  /** The parameter of the correlation across levels, if there is one. It follows the covariance matrix in the layout. */
  readonly shape?: "rho" | "range";
  /** Absent when the levels are independent. */
  readonly reads?: SiteKind;
  /** Whether its times count steps. */
  readonly whole?: boolean;
}

const ONE_EFFECT = { free: () => 1, correlated: false };

const TABLE = {
  us: { free: (effects) => triangleIndex(effects, 0), correlated: true },
  diag: { free: (effects) => effects, correlated: false },
  cs: { free: (effects) => effects + Number(effects > 1), correlated: true, shared: true },
  ar1: { ...ONE_EFFECT, shape: "rho", reads: "times", whole: true },
  ou: { ...ONE_EFFECT, shape: "range", reads: "times" },
  car: { ...ONE_EFFECT, reads: "neighbours" },
  matern: { ...ONE_EFFECT, shape: "range", reads: "places" },
  related: { ...ONE_EFFECT, reads: "covariance" },
} satisfies Record<string, Structure>;

export type StructureName = keyof typeof TABLE;

/** In the order of `StructureKind` in `assembly/covariance/index.ts`. */
export const STRUCTURES: Readonly<Record<StructureName, Structure>> = TABLE;

export const STRUCTURE_NAMES = Object.keys(TABLE) as StructureName[];
