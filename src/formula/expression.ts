// The variables of a formula: arithmetic on columns, checked against a closed list of functions.
import { MAX_POLY_DEGREE, MAX_SPLINE_DF } from "../core/limits.ts";
import { constantOf, itemsOf, matchArguments, sortedNumbers, wholeNumber } from "./arguments.ts";
import { readCut, readLogical } from "./cut.ts";
import type { CutSettings } from "./cut.ts";
import { formulaError } from "./error.ts";
import { unknownFunction } from "./hints.ts";
import type { CallSyntax, Chain, Syntax } from "./syntax.ts";

const MATH = ["log", "log2", "log10", "log1p", "exp", "sqrt", "abs", "sin", "cos"] as const;
const FUNCTIONS = [
  ...MATH,
  "I",
  "factor",
  "scale",
  "poly",
  "ns",
  "s",
  "offset",
  "cbind",
  "cut",
  "ifelse",
  "pmin",
  "pmax",
  "is.na",
];

export type MathFunction = (typeof MATH)[number];

/** `true` is learned from the data. */
export interface ScaleCall {
  readonly kind: "scale";
  readonly text: string;
  readonly x: Expression;
  readonly center: boolean | number;
  readonly scale: boolean | number;
}

export interface Cut extends CutSettings {
  readonly kind: "cut";
  readonly text: string;
  readonly x: Expression;
}

/** `pmin()` or `pmax()`. */
export interface Extreme {
  readonly kind: "extreme";
  readonly text: string;
  readonly name: "min" | "max";
  readonly operands: readonly Expression[];
  readonly skipsMissing: boolean;
}

export type Expression =
  | ScaleCall
  | Cut
  | Extreme
  | { readonly kind: "ifelse"; readonly text: string; readonly operands: readonly Expression[] }
  | { readonly kind: "constant"; readonly text: string; readonly value: number | string | boolean }
  | { readonly kind: "column"; readonly text: string; readonly name: string }
  | { readonly kind: "math"; readonly text: string; readonly name: MathFunction; readonly x: Expression }
  | { readonly kind: "negative" | "not" | "factor" | "missing"; readonly text: string; readonly x: Expression }
  | { readonly kind: "member"; readonly text: string; readonly x: Expression; readonly labels: readonly string[] }
  | {
      readonly kind: "chain";
      readonly text: string;
      readonly operators: readonly string[];
      readonly operands: readonly Expression[];
    };

export interface Poly {
  readonly kind: "poly";
  readonly degree: number;
  readonly raw: boolean;
}

export interface Spline {
  readonly kind: "ns";
  readonly df: number;
  readonly knots?: readonly number[];
  readonly boundary?: readonly number[];
}

export interface SmoothBasis {
  readonly kind: "smooth";
  readonly knots: number;
  readonly cyclic: boolean;
  /** Without one, a cycle runs from the least value to the greatest. */
  readonly period?: number;
}

/** One value per row, such as `log(age)`, which a `basis` then spreads over several columns. */
export interface Variable {
  readonly text: string;
  readonly expression: Expression;
  readonly basis?: Poly | Spline | SmoothBasis;
  /** The columns of the data that it reads. */
  readonly columns: readonly string[];
}

const MISPLACED = new Map([
  ["poly", "poly() makes several columns, so it cannot be used inside arithmetic or another function."],
  ["ns", "ns() makes several columns, so it cannot be used inside arithmetic or another function."],
  ["s", "s() must be a term of its own. For a curve of a transformed column, write s(log(x))."],
  ["offset", "offset() must be a term of its own, added to the fixed effects."],
  ["cbind", "cbind(successes, failures) can only be the whole response."],
]);

function scaleSetting(source: string, node: Syntax | undefined, what: "center" | "scale"): boolean | number {
  if (node === undefined) return true;
  const value = constantOf(node);
  if (typeof value === "boolean" || (typeof value === "number" && (what === "center" || value > 0))) return value;
  const number = what === "center" ? "a number" : "a positive number";
  throw formulaError(source, node.position, `${what} must be TRUE, FALSE or ${number}.`);
}

function readExtreme(source: string, call: CallSyntax): Extreme {
  const named = call.arguments.filter(({ name }) => name !== undefined);
  const operands = call.arguments.filter(({ name }) => name === undefined);
  const [, skip] = matchArguments(source, { ...call, arguments: [...operands.slice(0, 1), ...named] }, [
    "...",
    "na.rm",
  ]);
  return {
    kind: "extreme",
    text: call.text,
    name: call.name === "pmin" ? "min" : "max",
    operands: operands.map(({ value }) => readExpression(source, value)),
    skipsMissing: readLogical(source, skip, "na.rm", false),
  };
}

function readCall(source: string, call: CallSyntax): Expression {
  const { name, text } = call;
  const only = (): Expression => readExpression(source, matchArguments(source, call, ["x"])[0]);
  if (name === "I") return only();
  if (name === "factor" || name === "as.factor") {
    if (call.arguments.length <= 1) return { kind: "factor", text, x: only() };
    const message = `${name}() takes one argument. To choose the first level, use the option reference.`;
    throw formulaError(source, call.arguments[1].position, message);
  }
  if (name === "scale") {
    const [x, center, scale] = matchArguments(source, call, ["x", "center", "scale"]);
    const settings = { center: scaleSetting(source, center, "center"), scale: scaleSetting(source, scale, "scale") };
    return { kind: "scale", text, x: readExpression(source, x), ...settings };
  }
  if (name === "is.na") return { kind: "missing", text, x: only() };
  if (name === "pmin" || name === "pmax") return readExtreme(source, call);
  if (name === "cut") {
    const [x, settings] = readCut(source, call);
    return { kind: "cut", text, x: readExpression(source, x), ...settings };
  }
  if (name === "ifelse") {
    const [test, yes, no] = matchArguments(source, call, ["test", "yes", "no"]);
    if (!yes || !no) throw formulaError(source, call.position, "Write ifelse(condition, yes, no).");
    return { kind: "ifelse", text, operands: [test, yes, no].map((node) => readExpression(source, node)) };
  }
  if (name === "log") {
    const [x, base] = matchArguments(source, call, ["x", "base"]);
    const log = (node: Syntax): Expression => ({ kind: "math", text, name, x: readExpression(source, node) });
    return base ? { kind: "chain", text, operators: ["/"], operands: [log(x), log(base)] } : log(x);
  }
  if (MATH.includes(name as MathFunction)) return { kind: "math", text, name: name as MathFunction, x: only() };
  const message = MISPLACED.get(name) ?? unknownFunction(name, FUNCTIONS);
  throw formulaError(source, call.position, message);
}

function readMembership(source: string, { operands, text }: Chain): Expression {
  const labels = itemsOf(operands[1]).map((item) => {
    const value = constantOf(item);
    if (value === undefined) throw formulaError(source, item.position, '%in% needs constants, as in c("a", "b").');
    return typeof value === "boolean" ? String(value).toUpperCase() : String(value);
  });
  return { kind: "member", text, x: readExpression(source, operands[0]), labels };
}

function readChain(source: string, chain: Chain): Expression {
  const operators = chain.operators.map(({ text }) => text);
  if (operators.length === 1 && operators[0] === "%in%") return readMembership(source, chain);
  for (const { text, position } of chain.operators) {
    if (text === ":" || text === "%in%") throw formulaError(source, position, `${text} cannot be used in arithmetic.`);
    if (text === "||" || text === "&&") throw formulaError(source, position, `In a condition, write ${text[0]}.`);
  }
  const operands = chain.operands.map((operand) => readExpression(source, operand));
  return { kind: "chain", text: chain.text, operators, operands };
}

function readExpression(source: string, node: Syntax): Expression {
  const { text } = node;
  switch (node.kind) {
    case "constant":
      return { kind: "constant", text, value: node.value };
    case "name":
      if (text === ".") throw formulaError(source, node.position, '"." is not supported: name each column.');
      if (text === "pi" && source[node.position] !== "`") return { kind: "constant", text, value: Math.PI };
      return { kind: "column", text, name: node.name };
    case "brackets":
      return readExpression(source, node.inner);
    case "unary": {
      const x = readExpression(source, node.operand);
      return node.operator === "+" ? x : { kind: node.operator === "-" ? "negative" : "not", text, x };
    }
    case "chain":
      return readChain(source, node);
    case "call":
      return readCall(source, node);
  }
}

/** The expression and everything inside it, the inner parts first. */
export function partsOf(expression: Expression): Expression[] {
  if ("operands" in expression) return [...expression.operands.flatMap(partsOf), expression];
  return "x" in expression ? [...partsOf(expression.x), expression] : [expression];
}

const CONDITIONS = ["==", "!=", "<", ">", "<=", ">=", "&", "|"];

/** Whether the value is TRUE or FALSE, whatever the data. */
export function isCondition(expression: Expression): boolean {
  if (expression.kind === "chain") return CONDITIONS.includes(expression.operators[0]);
  return expression.kind === "not" || expression.kind === "member" || expression.kind === "missing";
}

/** Whether the value is missing in just those rows where a column that it reads is. NA | TRUE, for one, is TRUE. */
export function passesMissing(expression: Expression): boolean {
  return partsOf(expression).every((part) =>
    part.kind === "chain"
      ? !["&", "|"].includes(part.operators[0])
      : !["member", "missing", "ifelse", "extreme", "cut"].includes(part.kind),
  );
}

export const isPi = ({ kind, text }: Expression): boolean => kind === "constant" && text === "pi";

export function variableOf(text: string, expression: Expression, basis?: Poly | Spline): Variable {
  const parts = partsOf(expression);
  // With no other column to go with, as in (1 | pi), pi can only be a column.
  if (parts.every(({ kind }) => kind !== "column")) {
    for (const part of parts.filter(isPi)) Object.assign(part, { kind: "column", name: "pi" });
  }
  const columns = parts.flatMap((part) => (part.kind === "column" ? [part.name] : []));
  return { text, expression, basis, columns: [...new Set(columns)] };
}

function readPoly(source: string, call: CallSyntax): Variable {
  const [x, degree, raw] = matchArguments(source, call, ["x", "degree", "raw"]);
  return variableOf(call.text, readExpression(source, x), {
    kind: "poly",
    degree: degree ? wholeNumber(source, degree, "The degree", MAX_POLY_DEGREE) : 1,
    raw: readLogical(source, raw, "raw", false),
  });
}

function readSpline(source: string, call: CallSyntax): Variable {
  const [x, dfNode, knotsNode, boundaryNode] = matchArguments(source, call, ["x", "df", "knots", "Boundary.knots"]);
  const knots = knotsNode && sortedNumbers(source, knotsNode, "The knots");
  const boundary = boundaryNode && sortedNumbers(source, boundaryNode, "The boundary knots");
  if (boundary && (boundary.length !== 2 || boundary[0] === boundary[1])) {
    throw formulaError(source, boundaryNode.position, "Boundary.knots must be two different numbers.");
  }
  if (knots && knots.length >= MAX_SPLINE_DF) {
    throw formulaError(source, knotsNode.position, `ns() takes at most ${MAX_SPLINE_DF - 1} knots.`, "too-large");
  }
  const asked = dfNode ? wholeNumber(source, dfNode, "df", MAX_SPLINE_DF) : 1;
  const df = knots ? knots.length + 1 : asked;
  return variableOf(call.text, readExpression(source, x), { kind: "ns", df, knots, boundary });
}

/** A variable of one column, as a response, an offset or a group must be. */
export function readVariable(source: string, node: Syntax): Variable {
  return variableOf(node.text, readExpression(source, node));
}

/** A variable of a term, which may also be `poly()` or `ns()`. */
export function readPredictor(source: string, node: Syntax): Variable {
  if (node.kind === "call" && node.name === "poly") return readPoly(source, node);
  if (node.kind === "call" && node.name === "ns") return readSpline(source, node);
  return readVariable(source, node);
}
