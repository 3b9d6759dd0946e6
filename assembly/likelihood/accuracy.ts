import { logFast } from "../math/log";
import { MOST_NODES } from "./hermite";

/** Values of `Accuracy.nodes`, beside a count per dimension. */
export const AUTOMATIC = 0;
export const LAPLACE = 1;

/** A budget that grows by this factor saves a node or two on each axis. */
const FRESH_START = 200;
const FIRST_ERROR = 0.1;
/** Too small a rule costs a second try, so a new one aims at this share of what is allowed. */
const MARGIN = 0.7;
const MOST_GROWTH = 2.5;

/**
 * Each of `units` groups' share of the error budget. Few groups get less than an equal share: it costs little, and their
 * standard errors are the ones that a single group's error can move.
 */
export function shareOf(units: f64): f64 {
  return 1 / (units + 200);
}

/**
 * How finely to integrate, and how finely the last evaluation did.
 *
 * Each group's rule checks itself at no cost. With h the log of the integrand and x a standardised axis, integration by
 * parts gives E[h'] = 0 and E[x h'] = -1 exactly. What a rule gets for these two is the derivative of its own result in
 * its centre and its width, so it is wrong by about as much as they are, over a few times the root of the number
 * of nodes (a factor set by comparison with dense grids).
 */
@final
export class Accuracy {
  /** The error allowed in the log-likelihood. */
  budget: f64 = 1e-3;
  /** Whether it is well below that of the evaluation before. */
  tightened: bool = false;
  /** Whether it is so far above that of the evaluation before that rules are better started afresh. */
  relaxed: bool = false;
  frozen: bool = false;
  error: f64 = 0;
  mostNodes: i32 = 0;
  /** Whether a rule grew in the last evaluation. */
  changed: bool = false;
  /** Numbers the current evaluation, for what is worked out once in each. */
  evaluations: i32 = 1;

  constructor(readonly nodes: i32) {}

  begin(budget: f64): void {
    this.tightened = budget < 0.5 * this.budget;
    this.relaxed = budget > FRESH_START * this.budget && !this.frozen;
    this.budget = budget;
    this.evaluations++;
    this.error = 0;
    this.mostNodes = 0;
    this.changed = false;
  }

  /** The nodes that an axis starts from. */
  initial(least: i32): i32 {
    return this.nodes == AUTOMATIC ? least : this.nodes;
  }

  /** The error along one axis, from E[h'] and E[x h'] + 1. */
  @inline estimate(shift: f64, stretch: f64, count: i32): f64 {
    return (abs(shift) + abs(stretch)) / (3 * sqrt(f64(count)));
  }

  /** The nodes to try next along an axis: `count` itself if it will do, or if it may not change. */
  @inline refined(count: i32, error: f64, allowed: f64, paired: bool, most: i32 = MOST_NODES): i32 {
    this.mostNodes = max(this.mostNodes, count);
    return error > allowed && this.nodes == AUTOMATIC && !this.frozen
      ? this.grown(count, error, allowed, paired, most)
      : count;
  }

  private grown(count: i32, error: f64, allowed: f64, paired: bool, most: i32): i32 {
    let next = max(count + 1, nodesFor(count, error, allowed));
    if (paired) next += next & 1;
    if (next > MOST_NODES) next = most;
    if (next > count) this.changed = true;
    return next;
  }
}

/** The nodes that should bring an axis's error to `allowed`: it falls about geometrically from `FIRST_ERROR`. */
export function nodesFor(count: i32, error: f64, allowed: f64): i32 {
  const ratio = logFast(min(MARGIN * allowed, FIRST_ERROR) / FIRST_ERROR) / logFast(min(error / FIRST_ERROR, 0.5));
  return i32(ceil(count * min(ratio, MOST_GROWTH)));
}
