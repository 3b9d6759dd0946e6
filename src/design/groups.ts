import type { Labels } from "../core/design.ts";
import type { RandomFormula } from "../formula/random.ts";
import type { Evaluator } from "./evaluate.ts";
import { codeNumbers } from "./labels.ts";
import type { Rows } from "./rows.ts";

/** Quoted if it holds the separator, so that different combinations never share a label. */
export function escapeLabel(level: string): string {
  return level.includes(":") || level.startsWith('"') ? JSON.stringify(level) : level;
}

/** The combinations that occur, labelled `left:right`. */
function combine(left: Labels, right: Labels, group: string): Labels {
  const size = right.levels.length;
  const pairs = new Float64Array(left.codes.length);
  for (let i = 0; i < pairs.length; i++) pairs[i] = left.codes[i] * size + right.codes[i];
  const { codes, distinct } = codeNumbers(pairs, group);
  return {
    codes,
    levels: distinct.map((pair) => `${left.levels[Math.floor(pair / size)]}:${right.levels[pair % size]}`),
  };
}

/** The group of each kept row. */
export function groupLabels({ group, factors }: RandomFormula, evaluator: Evaluator, rows: Rows): Labels {
  const parts = factors.map((factor) => rows.takeLabels(factor, evaluator.variable(factor)));
  if (parts.length === 1) return parts[0];
  return parts
    .map(({ codes, levels }): Labels => ({ codes, levels: levels.map(escapeLabel) }))
    .reduce((left, right) => combine(left, right, group));
}
