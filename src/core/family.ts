// What each family is. No other file asks for one by name.
import { linkTraits, usualLink } from "./link.ts";
import type { Link } from "./link.ts";

/** The `FamilyKind` of `assembly/families/index.ts`, and the flag that truncates one. */
const ENGINE = { poisson: 0, nbinom2: 1, nbinom1: 2, binomial: 3, comPoisson: 4, genPoisson: 5, betaBinomial: 6 };
const TRUNCATED = 1 << 8;

/** A dispersion at 0 or at infinity, where the family becomes a simpler distribution. */
export interface DispersionLimit {
  /** What the data must be like to reach it, as a clause after "the". */
  readonly cause: string;
  /** That distribution in words, and as a family if it is one. */
  readonly name: string;
  readonly family?: string;
  /** Set where the predictor of the count part goes to minus infinity with it. */
  readonly drifts?: true;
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
    /** Set where the probabilities add up to 1 only at some dispersions and means. */
    isProper?(dispersion: number, mean: number): boolean;
  };
  /** The families to try when the counts spread more than this one allows, and less. */
  readonly wider: readonly string[];
  readonly narrower: readonly string[];
}

const NEGATIVE_BINOMIAL = "negative binomial";
const QUADRATIC = { variance: "mean + mean^2 / dispersion", widens: false };
const LINEAR = { variance: "mean (1 + dispersion)", widens: true };
const POISSON = { cause: "counts vary no more than Poisson counts do", name: "Poisson", family: "poisson" };
const TRUNCATED_POISSON = { ...POISSON, family: "truncatedPoisson" };

const TABLE = {
  poisson: { engine: ENGINE.poisson, title: "Poisson", wider: ["nbinom2", "nbinom1"], narrower: ["comPoisson"] },
  nbinom2: {
    engine: ENGINE.nbinom2,
    title: NEGATIVE_BINOMIAL,
    dispersion: { ...QUADRATIC, tight: POISSON },
    wider: ["nbinom1", "genPoisson"],
    narrower: ["comPoisson"],
  },
  nbinom1: {
    engine: ENGINE.nbinom1,
    title: NEGATIVE_BINOMIAL,
    dispersion: { ...LINEAR, tight: POISSON },
    wider: ["nbinom2", "genPoisson"],
    narrower: ["comPoisson"],
  },
  comPoisson: {
    engine: ENGINE.comPoisson,
    title: "Conway-Maxwell-Poisson",
    dispersion: {
      variance: "about mean * dispersion",
      widens: true,
      atOne: "poisson",
      tight: { cause: "counts vary as little as the family allows", name: "lower" },
      loose: { cause: "counts vary as much as the family allows, or more", name: "geometric" },
    },
    wider: ["nbinom2", "genPoisson"],
    narrower: [],
  },
  genPoisson: {
    engine: ENGINE.genPoisson,
    title: "generalised Poisson",
    dispersion: {
      variance: "mean * dispersion",
      widens: true,
      atOne: "poisson",
      // Consul and Shoukri (1985): the total is then within 0.5% of 1.
      isProper: (dispersion, mean) => dispersion >= 1 / 4 && mean >= 4 * (1 - Math.sqrt(dispersion)),
    },
    wider: ["nbinom2"],
    narrower: ["comPoisson"],
  },
  binomial: { engine: ENGINE.binomial, title: "binomial", trials: true, wider: ["betaBinomial"], narrower: [] },
  betaBinomial: {
    engine: ENGINE.betaBinomial,
    title: "beta-binomial",
    trials: true,
    dispersion: {
      variance: "trials p (1 - p) (trials + dispersion) / (1 + dispersion)",
      widens: false,
      tight: { cause: "counts vary no more than binomial counts do", name: "binomial", family: "binomial" },
      loose: { cause: "trials of a row always succeed or fail together", name: "all-or-none" },
    },
    wider: [],
    narrower: [],
  },
  truncatedPoisson: {
    engine: ENGINE.poisson | TRUNCATED,
    title: "Poisson",
    untruncated: "poisson",
    wider: ["truncatedNbinom2", "truncatedNbinom1"],
    narrower: [],
  },
  truncatedNbinom2: {
    engine: ENGINE.nbinom2 | TRUNCATED,
    title: NEGATIVE_BINOMIAL,
    untruncated: "nbinom2",
    dispersion: {
      ...QUADRATIC,
      tight: TRUNCATED_POISSON,
      loose: { cause: "counts vary as much as the family allows, or more", name: "logarithmic-series", drifts: true },
    },
    wider: ["truncatedNbinom1"],
    narrower: [],
  },
  truncatedNbinom1: {
    engine: ENGINE.nbinom1 | TRUNCATED,
    title: NEGATIVE_BINOMIAL,
    untruncated: "nbinom1",
    dispersion: { ...LINEAR, tight: TRUNCATED_POISSON },
    wider: ["truncatedNbinom2"],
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

export function linkOf({ family, link }: { family: Family; link?: Link }): Link {
  return link ?? usualLink(hasTrials(family));
}

/** As `createFamily` in the engine takes it. */
export function familyCode(model: { family: Family; link?: Link }): number {
  return traitsOf(model.family).engine | linkTraits(linkOf(model)).engine;
}
