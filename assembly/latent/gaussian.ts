import { Vector } from "../core/vector";
import { Densities } from "../design/densities";
import { Factor } from "../design/factor";
import { Problem } from "../design/problem";
import { Need } from "../families/cells";
import { addScaled, dot, largest, scale, sum } from "../linalg/level1";
import { createSolver, partition } from "./partition";
import { Prior } from "./prior";
import { Sites } from "./sites";
import { Solver } from "./solver";

/** Rows evaluated at a time, so that their cells stay in the first cache. */
export const CHUNK = 256;
/** A Newton decrement this small leaves the mode good for a finite difference, which moves it by about 1e-7. */
const EXACT_MODE = 1e-13;
/** No step moves a predictor further than this. */
const LONGEST_STEP = 4.0;
/** A start this many times worse than the best mode was left by far-off parameters, and 0 is a better one. */
const HOPELESS = 100.0;
/** Below this decrement, a search that has stopped gaining digits has reached rounding. */
const ROUNDING = 1e-7;
/** The solver's `slack`: the search itself gains about three digits of its decrement a step. */
const SLACK = 1e-4;
const MOST_ITERATIONS = 100;

/** The normal approximation to the posterior of u at the problem's current parameters: its joint mode and the curvature there. */
@final
export class Gaussian {
  readonly sites: Sites;
  readonly prior: Prior;
  readonly solver: Solver;
  readonly densities: Densities;
  readonly u: Vector;
  /** By site: Z~ u, and the first and minus the second derivatives of the rows' log-density in it. */
  readonly shifts: Vector[];
  readonly slopes: Vector[];
  readonly weights: Vector[];
  /** The rows' log-density, as `Densities` gives it, less u'Qu / 2; and the gradient of that in u. */
  value: f64 = NaN;
  readonly gradient: Vector;
  private readonly step: Vector;
  /** Whether the solver holds a factor that can steer a step, and whether that is of the curvature itself. */
  private factored: bool = false;
  private exact: bool = false;
  private best: f64 = -Infinity;

  /** `blocks` is the problem's `partition`, if that is at hand. */
  constructor(
    readonly problem: Problem,
    blocks: Factor[][] | null = null,
  ) {
    const sites = new Sites(problem, problem.factors);
    const prior = new Prior(sites);
    this.sites = sites;
    this.prior = prior;
    this.solver = createSolver(sites, prior, blocks ? blocks : partition(problem));
    this.densities = new Densities(problem, CHUNK, sites.axes > 1);
    this.u = Vector.create(sites.size);
    this.shifts = sites.vectors(sites.axes);
    this.slopes = sites.vectors(sites.axes);
    this.weights = sites.vectors(sites.pairs);
    this.gradient = Vector.create(sites.size);
    this.step = Vector.create(sites.size);
    if (sites.axes > 1) this.densities.zeta = Vector.create(problem.rows);
  }

  /** Takes up the problem's current parameters. */
  update(): void {
    this.sites.update();
    this.prior.update();
  }

  /**
   * Newton's method from the last mode, until the decrement is below `tolerance`. Returns whether it found a maximum, and
   * leaves the solver factored there.
   */
  find(tolerance: f64 = EXACT_MODE): bool {
    this.solver.slack = SLACK;
    const found = this.search(tolerance);
    this.solver.slack = 0;
    return found;
  }

  private search(tolerance: f64): bool {
    const size = this.sites.size;
    const costly = this.solver.costly;
    this.update();
    this.evaluate();
    if (!(this.value > this.best - HOPELESS * (1 + abs(this.best)))) this.restart();
    // An old factor is good enough for the first step, and if costly, for as long as it gains a digit a step.
    let fresh = !this.factored;
    for (let iteration = 0, previous = Infinity; iteration < MOST_ITERATIONS && isFinite(this.value); iteration++) {
      if (fresh && !this.factor()) break;
      this.step.copy(this.gradient, size);
      this.solver.solve(this.step);
      const decrement = dot(this.step, this.gradient, size);
      const slow = decrement > 0.1 * previous;
      if (decrement < tolerance || (slow && fresh && decrement < ROUNDING)) {
        this.solver.slack = 0;
        if (!fresh || this.solver.iterative) this.factor();
        this.best = max(this.best, this.value);
        return this.exact;
      }
      if (!this.climb(decrement) && fresh) break;
      previous = decrement;
      fresh = !costly || slow;
    }
    this.restart();
    return false;
  }

  /** Makes every site's weights positive semi-definite. */
  dropConvexity(): void {
    const weights = this.weights;
    for (let s = 0; s < this.sites.count; s++) {
      weights[0][s] = max(weights[0][s], 0);
      if (this.sites.axes == 1) continue;
      weights[2][s] = max(weights[2][s], 0);
      weights[1][s] = copysign(min(abs(weights[1][s]), sqrt(weights[0][s] * weights[2][s])), weights[1][s]);
    }
  }

  /** Fills the cells with a chunk of rows at the current `shifts`, and zeta moved by `nudge`. Returns how many there are. */
  load(first: i32, need: Need, nudge: f64 = 0): i32 {
    const problem = this.problem;
    const count = min(CHUNK, problem.rows - first);
    const siteOf = this.sites.siteOf.from(first);
    const eta = this.densities.cells.eta;
    const fixed = problem.eta.from(first);
    const shifts = this.shifts[0];
    for (let i = 0; i < count; i++) eta[i] = fixed[i] + shifts[siteOf[i]];
    for (let i = 0; this.sites.axes > 1 && i < count; i++)
      this.densities.zeta[first + i] = problem.zeta[first + i] + this.shifts[1][siteOf[i]] + nudge;
    this.densities.evaluateRows(first, count, need);
    return count;
  }

  /** Forgets the last mode. */
  restart(): void {
    this.factored = false;
    this.u.fill(0, this.sites.size);
    this.evaluate();
  }

  private factor(): bool {
    this.factored = this.exact = this.solver.factor(this.weights);
    if (this.factored) return true;
    this.dropConvexity();
    return (this.factored = this.solver.factor(this.weights));
  }

  /** Backtracks along the step. Returns whether it found a point that is no worse. */
  private climb(decrement: f64): bool {
    const sites = this.sites;
    const step = this.step;
    if (decrement > 1) {
      sites.times(step, this.shifts);
      for (let a = 0, share = 1.0; a < sites.axes; a++) {
        const own = min(share, LONGEST_STEP / largest(this.shifts[a], sites.count));
        if (own < share) scale(step, own / share, sites.size);
        share = own;
      }
    }
    const least = this.value - 1e-12 * abs(this.value);
    addScaled(this.u, 1, step, sites.size);
    for (let attempt = 0; attempt < 20; attempt++) {
      this.evaluate();
      if (this.value >= least || decrement < ROUNDING) return true;
      // Beside huge counts a small gain is lost in rounding, but the slope still shows it.
      if (decrement < 1e-2 && abs(dot(this.gradient, step, sites.size)) < 0.5 * decrement) return true;
      scale(step, 0.5, sites.size);
      addScaled(this.u, -1, step, sites.size);
    }
    this.evaluate();
    return false;
  }

  private evaluate(): void {
    const sites = this.sites;
    const cells = this.densities.cells;
    sites.times(this.u, this.shifts);
    this.prior.times(this.u, this.gradient);
    scale(this.gradient, -1, sites.size);
    this.value = 0.5 * dot(this.u, this.gradient, sites.size);
    for (let a = 0; a < sites.axes; a++) this.slopes[a].fill(0, sites.count);
    for (let p = 0; p < sites.pairs; p++) this.weights[p].fill(0, sites.count);
    for (let first = 0; first < this.problem.rows; first += CHUNK) {
      const count = this.load(first, sites.axes > 1 ? Need.Hessian : Need.Mode);
      this.value += sum(cells.value, count);
      for (let b = 0; b < sites.axes; b++) {
        sites.addRows(this.slopes[b], 1, cells.first(b), first, count);
        for (let a = 0; a <= b; a++) sites.addRows(this.weights[a + b], -1, cells.second(a, b), first, count);
      }
    }
    sites.addTransposed(this.slopes, this.gradient);
  }
}
