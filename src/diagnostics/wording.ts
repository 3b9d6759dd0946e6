// What each check is called, and what it may mean.
import { traitsOf } from "../core/family.ts";
import type { Model } from "../core/model.ts";
import { quote } from "../core/text.ts";
import type { PlannedCheck } from "./plan.ts";
import { asHurdle, otherFamilies, withCurve, withDispersionOn, withTerm, withZeroPart } from "./remedies.ts";
import type { Check, Remedy } from "./types.ts";

interface Wording extends Pick<Check, "name" | "label" | "statistic"> {
  /** What is found when the statistic is high, and when it is low. */
  readonly above: string;
  readonly below?: string;
  readonly remedies?: { readonly above?: Remedy[]; readonly below?: Remedy[] };
}

const ALTERNATING =
  "Successive residuals alternate. A cycle may be missing, or counts may spill into the next window: try a term for the cycle, or longer windows.";
const PATTERN = "Mean squared score of the residuals' totals in bins";

/** The families that spread more or less than the model's, in words; `otherwise` if there is none. */
function familyAdvice({ family }: Model, direction: "wider" | "narrower", otherwise: string): string {
  const families = traitsOf(family)[direction];
  return families.length > 0 ? `family ${families.map(quote).join(" or ")}` : otherwise;
}

/** What to do about correlation in time. Robust intervals help only where there are many independent series. */
function timeAdvice({ subject, modelled, addition }: PlannedCheck, model: Model): Pick<Wording, "above" | "remedies"> {
  const bar = subject === undefined ? "" : ` | ${subject}`;
  const term = addition ?? `ar1(time${bar}), with a column that numbers the steps, or ou(time${bar}) for uneven times`;
  const advice = modelled
    ? `The model's own series does not take all of it: try terms for a trend or a season${subject === undefined ? "" : ", or a random intercept or slope"}.`
    : `Add ${term}. A term for a trend or a season may help too.`;
  return {
    above: `Residuals close in time are alike, so intervals may be too narrow. ${advice}`,
    remedies: { above: withTerm(model, addition) },
  };
}

export function wordingOf(check: PlannedCheck, model: Model): Wording {
  const { kind, subject, modelled, addition } = check;
  const widening = otherFamilies(model, "wider");
  const name = quote(subject);
  const wider = familyAdvice(model, "wider", "a random intercept for each row");
  const labelled = (words: string, link: string): string =>
    subject === undefined ? words : `${words} ${link} ${subject}`;
  switch (kind) {
    case "dispersion":
      return {
        name: kind,
        label: "Dispersion",
        statistic: "Weighted mean square of the Pearson residuals, per degree of freedom",
        above: `The counts vary more than the model allows (overdispersion), so its intervals may be too narrow. The cause may be an omitted predictor, a missing random term, dependence or a wider distribution: look at the other checks, and try ${wider}.`,
        below: `The counts vary less than the model expects (underdispersion). They may be bounded, regular or repeated, or the model overfitted: counts out of known trials need family "binomial"; otherwise try ${familyAdvice(model, "narrower", "fewer terms")}.`,
        remedies: { above: widening, below: otherFamilies(model, "narrower") },
      };
    case "zeros":
      return {
        name: kind,
        label: "Zeros",
        statistic: "Number of zeros",
        above: `There are more zeros than the model expects. Extra spread alone can do that, as can rows where no count was possible: try ${wider}, and ${model.zeroInflation ? "more terms in " : ""}zeroInflation.`,
        below:
          "There are fewer zeros than the model expects. If zeros could not be recorded, try a truncated family; if they arise apart from other counts, give that family a zeroInflation, which makes a hurdle model.",
        remedies: { above: [...widening, ...withZeroPart(model)], below: asHurdle(model) },
      };
    case "upperTail":
      return {
        name: kind,
        label: "Upper tail",
        statistic: "Sum of the squares by which quantile residuals exceed 2",
        above: `Some counts are larger than the model makes plausible. They may be errors or a heavier tail: look at the rows with the largest quantile residuals, and try ${wider}.`,
        remedies: { above: widening },
      };
    case "fittedMean":
      return {
        name: kind,
        label: "Pattern against the fitted mean",
        statistic: PATTERN,
        above:
          "The residuals rise or fall with the fitted mean. An interaction, a curve or an offset may be missing, or the family wrong: plot them against it, and try such a term.",
      };
    case "means":
      return {
        name: "covariate",
        label: labelled("Pattern", "against"),
        statistic: PATTERN,
        above: `The residuals show a pattern against ${name}, so its effect may have another shape: plot them against it, and try a freer term for it, such as ns() or factor().`,
        remedies: { above: withCurve(model, subject!) },
      };
    case "spreads":
      return {
        name: "covariate",
        label: labelled("Spread", "by"),
        statistic: "Mean squared score of the residuals' spread at each level",
        above: `The residuals spread more at some levels of ${name} than at others. The dispersion may depend on it, or an interaction or a random slope for it may be missing: try the option dispersion: ${quote(`~ ${subject}`)}, in a family that has one, or such a term.`,
        remedies: { above: withDispersionOn(model, subject!) },
      };
    case "serial":
      return {
        name: "serialCorrelation",
        label: labelled("Serial correlation", "within"),
        statistic: "Correlation of each weighted Pearson residual with the one before",
        ...timeAdvice(check, model),
        below: ALTERNATING,
      };
    case "time":
      return {
        name: "timeCorrelation",
        label: labelled("Correlation over time", "within"),
        statistic: "Correlation of the residuals at each time with those before, weighted by nearness",
        ...timeAdvice(check, model),
        below: ALTERNATING,
      };
    case "space":
      return {
        name: "spatialCorrelation",
        label: labelled("Spatial correlation", "of"),
        statistic: "Moran's I of the residuals of neighbours",
        above: `Neighbours' residuals are alike, so intervals may be too narrow. ${modelled ? "The model's own spatial term does not take all of it: try a predictor that varies over the map" : `Add ${addition ?? "matern(x, y)"}, or a predictor that varies over the map`}.`,
        below:
          "Neighbours' residuals differ more than the model expects. Each place may have an effect of its own: try a random intercept for it.",
        remedies: { above: withTerm(model, addition) },
      };
    case "shape":
      return {
        name: "randomEffects",
        label: labelled("Random effects", "of"),
        statistic: "Mean squared score of the fitted effects' skewness and kurtosis",
        above: `The effects of ${name} do not look normal. A few levels may be outliers, or a predictor that sets some apart may be missing: look at the fitted effects and their influence, and try adding it.`,
      };
  }
}

export function adviceOf(
  { above, below = above, remedies }: Wording,
  { observed, expected, pValue, flagged }: Pick<Check, "observed" | "expected" | "pValue" | "flagged">,
): Pick<Check, "message" | "remedies"> {
  if (pValue > 0.05) {
    return {
      message: "The data are in line with counts simulated from the fit. Nothing here calls for a change.",
      remedies: [],
    };
  }
  const isLow = observed <= expected && below !== above;
  const finding = isLow ? below : above;
  const doubted = `Among this many checks, this may be chance. If not, ${finding[0].toLowerCase()}${finding.slice(1)}`;
  return { message: flagged ? finding : doubted, remedies: remedies?.[isLow ? "below" : "above"] ?? [] };
}
