// What each link is. No other file asks for one by name.

export type RatioName = "Rate ratio" | "Odds ratio";

export interface LinkTraits {
  /** Its `LinkKind` in `assembly/families/index.ts`. */
  readonly engine: number;
  /** Whether it is a link of a probability, and so for the families with trials. */
  readonly trials: boolean;
  /** The scale of the coefficients. */
  readonly scale: string;
  /** What exp(coefficient) is called, and what it multiplies. Absent where it is no ratio. */
  readonly ratio?: { readonly name: RatioName; readonly quantity: string };
}

const TABLE = {
  log: { engine: 0, trials: false, scale: "log", ratio: { name: "Rate ratio", quantity: "mean count" } },
  logit: { engine: 0, trials: true, scale: "log odds", ratio: { name: "Odds ratio", quantity: "odds of success" } },
  probit: { engine: 1 << 9, trials: true, scale: "probit" },
  cloglog: {
    engine: 2 << 9,
    trials: true,
    scale: "complementary log-log",
    ratio: { name: "Rate ratio", quantity: "event rate behind a success" },
  },
} satisfies Record<string, LinkTraits>;

export type Link = keyof typeof TABLE;

export const LINKS = Object.keys(TABLE) as Link[];

export function linkTraits(link: Link): LinkTraits {
  return TABLE[link];
}

/** The link that a family has unless it is given another. */
export function usualLink(trials: boolean): Link {
  return trials ? "logit" : "log";
}

/** The link on which ratios of means are taken: the model's own, or where that gives none, the logit. */
export function ratioLink(link: Link): Link {
  return linkTraits(link).ratio ? link : usualLink(true);
}
