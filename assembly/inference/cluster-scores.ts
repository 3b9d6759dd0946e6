// What one cluster of rows contributes to the derivatives of the log-likelihood.
import { Indices, Vector } from "../core/vector";
import { Block, Problem } from "../design/problem";
import { Fit } from "../fit/fit";
import { chooseLikelihood } from "../likelihood/choose";
import { Likelihood } from "../likelihood/likelihood";
import { mirror } from "../linalg/eigen";
import { addScaled } from "../linalg/level1";
import { Column, Input } from "../model/input";
import { meanCoefficients } from "./working";

/** A forward difference over this much of a predictor leaves about 1e-5 of the information. */
const STEP = 1e-5;

/** The input with the engine's columns in place of the user's, so that a raw problem on it has the fit's parameters. */
export function scaledInput(problem: Problem): Input {
  const source = problem.input;
  const input = source.observations();
  for (let p = 0; p < source.parts.length; p++)
    addColumns(problem, problem.blocks[p], input.addPart(source.parts[p].part, source.parts[p].offset).columns);
  for (let t = 0; t < source.terms.length; t++) {
    const own = source.terms[t];
    const component = problem.components[t];
    const term = own.blank(own.codes, own.levels);
    for (let a = 0; a < component.size; a++) {
      const factor = component.factor;
      term.columns.push(factor.intercept ? null : inInputOrder(problem, factor.effect(component.offset + a)));
    }
    input.terms.push(term);
  }
  return input;
}

function addColumns(problem: Problem, block: Block, target: Column[]): void {
  for (let j = 0; j < block.x.size; j++) {
    if (j >= block.x.dense) target.push(block.basis.columns[block.basis.source[j]]);
    else target.push(new Column(inInputOrder(problem, block.x.column(j)), Indices.none(), problem.rows));
  }
}

function inInputOrder(problem: Problem, values: Vector): Vector {
  const target = Vector.create(problem.rows);
  for (let i = 0; i < problem.rows; i++) target[problem.order.inputRow(i)] = values[i];
  return target;
}

/** Drops the columns that are empty, so that a cluster costs what its own columns do. Notes where the rest belong. */
function keepUsed(columns: Column[], first: i32, places: Indices): i32 {
  let kept = 0;
  for (let j = 0; j < columns.length; j++) {
    if (columns[j].length == 0) continue;
    places[kept] = first + j;
    columns[kept++] = columns[j];
  }
  return (columns.length = kept);
}

/** No level of a random term may span two clusters: each cluster's likelihood then stands alone. */
@final
export class ClusterScore {
  /** Its parameters, the first `coefficients` of which make the mean, and the fit's parameter behind each. */
  readonly size: i32;
  readonly coefficients: i32;
  readonly places: Indices;
  readonly score: Vector;
  private readonly x: Vector;
  private readonly likelihood: Likelihood;

  /** `input` holds the cluster's rows of `scaledInput`. */
  constructor(fit: Fit, input: Input) {
    const whole = fit.problem;
    const places = Indices.create(whole.size);
    for (let p = 0, count = 0; p < input.parts.length; p++)
      count += keepUsed(input.parts[p].columns, whole.blocks[p].first, places.from(count));
    const part = new Problem(input, true);
    for (let t = 0; t < part.components.length; t++) {
      const component = part.components[t];
      for (let k = 0; k < component.structure.parameters; k++)
        places[component.first + k] = whole.components[t].first + k;
    }
    this.size = part.size;
    this.coefficients = meanCoefficients(part);
    this.places = places;
    this.x = Vector.create(part.size);
    this.score = Vector.create(part.size);
    this.likelihood = chooseLikelihood(part, fit.likelihood.accuracy.nodes);
    for (let j = 0; j < part.size; j++) this.x[j] = fit.x[places[j]];
    this.likelihood.evaluate(this.x, this.score);
  }

  /** Its information on those coefficients, in a new matrix. */
  information(): Vector {
    const likelihood = this.likelihood;
    const count = this.coefficients;
    const target = Vector.create(count * count);
    const moved = Vector.create(this.size);
    if (likelihood.freeze(true)) likelihood.evaluate(this.x, this.score);
    for (let j = 0; j < count; j++) {
      const column = target.from(j * count);
      if (likelihood.analytic) {
        column.copy(likelihood.information.from(j * this.size), count);
        continue;
      }
      const step = STEP / likelihood.units[j];
      this.x.add(j, step);
      likelihood.evaluate(this.x, moved);
      this.x.add(j, -step);
      addScaled(moved, -1, this.score, count);
      addScaled(column, -1 / step, moved, count);
    }
    mirror(target, count);
    return target;
  }
}
