// The marginal likelihood by the trapezoid rule, from the user's columns and the families' probabilities alone.
import { Vector } from "../../core/vector";
import { Part } from "../../families/cells";
import { Family } from "../../families/family";
import { createFamily } from "../../families/index";
import { Column, Input } from "../../model/input";
import { entryOf } from "./inputs";

const SPACING = 0.33;
const HALF_WIDTH = 22;

function predictor(columns: Column[], beta: Vector, offset: Vector, rows: i32): Vector {
  const eta = Vector.create(rows);
  for (let i = 0; i < rows; i++) {
    if (offset.exists) eta[i] = offset[i];
    for (let j = 0; j < columns.length; j++) eta.add(i, beta[j] * entryOf(columns[j], i));
  }
  return eta;
}

/** One standard normal variable per level, and how far it moves each row. */
class Axis {
  constructor(
    readonly term: i32,
    readonly loadings: Vector,
  ) {}
}

/** For terms of one or two effects, each on the same factor as the term before or on one that holds it. */
export class BruteForce {
  private readonly family: Family;
  private readonly eta: Vector;
  private readonly zeta: Vector;
  private readonly axes: Axis[] = [];

  /** `user` holds the user's parameters. */
  constructor(
    private readonly input: Input,
    user: Vector,
  ) {
    const rows = input.rows;
    const family = createFamily(input.family);
    this.family = family;
    this.eta = predictor(input.parts[0].columns, user, input.parts[0].offset, rows);
    let next = input.parts[0].columns.length;
    this.zeta = input.twoPart
      ? predictor(input.parts[1].columns, user.from(next), input.parts[1].offset, rows)
      : Vector.none();
    if (input.twoPart) next += input.parts[1].columns.length;
    if (family.hasDispersion) family.phi = user[next++];
    for (let t = 0; t < input.terms.length; t++) {
      const term = input.terms[t];
      const pair = term.columns.length == 2;
      const sd = sqrt(user[next]);
      const shared = pair ? user[next + 1] / sd : 0;
      const first = Vector.create(rows);
      const second = Vector.create(rows);
      for (let i = 0; i < rows; i++) {
        first[i] = sd * (term.effect(0).exists ? term.effect(0)[i] : 1) + (pair ? shared * term.effect(1)[i] : 0);
        if (pair) second[i] = sqrt(user[next + 2] - shared * shared) * term.effect(1)[i];
      }
      this.axes.push(new Axis(t, first));
      if (pair) this.axes.push(new Axis(t, second));
      next += pair ? 3 : 1;
    }
  }

  logLikelihood(): f64 {
    const rows = new Array<i32>(this.input.rows).map<i32>((_, i) => i);
    return this.integrate(this.axes.length - 1, rows);
  }

  /** The log-likelihood of some rows, with axes 0 to `a` integrated out. */
  private integrate(a: i32, rows: i32[]): f64 {
    let total = 0.0;
    if (a < 0) {
      for (let e = 0; e < rows.length; e++) total += this.logDensity(rows[e]);
      return total;
    }
    const term = this.input.terms[this.axes[a].term];
    const loadings = this.axes[a].loadings;
    const moved = term.part == Part.Zero ? this.zeta : this.eta;
    for (let level = 0; level < term.levels; level++) {
      const own: i32[] = [];
      for (let e = 0; e < rows.length; e++) if (term.codes[rows[e]] == level) own.push(rows[e]);
      if (own.length == 0) continue;
      let sum = 0.0;
      for (let k = -HALF_WIDTH; k <= HALF_WIDTH; k++) {
        const u = SPACING * k;
        for (let e = 0; e < own.length; e++) moved.add(own[e], u * loadings[own[e]]);
        sum += Math.exp(this.integrate(a - 1, own) - 0.5 * u * u);
        for (let e = 0; e < own.length; e++) moved.add(own[e], -u * loadings[own[e]]);
      }
      total += Math.log((sum * SPACING) / sqrt(2 * Math.PI));
    }
    return total;
  }

  private logDensity(i: i32): f64 {
    const input = this.input;
    const y = input.y[i];
    let value = this.family.logPmf(y, this.eta[i], input.trials.exists ? input.trials[i] : 1);
    if (input.twoPart) {
      const share = 1 / (1 + Math.exp(-this.zeta[i]));
      value = Math.log(f64(y == 0) * share + (1 - share) * Math.exp(value));
    }
    return input.weights.exists ? input.weights[i] * value : value;
  }
}
