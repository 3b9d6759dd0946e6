// The quantities that can be profiled, as functions c(x) of the engine's parameters.
import { Vector } from "../core/vector";
import { isEdgeShape } from "../covariance/structure";
import { Component } from "../design/factor";
import { Block } from "../design/problem";
import { addScaled, dot, largest, scale } from "../linalg/level1";
import { expFast } from "../math/exp";
import { Fit } from "./fit";
import { shapeIndex, startingShape } from "./shapes";

/** It depends on parameters `first .. first + count`. Where its range has an edge, it is smooth up to that edge. */
export abstract class Quantity {
  /** The longest first step to trust: about as far as it can go before the likelihood changes shape. */
  span: f64 = 0;

  constructor(
    readonly first: i32,
    readonly count: i32,
    readonly least: f64,
    readonly most: f64,
  ) {}

  get linear(): bool {
    return this.least == -Infinity;
  }

  /** `x` and `gradient` hold its own parameters only. */
  abstract evaluate(x: Vector, gradient: Vector): f64;
}

/** A coefficient on the user's columns. */
@final
export class Coefficient extends Quantity {
  private readonly weights: Vector;

  constructor(block: Block, column: i32) {
    super(block.first, block.x.size, -Infinity, Infinity);
    const unit = Vector.create(block.x.size);
    const user = Vector.create(block.basis.columns.length);
    this.weights = Vector.create(block.x.size);
    for (let j = 0; j < this.count; j++) {
      unit[j] = 1;
      block.basis.toUser(unit, user);
      unit[j] = 0;
      this.weights[j] = user[column];
      if (user[column] != 0) this.span = max(this.span, (2 * abs(user[column])) / block.basis.unit(j));
    }
  }

  evaluate(x: Vector, gradient: Vector): f64 {
    gradient.copy(this.weights, this.count);
    return dot(this.weights, x, this.count);
  }
}

/** A power of the dispersion that acts like an SD. At 0 lies the limit that the fit has reached, or else that of least spread. */
@final
export class ExtraSpread extends Quantity {
  readonly power: f64;

  constructor(fit: Fit) {
    super(fit.problem.phiIndex, 1, 0, Infinity);
    this.power = fit.atLimit ? -copysign(0.5, fit.x[this.first]) : 0.5 * fit.problem.family.widens;
    this.span = 1;
  }

  evaluate(x: Vector, gradient: Vector): f64 {
    const value = expFast(this.power * x[0]);
    gradient[0] = this.power * value;
    return value;
  }
}

/**
 * A correlation or range across levels, as the angle 2 atan(exp((shape - start) / 2)). That brings its edges from infinity
 * to 0 and pi, where the likelihood is flat in it, as in an SD at 0.
 */
@final
export class ShapeAngle extends Quantity {
  private readonly start: f64;

  constructor(private readonly component: Component) {
    super(shapeIndex(component), 1, 0, Math.PI);
    this.start = startingShape(component);
    this.span = 0.3;
  }

  evaluate(x: Vector, gradient: Vector): f64 {
    const angle = isEdgeShape(x[0]) ? Math.PI * f64(x[0] > 0) : 2 * Math.atan(Math.exp((x[0] - this.start) / 2));
    gradient[0] = isEdgeShape(x[0]) ? 0 : Math.sin(angle) / 2;
    return angle;
  }

  toUser(angle: f64): f64 {
    const shape = angle == Math.PI ? Infinity : this.start + 2 * Math.log(Math.sin(angle / 2) / Math.cos(angle / 2));
    return this.component.structure.shapeToUser(shape);
  }
}

/** One of the user's effects is v'u with u standard normal: v is its row of T L. */
@final
class Loading {
  /** v, scaled to length 1. */
  readonly direction: Vector;
  length: f64 = 0;
  readonly size: i32;
  /** dv/dx, size by count. */
  readonly map: Vector;
  private readonly count: i32;
  private readonly root: Vector;
  private readonly unit: Vector;

  constructor(
    private readonly component: Component,
    private readonly effect: i32,
  ) {
    const size = component.size;
    const count = component.structure.roots;
    this.size = size;
    this.count = count;
    this.direction = Vector.create(size);
    this.map = Vector.create(size * count);
    this.root = Vector.create(size * size);
    this.unit = Vector.create(count);
    const typical = Vector.create(count);
    typical.fill(0.5, count);
    this.differentiate(typical);
  }

  private readRow(target: Vector): void {
    for (let b = 0; b < this.size; b++) target[b] = this.root[this.effect + b * this.size];
  }

  private differentiate(x: Vector): void {
    for (let k = 0; k < this.count; k++) {
      this.unit[k] = 1;
      this.component.userRootChange(x, this.unit, this.root);
      this.unit[k] = 0;
      this.readRow(this.map.from(k * this.size));
    }
  }

  update(x: Vector): void {
    const size = this.size;
    const v = this.direction;
    if (!this.component.structure.direct) this.differentiate(x);
    this.component.userRoot(x, this.root);
    this.readRow(v);
    this.length = sqrt(dot(v, v, size));
    if (this.length > 0) scale(v, 1 / this.length, size);
  }

  /** The chain rule: gradient += factor (dv/dx)' slope. */
  addGradient(factor: f64, slope: Vector, gradient: Vector): void {
    for (let k = 0; k < this.count; k++) gradient.add(k, factor * dot(this.map.from(k * this.size), slope, this.size));
  }
}

/** The SD of an effect: the length of its loading. */
@final
export class Deviation extends Quantity {
  private readonly loading: Loading;

  constructor(component: Component, effect: i32) {
    super(component.first, component.structure.roots, 0, Infinity);
    this.loading = new Loading(component, effect);
    this.span = 0.5 * largest(this.loading.map, component.size * this.count);
  }

  evaluate(x: Vector, gradient: Vector): f64 {
    const loading = this.loading;
    loading.update(x);
    gradient.fill(0, this.count);
    loading.addGradient(1, loading.direction, gradient);
    return loading.length;
  }
}

/** The arc cosine of a correlation: the angle between two loadings. */
@final
export class Angle extends Quantity {
  private readonly a: Loading;
  private readonly b: Loading;
  private readonly across: Vector;

  constructor(component: Component, a: i32, b: i32) {
    super(component.first, component.structure.roots, 0, Math.PI);
    this.a = new Loading(component, a);
    this.b = new Loading(component, b);
    this.across = Vector.create(component.size);
    this.span = 0.4;
  }

  evaluate(x: Vector, gradient: Vector): f64 {
    this.a.update(x);
    this.b.update(x);
    gradient.fill(0, this.count);
    const cosine = dot(this.a.direction, this.b.direction, this.a.size);
    this.turn(this.a, this.b, cosine, gradient);
    return Math.atan2(this.turn(this.b, this.a, cosine, gradient), cosine);
  }

  /** The angle closes as one loading moves toward the other, at right angles to itself. Returns the sine. */
  private turn(moving: Loading, other: Loading, cosine: f64, gradient: Vector): f64 {
    const across = this.across;
    across.copy(other.direction, other.size);
    addScaled(across, -cosine, moving.direction, other.size);
    const sine = sqrt(dot(across, across, other.size));
    if (sine * moving.length > 0) moving.addGradient(-1 / (sine * moving.length), across, gradient);
    return sine;
  }
}
