import { Indices, Vector } from "../../core/vector";
import { Basis } from "../../design/basis";
import { RowOrder } from "../../design/order";
import { Predictors } from "../../design/predictors";
import { Problem } from "../../design/problem";
import { changeToUser, fromUser, toUser } from "../../design/scale";
import { addScaled, dot, largest } from "../../linalg/level1";
import { Random } from "../../math/random";
import { Column } from "../../model/input";
import { expectClose } from "../close";
import { denseColumn, entryOf, responses, Shape, simulatedInput, sparseColumn, uniforms } from "../likelihood/inputs";

/** More than one block of rows, and odd. */
const ROWS = 301;
const random = new Random();
random.reseed(1, 0, 0);

function dense(low: f64, high: f64): Column {
  return denseColumn(uniforms(random, ROWS, low, high), ROWS);
}

function sparse(low: f64, high: f64, first: i32, step: i32): Column {
  return sparseColumn(uniforms(random, ROWS, low, high), ROWS, first, step);
}

function basisOf(columns: Column[], mask: Vector = Vector.none()): Basis {
  const codes = Indices.create(ROWS);
  for (let i = 0; i < ROWS; i++) codes[i] = mask.exists ? 0 : i % 7;
  return new Basis(columns, new RowOrder(ROWS, codes, 7), mask, false);
}

function combination(columns: Column[], user: Vector): Vector {
  const sum = Vector.create(ROWS);
  for (let j = 0; j < columns.length; j++) for (let i = 0; i < ROWS; i++) sum.add(i, user[j] * entryOf(columns[j], i));
  return sum;
}

function columnOf(x: Predictors, j: i32): Vector {
  const unit = Vector.create(x.size);
  const column = Vector.create(ROWS);
  unit[j] = 1;
  x.addTimes(unit, column);
  return column;
}

function expectAliased(basis: Basis, pattern: string): void {
  const direction = Vector.create(pattern.length);
  for (let j = 0; j < pattern.length; j++) {
    expect(basis.aliased[j].toString()).toBe(pattern.charAt(j));
    if (!basis.aliased[j]) continue;
    basis.alias(j, direction);
    expect(direction[j]).toBe(1);
    expectClose(largest(combination(basis.columns, direction), ROWS), 0, 1e-9);
  }
}

function expectGram(x: Predictors, y: Predictors): void {
  const w = uniforms(random, ROWS, -1, 2);
  const stride = x.size + 1;
  const gram = Vector.create(stride * y.size);
  x.addGram(w, y, gram, stride);
  for (let b = 0; b < y.size; b++) {
    const weighted = columnOf(y, b);
    for (let i = 0; i < ROWS; i++) weighted[i] *= w[i];
    for (let a = x == y ? b : 0; a < x.size; a++)
      expectClose(gram[a + b * stride], dot(columnOf(x, a), weighted, ROWS), 1e-12);
  }
}

function mixed(): Column[] {
  return [dense(1, 1), sparse(1, 1, 0, 3), dense(-1, 2), sparse(-2, 2, 1, 2), sparse(1, 5, 0, 5)];
}

describe("a basis", () => {
  it("is orthonormal, whatever the origin and scale of the columns", () => {
    const x = basisOf([dense(1, 1), dense(1e9, 1e9 + 1), dense(0, 1e-12), dense(-1e12, 1e12)]).x;
    expect(x.dense).toBe(4);
    for (let a = 0; a < 4; a++) {
      for (let b = 0; b < 4; b++) expectClose(dot(x.column(a), x.column(b), ROWS) / ROWS, f64(a == b), 1e-12);
    }
  });

  it("gives the user's predictor, and the user's coefficients back", () => {
    const columns = mixed();
    const basis = basisOf(columns);
    const user = uniforms(random, 5, -1, 1);
    const expected = combination(columns, user);
    const beta = Vector.create(5);
    const eta = Vector.create(ROWS);
    basis.fromUser(user, beta);
    basis.x.addTimes(beta, eta);
    // The rows are sorted by their remainder on division by 7, and there are 43 of each.
    for (let i = 0; i < ROWS; i++) expectClose(eta[43 * (i % 7) + i / 7], expected[i], 1e-13);
    const back = Vector.create(5);
    basis.project(eta, beta);
    basis.toUser(beta, back);
    for (let j = 0; j < 5; j++) expectClose(back[j], user[j], 1e-12);
  });

  it("leaves out the later of dependent columns, dense or sparse", () => {
    const columns = [dense(1, 1), dense(0, 0), dense(-1, 1), dense(5, 5)];
    columns.push(denseColumn(combination(columns, uniforms(random, 4, 1, 2)), ROWS));
    columns.push(dense(0, 1));
    expectAliased(basisOf(columns), "010110");
    const levels = [sparse(1, 1, 0, 3), sparse(1, 1, 1, 3), sparse(1, 1, 2, 3)];
    expectAliased(basisOf([dense(1, 1)].concat(levels).concat([sparse(1, 1, ROWS, 1)])), "00011");
    expectAliased(basisOf(levels.concat([dense(1, 1), dense(0, 1)])), "00010");
  });

  it("judges dependence on the rows that count", () => {
    const mask = Vector.create(ROWS);
    for (let i = 0; i < ROWS; i++) mask[i] = f64(i % 3 > 0);
    const basis = basisOf([dense(1, 1), sparse(1, 2, 0, 3), sparse(1, 2, 1, 3)], mask);
    expect(basis.aliased[1]).toBe(1);
    expect(basis.x.size).toBe(2);
  });
});

describe("predictors", () => {
  it("give the weighted products of their columns, dense and sparse", () => {
    const x = basisOf(mixed()).x;
    const plain = basisOf([dense(1, 1), dense(0, 1), dense(0, 1)]).x;
    const levels = basisOf([sparse(1, 1, 0, 2), sparse(1, 3, 0, 3)]).x;
    const all = [x, plain, levels];
    for (let a = 0; a < 3; a++) for (let b = 0; b < 3; b++) expectGram(all[a], all[b]);
  });

  it("give X' r and each row's quadratic form", () => {
    const x = basisOf(mixed()).x;
    const r = uniforms(random, ROWS, -1, 1);
    const product = Vector.create(5);
    x.addTransposed(r, product);
    for (let j = 0; j < 5; j++) expectClose(product[j], dot(columnOf(x, j), r, ROWS), 1e-13);
    const outer = Vector.create(25);
    const eta = Vector.create(ROWS);
    for (let j = 0; j < 5; j++) addScaled(outer.from(5 * j), r[j], r, 5);
    x.addTimes(r, eta);
    for (let i = 0; i < ROWS; i++) expectClose(x.quadraticForm(i, outer, 5), eta[i] * eta[i], 1e-13);
  });
});

describe("the user's parameters", () => {
  it("convert back to the engine's, and change as their derivative says", () => {
    const problem = new Problem(simulatedInput(new Shape("", "k1u| g1tu h1 ht").withExtras(), responses()[6]));
    const size = problem.layout.size;
    const x = uniforms(random, problem.size, 0.2, 1);
    const user = Vector.create(size);
    const back = Vector.create(problem.size);
    toUser(problem, x, user);
    fromUser(problem, user, back);
    for (let j = 0; j < problem.size; j++) expectClose(back[j], x[j], 1e-11);
    const step = uniforms(random, problem.size, -1, 1);
    const change = Vector.create(size);
    const moved = Vector.create(size);
    changeToUser(problem, x, step, change);
    addScaled(x, 1e-7, step, problem.size);
    toUser(problem, x, moved);
    for (let j = 0; j < size; j++) expectClose(change[j], (moved[j] - user[j]) / 1e-7, 1e-5);
  });
});
