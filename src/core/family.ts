// What each family and link is. No other file asks for one by name.

/** The `FamilyKind` of `assembly/families/index.ts`, and the flag that truncates one. */
const ENGINE = { poisson: 0, nbinom2: 1, nbinom1: 2, binomial: 3 };
const TRUNCATED = 1 << 8;

/** A dispersion at 0 or at infinity, where the family becomes a simpler distribution. */
export interface DispersionLimit {
  readonly at: number;
  /** That distribution in words, and as a family if it is one. */
  readonly name: string;
  readonly family?: string;
}

export interface FamilyTraits {
  readonly engine: number;
  /** Its name in a sentence, without the truncation. */
  readonly title: string;
  /** Set where a count is the successes among known trials. */
  readonly trials?: true;
  /** Set where there are no zeros: the family that has them. */
  readonly untruncated?: string;
  /** Set where there is a dispersion. */
  readonly dispersion?: {
    readonly variance: string;
    /** Whether the counts spread more as it grows. */
    readonly widens: boolean;
    /** The limits of least and of most spread, where those are distributions. */
    readonly tight?: DispersionLimit;
    readonly loose?: DispersionLimit;
    /** The family that a dispersion of 1 gives. */
    readonly atOne?: string;
  };
  /** The families to try when the counts spread more than this one allows, and less. */
  readonly wider: readonly string[];
  readonly narrower: readonly string[];
}

const NEGATIVE_BINOMIAL = "negative binomial";
const QUADRATIC = { variance: "mean + mean^2 / dispersion", widens: false };
const LINEAR = { variance: "mean (1 + dispersion)", widens: true };

const TABLE = {
  poisson: { engine: ENGINE.poisson, title: "Poisson", wider: ["nbinom2", "nbinom1"], narrower: [] },
  nbinom2: {
    engine: ENGINE.nbinom2,
    title: NEGATIVE_BINOMIAL,
    dispersion: { ...QUADRATIC, tight: { at: Infinity, name: "Poisson", family: "poisson" } },
    wider: ["nbinom1"],
    narrower: [],
  },
  nbinom1: {
    engine: ENGINE.nbinom1,
    title: NEGATIVE_BINOMIAL,
    dispersion: { ...LINEAR, tight: { at: 0, name: "Poisson", family: "poisson" } },
    wider: ["nbinom2"],
    narrower: [],
  },
  binomial: { engine: ENGINE.binomial, title: "binomial", trials: true, wider: [], narrower: [] },
  truncatedPoisson: {
    engine: ENGINE.poisson | TRUNCATED,
    title: "Poisson",
    untruncated: "poisson",
    wider: ["truncatedNbinom2"],
    narrower: [],
  },
  truncatedNbinom2: {
    engine: ENGINE.nbinom2 | TRUNCATED,
    title: NEGATIVE_BINOMIAL,
    untruncated: "nbinom2",
    dispersion: {
      ...QUADRATIC,
      tight: { at: Infinity, name: "Poisson", family: "truncatedPoisson" },
      loose: { at: 0, name: "logarithmic series" },
    },
    wider: [],
    narrower: [],
  },
} satisfies Record<string, FamilyTraits>;

export type Family = keyof typeof TABLE;

export const FAMILIES = Object.keys(TABLE) as Family[];

export function traitsOf(family: Family): FamilyTraits {
  return TABLE[family];
}

export function hasDispersion(family: Family): boolean {
  return traitsOf(family).dispersion !== undefined;
}

export function hasTrials(family: Family): boolean {
  return traitsOf(family).trials === true;
}

export function isTruncated(family: Family): boolean {
  return traitsOf(family).untruncated !== undefined;
}
