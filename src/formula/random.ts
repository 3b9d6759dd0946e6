// Random terms: `(effects | group)`, and the calls that give one a structure, such as `ar1(visit | subject)`.
import { STRUCTURES } from "../core/structures.ts";
import type { StructureName } from "../core/structures.ts";
import { constantOf, matchArguments } from "./arguments.ts";
import { formulaError } from "./error.ts";
import { readVariable } from "./expression.ts";
import type { Variable } from "./expression.ts";
import type { CallSyntax, Chain, Syntax } from "./syntax.ts";
import { isBar } from "./terms.ts";
import type { Expander, Predictor } from "./terms.ts";

/** What places a row, in a term whose effects are correlated across levels. */
export interface Sited {
  /** The name of its one effect, such as `ar1(visit)`. */
  readonly label: string;
  /** A time, or the two coordinates of a place. */
  readonly coordinates: readonly Variable[];
  /** Whether the time is written as a factor, as in glmmTMB. */
  readonly ordinal?: boolean;
  readonly smoothness?: number;
}

/** One random term, after `a/b` has been written out. */
export interface RandomFormula {
  readonly group: string;
  /** The variables whose combinations are the group's levels. None for a single series, or for places. */
  readonly factors: readonly Variable[];
  readonly effects: Predictor;
  readonly structure: StructureName;
  readonly sited?: Sited;
  readonly position: number;
}

type Group = Pick<RandomFormula, "group" | "factors">;

const INTERCEPT_ONLY: Predictor = { intercept: true, terms: [], smooths: [], variables: [], offsets: [] };
const SMOOTHNESSES: readonly unknown[] = [0.5, 1.5, 2.5];

function groupName(variables: readonly Variable[]): string {
  return variables.map(({ text, expression }) => (expression.kind === "column" ? expression.name : text)).join(":");
}

function nests(node: Syntax): boolean {
  if (node.kind === "brackets") return nests(node.inner);
  return node.kind === "chain" && (node.operators.some(({ text }) => text === "/") || node.operands.some(nests));
}

export class RandomReader {
  private readonly source: string;
  private readonly expander: Expander;

  constructor(source: string, expander: Expander) {
    this.source = source;
    this.expander = expander;
  }

  read(node: Chain | CallSyntax): RandomFormula[] {
    if (node.kind === "chain") return this.bar(node, node.operators[0].text === "|" ? "us" : "diag");
    const structure = node.name as StructureName;
    const { reads } = STRUCTURES[structure];
    if (reads === undefined) return this.bar(this.barIn(node), structure);
    const terms = reads === "times" ? this.times(node) : reads === "places" ? this.places(node) : this.labelled(node);
    return terms.map((term) => ({ ...term, effects: INTERCEPT_ONLY, structure, position: node.position }));
  }

  private error({ position }: { position: number }, message: string): Error {
    return formulaError(this.source, position, message);
  }

  private side(node: Syntax): Predictor {
    const { predictor, bars } = this.expander.expand(node);
    if (predictor.smooths.length > 0)
      throw this.error(node, "A random term cannot hold a smooth. Write s(x, by = group), or (ns(x, 3) | group).");
    if (bars.length === 0 && predictor.offsets.length === 0) return predictor;
    throw this.error(node, "A random term cannot hold an offset or another random term.");
  }

  private groups({ operators, operands: [, right] }: Chain): Group[] {
    if (operators.length > 1) throw this.error(operators[1], "A random term has only one bar.");
    const { terms, variables } = this.side(right);
    if (terms.length === 0 || variables.some(({ basis }) => basis)) {
      throw this.error(right, "Right of the bar, name the column that holds the groups.");
    }
    // lme4 names a nested group from the inside out.
    const inverted = nests(right);
    return terms.map((term) => {
      const factors = inverted ? term.variables.toReversed() : term.variables;
      return { group: groupName(factors), factors };
    });
  }

  private bar(chain: Chain, structure: StructureName): RandomFormula[] {
    const effects = this.side(chain.operands[0]);
    const groups = this.groups(chain);
    if (!effects.intercept && effects.terms.length === 0) {
      throw this.error(chain, "This random term has no effects. For an intercept, write (1 | group).");
    }
    return groups.map((group) => ({ ...group, effects, structure, position: chain.position }));
  }

  private barIn(call: CallSyntax): Chain {
    const [inner] = matchArguments(this.source, call, ["term"]);
    if (isBar(inner) && inner.operators[0].text === "|") return inner;
    throw this.error(inner, `Write ${call.name}() with one bar, as in ${call.name}(0 + visit | subject).`);
  }

  private times(call: CallSyntax): (Group & { sited: Sited })[] {
    const [inner] = matchArguments(this.source, call, ["time"]);
    const bar = isBar(inner) ? this.barIn(call) : undefined;
    const left = bar?.operands[0] ?? inner;
    const { intercept, terms, variables } = this.side(left);
    const [time] = variables;
    if (terms.length !== 1 || variables.length !== 1 || time.basis) {
      const { name } = call;
      throw this.error(left, `${name}() takes one column of times, as in ${name}(day) or ${name}(day | subject).`);
    }
    const { expression } = time;
    const isFactor = expression.kind === "factor";
    const label = `${call.name}(${isFactor ? expression.x.text : time.text})`;
    const sited = { label, coordinates: [time], ordinal: isFactor || !intercept };
    const alone = { group: groupName([isFactor ? { ...time, expression: expression.x } : time]), factors: [] };
    return (bar ? this.groups(bar) : [alone]).map((group) => ({ ...group, sited }));
  }

  private places(call: CallSyntax): [Group & { sited: Sited }] {
    const [x, y, nu] = matchArguments(this.source, call, ["x", "y", "nu"]);
    if (y === undefined || isBar(x) || isBar(y)) {
      throw this.error(call, `${call.name}() takes two coordinates and no bar. Along one axis, use ou().`);
    }
    const smoothness = nu ? constantOf(nu) : 1.5;
    if (!SMOOTHNESSES.includes(smoothness)) throw this.error(nu!, "nu must be 0.5, 1.5 or 2.5.");
    const coordinates = [x, y].map((node) => readVariable(this.source, node));
    const label = `${call.name}(${x.text}, ${y.text})`;
    const sited = { label, coordinates, smoothness: smoothness as number };
    return [{ group: groupName(coordinates), factors: [], sited }];
  }

  private labelled(call: CallSyntax): [Group & { sited: Sited }] {
    const [column] = matchArguments(this.source, call, ["group"]);
    if (column.kind !== "name") {
      throw this.error(column, `${call.name}() takes the name of one column of labels, as in ${call.name}(group).`);
    }
    const sited = { label: `${call.name}(${column.text})`, coordinates: [] };
    return [{ group: column.name, factors: [readVariable(this.source, column)], sited }];
  }
}
