// `countmix/loops`: the engine's three hot loops on data already in its memory, for timing against JavaScript.
import { CountmixError } from "../core/errors.ts";
import { Engine } from "./engine.ts";
import { writeInput } from "./input.ts";

/** A Poisson model with a random intercept, at given parameters. */
export interface LoopInput {
  readonly counts: Float64Array;
  /** The columns of the design matrix, and a coefficient for each. */
  readonly columns: readonly Float64Array[];
  readonly coefficients: readonly number[];
  /** Each row's group. They count up from 0, and each group's rows are together. */
  readonly groups: Int32Array;
  readonly sd: number;
  /** Gauss-Hermite nodes per group, from 2 to 200. */
  readonly nodes: number;
}

export interface Loops {
  /** The rule that `quadrature` uses: nodes x for the standard normal, and log w + x^2 / 2. */
  readonly rule: { readonly nodes: Float64Array; readonly logWeights: Float64Array };
  /** The sum of the rows' log-probabilities, with the random effects at zero. */
  logPmf(): number;
  /**
   * For a group of total count S and total mean M, let f be the log of the mean of exp(S b + S - M exp(b)) over its
   * effect b. Gives sums over groups of: f; the derivatives of f + S log M in log M and in the SD; its second
   * derivatives in log M, in both and in the SD; and the estimated error.
   */
  quadrature(): Float64Array;
  /** X'(y - r mean), where each group's r is (1 + sd^2 S) / (1 + sd^2 M): the gradient under a gamma prior. */
  gradient(): Float64Array;
}

function check({ counts, columns, coefficients, groups, sd, nodes }: LoopInput): void {
  const requirements: [boolean, string][] = [
    [
      counts.length > 0 && counts.every((y) => Number.isSafeInteger(y) && y >= 0),
      "counts that are whole numbers from 0",
    ],
    [[groups, ...columns].every(({ length }) => length === counts.length), "groups and columns as long as the counts"],
    [coefficients.length === columns.length, "one coefficient for each column"],
    [
      groups[0] === 0 && groups.every((g, i) => i === 0 || g === groups[i - 1] || g === groups[i - 1] + 1),
      "groups that count up from 0",
    ],
    [sd >= 0 && sd < Infinity, "a finite SD of at least 0"],
    [Number.isInteger(nodes) && nodes >= 2 && nodes <= 200, "from 2 to 200 nodes"],
  ];
  const unmet = requirements.find(([met]) => !met);
  if (unmet) throw new CountmixError("invalid-data", `createLoops needs ${unmet[1]}.`);
}

/** Copies the input into an engine of its own, which lasts as long as the result. */
export function createLoops(input: LoopInput): Loops {
  check(input);
  const { counts, columns, coefficients, groups, sd, nodes } = input;
  const rows = counts.length;
  const engine = new Engine();
  const { kernels } = engine;
  const levels = Array.from({ length: groups[rows - 1] + 1 }, (_, level) => String(level));
  const written = writeInput(engine, {
    family: "poisson",
    rows,
    inputRows: rows,
    y: counts,
    parts: [{ name: "count", columns: columns.map((values) => ({ name: "", term: "", values })) }],
    random: [{ part: "count", structure: "us", group: "", levels, codes: groups, effects: [""], columns: [null] }],
    omitted: { rows: 0, missing: [], empty: 0 },
  });
  const loops = kernels.createLoops(written, engine.write(coefficients), sd, nodes);
  const output = kernels.createVector(Math.max(7, columns.length));
  const rule = engine.read(kernels.hermiteRule(nodes), 2 * nodes + 1);
  return {
    rule: { nodes: rule.slice(0, nodes), logWeights: rule.slice(nodes + 1) },
    logPmf: () => kernels.logPmfLoop(loops),
    quadrature() {
      kernels.quadratureLoop(loops, output);
      return engine.read(output, 7);
    },
    gradient() {
      kernels.gradientLoop(loops, output);
      return engine.read(output, columns.length);
    },
  };
}
