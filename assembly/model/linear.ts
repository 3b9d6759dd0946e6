// The linear predictors of an `Input`, in its own row order, from parameters and effects on the user's scale.
import { madd } from "../core/lanes";
import { Vector } from "../core/vector";
import { Part } from "../families/cells";
import { addScaled } from "../linalg/level1";
import { Column, Input, Term } from "./input";
import { Layout } from "./layout";

/** target += X beta. */
export function addColumns(columns: Column[], beta: Vector, target: Vector): void {
  for (let j = 0; j < columns.length; j++) {
    const column = columns[j];
    const rows = column.rows;
    const values = column.values;
    const coefficient = beta[j];
    if (coefficient == 0) continue;
    if (!rows.exists) addScaled(target, coefficient, values, column.length);
    else for (let k = 0, n = column.length; k < n; k++) target.add(rows[k], coefficient * values[k]);
  }
}

/** offset + X beta of one part, from all the user's parameters. Absent when the model has no such part. */
export function fixedPredictor(input: Input, part: Part, parameters: Vector): Vector {
  const place = input.placeOf(part);
  if (place < 0) return Vector.none();
  const target = partChange(input, part, parameters);
  const offset = input.parts[place].offset;
  if (offset.exists) addScaled(target, 1, offset, input.rows);
  return target;
}

/** X beta of a part that the model has: how its predictor moves along a direction of the user's parameters. */
export function partChange(input: Input, part: Part, direction: Vector): Vector {
  const place = input.placeOf(part);
  const target = Vector.create(input.rows);
  addColumns(input.parts[place].columns, direction.from(new Layout(input).parts[place]), target);
  return target;
}

/** target += z'b, for effects laid out as `effects[level * q + a]`. */
export function addEffects(term: Term, effects: Vector, rows: i32, target: Vector): void {
  const q = term.columns.length;
  const codes = term.codes;
  for (let a = 0; a < q; a++) {
    const z = term.effect(a);
    const b = effects.from(a);
    if (z.exists) for (let i = 0; i < rows; i++) target.add(i, z[i] * b[codes[i] * q]);
    else for (let i = 0; i < rows; i++) target.add(i, b[codes[i] * q]);
  }
}

/** totals += Z'r, in the same layout. */
export function addTotals(term: Term, r: Vector, rows: i32, totals: Vector): void {
  const q = term.columns.length;
  const codes = term.codes;
  for (let a = 0; a < q; a++) {
    const z = term.effect(a);
    for (let i = 0; i < rows; i++) totals.add(codes[i] * q + a, z.exists ? z[i] * r[i] : r[i]);
  }
}

/** target += z'Cz, for one q by q matrix C a level. */
export function addVariances(term: Term, covariances: Vector, rows: i32, target: Vector): void {
  const q = term.columns.length;
  const codes = term.codes;
  for (let k = 0; k < q * q; k++) {
    const left = term.effect(k % q);
    const right = term.effect(k / q);
    for (let i = 0; i < rows; i++) target.add(i, entry(left, i) * entry(right, i) * covariances[codes[i] * q * q + k]);
  }
}

/** target += a b, element by element. */
export function addProducts(target: Vector, a: Vector, b: Vector, count: i32): void {
  for (let i = 0; i < count; i += 2) target.setPair(i, madd(a.pair(i), b.pair(i), target.pair(i)));
}

/** Row i of a column that is absent when it is all ones. */
@inline
export function entry(column: Vector, i: i32): f64 {
  return column.exists ? column[i] : 1;
}
