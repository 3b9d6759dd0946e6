// Starting values by moments. They only have to put Newton's method within a few steps of the maximum.
import { mark, release } from "../core/arena";
import { add, div, mul, splat, sub, total } from "../core/lanes";
import { Vector } from "../core/vector";
import { dependenceOf } from "../covariance/dependence";
import { Factor } from "../design/factor";
import { sumByGroup } from "../design/group-totals";
import { Block, Problem } from "../design/problem";
import { Part } from "../families/cells";
import { factor as factorise, solve } from "../linalg/cholesky";
import { addScaled, dot, largest, scale, sum } from "../linalg/level1";
import { expFast, expLanes } from "../math/exp";
import { logFast, logLanes } from "../math/log";
import { square } from "../math/power";

/** The moments say little about the effects of a zero part. */
const ZERO_PART_VARIANCE = 0.5;

/** A regression from no predictors overshoots where they move a row's log mean further than this. */
const LONGEST_STRETCH = 2.0;

/** With half a success and half a failure added, the two outcomes of one trial are this many logits apart. */
const BINARY_LOGITS = 2.2;
/** Effects of variance v flatten a logistic curve by about the root of 1 plus this times v (Zeger, Liang and Albert, 1988). */
const ATTENUATION = 0.35;

/** Which part of the model starts with the spread of the counts. */
export const enum Blame {
  /** Each with its share, as the moments suggest. */
  Moments,
  Effects,
  Dispersion,
  Zeros,
}

export function startingValues(problem: Problem, x: Vector, blame: Blame): void {
  const position = mark();
  new Start(problem, x, blame).run();
  release(position);
}

function clamp(value: f64, least: f64, most: f64): f64 {
  return value > least ? min(value, most) : least;
}


@final
class Start {
  /** Each row's mean as far as it is known, and the information that the row has on its predictor. */
  private readonly means: Vector;
  private readonly information: Vector;
  private readonly work: Vector;
  private readonly bounded: bool;

  constructor(
    private readonly problem: Problem,
    private readonly x: Vector,
    private readonly blame: Blame,
  ) {
    const bounded = problem.family.hasTrials;
    const means = Vector.create(problem.rows);
    this.bounded = bounded;
    this.means = means;
    this.information = bounded ? Vector.create(problem.rows) : means;
    this.work = Vector.create(problem.rows);
  }

  run(): void {
    const problem = this.problem;
    this.x.fill(0, problem.size);
    let shift = this.bounded ? this.regressShares() : this.regressLogs();
    let variance = 0.0;
    for (let f = problem.factors.length - 1; f >= 0; f--) variance += this.startFactor(problem.factors[f]);
    if (problem.input.twoPart) shift -= logFast(1 - this.startZeros());
    if (problem.family.hasDispersion) this.startDispersion();
    problem.blocks[0].addConstant(this.bounded ? shift : shift - 0.5 * variance, this.x);
    if (this.bounded)
      scale(this.x, sqrt(1 + ATTENUATION * variance * square(this.logitsPerUnit)), problem.blocks[0].x.size);
  }

  /** Least squares on log((y + 1) / (m + 1)), with m the mean of a model with no predictors. Returns the intercept to add. */
  private regressLogs(): f64 {
    const problem = this.problem;
    const rows = problem.rows;
    // A hurdle's zeros say nothing about its counts.
    const hurdle = problem.input.twoPart && !problem.mixture;
    let counted = rows;
    for (let i = 0; i < rows && hurdle; i++) counted -= i32(problem.y[i] == 0);
    const count = (sum(problem.y, rows) + 0.1) * (f64(rows) / max(counted, 1));
    if (problem.blocks[0].offset.exists) this.setMeans(count);
    else this.means.fill(count / rows, rows);
    // Adding 1 shrinks the effects on small counts.
    const safe = min(2, 1 + rows / count);
    const stretch = splat(safe);
    const one = splat(1);
    for (let i = 0; i < rows; i += 2) {
      this.work.setPair(i, mul(stretch, logLanes(div(add(problem.y.pair(i), one), add(this.means.pair(i), one)))));
    }
    for (let i = 0; i < rows && hurdle; i++) if (problem.y[i] == 0) this.work[i] = 0;
    problem.blocks[0].basis.project(this.work, this.x);
    if (problem.mixture) this.matchTotals(count);
    else this.stretch((1 + rows / (Math.LN2 * count)) / safe);
    const shift = this.setMeans(count);
    for (let i = 0; i < rows && hurdle; i++) if (problem.y[i] == 0) this.means[i] = 0;
    return shift;
  }

  /** Undoes the rest of that shrinkage, which is `most`, as far as no predictor goes past `LONGEST_STRETCH`. */
  private stretch(most: f64): void {
    const x = this.problem.blocks[0].x;
    this.work.fill(0, x.rows);
    x.addTimes(this.x, this.work);
    const mean = sum(this.work, x.rows) / x.rows;
    for (let i = 0; i < x.rows; i += 2) this.work.addPair(i, splat(-mean));
    const factor = min(most, LONGEST_STRETCH / largest(this.work, x.rows));
    if (factor > 1) scale(this.x, factor, x.size);
  }

  /**
   * Newton steps of the plain Poisson regression, whose slopes extra zeros do not bias. A mixture needs them: where a mean
   * starts far above a run of zeros, the zero component takes those, and nothing pulls the mean down.
   */
  private matchTotals(count: f64): void {
    const problem = this.problem;
    const x = problem.blocks[0].x;
    const size = x.size;
    const gram = Vector.create(size * size);
    const step = Vector.create(size);
    const change = Vector.create(problem.rows);
    for (let iteration = 0; iteration < 15; iteration++) {
      problem.blocks[0].addConstant(this.setMeans(count), this.x);
      this.work.copy(problem.y, problem.rows);
      addScaled(this.work, -1, this.means, problem.rows);
      step.fill(0, size);
      x.addTransposed(this.work, step);
      gram.fill(0, size * size);
      x.addGram(this.means, x, gram, size);
      if (!factorise(gram, size, size)) return;
      solve(gram, size, size, step);
      change.fill(0, problem.rows);
      x.addTimes(step, change);
      const reach = largest(change, problem.rows);
      addScaled(this.x, min(1, 2 / reach), step, size);
      if (!(reach > 0.7)) return;
    }
  }

  /** The means at the current coefficients, scaled to add up to `count`. Returns the log of that scale. */
  private setMeans(count: f64): f64 {
    const rows = this.problem.rows;
    const means = this.means;
    this.problem.blocks[0].predict(this.x, means);
    for (let i = 0; i < rows; i += 2) means.setPair(i, expLanes(means.pair(i)));
    const ratio = count / sum(means, rows);
    scale(means, ratio, rows);
    return logFast(ratio);
  }

  private regressShares(): f64 {
    const problem = this.problem;
    const rows = problem.rows;
    const block = problem.blocks[0];
    const successes = sum(problem.y, rows);
    const trials = problem.trials.exists ? sum(problem.trials, rows) : rows;
    const link = problem.family.link;
    for (let i = 0; i < rows; i++) this.work[i] = link.apply((problem.y[i] + 0.5) / (problem.trialsOf(i) + 1));
    const share = (successes + 0.5) / (trials + 1);
    if (block.offset.exists) addScaled(this.work, -1, block.offset, rows);
    block.basis.project(this.work, this.x);
    this.stretch(rows / (BINARY_LOGITS * trials * share * (1 - share)));
    block.predict(this.x, this.work);
    const shift = link.apply(share) - sum(this.work, rows) / rows;
    for (let i = 0; i < rows; i++) {
      const p = link.inverse(this.work[i] + shift);
      this.means[i] = problem.trialsOf(i) * p;
      this.information[i] = this.means[i] * (1 - p);
    }
    return shift;
  }

  /** Sets a diagonal L, and moves the means by each level's likely intercept. Returns the variance it adds to a row. */
  private startFactor(factor: Factor): f64 {
    const variances = Vector.create(factor.q);
    variances.fill(ZERO_PART_VARIANCE, factor.q);
    const added = factor.part == Part.Count ? this.estimateVariances(factor, variances) : 0;
    for (let c = 0; c < factor.components.length; c++) {
      const component = factor.components[c];
      const size = component.size;
      const covariance = Vector.create(size * size);
      for (let a = 0; a < size; a++) covariance[a * (size + 1)] = variances[component.offset + a];
      const dependence = dependenceOf(component.structure);
      if (dependence) dependence.start(variances[0], this.x.from(component.first));
      else component.structure.fromCovariance(covariance, this.x.from(component.first));
    }
    return added;
  }

  private estimateVariances(factor: Factor, variances: Vector): f64 {
    const levels = factor.levels;
    const scores = Vector.create(levels);
    const informations = Vector.create(levels);
    let added = 0.0;
    for (let a = 0; a < factor.q; a++) {
      this.sumByLevel(factor, a, scores, informations);
      // A level's score has variance I + I^2 sigma^2, to first order.
      const excess =
        (dot(scores, scores, levels) - sum(informations, levels)) / dot(informations, informations, levels);
      let variance = this.bounded
        ? (excess * (1.3 + max(excess, 0))) / square(this.logitsPerUnit)
        : logFast(1 + max(excess, 0));
      const first = factor.components[0];
      const intercept = !this.bounded && a == 0 && !first.term.effect(0).exists && !first.reordered;
      if (intercept) variance = max(variance, this.spreadOfLogs(scores, informations, levels));
      variance =
        this.blame == Blame.Dispersion ? 0.01 : clamp(variance, 0.01, intercept ? 16 : this.bounded && a == 0 ? 8 : 4);
      variances[a] = variance;
      added += variance;
      if (!intercept) continue;
      for (let level = 0; level < levels; level++)
        scores[level] = 1 + scores[level] / (informations[level] + 1 / variance);
      const means = this.means;
      const codes = factor.codes;
      for (let i = 0, rows = this.problem.rows; i < rows; i++) means[i] *= scores[codes[i]];
    }
    return added;
  }

  private get logitsPerUnit(): f64 {
    const link = this.problem.family.link;
    link.canonical(link.apply(0.5));
    return link.d1;
  }

  private sumByLevel(factor: Factor, a: i32, scores: Vector, informations: Vector): void {
    const y = this.problem.y;
    const z = factor.effect(a);
    const codes = factor.codes;
    const means = this.means;
    const information = this.information;
    if (factor == this.problem.factors[0] && factor.intercept) {
      sumByGroup(y, this.problem.order, scores);
      sumByGroup(means, this.problem.order, informations);
      addScaled(scores, -1, informations, factor.levels);
      if (information != means) sumByGroup(information, this.problem.order, informations);
      return;
    }
    scores.fill(0, factor.levels);
    informations.fill(0, factor.levels);
    for (let i = 0, rows = this.problem.rows; i < rows; i++) {
      scores.add(codes[i], z[i] * (y[i] - means[i]));
      informations.add(codes[i], z[i] * z[i] * information[i]);
    }
  }

  /** The variance of log(observed / expected), less its noise. Unlike the moments, it can see a large SD in few levels. */
  private spreadOfLogs(scores: Vector, means: Vector, levels: i32): f64 {
    let first = 0.0;
    let second = 0.0;
    for (let level = 0; level < levels; level++) {
      const count = scores[level] + means[level] + 0.5;
      const ratio = logFast(max(count, 0.5) / (means[level] + 0.5));
      first += ratio;
      second += ratio * ratio - 1 / max(count, 1);
    }
    return (second - (first * first) / levels) / levels;
  }

  /** The share of zeros beyond those that the means explain. Returns the share of the mean that the zero component takes. */
  private startZeros(): f64 {
    const problem = this.problem;
    let zeros = 0.0;
    let expected = 0.0;
    for (let i = 0; i < problem.rows; i++) {
      zeros += f64(problem.y[i] == 0);
      if (!problem.family.truncated) expected += expFast(-this.means[i]);
    }
    const least = this.blame == Blame.Zeros ? (0.8 * zeros) / problem.rows : 0.05;
    const share = clamp(
      ((problem.family.truncated ? 1 : 1.3) * (zeros - expected)) / (problem.rows - expected),
      max(least, 0.05),
      0.9,
    );
    const block = problem.blocks[1];
    block.addConstant(logFast(share / (1 - share)) - this.meanOffset(block), this.x);
    return this.bounded || problem.family.truncated ? 0 : share;
  }

  private startDispersion(): void {
    const problem = this.problem;
    const rows = problem.rows;
    const family = problem.family;
    // Rows count for less as their variances grow, so that the largest means do not decide alone.
    const extras = this.work;
    for (let i = 0; i < rows; i++) extras[i] = family.excessVariance(this.means[i], problem.trialsOf(i));
    this.information[rows] = 0;
    let excesses = splat(0);
    let weights = excesses;
    for (let i = 0; i < rows; i += 2) {
      const plain = this.information.pair(i);
      const residual = sub(problem.y.pair(i), this.means.pair(i));
      const share = div(plain, mul(add(splat(1), plain), add(plain, extras.pair(i))));
      const counts = f64x2.gt(plain, splat(0));
      excesses = add(excesses, v128.and(counts, mul(share, sub(mul(residual, residual), plain))));
      weights = add(weights, v128.and(counts, mul(share, extras.pair(i))));
    }
    const excess = total(excesses);
    const weight = total(weights);
    // The effects of small groups have taken up some of the spread.
    const taken = excess > 0 ? min(0.3, (10.0 * problem.order.groups) / rows) : 0;
    const multiple = weight > 0 ? ((1 + taken) * excess) / weight : 0;
    // The effects are to blame for the spread if the dispersion starts with a tenth of its least share.
    const phi =
      this.blame == Blame.Effects ? family.startingPhi(0) - family.widens * Math.LN10 : family.startingPhi(multiple);
    const block = problem.blocks[problem.blocks.length - 1];
    if (problem.phiIndex >= 0) this.x[problem.phiIndex] = phi;
    else block.addConstant(phi - this.meanOffset(block), this.x);
  }

  private meanOffset(block: Block): f64 {
    return block.offset.exists ? sum(block.offset, this.problem.rows) / this.problem.rows : 0;
  }
}
