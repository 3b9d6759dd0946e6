// The posterior of each level's own effect.
import type { Design } from "../core/design.ts";
import { CountmixError } from "../core/errors.ts";
import type { Model } from "../core/model.ts";
import { groupsOf } from "../core/nesting.ts";
import { quote, suggest } from "../core/text.ts";
import { fittedDesign } from "../fit/rows.ts";
import type { Draws } from "../wasm/predict.ts";
import { forecast } from "./forecast.ts";
import { atRows, leadingRows, posteriorOnly } from "./levels.ts";

/** By level, of the sum of a group's intercepts in the count part. All but `ratio` allow for the parameters. */
export interface LevelPosteriors {
  readonly levels: readonly string[];
  /** The mean of exp(effect), its quantiles, and the probability that it exceeds the threshold. */
  readonly ratio: Float64Array;
  readonly low: Float64Array;
  readonly high: Float64Array;
  readonly exceedance: Float64Array;
  /** With draws: the least number of levels below each, and then above each, that the interval of its rank allows. */
  readonly beyond: Float64Array;
}

/** `level` is that of the quantiles. A term with several sites in each level, such as `ar1(visit | g)`, is no part of it. */
export function levelPosteriors(
  model: Model,
  group: string,
  level: number,
  threshold: number,
  draws?: Draws,
): LevelPosteriors {
  const design = fittedDesign(model, "The posterior of each level");
  const candidates = design.random.map(
    ({ part, sites, columns }) =>
      part === "count" && columns.includes(null) && !(sites?.groups && sites.coordinates.length > 0),
  );
  const chosen = design.random.map((term, t) => candidates[t] && term.group === group);
  if (!chosen.includes(true)) {
    const groups = design.random.flatMap((term, t) => (candidates[t] ? term.group : []));
    const message = `The model has no random intercept for ${quote(group)}. ${suggest(group, groups)}`;
    throw new CountmixError("invalid-option", message, { option: "group" });
  }
  const { codes, levels } = groupsOf(design.random[chosen.indexOf(true)]);
  const rows = leadingRows(codes, levels.length, 1).sort((a, b) => codes[a] - codes[b]);
  const zeros = new Float64Array(rows.length);
  const own = atRows(
    design,
    rows,
    design.parts.map(({ name }) => (name === "zero" ? zeros.map(() => -Infinity) : zeros)),
  );
  // A Poisson mean with no predictor is exp(effect).
  const intercepts: Design = {
    ...own,
    family: "poisson",
    link: undefined,
    random: own.random.map((term) => ({ ...term, columns: term.columns.map((column) => column && zeros) })),
  };
  const [ratio, low, high, exceedance, beyond] = forecast(model, posteriorOnly(chosen), intercepts, {}, (engine) => ({
    columns: engine.ranking((1 - level) / 2, Math.log(threshold), draws),
  })).columns;
  return { levels, ratio, low: low.map(Math.exp), high: high.map(Math.exp), exceedance, beyond };
}
