// The cluster-robust (sandwich) covariance matrix.
import { mark, release } from "../core/arena";
import { Buckets } from "../core/buckets";
import { Indices, Vector } from "../core/vector";
import { RowPicker } from "../design/clusters";
import { Block, Problem } from "../design/problem";
import { covarianceToUser } from "../design/scale";
import { chooseLikelihood } from "../likelihood/choose";
import { asSquare } from "../linalg/matrix";
import { addProduct } from "../linalg/product";
import { Column, Input } from "../model/input";
import { Fit } from "./fit";

/**
 * C (sum of s s') C G / (G - 1) for the user's parameters, with C the inverse information and s the score of each of G
 * clusters. No level of a random term may span two clusters: each cluster's likelihood then stands alone.
 */
export function robustCovariance(fit: Fit, codes: Indices, clusters: i32, target: Vector): void {
  const problem = fit.problem;
  const size = problem.size;
  const members = new Buckets(codes, problem.rows, clusters);
  const picker = new RowPicker(scaledInput(problem));
  const meat = Vector.create(size * size);
  for (let cluster = 0; cluster < clusters; cluster++) {
    const position = mark();
    const first = members.starts[cluster];
    addScore(fit, picker.pick(members.items.from(first), members.starts[cluster + 1] - first), meat);
    release(position);
  }
  const bread = Vector.create(size * size);
  const half = Vector.create(size * size);
  fit.engineCovariance(bread);
  addProduct(asSquare(half, size), asSquare(bread, size), asSquare(meat, size));
  meat.fill(0, size * size);
  addProduct(asSquare(meat, size), asSquare(half, size), asSquare(bread, size), f64(clusters) / (clusters - 1));
  covarianceToUser(problem, fit.x, meat, target);
}

/** The input with the engine's columns in place of the user's, so that a raw problem on it has the fit's parameters. */
function scaledInput(problem: Problem): Input {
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

/** meat += s s' for one cluster. */
function addScore(fit: Fit, input: Input, meat: Vector): void {
  const whole = fit.problem;
  // The fit's parameter behind each of the cluster's.
  const places = Indices.create(whole.size);
  for (let p = 0, count = 0; p < input.parts.length; p++)
    count += keepUsed(input.parts[p].columns, whole.blocks[p].first, places.from(count));
  const part = new Problem(input, true);
  for (let t = 0; t < part.components.length; t++) {
    const component = part.components[t];
    for (let k = 0; k < component.structure.parameters; k++)
      places[component.first + k] = whole.components[t].first + k;
  }
  const x = Vector.create(part.size);
  const score = Vector.create(part.size);
  for (let j = 0; j < part.size; j++) x[j] = fit.x[places[j]];
  chooseLikelihood(part, fit.likelihood.accuracy.nodes).evaluate(x, score);
  for (let j = 0; j < part.size; j++) {
    for (let i = 0; i < part.size; i++) meat.add(places[i] + places[j] * whole.size, score[i] * score[j]);
  }
}
