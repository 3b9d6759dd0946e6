// The value of an expression in every row of a frame. Missing values and undefined results both pass through as missing.
import type { Labels, VariableState } from "../core/design.ts";
import { CountmixError } from "../core/errors.ts";
import type { Frame, FrameColumn } from "../core/frame.ts";
import { quote } from "../core/text.ts";
import { logicalColumn } from "../data/frame-column.ts";
import { unknownColumn } from "../data/frame.ts";
import type { Cut, Expression, Extreme, MathFunction, ScaleCall, Variable } from "../formula/expression.ts";
import { portableValues } from "../wasm/elementary.ts";
import { breaksKey, cutColumn, evenBreaks } from "./cut.ts";
import { asLabels, exactLabels, isMissing } from "./labels.ts";
import { asNumbers } from "./numbers.ts";
import { learnScale } from "./scale.ts";

/** What has been learned, by the text of the variable. */
export type States = Map<string, VariableState>;

const ARITHMETIC = ["+", "-", "*", "/", "^", "%%", "%/%"];

export function frameColumn(frame: Frame, name: string): FrameColumn {
  const column = frame.columns.get(name);
  if (column === undefined) throw unknownColumn(name, [...frame.columns.keys()]);
  return column;
}

/** What a message calls the expression. */
export function nameOf(expression: Expression): string {
  if (expression.kind === "factor") return nameOf(expression.x);
  return expression.kind === "column" ? expression.name : expression.text;
}

function numeric(values: Float64Array): FrameColumn {
  return { kind: "numeric", values };
}

function constant(value: number | string | boolean, rows: number): FrameColumn {
  if (typeof value === "number") return numeric(new Float64Array(rows).fill(value));
  if (typeof value === "boolean") return logicalColumn(new Int32Array(rows).fill(Number(value)));
  return { kind: "categorical", codes: new Int32Array(rows), levels: [value], logical: false };
}

function math(name: MathFunction, x: Float64Array): Float64Array {
  if (name !== "abs" && name !== "sqrt") return portableValues(name, x);
  const result = new Float64Array(x.length);
  for (let i = 0, f = Math[name]; i < x.length; i++) result[i] = f(x[i]);
  return result;
}

/** Small whole powers are multiplied out, which is quicker than `**` and the same in every runtime. */
function power(base: number, exponent: number): number {
  if (!Number.isInteger(exponent) || Math.abs(exponent) > 8) return base ** exponent;
  let product = 1;
  for (let k = Math.abs(exponent); k > 0; k--) product *= base;
  return exponent < 0 ? 1 / product : product;
}

export function arithmetic(operator: string, a: Float64Array, b: Float64Array): Float64Array {
  const rows = a.length;
  const result = new Float64Array(rows);
  if (operator === "+") for (let i = 0; i < rows; i++) result[i] = a[i] + b[i];
  else if (operator === "-") for (let i = 0; i < rows; i++) result[i] = a[i] - b[i];
  else if (operator === "*") for (let i = 0; i < rows; i++) result[i] = a[i] * b[i];
  else if (operator === "/") for (let i = 0; i < rows; i++) result[i] = a[i] / b[i];
  else if (operator === "^") for (let i = 0; i < rows; i++) result[i] = power(a[i], b[i]);
  else if (operator === "%/%") for (let i = 0; i < rows; i++) result[i] = Math.floor(a[i] / b[i]);
  else for (let i = 0; i < rows; i++) result[i] = a[i] - b[i] * Math.floor(a[i] / b[i]);
  return result;
}

function condition(operator: string, a: Float64Array, b: Float64Array): FrameColumn {
  const codes = new Int32Array(a.length);
  const [both, either] = [operator === "&", operator === "|"];
  const less = Number(["<", "<=", "!="].includes(operator));
  const equal = Number(["==", "<=", ">="].includes(operator));
  const greater = Number([">", ">=", "!="].includes(operator));
  for (let i = 0; i < codes.length; i++) {
    // One side can settle "and" or "or", though the other is missing.
    if (both && (a[i] === 0 || b[i] === 0)) codes[i] = 0;
    else if (either && (a[i] || b[i])) codes[i] = 1;
    else if (Number.isNaN(a[i]) || Number.isNaN(b[i])) codes[i] = -1;
    else if (both || either) codes[i] = Number(both);
    else codes[i] = a[i] < b[i] ? less : a[i] > b[i] ? greater : equal;
  }
  return logicalColumn(codes);
}

/** A number for each row, from one for each level. */
function spread({ codes }: Labels, byLevel: readonly number[]): Float64Array {
  const values = new Float64Array(codes.length);
  for (let i = 0; i < codes.length; i++) values[i] = codes[i] < 0 ? NaN : byLevel[codes[i]];
  return values;
}

/** For each row, the place of its label in `levels`, or -1. */
function places(labels: Labels, levels: readonly string[]): Float64Array {
  const place = new Map(levels.map((level, k) => [level, k]));
  return spread(
    labels,
    labels.levels.map((level) => place.get(level) ?? -1),
  );
}

function isText(column: FrameColumn): boolean {
  return column.kind === "categorical" && !column.logical && (column.origin ?? "declared") === "declared";
}

/** A column with no value at all reads as numeric, but may as well be text. */
function comparesLabels(...sides: FrameColumn[]): boolean {
  return sides.some(isText) && sides.every((side) => side.kind === "categorical" || side.values.every(Number.isNaN));
}

function refuseText(expression: Expression): void {
  if (expression.kind !== "constant" || typeof expression.value !== "string") return;
  throw new CountmixError(
    "formula",
    `The formula has the text ${quote(expression.value)} where a number is needed. Text can only be compared, by == or ` +
      "!=, with a column of text. Dates are numbers: days since 1970.",
    { value: expression.value },
  );
}

/** Evaluates expressions on one frame, and learns the state of any `scale()` or `cut()` that `states` lacks. */
export class Evaluator {
  readonly frame: Frame;
  readonly states: States;
  private readonly evaluated = new Map<Variable, FrameColumn>();

  constructor(frame: Frame, states: States) {
    this.frame = frame;
    this.states = states;
  }

  numbers(expression: Expression, remedy?: string): Float64Array {
    refuseText(expression);
    return asNumbers(this.column(expression), nameOf(expression), remedy);
  }

  /** Kept, because learning a variable and encoding it both ask. */
  variable(variable: Variable): FrameColumn {
    const column = this.evaluated.get(variable) ?? this.column(variable.expression);
    this.evaluated.set(variable, column);
    return column;
  }

  private column(expression: Expression): FrameColumn {
    const { rows } = this.frame;
    switch (expression.kind) {
      case "column":
        return frameColumn(this.frame, expression.name);
      case "constant":
        return constant(expression.value, rows);
      case "factor":
        return this.column(expression.x);
      case "math":
        return numeric(math(expression.name, this.numbers(expression.x)));
      case "negative":
        return numeric(arithmetic("-", new Float64Array(rows), this.numbers(expression.x)));
      case "not":
        return condition("==", this.numbers(expression.x), new Float64Array(rows));
      case "member": {
        const { codes, levels } = exactLabels(this.column(expression.x), nameOf(expression.x));
        const set = new Set(expression.labels);
        return logicalColumn(codes.map((code) => Number(set.has(levels[code]))));
      }
      case "missing": {
        const x = this.column(expression.x);
        return logicalColumn(new Int32Array(rows).map((_, row) => Number(isMissing(x, row))));
      }
      case "extreme":
        return numeric(this.extreme(expression));
      case "ifelse":
        return this.choice(expression.operands);
      case "cut":
        return this.intervals(expression);
      case "scale":
        return numeric(this.scaled(expression));
      case "chain":
        return this.chain(expression.operators, expression.operands);
    }
  }

  private extreme({ name, operands, skipsMissing }: Extreme): Float64Array {
    const pick = (a: number, b: number): number =>
      skipsMissing && Number.isNaN(a) ? b : skipsMissing && Number.isNaN(b) ? a : Math[name](a, b);
    return operands.map((operand) => this.numbers(operand)).reduce((a, b) => a.map((value, i) => pick(value, b[i])));
  }

  private choice([test, ...sides]: readonly Expression[]): FrameColumn {
    const tests = this.numbers(test);
    const columns = sides.map((side) => this.column(side));
    const choose = ([yes, no]: Float64Array[]): Float64Array =>
      tests.map((value, i) => (Number.isNaN(value) ? NaN : value ? yes[i] : no[i]));
    if (!columns.some(isText)) {
      const values = choose(columns.map((column, k) => asNumbers(column, nameOf(sides[k]))));
      const logical = columns.every((column) => column.kind === "categorical" && column.logical);
      return logical ? condition("!=", values, new Float64Array(values.length)) : numeric(values);
    }
    const labels = columns.map((column, k) => asLabels(column, nameOf(sides[k])));
    const levels = [...new Set(labels.flatMap((side) => side.levels))];
    const codes = Int32Array.from(choose(labels.map((side) => places(side, levels))), (k) => (k >= 0 ? k : -1));
    return { kind: "categorical", codes, levels, logical: false };
  }

  private intervals(cut: Cut): FrameColumn {
    const x = this.numbers(cut.x);
    if (typeof cut.breaks !== "number") return cutColumn(cut, cut.breaks, x);
    const known = this.states.get(breaksKey(cut));
    const breaks = known?.kind === "cut" ? known.breaks : evenBreaks(cut, cut.breaks, x);
    this.states.set(breaksKey(cut), { kind: "cut", breaks });
    return cutColumn(cut, breaks, x);
  }

  private scaled(expression: ScaleCall): Float64Array {
    const x = this.numbers(expression.x);
    const known = this.states.get(expression.text);
    const state = known?.kind === "scale" ? known : learnScale(expression, x);
    this.states.set(expression.text, state);
    const { center, scale } = state;
    const values = new Float64Array(x.length);
    for (let i = 0; i < x.length; i++) values[i] = (x[i] - center) / scale;
    return values;
  }

  private chain(operators: readonly string[], operands: readonly Expression[]): FrameColumn {
    const leftName = nameOf(operands[0]);
    let left = this.column(operands[0]);
    operators.forEach((operator, k) => {
      const [right, rightName] = [this.column(operands[k + 1]), nameOf(operands[k + 1])];
      if ((operator === "==" || operator === "!=") && comparesLabels(left, right)) {
        const [a, b] = [asLabels(left, leftName), asLabels(right, rightName)];
        left = condition(operator, places(a, b.levels), places(b, b.levels));
      } else {
        refuseText(operands[0]);
        refuseText(operands[k + 1]);
        const [a, b] = [asNumbers(left, leftName), asNumbers(right, rightName)];
        left = ARITHMETIC.includes(operator) ? numeric(arithmetic(operator, a, b)) : condition(operator, a, b);
      }
    });
    return left;
  }
}
