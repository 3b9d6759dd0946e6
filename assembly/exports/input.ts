// Memory, and the building of an `Input`. A pointer of 0 stands for an absent column.
import { Indices, Vector } from "../core/vector";
import { Structure } from "../covariance/structure";
import { SharedInput } from "../design/problem";
import { Column, Input, Linear, Term } from "../model/input";

export { mark, release } from "../core/arena";
export { createDependence, createStructure } from "../covariance/index";

export function createVector(length: f64): Vector {
  return Vector.create(i64(length));
}

export function createIndices(length: f64): Indices {
  return Indices.create(i64(length));
}

export function createInput(rows: i32, family: i32, y: Vector, trials: Vector, weights: Vector): Input {
  const input = new Input(rows, family);
  input.y = y;
  input.trials = trials;
  input.weights = weights;
  return input;
}

export function shareInput(input: Input): SharedInput {
  return new SharedInput(input);
}

export function setCounts(input: Input, y: Vector): void {
  input.y = y;
}

export function addPart(input: Input, part: i32, offset: Vector): Linear {
  return input.addPart(part, offset);
}

export function addColumn(linear: Linear, values: Vector, rows: Indices, length: i32): void {
  linear.columns.push(new Column(values, rows, length));
}

export function addTerm(input: Input, part: i32, codes: Indices, levels: i32, structure: Structure): Term {
  const term = new Term(part, codes, levels, structure);
  input.terms.push(term);
  return term;
}

export function addEffect(term: Term, values: Vector): void {
  term.columns.push(values);
}
