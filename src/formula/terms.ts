// Wilkinson's algebra of terms: + - * : / ^, giving R's terms in R's order.
import { MAX_COEFFICIENTS, MAX_INTERACTION } from "../core/limits.ts";
import { STRUCTURES } from "../core/structures.ts";
import { grouped } from "../core/text.ts";
import { matchArguments, wholeNumber } from "./arguments.ts";
import { formulaError } from "./error.ts";
import { readPredictor, readVariable } from "./expression.ts";
import type { Variable } from "./expression.ts";
import { readSmooth } from "./smooth.ts";
import type { SmoothTerm } from "./smooth.ts";
import type { CallSyntax, Chain, Syntax } from "./syntax.ts";

export interface Term {
  /** Such as `spp:mined`. */
  readonly label: string;
  /** In the order in which the formula first mentions them. */
  readonly variables: readonly Variable[];
}

/** A linear predictor: the fixed effects, the zero part, or the effects of a random term. */
export interface Predictor {
  readonly intercept: boolean;
  /** Main effects first, then by the number of variables. */
  readonly terms: readonly Term[];
  readonly smooths: readonly SmoothTerm[];
  /** Those of the terms, and of the smooths. */
  readonly variables: readonly Variable[];
  readonly offsets: readonly Variable[];
}

/** A term is its variables' numbers in ascending order, as the characters of a string, so that equal terms are equal. */
type TermSet = Set<string>;

/** How a part of the formula enters the whole. Only what is plainly added may be an offset or a random term. */
type Role = "added" | "removed" | "crossed";

/** Variables handled while multiplying out one formula. It is ample for any formula within the limit on terms. */
const MAX_WORK = 3_000_000;

function numbersOf(term: string): number[] {
  return term.split("").map((character) => character.charCodeAt(0));
}

function merge(a: string, b: string): string {
  let merged = "";
  let [i, j] = [0, 0];
  while (i < a.length && j < b.length) {
    const order = a.charCodeAt(i) - b.charCodeAt(j);
    merged += order <= 0 ? a[i] : b[j];
    if (order <= 0) i++;
    if (order >= 0) j++;
  }
  return merged + a.slice(i) + b.slice(j);
}

export function isBar(node: Syntax): node is Chain {
  return node.kind === "chain" && node.operators[0].text.startsWith("|");
}

/** Multiplies out the parts of one formula, on one budget. */
export class Expander {
  private readonly source: string;
  private work = 0;
  private intercept = true;
  private numbers = new Map<string, number>();
  private variables: Variable[] = [];
  private offsets = new Map<string, Variable>();
  private smooths = new Map<string, SmoothTerm>();
  private bars: (Chain | CallSyntax)[] = [];

  constructor(source: string) {
    this.source = source;
  }

  /** The predictor, and the random terms found in it. */
  expand(node: Syntax): { predictor: Predictor; bars: (Chain | CallSyntax)[] } {
    [this.intercept, this.numbers, this.variables, this.offsets, this.bars] = [true, new Map(), [], new Map(), []];
    this.smooths = new Map();
    const terms = [...this.terms(node, "added")]
      .toSorted((a, b) => a.length - b.length)
      .map((term) => numbersOf(term).map((number) => this.variables[number]))
      .map((variables) => ({ label: variables.map(({ text }) => text).join(":"), variables }));
    const variables = [...new Set(terms.flatMap((term) => term.variables))];
    const smooths = [...this.smooths.values()];
    for (const { variable, by } of smooths) {
      variables.push(variable);
      if (by && !variables.some(({ text }) => text === by.text)) variables.push(by);
    }
    const offsets = [...this.offsets.values()];
    return { predictor: { intercept: this.intercept, terms, smooths, variables, offsets }, bars: this.bars };
  }

  private terms(node: Syntax, role: Role, negated = false): TermSet {
    if (node.kind === "chain") return this.chain(node, role, negated);
    if (node.kind === "brackets") {
      const { inner } = node;
      if (!isBar(inner)) return this.terms(inner, role, negated);
      this.requireAdded(node, role, "A random term");
      this.bars.push(inner);
    } else if (node.kind === "unary") {
      if (node.operator === "!") throw formulaError(this.source, node.position, "Put a condition inside I().");
      if (node.operator === "+") return this.terms(node.operand, role, negated);
      this.terms(node.operand, "removed", !negated);
    } else if (node.kind === "constant") {
      const hint = typeof node.value === "string" ? "Name a column in `backquotes`." : "Put arithmetic inside I().";
      if (node.value !== 0 && node.value !== 1) {
        throw formulaError(this.source, node.position, `The only constants among terms are 0 and 1. ${hint}`);
      }
      this.intercept = (node.value === 1) !== negated;
    } else if (node.kind === "call" && Object.hasOwn(STRUCTURES, node.name)) {
      this.requireAdded(node, role, "A random term");
      this.bars.push(node);
    } else if (node.kind === "call" && node.name === "s") {
      this.requireAdded(node, role, "A smooth", " For a curve in each level of f, write f + s(x, by = f).");
      this.smooths.set(node.text, readSmooth(this.source, node));
    } else if (node.kind === "call" && node.name === "offset") {
      this.requireAdded(node, role, "An offset");
      this.offsets.set(node.text, readVariable(this.source, matchArguments(this.source, node, ["object"])[0]));
    } else {
      if (!this.numbers.has(node.text)) {
        this.numbers.set(node.text, this.variables.push(readPredictor(this.source, node)) - 1);
      }
      return new Set([String.fromCharCode(this.numbers.get(node.text)!)]);
    }
    return new Set();
  }

  private requireAdded(node: Syntax, role: Role, what: string, advice = ""): void {
    if (role !== "added") throw formulaError(this.source, node.position, `${what} can only be added, with +.${advice}`);
  }

  /** An operand of `: * / ^`. */
  private crossed(node: Syntax, negated: boolean): TermSet {
    const terms = this.terms(node, "crossed", negated);
    if (terms.size > 0) return terms;
    throw formulaError(
      this.source,
      node.position,
      "Only variables can be crossed or nested. Put arithmetic inside I().",
    );
  }

  private chain({ operators, operands }: Chain, role: Role, negated: boolean): TermSet {
    const { text: first, position: start } = operators[0];
    if (first.startsWith("|")) throw formulaError(this.source, start, "Put a random term in brackets: (1 | group).");
    if (!["+", "-", "*", "/", ":", "^"].includes(first)) {
      throw formulaError(this.source, start, `${first} has no meaning between terms. Put the expression inside I().`);
    }
    const sum = first === "+" || first === "-";
    let left = sum ? this.terms(operands[0], role, negated) : this.crossed(operands[0], negated);
    operators.forEach(({ text, position }, k) => {
      const operand = operands[k + 1];
      if (text === "+") this.add(left, this.terms(operand, role, negated), position);
      else if (text === "-") for (const term of this.terms(operand, "removed", !negated)) left.delete(term);
      else if (text === "^") left = this.power(left, operand, position);
      else {
        const right = this.crossed(operand, negated);
        this.work += left.size;
        const product = this.product(text === "/" ? [[...left].reduce(merge)] : left, right, position);
        if (text === ":") left = product;
        else this.add(left, text === "*" ? [...right, ...product] : product, position);
      }
    });
    return left;
  }

  private power(base: TermSet, exponent: Syntax, position: number): TermSet {
    const order = wholeNumber(this.source, exponent, "The order of interactions", MAX_COEFFICIENTS);
    let result = base;
    for (let k = 1; k < Math.min(order, base.size); k++) result = this.product(base, result, position);
    return result;
  }

  private product(left: Iterable<string>, right: TermSet, position: number): TermSet {
    const product: TermSet = new Set();
    for (const a of left)
      this.add(
        product,
        Array.from(right, (b) => merge(a, b)),
        position,
      );
    return product;
  }

  private add(target: TermSet, terms: Iterable<string>, position: number): void {
    for (const term of terms) {
      if (term.length > MAX_INTERACTION) {
        throw formulaError(
          this.source,
          position,
          `An interaction has at most ${MAX_INTERACTION} variables.`,
          "too-large",
        );
      }
      target.add(term);
      this.work += term.length;
    }
    if (target.size <= MAX_COEFFICIENTS && this.work <= MAX_WORK) return;
    const message = `The formula expands to too many terms: the limit is ${grouped(MAX_COEFFICIENTS)}. Keep fewer interactions.`;
    throw formulaError(this.source, position, message, "too-large");
  }
}
