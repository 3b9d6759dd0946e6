import type { Family } from "./family.ts";
import type { PartName, Parts } from "./parts.ts";
import type { StructureName } from "./structures.ts";
import type { Link } from "./link.ts";

/** One table of the option `structures`: a map, or a covariance matrix. */
export interface Relations {
  readonly group: string;
  readonly labels: readonly string[];
  /** Pairs of places in `labels`, end to end, each pair once. */
  readonly edges?: Int32Array;
  /** Labels by labels. */
  readonly matrix?: Float64Array;
}

/** What a user says about a model's structure. */
export interface ModelDescription {
  readonly formula: string;
  readonly family: Family;
  /** Absent where it is the family's usual one. */
  readonly link?: Link;
  readonly zeroInflation?: string;
  /** A formula for its log, or its fixed value. Absent where it is one number to estimate, or there is none. */
  readonly dispersion?: string | number;
  /** The name of the column of weights. */
  readonly weights?: string;
  readonly structures?: readonly Relations[];
}

/** What was learned about one variable of a formula, to be reused on new data. */
export type VariableState =
  | { readonly kind: "numeric" }
  | { readonly kind: "factor"; readonly levels: readonly string[] }
  | { readonly kind: "scale"; readonly center: number; readonly scale: number }
  | { readonly kind: "cut"; readonly breaks: readonly number[] }
  | { readonly kind: "poly"; readonly alpha: readonly number[]; readonly norm: readonly number[] }
  /** `means`: the weight, in the mean over the fitted rows, of a spline's value at each knot, then of its second derivative. */
  | { readonly kind: "smooth"; readonly knots: readonly number[]; readonly means: readonly number[] }
  | { readonly kind: "ns"; readonly knots: readonly number[]; readonly boundary: readonly number[] };

/** Enough to build the same columns from any data. It holds no rows, and group labels only in `structures`. */
export interface DesignSpec extends ModelDescription {
  /** By the variable's text, such as `poly(DOY, 2)`. */
  readonly variables: readonly (readonly [string, VariableState])[];
  /** The columns that held dates, as days since 1970. */
  readonly dates?: readonly string[];
  /** Set for a binomial proportion, whose column of weights holds its trials. */
  readonly weightsAreTrials?: boolean;
}

/** Dense when `rows` is absent; otherwise `values[k]` belongs to row `rows[k]`, ascending, and the rest are 0. */
export interface DesignColumn {
  readonly name: string;
  /** The term that the column comes from, such as `spp:mined`. */
  readonly term: string;
  readonly values: Float64Array;
  readonly rows?: Int32Array;
  /** Present in the columns of a smooth: the weight of its squared coefficient in the penalty, which may be 0. */
  readonly penalty?: number;
}

/** The fixed effects of one part's predictor. */
export interface LinearPart {
  readonly name: PartName;
  readonly columns: readonly DesignColumn[];
  readonly offset?: Float64Array;
}

/** Each row's code is its place in `levels`. */
export interface Labels {
  readonly codes: Int32Array;
  readonly levels: readonly string[];
}

/** Where each row lies, in a term whose effects are correlated across levels. */
export interface Sites {
  /** The grouping factor. Absent for a single series, and for places. */
  readonly groups?: Labels;
  /** By row: the time, or the two coordinates. */
  readonly coordinates: readonly Float64Array[];
  readonly relations?: Relations;
  readonly smoothness?: number;
}

/** How the levels of such a term lie, as `createDependence` in the engine takes it. */
export interface Dependence {
  /** Two a level: its series and time, sorted, or its place. */
  readonly coordinates?: Float64Array;
  readonly edges?: Int32Array;
  readonly matrix?: Float64Array;
  readonly setting?: number;
}

/** Rows by their site, which is a level with one effect. */
export interface Arrangement extends Labels {
  readonly dependence: Dependence;
}

/**
 * One random term. Its levels are the labels in these rows, in no particular order, and terms on the same group share the
 * same `codes` and `levels` objects. A term with `sites` has levels of its own instead, some perhaps without rows.
 */
export interface RandomTerm extends Labels {
  readonly part: PartName;
  readonly structure: StructureName;
  readonly group: string;
  readonly effects: readonly string[];
  /** One per effect; `null` is the intercept. */
  readonly columns: readonly (Float64Array | null)[];
  readonly sites?: Sites;
  readonly dependence?: Dependence;
}

/** The complete rows of some data as numbers, in input order. Arrays may be shared with the frame: never write to them. */
export interface Design {
  readonly family: Family;
  readonly link?: Link;
  readonly rows: number;
  readonly inputRows: number;
  /** The input row of each design row; absent when none was left out. */
  readonly kept?: Int32Array;
  /** Counts, or successes; absent when the design was built without its response. */
  readonly y?: Float64Array;
  readonly trials?: Float64Array;
  readonly weights?: Float64Array;
  readonly parts: Parts<LinearPart>;
  readonly random: readonly RandomTerm[];
  readonly omitted: Omitted;
}

/** The rows left out. A row may be missing in several columns. */
export interface Omitted {
  readonly rows: number;
  readonly missing: readonly { readonly column: string; readonly rows: number }[];
  /** Rows that carry no information: a weight of 0, no trials, or no exposure and a count of 0. */
  readonly empty: number;
}
