// A sample size in words: the answer, and the paragraph that a protocol needs.
import type { SampleSize } from "countmix";
import { counted, fixed, percent } from "../ui/format.ts";
import type { Study } from "./study.ts";

/** How the subjects or clusters are shared out. */
function shares({ assumed: { kind, allocation, periods } }: Study, groups: number): string {
  if (kind === "wedge") return `${fixed(groups / (periods - 1))} at each of ${periods - 1} steps`;
  const [control, treated] = allocation.map((share) => fixed((groups * share) / (allocation[0] + allocation[1])));
  return control === treated ? `${control} in each arm` : `${control} control and ${treated} treated`;
}

export function headline(study: Study, { groups }: SampleSize): string {
  return `${counted(groups, study.unit)} give ${study.assumed.target}% power: ${shares(study, groups)}`;
}

export function uncertainty({ unit }: Study, { groups, confLow, confHigh }: SampleSize): string {
  const range = confLow === confHigh ? `only ${fixed(groups)}` : `${fixed(confLow)} to ${fixed(confHigh)}`;
  return `The simulation's own error allows ${range} ${unit}s (95% interval).`;
}

function design({ assumed: { kind, members, visits, periods, dropout } }: Study): string {
  if (kind === "wedge")
    return `a stepped-wedge trial of ${periods} periods, with ${counted(members, "new subject")} in each cluster and period`;
  const trial =
    kind === "subjects"
      ? "a two-arm trial"
      : `a two-arm cluster-randomised trial with ${counted(members, "subject")} in each cluster`;
  const loss = dropout > 0 && visits > 1 ? `${dropout}% dropout before each later visit` : "no dropout";
  return `${trial}, with ${counted(visits, "visit")} for each subject and ${loss}`;
}

function variation({ assumed: { kind, subjectSd, clusterSd, periodSd } }: Study): string {
  if (kind === "subjects") return `${subjectSd} between subjects`;
  const within =
    kind === "wedge" ? `${periodSd} between a cluster's periods` : `${subjectSd} between a cluster's subjects`;
  return `${clusterSd} between clusters and ${within}`;
}

export function methods(study: Study, result: SampleSize): string {
  const { kind, rate, ratio, dispersion, alpha, target } = study.assumed;
  const { power, confLow, confHigh, replicates, failed } = result.reached;
  const counts = Number.isNaN(dispersion)
    ? "Poisson counts"
    : `negative binomial counts with variance mean + mean² / ${dispersion}`;
  const time = kind === "wedge" ? " with a fixed effect for each period" : "";
  return [
    `The sample size was found by simulation with countmix, for ${design(study)}.`,
    `We assumed ${counts}, a mean of ${rate} events per ${kind === "wedge" ? "subject" : "visit"} under control for a typical ${study.unit}, a rate ratio of ${ratio}, and a standard deviation of the log rate of ${variation(study)}.`,
    `Each of ${fixed(replicates)} simulated trials at each size was analysed by the matching mixed model${time}, with a two-sided Wald test at the ${alpha}% level, whose standard error and degrees of freedom allow for the variances being estimated.`,
    failed > 0 && `The ${fixed(failed)} fits that failed at the final size counted as finding no effect.`,
    `A power of ${target}% needs ${counted(result.groups, study.unit)}, ${shares(study, result.groups)}, where the estimated power is ${percent(power)} (95% interval ${percent(confLow)} to ${percent(confHigh)}).`,
  ]
    .filter(Boolean)
    .join(" ");
}
