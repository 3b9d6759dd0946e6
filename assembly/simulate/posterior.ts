// Draws of the fitted groups' effects given their counts. Each starts from the normal approximation at the modes and is
// then moved by sweeps of slice sampling (Neal, 2003), which leave the exact joint posterior as it is and draw any other
// distribution towards it. That gives a group of zeros its long left tail, and nested effects their correlation.
import { Buckets } from "../core/buckets";
import { Indices, Vector } from "../core/vector";
import { Clusters } from "../design/clusters";
import { expFast } from "../math/exp";
import { logFast } from "../math/log";
import { entry } from "../model/linear";
import { EffectSource } from "./effects";
import { Simulator, Stream } from "./simulator";

const SWEEPS = 10;
/** The first interval of a slice, in standard deviations of the normal approximation. */
const WIDTH = 4.0;
/** Ends the search for a slice where the density has overflowed. */
const MOST_STEPS = 200;

/** Solves L u = b, for b in the range of a lower triangular L whose dependent columns are zero. */
function standardise(root: Vector, q: i32, b: Vector, u: Vector): void {
  for (let a = 0; a < q; a++) {
    let rest = b[a];
    for (let k = 0; k < a; k++) rest -= root[a + k * q] * u[k];
    u[a] = root[a * (q + 1)] > 0 ? rest / root[a * (q + 1)] : 0;
  }
}


@final
export class Posterior {
  /** By term: the rows of each level. */
  private readonly members: Buckets[] = [];
  /** By term: for each level of the simulated rows, its fitted level or -1. Absent unless the term's scope is posterior. */
  private readonly links: Indices[] = [];
  private readonly clusters: Clusters;
  /** 1 for each cluster that holds a linked level. The others need no sweeps. */
  private readonly wanted: Indices;
  /** A level's effects and the direction of the line, on the scale where the population is standard normal. */
  private readonly place: Vector;
  private readonly heading: Vector;

  // The line being sampled: a step t moves the predictor of `rows[k]` by `t * slopes[k]`.
  private rows: Indices = Indices.none();
  private count: i32 = 0;
  private readonly slopes: Vector;
  /** The log-density is `t (linear - t curvature / 2)` plus the rows' part. */
  private linear: f64 = 0;
  private curvature: f64 = 0;
  /** For a Poisson intercept, the rows' part is `-totalMean exp(t slopes[0])`. Otherwise NaN. */
  private totalMean: f64 = NaN;

  /** `fitted` has the fitted rows with their counts, and each term's levels set to the modes and their covariances. */
  constructor(private readonly fitted: Simulator) {
    const input = fitted.input;
    const clusters = new Clusters(input);
    this.clusters = clusters;
    this.wanted = Indices.create(clusters.count);
    this.slopes = Vector.create(input.rows);
    let most = 0;
    for (let t = 0; t < input.terms.length; t++) most = max(most, input.terms[t].columns.length);
    this.place = Vector.create(most);
    this.heading = Vector.create(most);
    for (let t = 0; t < input.terms.length; t++) {
      this.members.push(new Buckets(input.terms[t].codes, input.rows, input.terms[t].levels));
      this.links.push(Indices.none());
    }
  }

  link(term: i32, places: Indices, levels: i32): void {
    this.links[term] = places;
    for (let level = 0; level < levels; level++) {
      if (places[level] >= 0) this.wanted[this.clusterOf(term, places[level])] = 1;
    }
  }

  /** Overwrites the effects of the linked levels of `target`. */
  draw(seed: f64, replicate: f64, target: Simulator): void {
    const fitted = this.fitted;
    fitted.drawEffects(seed, replicate, Stream.Posterior);
    fitted.applyEffects();
    for (let sweep = 0; sweep < SWEEPS; sweep++) for (let t = 0; t < fitted.effects.length; t++) this.sweep(t);
    for (let t = 0; t < fitted.effects.length; t++) {
      const places = this.links[t];
      const source = target.effects[t];
      const q = source.q;
      for (let level = 0; places.exists && level < source.term.levels; level++) {
        if (places[level] >= 0) source.values.from(level * q).copy(fitted.effects[t].values.from(places[level] * q), q);
      }
    }
  }

  private clusterOf(term: i32, level: i32): i32 {
    const members = this.members[term];
    return this.clusters.codes[members.items[members.starts[level]]];
  }

  private sweep(term: i32): void {
    const source = this.fitted.effects[term];
    const members = this.members[term];
    const eta = this.fitted.eta;
    const q = source.q;
    for (let level = 0; level < source.term.levels; level++) {
      if (!this.wanted[this.clusterOf(term, level)]) continue;
      this.rows = members.items.from(members.starts[level]);
      this.count = members.starts[level + 1] - members.starts[level];
      const effects = source.values.from(level * q);
      for (let k = 0; k < q; k++) {
        const direction = source.roots.from((level * q + k) * q);
        if (!this.setLine(source, effects, direction)) continue;
        const step = this.slice();
        for (let a = 0; a < q; a++) effects.add(a, step * direction[a]);
        for (let j = 0; j < this.count; j++) eta.add(this.rows[j], step * this.slopes[j]);
      }
    }
  }

  /** False if the effects have no freedom in this direction. */
  private setLine(source: EffectSource, effects: Vector, direction: Vector): bool {
    const input = this.fitted.input;
    const q = source.q;
    standardise(source.root, q, effects, this.place);
    standardise(source.root, q, direction, this.heading);
    this.linear = this.curvature = 0;
    this.slopes.fill(0, this.count);
    for (let a = 0; a < q; a++) {
      const z = source.term.effect(a);
      this.linear -= this.place[a] * this.heading[a];
      this.curvature += this.heading[a] * this.heading[a];
      for (let j = 0; j < this.count; j++) this.slopes.add(j, direction[a] * entry(z, this.rows[j]));
    }
    const collapses = this.fitted.family.collapses && !input.twoPart && q == 1 && !source.term.effect(0).exists;
    this.totalMean = collapses ? 0 : NaN;
    for (let j = 0; collapses && j < this.count; j++) {
      const i = this.rows[j];
      const weight = entry(input.weights, i);
      this.linear += weight * input.y[i] * direction[0];
      this.totalMean += weight * expFast(this.fitted.eta[i]);
    }
    return this.curvature > 0;
  }

  private logDensity(t: f64): f64 {
    let total = t * (this.linear - 0.5 * t * this.curvature);
    if (!isNaN(this.totalMean)) return total - this.totalMean * Math.expm1(t * this.slopes[0]);
    const fitted = this.fitted;
    const input = fitted.input;
    for (let j = 0; j < this.count; j++) {
      const i = this.rows[j];
      const eta = fitted.eta[i] + t * this.slopes[j];
      const own = fitted.distribution(i, eta).logPmf(input.y[i]);
      total += entry(input.weights, i) * own;
    }
    return total;
  }

  /** A step along the line, uniform over where the density is above a random share of its value here. */
  private slice(): f64 {
    const random = this.fitted.random;
    const height = this.logDensity(0) + logFast(random.uniform());
    let low = -WIDTH * random.uniform();
    let high = low + WIDTH;
    for (let k = 0; k < MOST_STEPS && this.logDensity(low) > height; k++) low -= WIDTH;
    for (let k = 0; k < MOST_STEPS && this.logDensity(high) > height; k++) high += WIDTH;
    for (let k = 0; k < MOST_STEPS; k++) {
      const t = low + (high - low) * random.uniform();
      if (this.logDensity(t) > height) return t;
      if (t < 0) low = t;
      else high = t;
    }
    return 0;
  }
}
