// What lets a model that is saved without its rows give the posterior means that it gave with them.
import type { Design, RandomTerm } from "../core/design.ts";
import { rowMovement } from "../core/estimable.ts";
import type { GroupEffects, Model } from "../core/model.ts";
import { designLayout } from "../core/parameters.ts";
import { scaleTerms } from "../core/scaled.ts";
import { fittedDesign } from "../fit/rows.ts";
import { forecast } from "./forecast.ts";
import { atRows, leadingRows, posteriorOnly } from "./levels.ts";
import { holdEffects, matchLevels, readScope, resolveEffects } from "./scope.ts";

/** The rows of a level that are compared, for each of its effects. */
const ROWS_AN_EFFECT = 4;
/** Of coordinate descent. Slopes have a ridge of one row's worth, so that a few rows cannot tilt a level far. */
const SWEEPS = 20;

/** By part, each row's predictor. */
function predictorsOf({ parameters }: Model, design: Design): Float64Array[] {
  const layout = designLayout(design);
  return design.parts.map((part) => {
    const [fixed] = rowMovement(part, layout[part.name], design.rows)(parameters.values);
    return fixed.map((value, i) => value + (part.offset?.[i] ?? 0));
  });
}

/** For each level, the mean of each of the columns. */
function levelMeans({ codes, levels }: RandomTerm, columns: readonly Float64Array[]): Float64Array {
  const sizes = new Float64Array(levels.length);
  const means = new Float64Array(levels.length * columns.length);
  for (const code of codes) sizes[code]++;
  columns.forEach((column, k) => {
    for (let i = 0; i < codes.length; i++) means[codes[i] * columns.length + k] += column[i] / sizes[codes[i]];
  });
  return means.map((mean) => (Number.isFinite(mean) ? mean : 0));
}

/** The least-squares coefficients of `gaps` on the term's columns, level by level. It leaves the residuals. */
function regress({ codes, levels, columns }: RandomTerm, gaps: Float64Array): Float64Array {
  const q = columns.length;
  const found = new Float64Array(levels.length * q);
  for (let sweep = 0; sweep < (q > 1 ? SWEEPS : 1); sweep++) {
    columns.forEach((z, a) => {
      const ridge = Number(q > 1 && z !== null);
      const sums = Float64Array.from(levels, (_, level) => -ridge * found[level * q + a]);
      const squares = new Float64Array(levels.length).fill(ridge);
      codes.forEach((code, i) => {
        sums[code] += (z?.[i] ?? 1) * gaps[i];
        squares[code] += (z?.[i] ?? 1) ** 2;
      });
      const steps = sums.map((sum, level) => sum / (squares[level] || 1));
      steps.forEach((step, level) => (found[level * q + a] += step));
      codes.forEach((code, i) => (gaps[i] -= steps[code] * (z?.[i] ?? 1)));
    });
  }
  return found;
}

/** Values by level of a design's term, in the order of the fitted labels. */
function byLabel({ levels }: RandomTerm, { labels }: GroupEffects, values: Float64Array): Float64Array {
  const width = values.length / levels.length;
  const places = matchLevels(labels, levels);
  return values.map((_, k) => values[places[Math.floor(k / width)] * width + (k % width)]);
}

/**
 * A fitted model's effects with their `anchors` and `lifts`. The terms are taken from the fewest levels to the most, and each
 * one's lifts close the gap that is left when it joins those before it.
 */
export function calibratedEffects(model: Model): GroupEffects[] {
  const design = fittedDesign(model, "Saving");
  const scaled = scaleTerms(model, design);
  const fixed = predictorsOf(model, design);
  const atModes = predictorsOf(
    model,
    holdEffects(scaled, resolveEffects(model, readScope(model, { scope: "conditional" }), scaled)),
  );
  const effects = model.effects!.map((own, t): GroupEffects => ({
    ...own,
    anchors: byLabel(design.random[t], own, levelMeans(design.random[t], atModes)),
  }));
  const chosen = design.random.map(({ part }) => part !== "count");
  const order = [...chosen.keys()]
    .filter((t) => !chosen[t])
    .sort((a, b) => effects[a].labels.length - effects[b].labels.length);
  for (const t of order) {
    const { codes, levels, columns } = design.random[t];
    const rows = leadingRows(codes, levels.length, ROWS_AN_EFFECT * columns.length);
    const own = atRows(
      design,
      rows,
      fixed.map((values) => Float64Array.from(rows, (row) => values[row])),
    );
    chosen[t] = true;
    const [[exact], [rough, slope]] = [model, { ...model, effects, frame: undefined }].map(
      (each) =>
        forecast(each, posteriorOnly(chosen), own, {}, (engine) => ({
          columns: engine.gradient(model.parameters.values.length).map((column) => column.slice()),
        })).columns,
    );
    const gaps = exact
      .map((mean, i) => (Math.log(mean / rough[i]) * rough[i]) / slope[i])
      .map((gap) => (Math.abs(gap) < 1 ? gap : 0));
    effects[t] = {
      ...effects[t],
      lifts: byLabel(design.random[t], effects[t], regress(scaleTerms(model, own).random[t], gaps)),
    };
  }
  return effects;
}
