// Text to a syntax tree, with R's precedence. What the tree means is left to terms.ts and expression.ts.
import { MAX_NESTING } from "../core/limits.ts";
import { quote } from "../core/text.ts";
import { writeBackquoted, writeNumber, writeOperator } from "./deparse.ts";
import { formulaError } from "./error.ts";
import { tokenize } from "./tokens.ts";
import type { Token } from "./tokens.ts";

interface Written {
  /** As R would write it. */
  readonly text: string;
  readonly position: number;
}

export interface Argument {
  readonly name?: string;
  readonly position: number;
  readonly value: Syntax;
}

export interface CallSyntax extends Written {
  readonly kind: "call";
  readonly name: string;
  readonly arguments: readonly Argument[];
}

/** Operators of one precedence, applied from the left. Being flat, a sum of thousands of terms needs no deep recursion. */
export interface Chain extends Written {
  readonly kind: "chain";
  readonly operators: readonly Token[];
  readonly operands: readonly Syntax[];
}

export type Syntax =
  | CallSyntax
  | Chain
  | (Written & { readonly kind: "constant"; readonly value: number | string | boolean })
  | (Written & { readonly kind: "name"; readonly name: string })
  | (Written & { readonly kind: "brackets"; readonly inner: Syntax })
  | (Written & { readonly kind: "unary"; readonly operator: string; readonly operand: Syntax });

/** From the loosest to the tightest. */
const PRECEDENCE = ["| ||", "& &&", "== != < > <= >=", "+ -", "* /", "%% %/% %in%", ":", "^"].map((level) =>
  level.split(" "),
);
const COMPARISON = 2;
const POWER = PRECEDENCE.length - 1;

class Parser {
  private readonly source: string;
  private readonly tokens: readonly Token[];
  private index = 0;
  private depth = 0;

  constructor(source: string) {
    this.source = source;
    this.tokens = tokenize(source);
  }

  sides(): { left?: Syntax; right: Syntax } {
    const left = this.sees("~") ? undefined : this.binary(0);
    if (this.next.kind === "end") {
      throw formulaError(this.source, 0, 'A formula needs a "~", as in "count ~ treatment + (1 | subject)".');
    }
    this.expect("~");
    const right = this.binary(0);
    if (this.index < this.tokens.length - 1) throw this.unexpected("an operator, such as +");
    return { left, right };
  }

  private get next(): Token {
    return this.tokens[this.index];
  }

  private sees(symbol: string, ahead = 0): boolean {
    const token = this.tokens[this.index + ahead];
    return token?.kind === "symbol" && token.text === symbol;
  }

  private expect(symbol: string): void {
    if (!this.sees(symbol)) throw this.unexpected(quote(symbol));
    this.index++;
  }

  private unexpected(expected: string): Error {
    const { kind, text, position } = this.next;
    const found = kind === "end" ? "the formula ends" : `found ${quote(text)}`;
    let hint = "";
    if (kind === "name" || kind === "number") hint = " A name with spaces or a leading digit needs `backquotes`.";
    else if (this.sees("=")) hint = " To compare, write ==.";
    return formulaError(this.source, position, `Expected ${expected}, but ${found}.${hint}`);
  }

  private nested(level: number): Syntax {
    if (++this.depth > MAX_NESTING) {
      const message = `The formula is nested more than ${MAX_NESTING} deep. Compute this part as a column instead.`;
      throw formulaError(this.source, this.next.position, message, "too-large");
    }
    const inner = this.binary(level);
    this.depth--;
    return inner;
  }

  private binary(level: number): Syntax {
    const first = level === POWER ? this.operand() : this.binary(level + 1);
    const operands = [first];
    const operators: Token[] = [];
    let text = first.text;
    while (this.next.kind === "symbol" && PRECEDENCE[level].includes(this.next.text)) {
      if (level === COMPARISON && operators.length > 0) {
        throw formulaError(this.source, this.next.position, "Comparisons cannot be chained: write a < x & x < b.");
      }
      const operator = this.tokens[this.index++];
      // Powers group from the right.
      const operand = level === POWER ? this.nested(POWER) : this.binary(level + 1);
      operators.push(operator);
      operands.push(operand);
      text += writeOperator(operator.text) + operand.text;
    }
    return operators.length === 0 ? first : { kind: "chain", operators, operands, text, position: first.position };
  }

  private operand(): Syntax {
    const { kind, text, position } = this.next;
    if (kind === "end" || (kind === "symbol" && !["(", "+", "-", "!"].includes(text))) throw this.unexpected("a term");
    this.index++;
    if (kind === "string") return { kind: "constant", value: text, text: JSON.stringify(text), position };
    if (kind === "backquoted") return { kind: "name", name: text, text: writeBackquoted(text), position };
    if (kind === "number") {
      const value = Number.parseFloat(text);
      if (value === Infinity) throw formulaError(this.source, position, "This number is too large.");
      return { kind: "constant", value, text: writeNumber(value), position };
    }
    if (kind === "name") {
      if (text === "TRUE" || text === "FALSE") return { kind: "constant", value: text === "TRUE", text, position };
      return this.sees("(") ? this.call(text, position) : { kind: "name", name: text, text, position };
    }
    if (text === "(") {
      const inner = this.nested(0);
      this.expect(")");
      return { kind: "brackets", inner, text: `(${inner.text})`, position };
    }
    const operand = this.nested(text === "!" ? COMPARISON : POWER);
    return { kind: "unary", operator: text, operand, text: text + operand.text, position };
  }

  private call(name: string, position: number): CallSyntax {
    const given: Argument[] = [];
    this.expect("(");
    while (!this.sees(")")) {
      if (given.length > 0) this.expect(this.sees(",") ? "," : ")");
      const start = this.next;
      const named = start.kind === "name" && this.sees("=", 1);
      if (named) this.index += 2;
      given.push({ name: named ? start.text : undefined, position: start.position, value: this.nested(0) });
    }
    this.index++;
    const written = given.map((each) => (each.name === undefined ? "" : `${each.name} = `) + each.value.text);
    return { kind: "call", name, arguments: given, text: `${name}(${written.join(", ")})`, position };
  }
}

/** The two sides of the `~`. */
export function parseSides(source: string): { left?: Syntax; right: Syntax } {
  return new Parser(source).sides();
}
