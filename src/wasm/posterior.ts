// The posterior of a model's effects in the engine, and the keeping of it from call to call.
import { join } from "../core/arrays.ts";
import type { Design } from "../core/design.ts";
import { rowLimits } from "../core/estimable.ts";
import type { Parameters } from "../core/model.ts";
import { scaledCovariance, workingValues } from "../core/scaled.ts";
import { takeEngine, withEngine } from "./engine.ts";
import type { Engine, Pointer } from "./engine.ts";
import { writeInput } from "./input.ts";

/** The rows from which effects are learned: on the scaled terms, with any held effects in the offsets. */
export interface Past {
  readonly parameters: Parameters;
  readonly design: Design;
  /** By term: 1 if its effects are integrated over. */
  readonly free: readonly number[];
  /** Whether a normal approximation should have the posterior's moments, and not its mode and curvature. */
  readonly matches: boolean;
  /** Whether it is all of a model's own rows and terms, and so will be asked for again. */
  readonly keeps: boolean;
}

/** An engine of a model's own, with its posteriors at the bottom of the arena. */
interface Keeper {
  engine?: Engine;
  readonly bottom: Pointer;
  readonly posteriors: Map<boolean, Pointer>;
}

/** Each engine reserves gigabytes of addresses, so only the models read last keep one. */
const MOST_KEEPERS = 4;

/** About what the posterior of crossed effects takes. */
const BYTES_PER_ROW = 500;

const keepers = new WeakMap<object, Keeper>();
/** The oldest first. */
let recent: WeakRef<Keeper>[] = [];

/** Some rows under known parameters, as a `Predictor`. */
export function writePredictor(engine: Engine, parameters: Parameters, design: Design): Pointer {
  const { kernels } = engine;
  const input = writeInput(engine, design);
  const [values, covariance] = [workingValues, scaledCovariance].map((read) => engine.write(read({ parameters })));
  const estimates = kernels.createEstimates(input, values, covariance, engine.write(parameters.scaled?.basis));
  if (parameters.adjustment) {
    const { reference, spreads, df } = parameters.adjustment;
    const forms = engine.write(join(Float64Array, [reference, ...spreads]));
    kernels.adjustEstimates(estimates, forms, 1 + spreads.length, engine.write(df));
  }
  const [count, zero] = rowLimits(parameters, design).map((limits) => engine.write(limits));
  return kernels.createPredictor(input, estimates, count ?? 0, zero ?? 0);
}

export function writePosterior(engine: Engine, { parameters, design, free, matches, keeps }: Past): Pointer {
  return engine.kernels.createPosterior(
    writePredictor(engine, parameters, design),
    engine.writeIndices(free),
    matches,
    keeps,
  );
}

function keeperOf(model: object, rows: number): Keeper {
  let keeper = keepers.get(model);
  recent = recent.filter((each) => each.deref() && each.deref() !== keeper);
  if (!keeper?.engine) {
    const oldest = recent.length < MOST_KEEPERS ? undefined : recent.shift()!.deref()!;
    const engine = oldest?.engine ?? takeEngine(BYTES_PER_ROW * rows);
    if (oldest) {
      engine.kernels.release(oldest.bottom);
      oldest.engine = undefined;
    }
    keepers.set(model, (keeper = { engine, bottom: engine.kernels.mark(), posteriors: new Map() }));
  }
  recent.push(new WeakRef(keeper));
  return keeper;
}

/** Runs a job on an engine that has the posterior of each past. Those that a model keeps are found once. */
export function withPosteriors<T>(
  model: object,
  pasts: readonly (Past | undefined)[],
  job: (engine: Engine, posteriors: readonly Pointer[]) => T,
): T {
  const run = (engine: Engine, kept?: Keeper["posteriors"]): T =>
    job(
      engine,
      pasts.map((past) => (!past ? 0 : past.keeps ? kept!.get(past.matches)! : writePosterior(engine, past))),
    );
  const own = pasts.find((past) => past?.keeps);
  if (!own) return withEngine(run);
  const { engine, posteriors } = keeperOf(model, own.design.rows) as Required<Keeper>;
  let position = engine.kernels.mark();
  try {
    for (const past of pasts) {
      if (past?.keeps && !posteriors.has(past.matches)) posteriors.set(past.matches, writePosterior(engine, past));
      position = engine.kernels.mark();
    }
    return run(engine, posteriors);
  } finally {
    engine.kernels.release(position);
  }
}
