// The call s(): a penalised curve.
import { MAX_SPLINE_DF } from "../core/limits.ts";
import { quote } from "../core/text.ts";
import { constantOf, matchArguments } from "./arguments.ts";
import { formulaError } from "./error.ts";
import { readVariable, variableOf } from "./expression.ts";
import type { SmoothBasis, Variable } from "./expression.ts";
import type { CallSyntax, Syntax } from "./syntax.ts";

export interface SmoothTerm {
  /** As mgcv names it, without the settings: `s(x)`. */
  readonly label: string;
  readonly variable: Variable & { readonly basis: SmoothBasis };
  readonly by?: Variable;
}

const DEFAULT_KNOTS = 10;

function readKnots(source: string, node: Syntax | undefined, cyclic: boolean): number {
  if (node === undefined) return DEFAULT_KNOTS;
  const k = constantOf(node);
  const least = cyclic ? 4 : 3;
  if (typeof k === "number" && Number.isInteger(k) && k >= least && k <= MAX_SPLINE_DF) return k;
  const message = `k, the number of knots, must be a whole number from ${least} to ${MAX_SPLINE_DF}.`;
  throw formulaError(source, node.position, message, Number(k) > MAX_SPLINE_DF ? "too-large" : "formula");
}

function readPeriod(source: string, node: Syntax): number {
  const period = constantOf(node);
  if (typeof period === "number" && period > 0) return period;
  throw formulaError(source, node.position, "period must be a positive number: the length of one cycle, such as 12.");
}

function isCyclic(source: string, bs: Syntax | undefined, hasPeriod: boolean): boolean {
  if (bs === undefined) return hasPeriod;
  const name = constantOf(bs);
  if (name === "cc" || (name === "cr" && !hasPeriod)) return name === "cc";
  let message = `bs must be "cr" (a cubic spline) or "cc" (a cyclic one); got ${quote(name ?? bs.text)}.`;
  if (name === "cr") message = 'A smooth with a period is cyclic. Leave out bs, or write bs = "cc".';
  if (name === "re") message += " For groups, write (1 | group).";
  throw formulaError(source, bs.position, message);
}

export function readSmooth(source: string, call: CallSyntax): SmoothTerm {
  const second = call.arguments.filter(({ name }) => name === undefined)[1];
  if (second) {
    const advice = "Name its settings, as in s(x, k = 5). For a surface, write matern(x, z).";
    throw formulaError(source, second.position, `s() takes one variable. ${advice}`);
  }
  const [x, k, by, period, bs] = matchArguments(source, call, ["x", "k", "by", "period", "bs"]);
  const cyclic = isCyclic(source, bs, period !== undefined);
  const basis: SmoothBasis = {
    kind: "smooth",
    knots: readKnots(source, k, cyclic),
    cyclic,
    period: period && readPeriod(source, period),
  };
  const variable = { ...variableOf(call.text, readVariable(source, x).expression), basis };
  return { label: `s(${x.text})`, variable, by: by && readVariable(source, by) };
}
