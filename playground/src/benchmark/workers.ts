// One worker against all of them, on the same bootstrap.
import { type Bootstrap, bootstrap, fit } from "countmix";
import { generate, shapes } from "../../../bench/shapes.mjs";
import { counted, duration, fixed } from "../ui/format.ts";
import type { Race } from "./race.ts";

const REPLICATES = 10_000;
const SHAPE = shapes["intercept-small"];

function identical(a: Bootstrap, b: Bootstrap): boolean {
  const [ours, theirs] = [a, b].map((run) => [...run.coefficients, ...run.sds].flatMap(({ draws }) => [...draws]));
  return ours.every((draw, k) => Object.is(draw, theirs[k]));
}

export async function raceWorkers(signal: AbortSignal, show: (race: Race) => void): Promise<void> {
  const cores = navigator.hardwareConcurrency;
  const model = await fit(SHAPE.formula, generate(SHAPE), { signal });
  const run = async (workers: number, replicates: number) => {
    const start = performance.now();
    const result = await bootstrap(model, { replicates, seed: 1, workers, signal });
    const time = (performance.now() - start) / 1000;
    return { result, time, name: counted(workers, "worker"), shown: duration(time) };
  };
  // Starting the workers and warming them is not what is measured.
  await run(cores, 500 * cores);
  const one = await run(1, REPLICATES);
  const all = await run(cores, REPLICATES);
  show({
    title: `${fixed(REPLICATES)} bootstrap refits`,
    verdict: `${fixed(one.time / all.time, 1)} times the speed of one worker: ${fixed(REPLICATES / all.time)} fits a second.`,
    agree: identical(one.result, all.result),
    agreement: "Identical to the last bit",
    lanes: [all, one],
  });
}
