// A likelihood-ratio test whose null distribution is simulated from the smaller model.
import { CountmixError } from "../core/errors.ts";
import type { Model } from "../core/model.ts";
import { checkKeys } from "../core/options.ts";
import { restrictedModel, scaledSource } from "../core/scaled.ts";
import { compare } from "../inference/compare.ts";
import type { Refitted } from "../wasm/refits.ts";
import { unweightedDesign } from "./designs.ts";
import { shareError } from "./moments.ts";
import { readReplicates, REPLICATE_OPTIONS } from "./options.ts";
import type { ReplicateOptions, ReplicateProgress, Replicates } from "./options.ts";
import { describeRefits, tallyCollector } from "./refits.ts";
import type { Collector, Plan, Refits } from "./refits.ts";

export interface BootstrapTest extends Refits {
  /** Twice the larger model's gain in log-likelihood, on the real data. */
  readonly statistic: number;
  readonly df: number;
  /** How many replicates had a statistic at least as large. */
  readonly exceeded: number;
  /** (exceeded + 1) / (replicates - failed + 1). */
  readonly pValue: number;
  readonly mcError: number;
}

export interface BootstrapTestHead extends Replicates, Pick<BootstrapTest, "statistic" | "df"> {}

/** Statistics this close are tied: the same counts, fitted from another start. */
const TIED = 1e-5;

export function planBootstrapTest(first: Model, second: Model, options: ReplicateOptions): Plan<BootstrapTestHead> {
  checkKeys(options, REPLICATE_OPTIONS);
  const { seed, replicates } = readReplicates(options);
  const { statistic, df, message } = compare(first, second);
  if (Number.isNaN(statistic)) throw new CountmixError("not-comparable", message);
  const models = first.parameters.df < second.parameters.df ? [first, second] : [second, first];
  // As in `compare`: Laplace's error cancels only if both fits make it.
  const laplace = models.some(({ integration }) => integration.method === "laplace");
  const [smaller, refitted] = models.map((model): Refitted => ({
    design: unweightedDesign(model, "bootstrapTest", "Use compare."),
    quadrature: laplace ? "laplace" : model.quadrature,
    start: model === models[0] ? model.parameters.values : undefined,
  }));
  const source = scaledSource(restrictedModel(models[0]), smaller.design);
  return {
    head: { seed, replicates, statistic, df },
    job: { seed, source, refitted, smaller, errors: false, critical: statistic - TIED },
  };
}

export function collectBootstrapTest(
  head: BootstrapTestHead,
): Collector<BootstrapTest, BootstrapTest & ReplicateProgress> {
  return tallyCollector(head, (tally) => {
    const refits = describeRefits(head.seed, tally, "are left out of the p-value");
    const used = tally.done - refits.failed;
    const pValue = (tally.rejected + 1) / (used + 1);
    return { ...head, ...refits, exceeded: tally.rejected, pValue, mcError: shareError(pValue, used) };
  });
}
