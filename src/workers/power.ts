import type { Model } from "../core/model.ts";
import type { RunOptions } from "../core/options.ts";
import { frameData } from "../data/frame.ts";
import type { ReplicateProgress } from "../simulate/options.ts";
import { readAnalysis } from "../simulate/planned.ts";
import type { PlannedOptions } from "../simulate/planned.ts";
import type { Power, PowerOptions } from "../simulate/power.ts";
import { simulationFrame } from "../simulate/rows.ts";
import type { SampleSize } from "../simulate/sample-size.ts";
import type { Study, StudyOptions } from "../simulate/study.ts";
import { loadFor } from "./on-demand.ts";

export interface CurveOptions extends Omit<PowerOptions, "groups" | "ratio"> {
  groups?: readonly number[];
  /** True values of exp(coefficient). */
  ratios?: readonly number[];
}

export interface PowerCurve {
  readonly seed: number;
  /** For each ratio, each number of groups. */
  readonly points: readonly Power[];
}

/** The last of `points` is still running. A search does not know its `total`, which grows. */
export interface CurveProgress extends PowerCurve, ReplicateProgress {}

export interface SampleSizeOptions extends Omit<PowerOptions, "groups"> {
  /** The power to reach; by default 0.8. */
  target?: number;
  /** The answer is a multiple of this. By default one round of the study's arms or cells. */
  step?: number;
  /** By default 5,000. */
  maxGroups?: number;
}

/** The rows may come in any shape, so the columns that the study uses are copied as a frame. */
async function load<Options extends PlannedOptions & RunOptions<never>>(
  model: Model,
  options: Options,
): Promise<[typeof import("./power-run.ts"), Options]> {
  const code = () => import("./power-run.ts");
  // Data beside a design is refused unread.
  if (!options?.data || options.design) return loadFor(code, options);
  const frame = simulationFrame(model, options.data, readAnalysis(model, options.analysis).description);
  const [loaded, own] = await loadFor(code, { ...options, data: undefined });
  // Without any column, as for y ~ 1, only row objects can say how many rows there are.
  const data = frame.columns.size > 0 ? frameData(frame) : Array.from({ length: frame.rows }, () => ({}));
  return [loaded, { ...own, data }];
}

/** How often a test finds an effect, in studies simulated from a fitted or defined model. */
export async function power(
  model: Model,
  options: PowerOptions & RunOptions<Power & ReplicateProgress>,
): Promise<Power> {
  const [{ runPower }, own] = await load(model, options);
  return runPower(model, own);
}

/** `power` at each number of groups and each effect size. */
export async function powerCurve(model: Model, options: CurveOptions & RunOptions<CurveProgress>): Promise<PowerCurve> {
  const [{ runCurve }, own] = await load(model, options);
  return runCurve(model, own);
}

/** The fewest groups that give a test the target power. */
export async function sampleSize(
  model: Model,
  options: SampleSizeOptions & RunOptions<CurveProgress>,
): Promise<SampleSize> {
  const [{ runSearch }, own] = await load(model, options);
  return runSearch(model, own);
}

/** The bias, error and coverage of a model's estimates, in studies simulated from it or from another model. */
export async function simulationStudy(
  model: Model,
  options: StudyOptions & RunOptions<Study & ReplicateProgress> = {},
): Promise<Study> {
  const [{ runStudy }, own] = await load(model, options);
  return runStudy(model, own);
}
