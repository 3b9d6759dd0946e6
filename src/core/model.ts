import type { DesignSpec, Omitted } from "./design.ts";
import type { Family } from "./family.ts";
import type { Frame } from "./frame.ts";
import type { PartName } from "./parts.ts";
import type { StructureName } from "./structures.ts";
import type { Link } from "./link.ts";

export const SCOPES = ["conditional", "typical", "marginal", "posterior"] as const;

/** What is done with the random effects: held at given values, set to zero, or integrated out. */
export type Scope = (typeof SCOPES)[number];

/** `"auto"` integrates to tolerance; a number is the nodes per dimension. */
export type Quadrature = "auto" | "laplace" | number;

/** `"adjusted"` allows for the variances being estimated. `"asymptotic"` is the normal theory of maximum likelihood. */
export type Inference = "adjusted" | "asymptotic";

/** A coefficient with its Wald test and 95% interval. Aliased: NaN. Diverging: an infinite estimate. */
export interface Estimate {
  readonly term: string;
  readonly estimate: number;
  readonly stdError: number;
  /** Of the t distribution behind the test and the limits. Infinity is the normal distribution. */
  readonly df: number;
  readonly statistic: number;
  readonly pValue: number;
  readonly confLow: number;
  readonly confHigh: number;
}

export interface VarianceComponent {
  readonly part: PartName;
  readonly structure: StructureName;
  readonly group: string;
  /** How many levels the group has in the fitted rows. */
  readonly levels: number;
  readonly terms: readonly string[];
  readonly sd: readonly number[];
  readonly correlation: readonly (readonly number[])[];
  /** False where the correlations within a level are fixed at 0, as in a `||` term. */
  readonly correlated: boolean;
  /** Where effects are correlated across levels, how many there are: the times of all series, the places or the areas. */
  readonly sites?: number;
  /** `ar1`: the correlation one step apart. `cs`: that of any two effects. */
  readonly rho?: number;
  /** `ou` and `matern`: the scale of distance, in the units of the times or coordinates. */
  readonly range?: number;
}

/** A penalised curve: an `s()`, or its curve in one level of `by`. */
export interface Smooth {
  /** Such as `s(age)` or `s(age):sexF`. */
  readonly term: string;
  readonly part: PartName;
  /** The effective degrees of freedom: 1 for a straight line, and more the more it bends. */
  readonly edf: number;
  /** Of the test that it is flat. */
  readonly pValue: number;
  /** How many coefficients it has, which is the most that `edf` can be. */
  readonly basisSize: number;
}

export interface Integration {
  readonly method:
    | "none"
    | "laplace"
    | "adaptive-quadrature"
    | "nested-quadrature"
    | "quadrature-laplace"
    | "expectation-propagation"
    | "forward-filter";
  /** The most nodes used along one dimension of one group. */
  readonly nodes?: number;
  /** The estimated error that the method leaves in the log-likelihood. */
  readonly error?: number;
}

export interface Warning {
  readonly code: "aliased" | "separation" | "singular" | "boundary" | "not-converged" | "integration" | "unidentified";
  readonly message: string;
}

/**
 * Every parameter in one vector, laid out by `parameterLayout`: the coefficients of each part, its smooths' last, then the lower
 * triangle of each random term's covariance matrix. All values are finite, so that they can
 * be computed with: an aliased coefficient is 0 with no variance, a diverging one is large with a huge variance, and
 * a dispersion at a limit is extreme with no variance.
 */
export interface Parameters {
  readonly values: Float64Array;
  /** The square covariance matrix of `values`; zeros for a defined model. */
  readonly covariance: Float64Array;
  /** How many were estimated. */
  readonly df: number;
  /** Directions of `values` that the data cannot see. A linear function is estimable only if orthogonal to all. */
  readonly aliases: readonly Float64Array[];
  /** Empty, or the way that diverging coefficients were heading, then directions that span all the ways they are free to go. */
  readonly diverging: readonly Float64Array[];
  /** Absent from a defined model, and from one that release 0.1.0 saved. */
  readonly scaled?: Scaled;
  /** Likewise. For each coefficient, the two values of its column past which a row is far outside the fitted range. */
  readonly reach?: Float64Array;
  /** Absent where every test is by the normal distribution. */
  readonly adjustment?: Adjustment;
}

/** How well the covariance matrix is itself known. `assembly/inference/` has the mathematics. */
export interface Adjustment {
  /** Square over the scaled coefficients. A gradient g has 2 (g' reference g)^2 / sum (g' spread g)^2 degrees of freedom. */
  readonly reference: Float64Array;
  readonly spreads: readonly Float64Array[];
  /** What restricted variances add to `reference`, away from any boundary. */
  readonly increase: Float64Array;
  /** These four are laid out like `values`. This has the restricted variances, shapes and dispersion in place of the fitted. */
  readonly restricted: Float64Array;
  /** A restricted variance plus its noise varies as chi-squared on its `df`. */
  readonly noise: Float64Array;
  readonly df: Float64Array;
  /** How many independent units the parameter in effect rests on: its `df`, and those that the coefficients take. */
  readonly units: Float64Array;
  /** `restricted` as `Scaled.values` has it. */
  readonly scaledRestricted: Float64Array;
}

/** The parameters, in the same layout, on the well-scaled columns that the engine fitted. See `scaled.ts`. */
export interface Scaled {
  /** Square over the n coefficients: the user's jth is the sum over k of `basis[j * n + k]` times the scaled kth. */
  readonly basis: Float64Array;
  /** For each random term T, by columns, which is upper triangular in some order of them. The user's effects are T times the scaled ones. */
  readonly terms: readonly Float64Array[];
  readonly values: Float64Array;
  readonly covariance: Float64Array;
}

/** The fitted effects of one random term, level by level. */
export interface GroupEffects {
  readonly labels: readonly string[];
  /** `modes[level * q + effect]` for a term of q effects. */
  readonly modes: Float64Array;
  /** Each level's q by q conditional covariance matrix, in turn. */
  readonly covariances: Float64Array;
  /** The same of the scaled effects, where those differ from the user's. */
  readonly scaledCovariances?: Float64Array;
  /** In a model saved without its rows: for each level, the mean predictor of its rows in each part. */
  readonly anchors?: Float64Array;
  /** There too: what to add to the scaled modes for the posterior means that the rows gave. */
  readonly lifts?: Float64Array;
}

/** A fitted or defined model: plain data, never changed once made. */
export interface Model {
  readonly formula: string;
  readonly family: Family;
  /** Absent where it is the family's usual one: the log, or with trials the logit. */
  readonly link?: Link;
  readonly zeroInflation?: string;
  readonly coefficients: readonly Estimate[];
  /** On the logit of the probability of the zero component. */
  readonly zeroCoefficients?: readonly Estimate[];
  readonly smooths: readonly Smooth[];
  readonly varianceComponents: readonly VarianceComponent[];
  /** As glmmTMB's `sigma`; `summary` gives the variance that it implies. */
  readonly dispersion?: number;
  /** In its place under a formula: on the log of the dispersion. */
  readonly dispersionCoefficients?: readonly Estimate[];
  /** Marginal, with every constant. NaN for a defined model, as are `aic` and `bic`. */
  readonly logLik: number;
  readonly aic: number;
  readonly bic: number;
  /** How many parameters were estimated: what `aic` and `bic` count. */
  readonly nParameters: number;
  /** 0 for a defined model. */
  readonly nObs: number;
  readonly omitted: Omitted;
  readonly converged: boolean;
  readonly singular: boolean;
  /** What was asked for. `integration` says what was used. */
  readonly quadrature: Quadrature;
  readonly integration: Integration;
  readonly inference: Inference;
  /** Set by `robust`: the clusters behind its errors. With no `cluster` they are single rows. */
  readonly robust?: { readonly cluster?: string; readonly clusters: number };
  readonly warnings: readonly Warning[];

  readonly spec: DesignSpec;
  readonly parameters: Parameters;
  /** A hash of the fitted rows' positions, responses and weights; empty for a defined model. */
  readonly fingerprint: string;
  /** One per variance component. Absent from a defined model, and from one saved without them. */
  readonly effects?: readonly GroupEffects[];
  /** The columns that the fit used. Absent from a defined model, and from one saved without them. */
  readonly frame?: Frame;
}
