// The arguments of a call: matched to parameters as R matches them, and read as constants.
import { quote, suggest } from "../core/text.ts";
import { formulaError } from "./error.ts";
import type { CallSyntax, Syntax } from "./syntax.ts";

/** One entry per parameter, by name and then by position. The first is required. */
export function matchArguments(
  source: string,
  call: CallSyntax,
  parameters: readonly string[],
): [Syntax, ...(Syntax | undefined)[]] {
  const matched: (Syntax | undefined)[] = parameters.map(() => undefined);
  for (const { name, value, position } of call.arguments) {
    if (name === undefined) continue;
    const index = parameters.indexOf(name);
    if (index < 0) {
      const hint = call.name === "I" ? "To compare, write ==." : suggest(name, parameters);
      throw formulaError(source, position, `${call.name}() has no argument ${quote(name)}. ${hint}`);
    }
    if (matched[index]) throw formulaError(source, position, `The argument ${quote(name)} is given twice.`);
    matched[index] = value;
  }
  for (const { name, value, position } of call.arguments) {
    if (name !== undefined) continue;
    const index = matched.indexOf(undefined);
    if (index < 0) throw formulaError(source, position, `${call.name}() takes only ${parameters.join(", ")}.`);
    matched[index] = value;
  }
  const [first, ...rest] = matched;
  if (first === undefined) throw formulaError(source, call.position, `${call.name}() needs something to work on.`);
  return [first, ...rest];
}

/** A number with its sign, a string, or a logical, which here may be written T or F. */
export function constantOf(node: Syntax): number | string | boolean | undefined {
  if (node.kind === "constant") return node.value;
  if (node.kind === "name" && (node.name === "T" || node.name === "F")) return node.name === "T";
  if (node.kind !== "unary" || node.operator === "!") return undefined;
  const value = constantOf(node.operand);
  if (typeof value !== "number") return undefined;
  return node.operator === "-" ? -value : value;
}

/** The items of `c(...)`, or the one item written without it. */
export function itemsOf(node: Syntax): Syntax[] {
  return node.kind === "call" && node.name === "c" ? node.arguments.map(({ value }) => value) : [node];
}

export function wholeNumber(source: string, node: Syntax, what: string, most: number): number {
  const value = constantOf(node);
  if (typeof value === "number" && Number.isInteger(value) && value >= 1 && value <= most) return value;
  const code = typeof value === "number" && value > most ? "too-large" : "formula";
  throw formulaError(source, node.position, `${what} must be a whole number from 1 to ${most}.`, code);
}

export function sortedNumbers(source: string, node: Syntax, what: string): number[] {
  const values = itemsOf(node).map((item) => {
    const value = constantOf(item);
    if (typeof value === "number") return value;
    throw formulaError(source, item.position, `${what} must be numbers, as in c(1, 5).`);
  });
  return values.toSorted((a, b) => a - b);
}
