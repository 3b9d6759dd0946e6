// Checks that the parts of a loaded model fit one another, so that no size from a file reaches the engine unchecked.
import { PIVOTS } from "../core/adjustment.ts";
import type { VariableState } from "../core/design.ts";
import { CountmixError } from "../core/errors.ts";
import { hasDispersion } from "../core/family.ts";
import type { Frame } from "../core/frame.ts";
import { MAX_NODES } from "../core/limits.ts";
import type { Model } from "../core/model.ts";
import { parameterLayout } from "../core/parameters.ts";
import { partOf } from "../core/parts.ts";
import { quote } from "../core/text.ts";
import { codeModel } from "../design/coding.ts";
import { learnedCuts, scalesOf, usedColumns } from "../design/columns.ts";
import { breaksKey } from "../design/cut.ts";
import { readDistribution } from "../design/distribution.ts";
import { predictorVariables, formulasOf } from "../design/formulas.ts";
import type { Variable } from "../formula/expression.ts";
import { damaged } from "./schema.ts";

function ensure(holds: boolean, problem: string): void {
  if (!holds) throw damaged(problem);
}

function same(a: unknown, b: unknown): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}

function suits({ basis, expression }: Variable, state: VariableState | undefined): boolean {
  if (basis?.kind === "ns") {
    if (state?.kind !== "ns" || state.knots.length !== basis.df - 1 || state.boundary.length !== 2) return false;
    const [low, high] = state.boundary;
    return low < high && state.knots.every((knot, k) => knot > low && knot < high && !(knot < state.knots[k - 1]));
  }
  if (basis?.kind === "smooth") {
    if (state?.kind !== "smooth" || state.knots.length !== basis.knots) return false;
    return state.means.length === 2 * basis.knots && state.knots.every((knot, k) => !(knot <= state.knots[k - 1]));
  }
  if (basis?.raw) return state?.kind === "numeric";
  if (basis)
    return state?.kind === "poly" && state.alpha.length === basis.degree && state.norm.length === basis.degree + 2;
  if (state?.kind === "factor") return state.levels.length >= 2;
  return expression.kind !== "factor" && (state?.kind === "numeric" || state?.kind === "scale");
}

function checkNames(model: Model): void {
  const { spec } = model;
  const described = (["formula", "family", "link", "zeroInflation"] as const).every((key) => model[key] === spec[key]);
  ensure(described, "its spec describes another model");
  readDistribution(spec);
  const formulas = formulasOf(spec);
  const states = new Map(spec.variables);
  for (const variable of predictorVariables(formulas)) {
    ensure(suits(variable, states.get(variable.text)), `the state of ${quote(variable.text)} is wrong`);
  }
  for (const cut of learnedCuts(formulas))
    ensure(states.get(breaksKey(cut))?.kind === "cut", `${quote(cut.text)} has no breaks`);
  for (const { text } of scalesOf(formulas)) ensure(states.get(text)?.kind === "scale", `${quote(text)} has no state`);
  const coding = codeModel(formulas, states);
  const terms = [model.coefficients, model.zeroCoefficients, model.dispersionCoefficients].map((estimates) =>
    estimates?.map(({ term }) => term),
  );
  ensure(
    same(terms, [
      coding.parts[0].names,
      partOf(coding, "zero")?.names,
      typeof spec.dispersion === "string" ? partOf(coding, "dispersion")!.names : undefined,
    ]),
    "its coefficients are not those of its formula",
  );
  const curves = coding.parts.flatMap(({ name, smooths }) =>
    smooths.flatMap((smooth) => smooth.curves.map((term) => [name, term, smooth.variables[0].width])),
  );
  const smooths = model.smooths.map(({ part, term, basisSize }) => [part, term, basisSize]);
  ensure(same(smooths, curves), "its smooths are not those of its formula");
  const found = model.varianceComponents.map(({ part, structure, group, terms: effects }) => [
    part,
    structure,
    group,
    effects,
  ]);
  const expected = formulas.random.map(({ part, structure, group }, k) => [
    part,
    structure,
    group,
    coding.random[k].names,
  ]);
  ensure(same(found, expected), "its variance components are not those of its formula");
}

function checkSizes(model: Model): void {
  const { varianceComponents, parameters, effects, quadrature } = model;
  for (const { group, terms, sd, correlation } of varianceComponents) {
    const sized = [sd, correlation, ...correlation].every(({ length }) => length === terms.length);
    ensure(sized, `the variance component of ${quote(group)} has the wrong size`);
  }
  const single = hasDispersion(model.family) && !model.dispersionCoefficients;
  ensure(single === (model.dispersion !== undefined), "its dispersion does not suit its family");
  ensure(
    typeof quadrature === "string" || (quadrature >= 1 && quadrature <= MAX_NODES),
    "its quadrature is out of range",
  );
  const { size, coefficients } = parameterLayout(model);
  const { values, covariance, aliases, diverging, df, scaled, adjustment } = parameters;
  const vectors = [values, scaled?.values ?? values, ...aliases, ...diverging].every(({ length }) => length === size);
  const squares = [covariance, scaled?.covariance ?? covariance].every(({ length }) => length === size * size);
  ensure(vectors && squares && aliases.length <= size && df <= size, "its parameters have the wrong size");
  const bases = scaled && [scaled.basis, ...scaled.terms].map(({ length }) => Math.sqrt(length));
  const widths = [coefficients, ...varianceComponents.map(({ terms }) => terms.length)];
  ensure(same(bases ?? widths, widths), "its basis has the wrong size");
  if (adjustment) {
    const matrices = [adjustment.reference, adjustment.increase, ...adjustment.spreads].every(
      ({ length }) => length === coefficients ** 2,
    );
    ensure(
      matrices && [...PIVOTS, "scaledRestricted" as const].every((key) => adjustment[key].length === size),
      "its adjustment has the wrong size",
    );
  }
  if (effects === undefined) return;
  ensure(effects.length === varianceComponents.length, "it has effects for other random terms");
  effects.forEach(({ labels, modes, covariances, scaledCovariances = covariances, anchors, lifts = modes }, k) => {
    const { group, terms, sites } = varianceComponents[k];
    const levels = sites ?? varianceComponents[k].levels;
    const sized =
      labels.length === levels &&
      [modes, lifts].every(({ length }) => length === levels * terms.length) &&
      (!anchors || anchors.length === levels * formulasOf(model.spec).parts.length);
    ensure(
      sized && [covariances, scaledCovariances].every(({ length }) => length === modes.length * terms.length),
      `the effects of ${quote(group)} have the wrong size`,
    );
  });
}

function checkFrame(model: Model, { rows, columns }: Frame): void {
  ensure(rows === model.nObs + model.omitted.rows, "its data has the wrong number of rows");
  for (const name of usedColumns(model.spec)) ensure(columns.has(name), `its data lacks the column ${quote(name)}`);
  for (const [name, column] of columns) {
    const intact =
      column.kind === "numeric"
        ? column.values.length === rows
        : column.codes.length === rows && column.codes.every((code) => code < column.levels.length);
    ensure(intact, `the column ${quote(name)} of its data is broken`);
  }
}

export function checkConsistency(model: Model): void {
  try {
    checkNames(model);
  } catch (error) {
    if (!(error instanceof CountmixError) || error.code === "invalid-model") throw error;
    throw damaged(`its formula is refused (${error.message.split("\n")[0]})`);
  }
  checkSizes(model);
  if (model.frame) checkFrame(model, model.frame);
}
