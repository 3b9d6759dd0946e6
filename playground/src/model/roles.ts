// The part that a column plays in a formula. The formula is the only state: a role is read from its syntax tree, and
// picking one rewrites the variables that name the column, and no others.
import { columnsOf, isBar, parseFormula, parseSides, STRUCTURES, writeBackquoted } from "../library.ts";
import type { Chain, StructureName, Syntax } from "../library.ts";
import { addendsOf, columnsIn, isStructure, parseTerms, rewrite, usesIn, writeCall, writeSum } from "./rewrite.ts";
import type { Change, Use } from "./rewrite.ts";

/** The variables that a predictor can be. One takes another's place, in interactions too. */
const FORMS = {
  predictor: (name: string) => name,
  factor: (name: string) => `factor(${name})`,
  log: (name: string) => `log(${name})`,
};
/** Of `s()`, which cannot have more knots than its column has different values. */
const USUAL_KNOTS = parseFormula("~ s(x)").fixed.smooths[0].variable.basis.knots;
/** The fixed terms that can only stand alone. */
const TERMS = {
  smooth: (name: string, distinct = Infinity) => `s(${name}${distinct < USUAL_KNOTS ? `, k = ${distinct}` : ""})`,
  exposure: (name: string) => `offset(log(${name}))`,
};
const FIXED = { ...FORMS, ...TERMS };

export type Role = keyof typeof FIXED | StructureName | "none" | "count" | "trials" | "slope" | "group";

/** A formula that can be edited: its syntax is sound, though it may not be a model yet. */
export interface Outline {
  readonly left?: Syntax;
  readonly right: Syntax;
  readonly uses: readonly Use[];
  /** The variable that is counted and the column of trials, if the response is one that roles can write. */
  readonly count?: Syntax;
  readonly trials?: Syntax;
}

function readResponse(left?: Syntax): Pick<Outline, "count" | "trials"> {
  if (left?.kind !== "call" || left.name !== "cbind") return new Set(columnsIn(left)).size === 1 ? { count: left } : {};
  const [count, rest] = left.arguments.map(({ value }) => value);
  const [trials] = rest ? addendsOf(rest).map(({ node }) => node) : [];
  return trials?.kind === "name" && rest.text === `${trials.text} - ${count.text}` ? { count, trials } : {};
}

function attempted<T>(parse: () => T): T | undefined {
  try {
    return parse();
  } catch {
    return undefined;
  }
}

export function outlineOf(formula: string): Outline | undefined {
  const sides = attempted(() => parseSides(formula.trim() || "~ 1"));
  if (!sides) return undefined;
  // As in a + b - b, a column may be written and yet be in no term.
  const fixed = attempted(() => parseFormula(formula).fixed);
  const inTerms = fixed && columnsOf([...fixed.variables, ...fixed.offsets]);
  const counts = ({ variable, place }: Use): boolean =>
    place === "fixed" ? (inTerms?.some((name) => names(variable, name)) ?? true) : place !== "removed";
  return { ...sides, ...readResponse(sides.left), uses: usesIn(sides.right).filter(counts) };
}

const names = (node: Syntax | undefined, column: string): boolean => columnsIn(node).includes(column);

const isSmooth = (node?: Syntax): boolean => node?.kind === "call" && node.name === "s";

/** "typed" is any use that no role describes. */
export function roleIn({ left, uses, count, trials }: Outline, column: string): Role | "typed" {
  if (names(left, column)) return names(count, column) ? "count" : names(trials, column) ? "trials" : "typed";
  const own = uses.filter(({ variable }) => names(variable, column));
  const places = own.map(({ place }) => place);
  const structure = places.find((place): place is StructureName => Object.hasOwn(STRUCTURES, place));
  if (own.length === 0) return "none";
  if (structure) return structure;
  if (places.includes("group")) return "group";
  if (places.includes("effect")) return places.includes("fixed") ? "slope" : "typed";
  if (own.every(({ variable }) => isSmooth(variable) && columnsIn(variable)[0] === column)) return "smooth";
  const isAll = (text: string): boolean => own.every(({ variable }) => variable.text === text);
  const roles = Object.keys(FIXED) as (keyof typeof FIXED)[];
  return roles.find((role) => isAll(FIXED[role](writeBackquoted(column)))) ?? "typed";
}

/** Trials need a count to belong to, and a slope needs a group to vary by. */
export function isPossible({ right, count }: Outline, column: string, role: Role): boolean {
  if (role === "trials") return count !== undefined && !names(count, column);
  return (
    role !== "slope" || addendsOf(right).some(({ node }) => barIn(node) && !names(barIn(node)!.operands[1], column))
  );
}

const barIn = (node: Syntax): Chain | undefined =>
  node.kind === "brackets" && isBar(node.inner) ? node.inner : undefined;

/** A variable without a column: `s(x, by = f)` can do without f, and most can do without none of theirs. */
function without(variable: Syntax, column: string): string | undefined {
  if (!names(variable, column)) return variable.text;
  if (variable.kind !== "call") return undefined;
  const kept = variable.arguments.filter(({ name, value }) => !name || !names(value, column));
  const text = writeCall(variable.name, kept);
  const left = columnsIn(parseTerms(text));
  return left.length > 0 && !left.includes(column) ? text : undefined;
}

export function writeResponse(count?: string, trials?: string): string {
  return count && trials ? `cbind(${count}, ${trials} - ${count})` : (count ?? "");
}

function responseWith({ left, count, trials }: Outline, column: string, role: Role): string {
  const name = writeBackquoted(column);
  if (role === "count") return writeResponse(name, names(trials, column) ? undefined : trials?.text);
  if (role === "trials") return writeResponse(count?.text, name);
  return names(trials, column) ? count!.text : names(left, column) ? "" : (left?.text ?? "");
}

/** Adds a fixed term before the random ones, or a random one at the end. `extend` may take it into a term that is there. */
function added(terms: string, term: string, extend?: (node: Syntax) => string | undefined): string {
  const addends = addendsOf(parseTerms(terms)).filter(({ sign, node }) => sign !== "+" || node.text !== "1");
  const isRandom = (node: Syntax): boolean => isStructure(node) || barIn(node) !== undefined;
  const written = addends.map(({ sign, node }) => ({ sign, text: node.text }));
  const host = addends.findIndex(({ node }) => extend?.(node));
  const first = isRandom(parseTerms(term)) ? -1 : addends.findIndex(({ node }) => isRandom(node));
  if (host >= 0) written[host].text = extend!(addends[host].node)!;
  else written.splice(first < 0 ? written.length : first, 0, { sign: "+", text: term });
  return writeSum(written)!;
}

/** A time runs within the first group, if there is one. A place joins the one that waits for its second coordinate. */
function withStructure(terms: string, name: string, structure: StructureName): string {
  const group = addendsOf(parseTerms(terms)).flatMap(({ node }) => barIn(node)?.operands[1] ?? [])[0];
  if (STRUCTURES[structure].reads === "times") {
    const innermost = group?.kind === "chain" ? group.operands.map(({ text }) => text).join(":") : group?.text;
    return added(terms, `${structure}(${name}${group ? ` | ${innermost}` : ""})`);
  }
  return added(terms, `${structure}(${name})`, (node) =>
    lacksCoordinate(node) && isStructure(node) && node.name === structure
      ? writeCall(structure, node.arguments.toSpliced(1, 0, { position: 0, value: parseTerms(name) }))
      : undefined,
  );
}

export function lacksCoordinate(node: Syntax): boolean {
  const isPlace = isStructure(node) && STRUCTURES[node.name as StructureName].reads === "places";
  return isPlace && columnsIn(node).length === 1;
}

export function withRole(outline: Outline, column: string, role: Role, distinct?: number): string {
  const name = writeBackquoted(column);
  const isAlone = ({ variable, place }: Use): boolean =>
    place === "fixed" &&
    new Set(columnsIn(variable)).size === 1 &&
    names(variable, column) &&
    !variable.text.startsWith("offset(");
  const written = outline.uses.find(isAlone)?.variable;
  const old = written?.text;
  const isForm = Object.hasOwn(FORMS, role);
  // A slope, a time or a place is added to what the column does among the fixed effects.
  const adds = role === "slope" || Object.hasOwn(STRUCTURES, role);
  const form = isForm ? FORMS[role as keyof typeof FORMS](name) : isSmooth(written) ? name : (old ?? name);
  const change: Change = (variable, place) => {
    if (place !== "fixed" && place !== "removed") return without(variable, column);
    if (isForm && variable.text === old) return form;
    return adds && old ? variable.text : without(variable, column);
  };

  let terms = rewrite(outline.right, change) ?? "1";
  if ((isForm || role === "slope") && !old) terms = added(terms, form);
  if (Object.hasOwn(TERMS, role)) terms = added(terms, TERMS[role as keyof typeof TERMS](name, distinct));
  if (Object.hasOwn(STRUCTURES, role)) terms = withStructure(terms, name, role as StructureName);
  if (role === "group") terms = added(terms, `(1 | ${name})`);
  if (role === "slope") {
    terms = added(terms, form, (node) => {
      const bar = barIn(node);
      return bar && `(${bar.operands[0].text} + ${form} ${bar.operators[0].text} ${bar.operands[1].text})`;
    });
  }
  const response = responseWith(outline, column, role);
  return response === "" && terms === "1" ? "" : `${response} ~ ${terms}`.trim();
}
