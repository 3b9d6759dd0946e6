import { Indices, Vector } from "../core/vector";
import { Component } from "../design/factor";
import { Problem } from "../design/problem";
import { Gaussian } from "../latent/gaussian";
import { isPlain } from "../likelihood/choose";
import { PropagationLikelihood } from "../likelihood/latent/propagation";
import { nesting } from "../likelihood/nested/tree";
import { Hierarchy } from "./hierarchy";
import { Predictor } from "./predictor";
import { Reduced } from "./reduced";
import { firstOf, Sensitivity } from "./sensitivity";

/** The cost of a slice multiplies with each effect. */
const MOST_EFFECTS = 4;

/**
 * The effects u of some terms given past rows, at known parameters. It says nothing of any new row, so it can be kept, and
 * it allocates nothing that must outlive a later call.
 *
 * There is always a normal approximation. For one grouping factor, and for nested intercepts, the density of a row's
 * effects can be had exactly as well.
 */
@final
export class Posterior {
  readonly problem: Problem;
  readonly gaussian: Gaussian;
  /** By term of the past rows; null if it is not integrated over. */
  readonly components: (Component | null)[];
  tree: Hierarchy | null = null;
  /** Z L, if there is one factor and it has no tree. */
  slices: Vector = Vector.none();
  /** Whether the approximation has the posterior's means and variances, and not its mode and the curvature there. */
  matched: bool = false;
  readonly sensitivity: Sensitivity;

  /** Integrates the terms marked in `free`. With `matches`, one that is not exact is found by expectation propagation. */
  constructor(
    readonly past: Predictor,
    free: Indices,
    matches: bool,
  ) {
    const reduced = new Reduced(past, free);
    const problem = reduced.problem(reduced.input);
    const gaussian = new Gaussian(problem);
    const components: (Component | null)[] = [];
    for (let t = 0, c = 0; t < past.input.terms.length; t++) components.push(free[t] ? problem.components[c++] : null);
    const plain = isPlain(problem);
    const children = plain ? nesting(problem) : null;
    const leading = problem.factors[0];
    const sliced = plain && !children && problem.factors.length == 1 && leading.q <= MOST_EFFECTS;
    const matched = matches && !children && !sliced && new PropagationLikelihood(gaussian).matchMoments();
    if (!matched) {
      gaussian.restart();
      gaussian.find();
      gaussian.solver.invert();
    }
    this.components = components;
    this.problem = problem;
    this.gaussian = gaussian;
    this.matched = matched;
    this.sensitivity = new Sensitivity(past, gaussian, components);
    if (children) this.tree = new Hierarchy(problem, children);
    if (sliced) this.slices = leading.loadings();
  }

  /** Where a level's effects in a term start in u. */
  placeOf(component: Component, level: i32): i32 {
    return firstOf(this.gaussian.sites, component) + level * component.factor.q;
  }
}
