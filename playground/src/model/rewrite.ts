// Rewrites a formula's syntax tree, variable by variable. Whatever is not changed keeps its place and its brackets.
import { isBar, parseSides, STRUCTURES, writeOperator } from "../library.ts";
import type { CallSyntax, Chain, StructureName, Syntax } from "../library.ts";

/** Where a variable stands: among the terms, after a minus, left or right of a bar, or in a call such as `ar1()`. */
export type Place = "fixed" | "removed" | "effect" | "group" | StructureName;

/** The text that takes a variable's place, or nothing to take it out. */
export type Change = (variable: Syntax, place: Place) => string | undefined;

type Rewritten = string | undefined;

export const parseTerms = (text: string): Syntax => parseSides(`~ ${text}`).right;

export function columnsIn(node: Syntax | undefined): string[] {
  switch (node?.kind) {
    case "name":
      return [node.name];
    case "brackets":
      return columnsIn(node.inner);
    case "unary":
      return columnsIn(node.operand);
    case "chain":
      return node.operands.flatMap(columnsIn);
    case "call":
      return node.arguments.flatMap(({ value }) => columnsIn(value));
    default:
      return [];
  }
}

export const isStructure = (node: Syntax): node is CallSyntax =>
  node.kind === "call" && Object.hasOwn(STRUCTURES, node.name);

export function writeCall(name: string, given: readonly { name?: string; value: { text: string } }[]): string {
  return `${name}(${given.map((each) => (each.name ? `${each.name} = ` : "") + each.value.text).join(", ")})`;
}

export interface Addend {
  readonly sign: string;
  readonly node: Syntax;
}

export function addendsOf(node: Syntax): Addend[] {
  if (node.kind === "unary" && node.operator !== "!") return [{ sign: node.operator, node: node.operand }];
  if (node.kind !== "chain" || !["+", "-"].includes(node.operators[0].text)) return [{ sign: "+", node }];
  const rest = node.operators.map(({ text }, k) => ({ sign: text, node: node.operands[k + 1] }));
  return [...addendsOf(node.operands[0]), ...rest];
}

/** A term that is added twice running, with no minus between, is written once. */
export function writeSum(addends: readonly { sign: string; text: Rewritten }[]): Rewritten {
  const added = new Set<string>();
  const pieces = addends.flatMap(({ sign, text }) => {
    if (text === undefined || (sign === "+" && added.has(text))) return [];
    if (sign === "+") added.add(text);
    else added.clear();
    return `${sign} ${text}`;
  });
  return pieces.join(" ").replace(/^\+ |(?<=^-) /, "") || undefined;
}

class Rewriter {
  readonly #change: Change;
  /** Whether an interaction or a random term that loses a variable keeps the others, instead of going with it. */
  readonly #salvages: boolean;

  constructor(change: Change, salvages: boolean) {
    this.#change = change;
    this.#salvages = salvages;
  }

  terms(node: Syntax, place: Place): Rewritten {
    if (node.kind === "constant") return node.text;
    if (isStructure(node)) return this.#structure(node);
    if (node.kind === "brackets") return isBar(node.inner) ? this.#bar(node.inner) : this.#bracketed(node.inner, place);
    const addends = addendsOf(node);
    if (addends[0].node !== node) return writeSum(addends.map((addend) => this.addend(addend, place)));
    return node.kind === "chain" ? this.#product(node, place) : this.#change(node, place);
  }

  addend({ sign, node }: Addend, place: Place): { sign: string; text: Rewritten } {
    // What is left of a term that was subtracted would subtract something else.
    const text = sign === "+" ? this.terms(node, place) : new Rewriter(this.#change, false).terms(node, "removed");
    return { sign, text };
  }

  #bracketed(inner: Syntax, place: Place): Rewritten {
    const text = this.terms(inner, place);
    if (text === undefined || text === inner.text) return text && `(${text})`;
    const left = parseTerms(text);
    if (addendsOf(left).every(({ sign }) => sign === "-")) return undefined;
    return left.kind === "chain" ? `(${text})` : text;
  }

  #product({ operators, operands }: Chain, place: Place): Rewritten {
    const texts = operands.map((operand) => this.terms(operand, place));
    const [{ text: operator }] = operators;
    if (operator === "^" && texts[0] !== operands[0].text && !texts[0]?.startsWith("(")) return texts[0];
    const isWhole = operator === ":" || (place === "removed" && operator === "/" && !texts[0]);
    if (isWhole && texts.includes(undefined) && !this.#salvages) return undefined;
    return texts.reduce((left, right, k) =>
      left && right ? left + writeOperator(operators[k - 1].text) + right : (left ?? right),
    );
  }

  #bar({ operators: [bar], operands: [left, right] }: Chain, name = ""): Rewritten {
    const reads = name && STRUCTURES[name as StructureName].reads;
    const effects = this.terms(left, reads ? (name as StructureName) : "effect");
    const group = this.terms(right, "group");
    const isEmpty =
      effects === undefined || columnsIn(parseTerms(effects)).length < Math.min(1, columnsIn(left).length);
    if (!group) return reads && !isEmpty && this.#salvages ? `${name}(${effects})` : undefined;
    if (!isEmpty) return `${name}(${effects} ${bar.text} ${group})`;
    const hadIntercept = !reads && (effects === undefined || effects === "1");
    return hadIntercept || this.#salvages ? `(1 | ${group})` : undefined;
  }

  #structure({ name, arguments: given }: CallSyntax): Rewritten {
    if (given.length === 1 && isBar(given[0].value)) return this.#bar(given[0].value, name);
    const kept = given.flatMap((each) => {
      const text = this.terms(each.value, name as StructureName);
      return text === undefined ? [] : { name: each.name, value: parseTerms(text) };
    });
    const hasColumns = kept.some(({ value }) => columnsIn(value).length > 0);
    return kept.length === given.length || (hasColumns && this.#salvages) ? writeCall(name, kept) : undefined;
  }
}

/** A term goes with any of its variables, unless another column would then leave the formula: `a:b` becomes `a`. */
export function rewrite(right: Syntax, change: Change): Rewritten {
  const [strict, salvaged] = [false, true].map((salvages) =>
    addendsOf(right).map((addend) => new Rewriter(change, salvages).addend(addend, "fixed")),
  );
  const columns = ({ sign, text }: (typeof strict)[0]): string[] =>
    text && sign === "+" ? columnsIn(parseTerms(text)) : [];
  const kept = new Set(strict.flatMap(columns));
  return writeSum(salvaged.map((addend, k) => (columns(addend).every((name) => kept.has(name)) ? strict[k] : addend)));
}

export interface Use {
  readonly variable: Syntax;
  readonly place: Place;
}

/** Every variable, in the order in which it is written. */
export function usesIn(right: Syntax): Use[] {
  const uses: Use[] = [];
  const note: Change = (variable, place) => (uses.push({ variable, place }), variable.text);
  new Rewriter(note, false).terms(right, "fixed");
  return uses;
}
