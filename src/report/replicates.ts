// The results of bootstraps, power analyses and simulation studies, as text.
import { grouped } from "../core/text.ts";
import type { BootstrapTest } from "../simulate/bootstrap-test.ts";
import type { Bootstrap, BootstrapEstimate } from "../simulate/bootstrap.ts";
import type { Power } from "../simulate/power.ts";
import type { Refits } from "../simulate/refits.ts";
import type { SampleSize } from "../simulate/sample-size.ts";
import type { Performance, Study } from "../simulate/study.ts";
import { formatFixed, formatInterval, formatNumber } from "./format.ts";
import { paragraph, textTable } from "./table.ts";

const ERRORS_NOTE = "Monte Carlo errors are in brackets.";

/** The first column is aligned to the left. */
export function rowTable<Row>(rows: readonly Row[], columns: Record<string, (row: Row) => string>): string {
  return textTable(
    Object.entries(columns).map(([heading, cell], k) => ({
      heading,
      cells: rows.map(cell),
      align: k > 0 ? "right" : "left",
    })),
  );
}

/** `spread` is how much the figures of the row vary, which decides the digits that they need. */
function withError(value: number, error: number, spread: number): string {
  const format = (each: number): string => (spread > 0 && spread < 0.01 ? each.toExponential(3) : formatFixed(each, 3));
  return Number.isFinite(value)
    ? `${format(value)} (${Number.isFinite(error) ? format(error) : "NA"})`
    : formatNumber(value);
}

function percent(share: number): string {
  return `${Number((100 * share).toPrecision(10))}%`;
}

export function describeRun({ replicates, seed, failed, singular, separated }: Refits): string {
  const counts = Object.entries({ failed, singular, separated }).map(([name, count]) => `${grouped(count)} ${name}`);
  return `${grouped(replicates)} replicates from seed ${seed}: ${counts.join(", ")}.`;
}

export function bootstrapText(result: Bootstrap): string {
  const { method, level, coefficients, zeroCoefficients, ratios, sds, correlations, ranges, dispersion, predictions } =
    result;
  const scope = predictions?.scope ?? "";
  const scopes =
    typeof scope === "string"
      ? scope
      : Object.entries(scope)
          .map((pair) => pair.join(" "))
          .join(", ");
  const sections: Record<string, readonly BootstrapEstimate[]> = {
    Coefficient: coefficients,
    "Ratio (conditional)": ratios,
    "Zero part": zeroCoefficients,
    "Log dispersion": result.dispersionCoefficients ?? [],
    Spread: [...sds, ...correlations, ...ranges, ...(dispersion ? [dispersion] : [])],
    [`Mean (${scopes})`]: predictions?.means ?? [],
  };
  const figure = (name: keyof BootstrapEstimate["mcError"]) => (row: BootstrapEstimate) =>
    withError(row[name], row.mcError[name], row.stdError);
  const tables = Object.entries(sections).flatMap(([heading, rows]) =>
    rows.length === 0
      ? []
      : rowTable(rows, {
          [heading]: ({ term }) => term,
          Estimate: ({ estimate }) => formatNumber(estimate),
          Bias: figure("bias"),
          "Std. error": figure("stdError"),
          [`${percent(level)} from`]: figure("confLow"),
          to: figure("confHigh"),
        }),
  );
  const title = method === "groups" ? "Bootstrap of whole groups" : "Parametric bootstrap";
  return [`${title}, with percentile intervals. ${ERRORS_NOTE}\n${describeRun(result)}`, ...tables].join("\n\n");
}

export function bootstrapTestText(result: BootstrapTest): string {
  const { statistic, df, exceeded, pValue, mcError } = result;
  return [
    `Bootstrap likelihood-ratio test: statistic ${formatNumber(statistic)} on ${df} df.`,
    describeRun(result),
    `${grouped(exceeded)} had a statistic as large: p = ${formatNumber(pValue, 4)}, with a Monte Carlo error of ${formatNumber(mcError, 4)}.`,
  ].join("\n");
}

export function powerText(points: readonly Power[]): string {
  const [{ term, test, df, alpha, margin, replicates, seed }] = points;
  const aim =
    margin === undefined
      ? `on ${df} df at alpha ${alpha}`
      : `against a margin of ${margin} at one-sided alpha ${alpha / 2}`;
  const title =
    `Power of the ${test === "wald" ? "Wald" : "likelihood-ratio"} test of ${term} ${aim}, by ` +
    `${grouped(replicates)} replicates from seed ${seed}. A failed refit counts as not significant.`;
  return `${paragraph(title)}\n\n${rowTable(points, {
    Groups: ({ groups }) => (Number.isNaN(groups) ? "crossed" : grouped(groups)),
    Rows: ({ rows }) => grouped(rows),
    Ratio: ({ ratio }) => formatNumber(ratio),
    Power: ({ power }) => formatFixed(power, 3),
    "95% Monte Carlo interval": ({ confLow, confHigh }) => formatInterval(confLow, confHigh),
    Failed: ({ failed }) => grouped(failed),
    Singular: ({ singular }) => grouped(singular),
    Separated: ({ separated }) => grouped(separated),
  })}`;
}

export function sampleSizeText({ groups, target, confLow, confHigh, points }: SampleSize): string {
  const range = `Monte Carlo error allows ${grouped(confLow)} to ${grouped(confHigh)}`;
  return `${grouped(groups)} groups reach a power of ${target}. ${range}.\n\n${powerText(points)}`;
}

export function studyText(result: Study): string {
  const figure = (name: keyof Performance["mcError"]) => (row: Performance) =>
    withError(row[name], row.mcError[name], name === "coverage" ? 1 : row.empiricalError);
  return `Simulation study. ${ERRORS_NOTE}\n${describeRun(result)}\n\n${rowTable(result.parameters, {
    Parameter: ({ term }) => term,
    Truth: ({ truth }) => formatNumber(truth),
    Bias: figure("bias"),
    "SD of estimates": figure("empiricalError"),
    "Mean std. error": figure("modelError"),
    RMSE: figure("rmse"),
    [`${percent(result.level)} coverage`]: figure("coverage"),
  })}`;
}
