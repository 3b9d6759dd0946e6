// Rows that every parameter and every effect moves alike need their density worked out only once.
import { splat } from "../core/lanes";
import { Indices, Vector } from "../core/vector";
import { Predictors } from "../design/predictors";
import { Problem } from "../design/problem";
import { Part } from "../families/cells";
import { isLarge } from "../families/extremes";
import { Column, Linear } from "../model/input";

/** Pooling must leave at most this share of the rows, to pay for the weights that it brings. */
const MOST_LEFT = 0.8;

/**
 * A problem with the same parameters and fewer rows, each weighted by those that it stands for; or `problem` itself. Rows
 * must have the same count too, unless the family is `linear`: then their mean serves, with the constants of the originals.
 */
export function pooled(problem: Problem): Problem {
  const firsts = Indices.create(problem.rows);
  const pools = Indices.create(problem.rows);
  const count = findPools(problem, firsts, pools);
  if (count > MOST_LEFT * problem.rows) return problem;
  const input = problem.input.blank(count);
  input.y = pick(problem.y, firsts, count);
  input.trials = pick(problem.trials, firsts, count);
  input.weights = Vector.create(count);
  for (let b = 0; b < problem.blocks.length; b++) {
    const block = problem.blocks[b];
    pickColumns(block.x, firsts, count, input.addPart(block.part, pick(block.offset, firsts, count)));
  }
  const codes: Indices[] = [];
  for (let f = 0; f < problem.factors.length; f++) {
    codes.push(Indices.create(count));
    for (let k = 0; k < count; k++) codes[f][k] = problem.factors[f].codes[firsts[k]];
  }
  for (let c = 0; c < problem.components.length; c++) {
    const component = problem.components[c];
    const factor = component.factor;
    const term = component.term.blank(codes[problem.factors.indexOf(factor)], factor.levels);
    for (let a = 0; a < component.size; a++)
      term.columns.push(factor.intercept ? Vector.none() : pick(factor.effect(component.offset + a), firsts, count));
    input.terms.push(term);
  }
  const fewer = new Problem(input, true);
  // Running means, which stay exact where the rows agree. A linear density has y times its anchor.
  for (let i = 0; i < problem.rows; i++) {
    const k = pools[i];
    const weight = problem.weightOf(i);
    fewer.weights.add(k, weight);
    if (weight == 0) continue;
    const share = weight / fewer.weights[k];
    fewer.y.add(k, share * (problem.y[i] - fewer.y[k]));
    if (problem.y[i] > 0)
      fewer.anchor.add(k, ((share * problem.y[i]) / fewer.y[k]) * (problem.anchor[i] - fewer.anchor[k]));
  }
  return fewer;
}

/** Writes each row's pool and each pool's first row, and returns how many there are. Rows are told apart by a 64-bit hash. */
function findPools(problem: Problem, firsts: Indices, pools: Indices): i32 {
  const hashes = hashRows(problem);
  const order = problem.order;
  const shift = clz(u64(order.largest)) - 1;
  const last = i32(u64(-1) >> shift);
  // Pools count from 1 here, and those of earlier groups are as good as empty places.
  const table = Indices.create(last + 1);
  let count = 0;
  for (let g = 0; g < order.groups; g++) {
    const earlier = count;
    for (let i = order.starts[g]; i < order.starts[g + 1]; i++) {
      const hash = reinterpret<u64>(hashes[i]);
      let place = i32(hash >> shift);
      while (table[place] > earlier && reinterpret<u64>(hashes[firsts[table[place] - 1]]) != hash)
        place = (place + 1) & last;
      if (table[place] <= earlier) {
        firsts[count] = i;
        table[place] = ++count;
      }
      pools[i] = table[place] - 1;
    }
  }
  return count;
}

/** A block enters through its predictor at arbitrary coefficients. The zeros of a hurdle depend on the zero part alone. */
function hashRows(problem: Problem): Vector {
  const rows = problem.rows;
  const hashes = Vector.create(rows);
  const values = Vector.create(rows);
  const arbitrary = Vector.create(problem.size);
  for (let j = 0; j < problem.size; j++) arbitrary[j] = Math.log(j + Math.PI);
  const hurdle = problem.input.twoPart && !problem.mixture;
  for (let i = 0; i < rows; i++) {
    const y = problem.y[i];
    const averaged = problem.family.linear && !v128.any_true(isLarge(splat(max(y, problem.trialsOf(i)))));
    values[i] = averaged ? -f64(y > 0 && problem.input.twoPart) : y;
  }
  mix(hashes, values, rows, Vector.none());
  if (problem.trials.exists) mix(hashes, problem.trials, rows, Vector.none());
  for (let b = 0; b < problem.blocks.length; b++) {
    const block = problem.blocks[b];
    block.predict(arbitrary, values);
    mix(hashes, values, rows, hurdle && block.part != Part.Zero ? problem.y : Vector.none());
  }
  for (let f = 0; f < problem.factors.length; f++) {
    const factor = problem.factors[f];
    for (let a = 0; a < factor.q; a++) mix(hashes, factor.effect(a), rows, Vector.none());
    for (let i = 0; i < rows && f > 0; i++) values[i] = factor.codes[i];
    if (f > 0) mix(hashes, values, rows, Vector.none());
  }
  return hashes;
}

/** Stirs `values` into the bits of `hashes`, except where any `mask` is 0. */
function mix(hashes: Vector, values: Vector, rows: i32, mask: Vector): void {
  for (let i = 0; i < rows; i++) {
    if (mask.exists && mask[i] == 0) continue;
    const stirred = (reinterpret<u64>(hashes[i]) ^ reinterpret<u64>(values[i])) * 0x9e3779b97f4a7c15;
    hashes[i] = reinterpret<f64>((stirred ^ (stirred >> 32)) * 0xd6e8feb86659fd93);
  }
}

function pick(values: Vector, rows: Indices, count: i32): Vector {
  if (!values.exists) return values;
  const picked = Vector.create(count);
  for (let k = 0; k < count; k++) picked[k] = values[rows[k]];
  return picked;
}

function pickColumns(x: Predictors, rows: Indices, count: i32, target: Linear): void {
  for (let j = 0; j < x.dense; j++)
    target.columns.push(new Column(pick(x.column(j), rows, count), Indices.none(), count));
  if (x.sparse == 0) return;
  const lengths = Indices.create(x.sparse);
  for (let k = 0; k < count; k++)
    for (let e = x.starts[rows[k]]; e < x.starts[rows[k] + 1]; e++) lengths.add(x.columns[e], 1);
  for (let j = 0; j < x.sparse; j++)
    target.columns.push(new Column(Vector.create(lengths[j]), Indices.create(lengths[j]), lengths[j]));
  for (let k = count - 1; k >= 0; k--) {
    for (let e = x.starts[rows[k]]; e < x.starts[rows[k] + 1]; e++) {
      const column = target.columns[x.dense + x.columns[e]];
      lengths.add(x.columns[e], -1);
      column.rows[lengths[x.columns[e]]] = k;
      column.values[lengths[x.columns[e]]] = x.values[e];
    }
  }
}
