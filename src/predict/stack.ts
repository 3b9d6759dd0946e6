import { join } from "../core/arrays.ts";
import type { Design, LinearPart, RandomTerm } from "../core/design.ts";
import { matchLevels } from "./scope.ts";

type Column = Float64Array | null | undefined;

/** The rows of two designs of one model, in turn. Equal labels are one level, except in the groups named in `apart`. */
export function stackDesigns(top: Design, bottom: Design, apart: readonly string[] = []): Design {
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
    const { codes, levels } = random.find(({ group }) => group === term.group) ?? stackLevels(term, other, apart);
    const columns = term.columns.map((column, a) => stack(column, other.columns[a], 1) ?? null);
    random.push({ ...term, codes, levels, columns });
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

function stackLevels(
  top: RandomTerm,
  bottom: RandomTerm,
  apart: readonly string[],
): Pick<RandomTerm, "codes" | "levels"> {
  const levels = [...top.levels];
  const places = matchLevels(bottom.levels, apart.includes(top.group) ? [] : levels).map((place, k) =>
    place < 0 ? levels.push(bottom.levels[k]) - 1 : place,
  );
  return { levels, codes: join(Int32Array, [top.codes, bottom.codes.map((code) => places[code])]) };
}
