import { join } from "../core/arrays.ts";
import type { Design, Labels, LinearPart, RandomTerm } from "../core/design.ts";
import { CountmixError } from "../core/errors.ts";
import { unitsOf } from "../core/nesting.ts";
import { joinLabels, joinSites } from "../design/dependence/index.ts";
import { matchLevels } from "./scope.ts";

type Column = Float64Array | null | undefined;

/** What the second rows' labels mean in a term: the levels of the same names, others, or nothing because they have no weight. */
export type Joining = "shared" | "apart" | "ignored";

/** The rows of two designs of one model, in turn. */
export function stackDesigns(top: Design, bottom: Design, joinings: readonly Joining[] = []): Design {
  const filled = (column: Column, rows: number, absent: number): Float64Array =>
    column ?? new Float64Array(rows).fill(absent);
  const stack = (a: Column, b: Column, absent: number): Float64Array | undefined =>
    a || b ? join(Float64Array, [filled(a, top.rows, absent), filled(b, bottom.rows, absent)]) : undefined;
  const stackPart = (a: LinearPart, b: LinearPart): LinearPart => ({
    name: a.name,
    offset: stack(a.offset, b.offset, 0),
    columns: a.columns.map((column, j) => ({
      ...column,
      values: join(Float64Array, [column.values, b.columns[j].values]),
      rows: column.rows && join(Int32Array, [column.rows, b.columns[j].rows!.map((row) => row + top.rows)]),
    })),
  });
  const random: RandomTerm[] = [];
  top.random.forEach((term, t) => {
    const other = bottom.random[t];
    const twin = random.find((_, k) => top.random[k].codes === term.codes);
    const levels = twin
      ? { codes: twin.codes, levels: twin.levels }
      : stackLevels(term, other, joinings[t] ?? "shared");
    const columns = term.columns.map((column, a) => stack(column, other.columns[a], 1) ?? null);
    random.push({ ...term, ...levels, columns });
  });
  const rows = top.rows + bottom.rows;
  return {
    ...top,
    rows,
    inputRows: rows,
    kept: undefined,
    y: stack(top.y, bottom.y, 0),
    trials: stack(top.trials, bottom.trials, 1),
    weights: stack(top.weights, bottom.weights, 1),
    parts: top.parts.map((part, k) => stackPart(part, bottom.parts[k])),
    random,
  };
}

function stackLevels(top: RandomTerm, bottom: RandomTerm, joining: Joining): Labels {
  if (joining === "ignored")
    return { levels: top.levels, codes: join(Int32Array, [top.codes, bottom.codes.map(() => top.codes[0])]) };
  if (!top.sites) return joinLabels(top, bottom, joining === "apart");
  if (joining === "shared") return joinSites(top, bottom);
  const { groups } = bottom.sites!;
  if (groups === unitsOf(bottom)) {
    // A label longer than any of the past is none of them.
    const mark = "'".repeat(top.sites.groups!.levels.reduce((most, { length }) => Math.max(most, length), 0) + 1);
    return joinSites(top, {
      ...bottom,
      sites: { ...bottom.sites!, groups: { ...groups, levels: groups.levels.map((label) => mark + label) } },
    });
  }
  const message = `Beside a posterior, ${top.effects[0]} has no second, marginal copy. Give it the scope "posterior" too.`;
  throw new CountmixError("unsupported", message, { option: "scope" });
}

/** The past with some new rows that have no weight, so that it has their levels in the terms that are `linked`. */
export function withRows(past: Design, design: Design, linked: readonly boolean[]): Design {
  const weightless = { ...design, y: undefined, weights: new Float64Array(design.rows) };
  return stackDesigns(
    past,
    weightless,
    linked.map((own) => (own ? "shared" : "ignored")),
  );
}

/** The same, if that adds any site of a term whose levels are correlated. `among` narrows the terms that are looked at. */
export function withSites(past: Design, design: Design, linked: readonly boolean[], among = linked): Design {
  const adds = ({ sites, levels }: RandomTerm, t: number): boolean =>
    among[t] && sites !== undefined && matchLevels(levels, past.random[t].levels).includes(-1);
  return design.random.some(adds) ? withRows(past, design, linked) : past;
}
