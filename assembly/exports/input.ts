// Memory, and the building of an `Input`. A pointer of 0 stands for an absent column.
import { Indices, Vector } from "../core/vector";
import { Column, Input, Term } from "../design/input";

export { mark, release } from "../core/arena";

export function createVector(length: f64): Vector {
  return Vector.create(i64(length));
}

export function createIndices(length: f64): Indices {
  return Indices.create(i64(length));
}

export function createInput(rows: i32, family: i32, twoPart: bool): Input {
  return new Input(rows, family, twoPart);
}

export function setRows(
  input: Input,
  y: Vector,
  trials: Vector,
  weights: Vector,
  offset: Vector,
  zeroOffset: Vector,
): void {
  input.y = y;
  input.trials = trials;
  input.weights = weights;
  input.offset = offset;
  input.zeroOffset = zeroOffset;
}

export function addColumn(input: Input, zeroPart: bool, values: Vector, rows: Indices, length: i32): void {
  (zeroPart ? input.zero : input.fixed).push(new Column(values, rows, length));
}

export function addTerm(input: Input, codes: Indices, levels: i32, correlated: bool): Term {
  const term = new Term(codes, levels, correlated);
  input.terms.push(term);
  return term;
}

export function addEffect(term: Term, values: Vector): void {
  term.columns.push(values);
}
