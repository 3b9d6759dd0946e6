// The linear predictors of an `Input`, in its own row order, from parameters and effects on the user's scale.
import { Vector } from "../core/vector";
import { Column, Input, Term } from "../design/input";
import { addScaled } from "../linalg/level1";

/** target += X beta. */
export function addColumns(columns: Column[], beta: Vector, target: Vector): void {
  for (let j = 0; j < columns.length; j++) {
    const column = columns[j];
    const rows = column.rows;
    const values = column.values;
    const coefficient = beta[j];
    if (!rows.exists) addScaled(target, coefficient, values, column.length);
    else for (let k = 0, n = column.length; k < n; k++) target.add(rows[k], coefficient * values[k]);
  }
}

/** offset + X beta of the count part. */
export function fixedPredictor(input: Input, parameters: Vector): Vector {
  return predictor(input.fixed, input.offset, parameters, input.rows);
}

/** The logit of the zero component's probability; absent when the model has none. */
export function zeroPredictor(input: Input, parameters: Vector): Vector {
  if (!input.twoPart) return Vector.none();
  return predictor(input.zero, input.zeroOffset, parameters.from(input.fixed.length), input.rows);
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

function predictor(columns: Column[], offset: Vector, beta: Vector, rows: i32): Vector {
  const target = Vector.create(rows);
  if (offset.exists) target.copy(offset, rows);
  addColumns(columns, beta, target);
  return target;
}
