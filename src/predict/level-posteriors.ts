// The posterior of each level's own effect.
import type { Design } from "../core/design.ts";
import { CountmixError } from "../core/errors.ts";
import type { Model } from "../core/model.ts";
import { groupsOf } from "../core/nesting.ts";
import { quote, suggest } from "../core/text.ts";
import { fittedDesign } from "../fit/rows.ts";
import type { EngineForecast } from "../wasm/predict.ts";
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
  /** Joint draws of the effects: for each of some replicates in turn, one a level. They depend on the seed and the replicate alone. */
  readonly draw: (seed: number, first: number, count: number) => Float64Array;
}

/** `level` is that of the quantiles. A term with several sites in each level, such as `ar1(visit | g)`, is no part of it. */
export function levelPosteriors(model: Model, group: string, level: number, threshold: number): LevelPosteriors {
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
  const read = <T>(what: (engine: EngineForecast) => T): T =>
    forecast(model, posteriorOnly(chosen), intercepts, {}, (engine) => ({ found: what(engine) })).found;
  const [ratio, low, high, exceedance, widening, centre] = read((engine) =>
    engine.effects((1 - level) / 2, Math.log(threshold)).map((column) => column.slice()),
  );
  const widen = (effect: number, k: number): number => centre[k] + widening[k] * (effect - centre[k]);
  return {
    levels,
    ratio,
    low: low.map(Math.exp),
    high: high.map(Math.exp),
    exceedance,
    draw: (seed, first, count) =>
      read((engine) => engine.drawEffects(seed, first, count).map((effect, k) => widen(effect, k % levels.length))),
  };
}
