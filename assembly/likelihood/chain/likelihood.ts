import { add, atMost, high, low, madd, mul, splat, sub, total } from "../../core/lanes";
import { Scratch } from "../../core/scratch";
import { Indices, Vector } from "../../core/vector";
import { Series } from "../../covariance/series";
import { Densities } from "../../design/densities";
import { Need } from "../../families/cells";
import { LARGEST_MEAN } from "../../families/extremes";
import { Gaussian } from "../../latent/gaussian";
import { dot, largest } from "../../linalg/level1";
import { NORMAL_PEAK } from "../../math/constants";
import { expLanes } from "../../math/exp";
import { logFast } from "../../math/log";
import { shareOf } from "../accuracy";
import { PropagationLikelihood } from "../latent/propagation";
import { Method } from "../likelihood";
import { Lattice, Wish } from "./lattice";
import { Transition } from "./transition";

/** Cells evaluated at once: more than any level has nodes, and few enough to stay in the cache. */
const CELLS = 1024;
/** The nodes need only be centred roughly: to this Newton decrement. */
const CENTRING = 0.1;
/** A level whose data have more curvature than this is so narrow that its nodes must follow even a finite difference. */
const STIFF = 1e4;
/**
 * As the SD goes to 0 the data stop depending on the shape, but a lattice's error does not, and a search would follow that.
 * Below this SD every density is all but normal, so propagation is as exact as the filter, and has no such error.
 */
const FAINT_SD = 0.05;
/** What E[h'] times the step, and E[d h'] + 1, are as multiples of a level's error: 2 pi, and twice its log. */
const SHIFT_PER_ERROR = 2 * Math.PI;
const STRETCH_PER_ERROR = 25.0;

/**
 * A lone series, exactly, by a forward and a backward filter on a `Lattice`. With d = u - centre, a link's innovation is
 * that between the centres plus e = d_j - r d_(j-1), so its density is
 *
 *     N(e; s^2) exp(-tilt e - tilt^2 s^2 / 2).
 *
 * The terms in the tilt join the levels' own densities, which then peak at d = 0, and so nothing overflows. The gradient is
 * a posterior mean of scores. Integration by parts along each level gives its error, as in `Accuracy`.
 */
@final
export class ChainLikelihood extends PropagationLikelihood {
  private readonly lattice: Lattice;
  private readonly transition: Transition;
  private readonly densities: Densities;
  private readonly space: Scratch = new Scratch();
  /** By level: where its nodes, and its rows' cells, start among those of its series. */
  private readonly nodeStarts: Indices;
  private readonly cellStarts: Indices;
  /** By level: E[h'], which is 0 but for the rule's error. */
  private readonly shifts: Vector;
  private placed: bool = false;
  private faint: bool = false;
  private sd: f64 = 0;
  private allowed: f64 = 0;

  // Of the current series. By node: its level's density, and the forward filter. By block and cell: the score.
  private own: Vector = Vector.none();
  private filter: Vector = Vector.none();
  private scores: Vector = Vector.none();
  private cellCount: i32 = 0;
  private error: f64 = 0;
  private sdScore: f64 = 0;
  private shapeScore: f64 = 0;

  constructor(
    gaussian: Gaussian,
    private readonly series: Series,
  ) {
    super(gaussian, Method.Filter);
    const lattice = new Lattice(gaussian, series);
    this.lattice = lattice;
    this.transition = new Transition(lattice);
    this.densities = new Densities(gaussian.problem, CELLS);
    this.nodeStarts = Indices.create(series.levels + 1);
    this.cellStarts = Indices.create(series.levels + 1);
    this.shifts = Vector.create(series.levels);
  }

  protected integrate(gradient: Vector, information: Vector): f64 {
    const problem = this.problem;
    const series = this.series;
    const factor = problem.factors[0];
    this.sd = factor.root[0];
    if (!this.accuracy.frozen) this.faint = abs(this.sd) < FAINT_SD;
    if (this.faint) return super.integrate(gradient, information);
    this.precision = 0;
    this.allowed = this.accuracy.budget * shareOf(series.levels);
    if (this.accuracy.frozen && this.placed && largest(this.lattice.curvatures, series.levels) < STIFF) {
      this.gaussian.update();
    } else if (!this.place()) return NaN;
    this.lattice.tilt();
    let value = 0.0;
    for (let first = 0, end = 1; first < series.levels; first = end++) {
      while (end < series.levels && series.sets[end] == series.sets[first]) end++;
      let own: f64;
      do own = this.load(first, end) + this.forward(first, end);
      while (isFinite(own) && this.backward(first, end));
      if (!isFinite(own)) return NaN;
      value += own;
      this.accuracy.error += this.error;
      gradient.add(factor.firstSlot, this.sdScore);
      gradient.add(factor.firstSlot + factor.entries, this.shapeScore);
    }
    this.balance(gradient);
    return value;
  }

  remainder(): f64 {
    return 0;
  }

  private place(): bool {
    const gaussian = this.gaussian;
    const sites = gaussian.sites;
    this.placed = gaussian.find(CENTRING);
    // Short of the mode a mixture may curve upward, and the nodes need only a rough spread.
    if (!this.placed) {
      gaussian.dropConvexity();
      this.placed = isFinite(gaussian.value) && gaussian.solver.factor(gaussian.weights);
    }
    if (!this.placed) return false;
    gaussian.solver.invert();
    this.lattice.place(this.sd, this.allowed);
    for (let i = 0; i < this.problem.rows; i++)
      this.rowWeights[i] = max(gaussian.weights[0][sites.siteOf[i]], 0) / sites.rowsIn(sites.siteOf[i]);
    return true;
  }

  /** Fills `own` and `scores` for the levels of one series. Returns what has been divided out, in logs. */
  private load(first: i32, end: i32): f64 {
    const lattice = this.lattice;
    const starts = this.problem.order.starts;
    const nodeStarts = this.nodeStarts;
    nodeStarts[first] = this.cellStarts[first] = 0;
    let cells: i64 = 0;
    for (let j = first; j < end; j++) {
      nodeStarts[j + 1] = nodeStarts[j] + lattice.counts[j];
      this.cellStarts[j + 1] = i32((cells += i64(lattice.counts[j]) * (starts[j + 1] - starts[j])));
      this.accuracy.mostNodes = max(this.accuracy.mostNodes, lattice.counts[j]);
    }
    this.own = this.space.take(2 * i64(nodeStarts[end]) + cells * this.problem.blocks.length);
    this.filter = this.own.from(nodeStarts[end]);
    this.scores = this.filter.from(nodeStarts[end]);
    this.cellCount = i32(cells);
    this.own.fill(0, nodeStarts[end]);
    for (let row = starts[first]; row < starts[end];) row = this.loadRows(row, starts[end]);

    let value = 0.0;
    for (let j = first; j < end; j++) {
      const own = this.own.from(nodeStarts[j]);
      const tilt = lattice.tilts[j];
      const peak = splat(own[lattice.below[j]]);
      const pull = splat(this.series.steps[j + 1] * lattice.tilts[j + 1] - tilt);
      const stride = splat(2 * lattice.steps[j]);
      value += low(peak) - 0.5 * tilt * tilt * lattice.innovation(j);
      for (let k = 0, d = this.firstNodes(j); k < lattice.counts[j]; k += 2, d = add(d, stride))
        own.setPair(k, expLanes(madd(pull, d, sub(own.pair(k), peak))));
    }
    return value;
  }

  /** Evaluates as many rows from `first` on as fit in the cells, and returns the next. */
  private loadRows(first: i32, last: i32): i32 {
    const problem = this.problem;
    const lattice = this.lattice;
    const codes = problem.factors[0].codes;
    const cells = this.densities.cells;
    const sd = splat(this.sd);
    let used = 0;
    let end = first;
    for (; end < last && used + lattice.counts[codes[end]] <= CELLS; used += lattice.counts[codes[end++]]) {
      const j = codes[end];
      const stride = splat(2 * this.sd * lattice.steps[j]);
      let eta = madd(sd, this.firstNodes(j), splat(problem.eta[end] + this.sd * lattice.centres[j]));
      for (let k = used, stop = used + lattice.counts[j]; k < stop; k += 2, eta = add(eta, stride)) {
        cells.eta.setPair(k, eta);
        cells.mean.setPair(k, atMost(expLanes(eta), splat(LARGEST_MEAN)));
      }
      this.densities.repeatRows(end, 1, lattice.counts[j], used);
    }
    this.densities.evaluate(used, problem.blocks.length > 1 ? Need.Hessian : Need.Mode);
    const level = codes[first];
    const place = this.cellStarts[level] + (first - problem.order.starts[level]) * lattice.counts[level];
    for (let b = 0; b < problem.blocks.length; b++)
      this.scores.from(b * this.cellCount + place).copy(cells.first(problem.blocks[b].part), used);
    for (let i = first, values = cells.value; i < end; values = values.from(lattice.counts[codes[i++]])) {
      const own = this.own.from(this.nodeStarts[codes[i]]);
      for (let k = 0, count = lattice.counts[codes[i]]; k < count; k += 2) own.addPair(k, values.pair(k));
    }
    return end;
  }

  /** The first two values of d. */
  @inline private firstNodes(j: i32): v128 {
    const below = f64(this.lattice.below[j]);
    return mul(f64x2(-below, 1 - below), splat(this.lattice.steps[j]));
  }

  /** Leaves in `filter` each level's density given the rows so far. Returns the log of the integral. */
  private forward(first: i32, end: i32): f64 {
    const lattice = this.lattice;
    const predicted = this.transition.mass;
    let value = 0.0;
    const stride = splat(2 * lattice.steps[first]);
    for (let k = 0, d = this.firstNodes(first); k < lattice.counts[first]; k += 2, d = add(d, stride))
      predicted.setPair(k, mul(splat(NORMAL_PEAK), expLanes(mul(mul(d, d), splat(-0.5)))));
    for (let j = first; j < end; j++) {
      const filter = this.filter.from(this.nodeStarts[j]);
      const own = this.own.from(this.nodeStarts[j]);
      if (j > first) this.transition.forward(j, this.series.steps[j], this.filter.from(this.nodeStarts[j - 1]));
      const mass = lattice.steps[j] * dot(predicted, own, lattice.counts[j]);
      const norm = splat(1 / mass);
      for (let k = 0; k < lattice.counts[j]; k += 2) filter.setPair(k, mul(mul(predicted.pair(k), own.pair(k)), norm));
      value += mass > 0 ? logFast(mass) : NaN;
    }
    return value;
  }

  /** Turns `filter` into posterior weights, and takes the scores and errors. Returns whether some level's nodes grew. */
  private backward(first: i32, end: i32): bool {
    const lattice = this.lattice;
    const transition = this.transition;
    const series = this.series;
    // What level j + 1 still lacks of its E[h'] and E[d h'] + 1: the terms of its link to level j.
    let shift = 0.0;
    let stretch = 0.0;
    this.error = this.sdScore = this.shapeScore = 0;
    transition.mass.fill(1, lattice.counts[end - 1]);
    transition.first.fill(0, lattice.counts[end - 1]);
    transition.second.fill(0, lattice.counts[end - 1]);
    for (let j = end - 1; j >= first; j--) {
      const count = lattice.counts[j];
      const weights = this.filter.from(this.nodeStarts[j]);
      const own = this.own.from(this.nodeStarts[j]);
      const r = series.steps[j + 1];
      if (j + 1 < end) transition.backward(j + 1, r, this.own.from(this.nodeStarts[j + 1]));
      const norm = splat(1 / dot(weights, transition.mass, count));
      const stride = splat(2 * lattice.steps[j]);
      let mean = splat(0);
      let square = mean;
      let innovation = mean;
      let crossed = mean;
      let spread = mean;
      for (let k = 0, d = this.firstNodes(j); k < count; k += 2, d = add(d, stride)) {
        const filter = mul(weights.pair(k), norm);
        const weight = mul(filter, transition.mass.pair(k));
        const withInnovation = mul(filter, transition.first.pair(k));
        weights.setPair(k, weight);
        own.setPair(k, mul(mul(own.pair(k), transition.mass.pair(k)), norm));
        mean = madd(weight, d, mean);
        square = madd(mul(weight, d), d, square);
        innovation = add(innovation, withInnovation);
        crossed = madd(withInnovation, d, crossed);
        spread = madd(filter, transition.second.pair(k), spread);
      }
      // The moments of the next link's e, over its variance: alone, with d, and with itself.
      const precision = 1 / lattice.innovation(j + 1);
      const e = total(innovation) * precision;
      const ed = total(crossed) * precision;
      const ee = total(spread) * precision;
      const tilt = j + 1 < end ? lattice.tilts[j + 1] : 0;
      if (j + 1 < end) {
        this.judge(j + 1, shift - e, stretch - ee - r * ed);
        const bend = r * (precision * (1 - ee - 2 * tilt * total(innovation)) - tilt * tilt);
        this.shapeScore += series.slopes[j + 1] * (bend + (tilt + e) * lattice.centres[j] + tilt * total(mean) + ed);
      }
      const slopes = this.writeScores(j, weights);
      const pull = r * tilt - lattice.tilts[j];
      this.sdScore += lattice.centres[j] * low(slopes) + high(slopes);
      shift = this.sd * low(slopes) + pull + r * e;
      stretch = 1 + this.sd * high(slopes) + pull * total(mean) + r * ed;
      if (j == first) this.judge(j, shift - total(mean), stretch - total(square));
    }
    // One level's growth costs a pass over them all, so it waits until the series as a whole is over its share.
    const over = !(this.error <= this.allowed * (end - first));
    const grown = over && !this.accuracy.frozen && lattice.grow(first, end, this.sd);
    this.accuracy.changed = this.accuracy.changed || grown;
    return grown;
  }

  /** Writes the scores of level j's rows. Returns the sum of those of the count part, beside its mean product with d. */
  private writeScores(j: i32, weights: Vector): v128 {
    const starts = this.problem.order.starts;
    const count = this.lattice.counts[j];
    const stride = splat(2 * this.lattice.steps[j]);
    let slope = 0.0;
    let withNodes = splat(0);
    for (let i = starts[j], cell = this.cellStarts[j]; i < starts[j + 1]; i++, cell += count) {
      const scores = this.scores.from(cell);
      let sums = splat(0);
      for (let k = 0, d = this.firstNodes(j); k < count; k += 2, d = add(d, stride)) {
        const term = mul(weights.pair(k), scores.pair(k));
        sums = add(sums, term);
        withNodes = madd(term, d, withNodes);
      }
      slope += this.rows.score[0][i] = total(sums);
      for (let b = 1; b < this.rows.score.length; b++)
        this.rows.score[b][i] = dot(weights, scores.from(b * this.cellCount), count);
    }
    return f64x2(slope, total(withNodes));
  }

  /** Takes level j's error, and if that is too large wishes for more nodes: outwards if weight reaches an end. */
  private judge(j: i32, shift: f64, stretch: f64): void {
    const lattice = this.lattice;
    const weights = this.filter.from(this.nodeStarts[j]);
    const last = lattice.counts[j] - 1;
    const error = (abs(shift) * lattice.steps[j]) / SHIFT_PER_ERROR + abs(stretch) / STRETCH_PER_ERROR;
    this.shifts[j] = shift;
    this.error += error;
    lattice.wishes[j] = Wish.None;
    if (!(error > 2 * this.allowed + 1e-14 * lattice.curvatures[j])) return;
    const below = tailBeyond(weights[0], weights[1]);
    const above = tailBeyond(weights[last], weights[last - 1]);
    lattice.wishes[j] = max(below, above) < 0.25 * error ? Wish.Closer : above > below ? Wish.Above : Wish.Below;
  }

  /** Where the data say much, scores are large multiples of the slopes, so taking those out removes most of their error. */
  private balance(gradient: Vector): void {
    const codes = this.problem.factors[0].codes;
    const score = this.rows.score[0];
    let sdScore = 0.0;
    this.gaussian.solver.solve(this.shifts);
    for (let i = 0; i < this.problem.rows; i++) {
      const change = -this.sd * this.rowWeights[i] * this.shifts[codes[i]];
      score.add(i, change);
      sdScore += change * this.lattice.centres[codes[i]];
    }
    gradient.add(this.problem.factors[0].firstSlot, sdScore);
  }
}

/** The weight beyond a rule's end, if it goes on falling by the ratio of the last two. */
function tailBeyond(last: f64, before: f64): f64 {
  return abs(last) * min(abs(last) / max(abs(before) - abs(last), f64.MIN_NORMAL_VALUE), 10);
}
