// A trial, as the arguments of `defineModel` and `sampleSize`, and as code.
import type { ModelDefinition, SampleSizeOptions } from "countmix";
import { literal } from "../ui/code.ts";

export type Kind = "subjects" | "clusters" | "wedge";

/** What a kind of trial does not ask keeps its neutral value. */
export interface Assumptions {
  readonly kind: Kind;
  readonly rate: number;
  readonly ratio: number;
  readonly subjectSd: number;
  readonly clusterSd: number;
  readonly periodSd: number;
  /** NaN for Poisson counts. */
  readonly dispersion: number;
  readonly allocation: readonly [control: number, treated: number];
  readonly members: number;
  readonly visits: number;
  readonly periods: number;
  /** These three are percentages. */
  readonly dropout: number;
  readonly alpha: number;
  readonly target: number;
  readonly replicates: number;
}

export interface Study {
  readonly assumed: Assumptions;
  /** What is randomised, and counted by the answer. */
  readonly unit: "subject" | "cluster";
  readonly formula: string;
  readonly definition: ModelDefinition;
  readonly options: SampleSizeOptions;
}

const ARMS = ["control", "treated"];
/** Far more than the library's default, so that a small effect gets an answer. */
const MOST_GROUPS = 100_000;

export function describeStudy(assumed: Assumptions): Study {
  const { kind, rate, ratio, dispersion, allocation, members, visits, periods, dropout } = assumed;
  const unit = kind === "subjects" ? "subject" : "cluster";
  const sds: [group: string, sd: number][] = {
    subjects: [["subject", assumed.subjectSd]],
    clusters: [
      ["cluster", assumed.clusterSd],
      ["cluster:subject", assumed.subjectSd],
    ],
    wedge: [
      ["cluster", assumed.clusterSd],
      ["cluster:visit", assumed.periodSd],
    ],
  }[kind] as [string, number][];
  const components = sds.filter(([, sd], k) => k === 0 || sd > 0).map(([group, sd]) => ({ group, sd: [sd] }));
  const random = components.map(({ group }) => `(1 | ${group})`).join(" + ");
  const clustered = unit === "cluster" && { members, columns: { group: "cluster", member: "subject" } };
  const design =
    kind === "wedge"
      ? { arms: ARMS, schedule: "steppedWedge" as const, visits: periods, ...clustered }
      : { arms: ARMS, allocation, visits, dropout: dropout / 100, ...clustered };
  return {
    assumed,
    unit,
    formula: `count ~ treatment + ${random}`,
    definition: {
      levels: { treatment: ARMS },
      coefficients: { "(Intercept)": Math.log(rate), treatmenttreated: Math.log(ratio) },
      varianceComponents: components,
      ...(Number.isNaN(dispersion) ? {} : { family: "nbinom2", dispersion }),
    },
    options: {
      design,
      // A stepped wedge treats more clusters as time passes, so its analysis must allow for time.
      analysis: {
        inference: "adjusted",
        ...(kind === "wedge" && { formula: `count ~ treatment + factor(visit) + ${random}` }),
      },
      term: "treatment",
      alpha: assumed.alpha / 100,
      target: assumed.target / 100,
      maxGroups: MOST_GROUPS,
      replicates: assumed.replicates,
      seed: 1,
    },
  };
}

export function studyScript({ formula, definition, options, unit }: Study, answer: number): string {
  const lines = (object: object): string[] =>
    Object.entries(object).map(([key, value]) => `  ${key}: ${literal(value)},`);
  return [
    `import { defineModel, sampleSize } from "countmix";`,
    "",
    `const model = defineModel(${literal(formula)}, {`,
    ...lines(definition),
    "});",
    "const { groups, confLow, confHigh, points } = await sampleSize(model, {",
    ...lines(options),
    "});",
    `console.log(\`\${groups} ${unit}s (\${confLow} to \${confHigh})\`); // ${answer} ${unit}s`,
    `console.table(points, ["groups", "power", "confLow", "confHigh", "failed"]);`,
    "",
  ].join("\n");
}
