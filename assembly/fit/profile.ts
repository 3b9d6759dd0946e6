import { Vector } from "../core/vector";
import { addScaled, dot, scale } from "../linalg/level1";
import { asColumn, asMatrix } from "../linalg/matrix";
import { addProduct } from "../linalg/product";
import { logFast } from "../math/log";
import { reach } from "../optimize/differences";
import { Maximiser } from "../optimize/maximiser";
import { leaveLimits } from "./dispersion";
import { Fit } from "./fit";
import { Tethered } from "./profile-objective";
import { ExtraSpread, Quantity } from "./profile-quantity";
import { leaveEdges } from "./shapes";

/** In units of the profile's own curvature: enough to hold c near its target, and little enough to keep steps easy. */
const STIFFNESS = 25.0;
/** A limit usually takes a few refits. These end a search that is getting nowhere. */
const MOST_REFITS = 40;
const MOST_FAILURES = 3;
const MOST_PLATEAU_STEPS = 60;
/** A refit starts near its maximum, so one that needs more steps than this, and two for each variance, is lost. */
const REFIT_STEPS = 60;

/** In densities evaluated: a few tenths of a second. */
const BRIEF_WORK = 3e7;
/** In fits: what all the limits that nobody asked for may cost together, and what one that was asked for may. */
const INCIDENTAL_FITS = 8;
const REQUESTED_FITS = 200;

/** Newton's next step is the answer once the root deviance is this near z, and the step this share of the distance. */
const ROOT_TOLERANCE = 0.01;
const LAST_STEP = 0.02;
/** A bracket this narrow, as a share of the distance, holds a jump. */
const JUMP_WIDTH = 1e-4;
/** A step goes at most this many times as far out, so that each refit starts near its maximum. */
const MOST_GROWTH = 3;
/** A deviance further below 0 than integration can err means that the fit was not the maximum. */
const DEVIANCE_ERROR = 0.1;
/** A tether that costs less deviance than this has brought the quantity to its target. */
const SLACK_PENALTY = 1e-2;
/** A root deviance that moves by less is level. */
const LEVEL_ROOT = 1e-3;
/** A profile that is level when some mean has changed by e to this power will not rise again. */
const FAR_TRAVEL = 12;
/** At this decrement the deviance is within about 0.001 of its least, which no limit notices. */
const SETTLED_DECREMENT = 1e-3;

/** A parameter on a boundary restarts this many standard errors inside it, but no further than the second. */
const NUDGE_ERRORS = 0.3;
const LONGEST_NUDGE = 0.05;
/** Within this share of a nudge, it counts as on the boundary. */
const ON_BOUNDARY = 0.02;

/** As shares of z^2: the deviance at which a plateau has ended, and the one to aim for, safely below the limit's. */
const PLATEAU_END = 0.1;
const PLATEAU_AIM = 0.7;

/** Profile-likelihood limits of one fit. Its likelihood may allocate as it goes, so nothing here marks and releases. */
@final
export class Profile {
  private readonly tethered: Tethered;
  private readonly maximiser: Maximiser;
  private readonly covariance: Vector;
  private readonly information: Vector;
  private readonly x: Vector;
  /** The furthest point found inside the interval. */
  private readonly inner: Vector;
  private readonly step: Vector;

  /** The work that the fit took. */
  private readonly fitWork: f64;

  /** `incidental`: the limits come unasked with a fit, so all together may take only a few times as long as it did. */
  constructor(
    readonly fit: Fit,
    private readonly incidental: bool,
  ) {
    this.fitWork = fit.problem.work;
    const size = fit.problem.size;
    const tethered = new Tethered(fit.likelihood);
    this.tethered = tethered;
    this.maximiser = new Maximiser(tethered);
    this.covariance = Vector.create(size * size);
    this.information = Vector.create(size * size);
    this.x = Vector.create(size);
    this.inner = Vector.create(size);
    this.step = Vector.create(size);
    // Only the true curvature can tell a boundary that is a maximum from one that is a saddle.
    this.maximiser.measures = fit.singular;
    this.maximiser.limit = REFIT_STEPS + 2 * (size - fit.likelihood.concave);
    this.information.copy(fit.likelihood.information, size * size);
    fit.engineCovariance(this.covariance);
  }

  /**
   * The value of the quantity on one side (-1 or 1) at which the root of the deviance is z: the edge of its range if the
   * deviance never gets there, and NaN if the search fails. `diverges` says that its maximum is at the other infinity.
   *
   * This is Newton's method on the root deviance, which is close to linear, kept within a bracket. Distances are measured
   * from the estimate; `width` is the distance over which the root deviance rises by 1.
   */
  limit(quantity: Quantity, side: f64, z: f64, diverges: bool): f64 {
    const fit = this.fit;
    const tethered = this.tethered;
    const size = tethered.size;
    const x = this.x;
    const work = fit.problem.work;
    tethered.lastWork = this.incidental
      ? BRIEF_WORK + INCIDENTAL_FITS * this.fitWork
      : work + 10 * BRIEF_WORK + REQUESTED_FITS * this.fitWork;
    if (work > tethered.lastWork) return NaN;
    tethered.quantity = quantity;
    tethered.forgetExcursions();
    let estimate = tethered.measure(fit.x);
    const edge = side < 0 ? quantity.least : quantity.most;
    const room = side < 0 && fit.atLimit && quantity instanceof ExtraSpread ? 0 : abs(edge - estimate);
    if (room == 0) return edge;

    const variance = this.traceDirection();
    let width = variance > 0 ? min(sqrt(variance), quantity.span) : 0.2 * quantity.span;
    x.copy(fit.x, size);
    if (quantity.linear) scale(this.step, side / variance, size);
    if (diverges) {
      // The profile is flat for an arbitrary distance, so distances count from where it begins to fall.
      width = this.leavePlateau(abs(estimate), z);
      if (!(width > 0 && width < Infinity)) return NaN;
      estimate = tethered.measure(x) - side * width;
    }
    let aim = diverges ? 1.5 * width : z * width;
    this.inner.copy(x, size);
    if (quantity.linear && !diverges) addScaled(x, aim, this.step, size);

    let inside = 0.0;
    let insideRoot = 0.0;
    let outside = Infinity;
    let expectedRise = 0.0;
    for (let refits = 0, failures = 0; refits < MOST_REFITS && failures < MOST_FAILURES; refits++) {
      const atEdge = aim >= room;
      if (atEdge) width *= 0.1;
      // The profile pulls back with its own slope, so the target lies a little beyond the aim, though never past the edge.
      const pull = z * (expectedRise > 0 ? expectedRise : 1 / width);
      tethered.stiffness = max(STIFFNESS / (width * width), atEdge ? 0 : (2 * pull) / (room - aim));
      tethered.target = atEdge ? edge : estimate + side * (aim + pull / tethered.stiffness);
      const converged = this.refit();
      const value = tethered.measure(x);
      const gap = side * (tethered.target - value);
      const penalty = tethered.stiffness * gap * gap;
      const deviance = 2 * (fit.logLik - this.maximiser.value) - penalty;
      if (deviance < -DEVIANCE_ERROR) return NaN;
      const root = sqrt(max(deviance, 1e-12));
      if (atEdge && penalty < SLACK_PENALTY && deviance + 2 * penalty < z * z) return edge;
      if (!converged) {
        failures++;
        aim = 0.5 * (inside + min(aim, room));
        x.copy(this.inner, size);
        continue;
      }

      const distance = side * (value - estimate);
      const rise = (tethered.stiffness * gap) / root;
      expectedRise = abs(z - root) < 0.5 * z ? rise : 0;
      aim = distance + (z - root) / rise;
      if (abs(z - root) < ROOT_TOLERANCE && abs(aim - distance) < LAST_STEP * distance && aim < room)
        return estimate + side * aim;
      if (root >= z) {
        outside = min(outside, distance);
        if (atEdge || root - z > z - insideRoot) x.copy(this.inner, size);
      } else if (distance > inside) {
        const level = abs(root - insideRoot) < LEVEL_ROOT && (!diverges || root > 0.1);
        if (level && room == Infinity && this.travelled() > FAR_TRAVEL) return edge;
        inside = distance;
        insideRoot = root;
        this.inner.copy(x, size);
      }
      // Where the best values of the others jump, so can the profile.
      if (outside - inside < JUMP_WIDTH * inside) return estimate + side * inside;
      if (!(aim > inside && aim < outside)) aim = 0.5 * (inside + outside);
      aim = min(aim, MOST_GROWTH * max(distance, width));
      if (atEdge && root < z) continue;
      width = max(distance, width) / max(root, 1);
      if (rise > 0) width = min(width, max(1, root / z) / rise);
    }
    return NaN;
  }

  /** Sets `step` to the direction in which the best x first moves as the quantity does. Returns the quantity's variance. */
  private traceDirection(): f64 {
    const tethered = this.tethered;
    const size = tethered.size;
    const first = tethered.quantity.first;
    const count = tethered.quantity.count;
    this.step.fill(0, size);
    addProduct(
      asColumn(this.step, size),
      asMatrix(this.covariance.from(first * size), size, count),
      asColumn(tethered.slope, count),
    );
    return dot(this.step.from(first), tethered.slope, count);
  }

  /**
   * Moves x along `step` to where the deviance has begun to rise, starting from a guess at the distance. The deviance is
   * close to exponential there, so this is Newton's method on its logarithm. Returns the width at that point.
   */
  private leavePlateau(distance: f64, z: f64): f64 {
    const fit = this.fit;
    const size = fit.problem.size;
    const gradient = this.maximiser.gradient;
    let width = NaN;
    fit.likelihood.freeze(true);
    for (let tries = 0, low = 0.0, high = Infinity; tries < MOST_PLATEAU_STEPS && isNaN(width); tries++) {
      this.x.copy(fit.x, size);
      addScaled(this.x, distance, this.step, size);
      const deviance = 2 * (fit.logLik - fit.likelihood.evaluate(this.x, gradient));
      const fall = -dot(gradient, this.step, size);
      if (deviance < PLATEAU_END * z * z) low = distance;
      else if (deviance < z * z) width = sqrt(deviance) / fall;
      else high = distance;
      distance += (logFast((PLATEAU_AIM * z * z) / max(deviance, 1e-6)) * deviance) / (2 * fall);
      if (!(deviance > 1e-3 && distance > low && distance < high))
        distance = high < Infinity ? 0.5 * (low + high) : 1.5 * low;
    }
    fit.likelihood.freeze(false);
    return width;
  }

  /** How far a linear predictor has moved from the fit. */
  private travelled(): f64 {
    this.step.copy(this.x, this.tethered.size);
    addScaled(this.step, -1, this.fit.x, this.tethered.size);
    return reach(this.tethered, this.step);
  }

  private refit(): bool {
    const problem = this.fit.problem;
    const x = this.x;
    // On a boundary the gradient vanishes whatever the data, and the profile may well leave it.
    leaveEdges(problem, x, 3);
    leaveLimits(problem, x);
    for (let j = problem.coefficients; j < problem.size; j++) {
      const edge = problem.nearestEdge(x, j);
      const nudge = min(LONGEST_NUDGE, NUDGE_ERRORS / sqrt(abs(this.information[j * (problem.size + 1)])));
      if (problem.isBoundary(j) && abs(x[j] - edge) < ON_BOUNDARY * nudge) x[j] = edge + nudge;
    }
    if (!this.tethered.analytic) this.tethered.inform(this.information, x);
    // Along a flat valley the search may creep on long after the value has settled.
    const maximiser = this.maximiser;
    return maximiser.run(x, true) || (isFinite(maximiser.value) && maximiser.curvature.decrement < SETTLED_DECREMENT);
  }
}
