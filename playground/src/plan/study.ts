// A two-arm study, as the arguments of `defineModel` and `power`, and as code.
import type { CurveOptions, ModelDefinition } from "countmix";
import { literal } from "../ui/code.ts";

export interface Assumptions {
  readonly rate: number;
  readonly ratio: number;
  readonly sd: number;
  /** NaN for Poisson counts. */
  readonly dispersion: number;
  readonly subjects: number;
  readonly allocation: number;
  readonly visits: number;
  readonly exposure: number;
  /** These three are percentages. */
  readonly dropout: number;
  readonly alpha: number;
  readonly target: number;
  readonly replicates: number;
}

export interface Study {
  readonly definition: ModelDefinition;
  readonly options: Pick<CurveOptions, "design" | "term" | "alpha" | "replicates" | "seed">;
  readonly groups: readonly number[];
  readonly target: number;
}

export const FORMULA = "count ~ treatment + offset(log(exposure)) + (1 | subject)";
const ARMS = ["control", "treated"];
const POINTS = 8;

export function describeStudy(assumed: Assumptions): Study {
  const { rate, ratio, sd, dispersion, subjects, allocation, visits, exposure, replicates } = assumed;
  // Each size is a whole number of rounds of allocation, and at least two.
  const round = 1 + allocation;
  const sizes = Array.from({ length: POINTS }, (_, k) => Math.round(((k + 1) * subjects) / POINTS / round));
  return {
    definition: {
      levels: { treatment: ARMS },
      coefficients: { "(Intercept)": Math.log(rate), treatmenttreated: Math.log(ratio) },
      varianceComponents: [{ group: "subject", sd: [sd] }],
      ...(Number.isNaN(dispersion) ? {} : { family: "nbinom2", dispersion }),
    },
    options: {
      design: { arms: ARMS, allocation: [1, allocation], visits, exposure, dropout: assumed.dropout / 100 },
      term: "treatment",
      alpha: assumed.alpha / 100,
      replicates,
      seed: 1,
    },
    groups: [...new Set(sizes.map((rounds) => round * Math.max(2, rounds)))],
    target: assumed.target / 100,
  };
}

export function studyScript({ definition, options, groups }: Study): string {
  const lines = (object: object): string[] =>
    Object.entries(object).map(([key, value]) => `  ${key}: ${literal(value)},`);
  return [
    `import { defineModel, powerCurve } from "countmix";`,
    "",
    `const model = defineModel(${literal(FORMULA)}, {`,
    ...lines(definition),
    "});",
    "const { points } = await powerCurve(model, {",
    ...lines({ ...options, groups }),
    "});",
    `console.table(points, ["groups", "power", "confLow", "confHigh", "failed"]);`,
    "",
  ].join("\n");
}
