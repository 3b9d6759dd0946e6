// The distribution of each row's count.
import type { Data } from "../core/frame.ts";
import { checkLimit } from "../core/limits.ts";
import type { Model } from "../core/model.ts";
import { checkChoice, checkFraction, checkInteger, invalidOption } from "../core/options.ts";
import { byInputRow, designOf, forecast, readOptions } from "./forecast.ts";
import type { ForecastOptions, Scoped } from "./forecast.ts";
import type { PredictOptions } from "./predict.ts";
import { forCounts } from "./widened.ts";

/** In the order of `Averaged` in `assembly/predict/counts.ts`. */
const EVENTS = ["exactly", "atMost", "atLeast"] as const;

/** For a count k: P(Y = k), P(Y <= k) or P(Y >= k). */
export type CountEvent = (typeof EVENTS)[number];

const MOST_VALUES = 50_000_000;

export interface ProbabilityOptions extends ForecastOptions {
  counts: ArrayLike<number>;
  /** `"exactly"` by default. */
  event?: CountEvent;
}

export interface Probabilities extends Scoped {
  readonly event: CountEvent;
  readonly counts: number[];
  /** `values[row][k]` belongs to `counts[k]`. */
  readonly values: number[][];
}

/** A row's count lies from `low` to `high`, ends included, with a probability of at least `level`. */
export interface PredictionIntervals extends Scoped {
  readonly level: number;
  readonly low: Float64Array;
  readonly high: Float64Array;
}

/** For each row, the probability of each count, or of at most or at least that count. */
export function probabilities(model: Model, data: Data, options: ProbabilityOptions): Probabilities {
  const scoping = readOptions(model, options, ["history", "counts", "event"]);
  const event = checkChoice("event", options.event ?? "exactly", EVENTS);
  if (!Array.isArray(options.counts) && !ArrayBuffer.isView(options.counts)) {
    throw invalidOption("counts", "an array of whole numbers, such as [0, 1, 2]", options.counts);
  }
  const design = designOf(model, data, { response: false, groups: scoping.labelled });
  const width = options.counts.length;
  checkLimit(
    Math.max(design.inputRows, 1) * width,
    MOST_VALUES,
    "probabilities",
    "Ask for fewer rows or counts at a time.",
  );
  const counts = Array.from(options.counts, (count) => checkInteger("counts", count, 0, Number.MAX_SAFE_INTEGER));
  return forecast(model, scoping, design, { history: options.history }, (rows) => {
    const flat = rows.probabilities(EVENTS.indexOf(event), counts);
    const blank = counts.map(() => NaN);
    const values = Array.from({ length: design.inputRows }, () => blank.slice());
    for (let i = 0; i < design.rows; i++) {
      const own = values[design.kept?.[i] ?? i];
      for (let k = 0; k < width; k++) own[k] = flat[i * width + k];
    }
    return { event, counts, values };
  });
}

/** Where each row's count will fall, leaving at most half of `1 - level` on each side. Under `inference: "adjusted"` it allows for the parameters. */
export function predictionIntervals(model: Model, data: Data, options: PredictOptions): PredictionIntervals {
  const scoping = readOptions(model, options, ["history", "level"]);
  const level = checkFraction("level", options.level ?? 0.95);
  const design = designOf(model, data, { response: false, groups: scoping.labelled });
  const intervals = model.nObs > 0 && model.inference === "adjusted";
  return forecast(forCounts(model), scoping, design, { history: options.history, intervals }, (rows) => {
    const [low, high] = rows.countIntervals((1 - level) / 2, intervals).map((values) => byInputRow(design, values));
    return { level, low, high };
  });
}
