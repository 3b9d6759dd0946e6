// The part that a column plays in a formula. The formula's text is the only state: picking a role edits it, and
// terms that no role describes, such as interactions, stay as they were typed.
import { columnsIn, readBar, readSides, same, spell, split, writeBar, writeSides } from "./formula-text.ts";
import type { Sides } from "./formula-text.ts";

const TERMS = {
  predictor: (name: string) => name,
  factor: (name: string) => `factor(${name})`,
  log: (name: string) => `log(${name})`,
  exposure: (name: string) => `offset(log(${name}))`,
  group: (name: string) => `(1 | ${name})`,
};

/** "typed" is any use that the other roles do not describe. */
export type Role = keyof typeof TERMS | "none" | "count" | "trials" | "slope" | "typed";

const SIMPLE = Object.keys(TERMS) as (keyof typeof TERMS)[];

function writeResponse(count = "", trials?: string): string {
  return trials === undefined || count === "" ? count : `cbind(${count}, ${trials} - ${count})`;
}

/** The spelled names of the count and the trials, if the response is one that roles can write. */
function readResponse(response: string): { count?: string; trials?: string } {
  const [count, trials] = columnsIn(response).map(spell);
  return same(response, writeResponse(count, trials)) ? { count, trials } : {};
}

export function roleIn(formula: string, column: string): Role {
  if (!columnsIn(formula).includes(column)) return "none";
  const [name, { response, terms }] = [spell(column), readSides(formula)];
  const { count, trials } = readResponse(response);
  if (name === count) return "count";
  if (name === trials) return "trials";
  const bars = terms.flatMap((term) => readBar(term) ?? []);
  if (bars.some(({ group }) => same(group, name))) return "group";
  const role = SIMPLE.find((role) => terms.some((term) => same(term, TERMS[role](name)))) ?? "typed";
  const varies = bars.some(({ effects }) => effects.some((effect) => same(effect, name)));
  return role === "predictor" && varies ? "slope" : role;
}

/** What is left of a term once a column has gone: its partners in `a * b`, and whatever is subtracted, as in `a - 1`. */
function remainder(term: string, uses: (text: string) => boolean): string[] {
  if (!uses(term)) return [term];
  const others = (text: string, operator: string): string =>
    split(text, operator)
      .filter((piece) => !uses(piece))
      .join(operator === "*" ? " * " : operator);
  const bar = readBar(term);
  if (bar) {
    const group = others(bar.group, "/");
    return group
      ? [writeBar({ ...bar, group, effects: bar.effects.flatMap((effect) => remainder(effect, uses)) })]
      : [];
  }
  const [added, ...subtracted] = split(term, "-");
  return [[others(added, "*"), ...subtracted.filter((piece) => !uses(piece))].join(" -").trim()].filter(Boolean);
}

function without({ response, terms }: Sides, column: string): Sides {
  const uses = (text: string): boolean => columnsIn(text).includes(column);
  const { count, trials } = readResponse(response);
  return {
    response: trials === spell(column) ? count! : uses(response) ? "" : response,
    terms: terms.flatMap((term) => remainder(term, uses)),
  };
}

export function withRole(formula: string, column: string, role: Exclude<Role, "typed">): string {
  const name = spell(column);
  const { response, terms } = without(readSides(formula), column);
  const { count, trials } = readResponse(response);
  if (role === "none") return writeSides({ response, terms });
  if (role === "count") return writeSides({ response: writeResponse(name, trials), terms });
  if (role === "trials") return writeSides({ response: writeResponse(count, name), terms });

  const [fixed, random] = [terms.filter((term) => !readBar(term)), terms.filter(readBar)];
  if (role === "group") random.push(TERMS.group(name));
  else fixed.push(role === "slope" ? name : TERMS[role](name));
  const first = role === "slope" && random.length > 0 && readBar(random[0]);
  if (first) random[0] = writeBar({ ...first, effects: [...first.effects, name] });
  return writeSides({ response, terms: [...fixed, ...random] });
}

/** Trials need a count to belong to, and a slope needs a group to vary by. */
export function isPossible(formula: string, column: string, role: Role): boolean {
  if (role !== "trials" && role !== "slope") return role !== "typed";
  const { response, terms } = without(readSides(formula), column);
  return role === "trials" ? readResponse(response).count !== undefined : terms.some(readBar);
}
