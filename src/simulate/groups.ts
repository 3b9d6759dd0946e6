// The groups that can be resampled or counted as wholes.
import type { Design } from "../core/design.ts";
import { CountmixError } from "../core/errors.ts";
import { checkChoice, invalidOption } from "../core/options.ts";
import { quote, quoteList } from "../core/text.ts";
import { liesWithin, unitsOf } from "../core/nesting.ts";
import type { Groups } from "../wasm/simulate.ts";

/** The levels of the named factor, or of the one that holds all others. With no random term, each row is a group. */
export function findGroups({ rows, random }: Design, name?: string): Groups | undefined {
  if (random.length === 0) {
    if (name !== undefined) throw invalidOption("group", "left out, since the model has no grouping factor", name);
    return { codes: new Int32Array(rows).map((_, i) => i), count: rows };
  }
  if (name !== undefined) checkChoice("group", name, [...new Set(random.map(({ group }) => group))]);
  return random
    .filter(({ group }) => group === (name ?? group))
    .filter((term) => !term.sites || unitsOf(term).levels.length > 1)
    .map(unitsOf)
    .map(({ codes, levels }) => ({ codes, count: levels.length }))
    .find((groups) => name !== undefined || random.every((term) => liesWithin(unitsOf(term), groups.codes)));
}

export function wholeGroups(design: Design, name?: string): Groups {
  const found = findGroups(design, name);
  const connected = design.random.find(
    (term) => term.sites && unitsOf(term).levels.length === 1 && term.group === (name ?? term.group),
  );
  if (connected) {
    const message = `${quote(connected.effects[0])} correlates all the levels of ${quote(connected.group)}, so they cannot be taken as whole groups. Use the parametric bootstrap, or give a study's rows as data.`;
    throw new CountmixError("unsupported", message, { option: "group" });
  }
  if (found) return found;
  const names = quoteList([...new Set(design.random.map(({ group }) => group))]);
  const message = `${names} are crossed, so no whole groups are independent. Set group to the one to take whole; the levels of the others then stay as they are.`;
  throw new CountmixError("invalid-option", message, { option: "group" });
}
