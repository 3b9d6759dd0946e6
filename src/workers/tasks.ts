// What workers can be asked to do. Requests, setups and results must survive structuredClone. The typed arrays of a
// result are moved to the caller, so a job returns new ones for every batch.
import { manyJob } from "../fit/many/job.ts";
import { runFit } from "../fit/run.ts";
import { runGroupRates } from "../predict/group-rates.ts";
import { simulationJob } from "../simulate/counts.ts";
import { refitJob } from "../simulate/refits.ts";
import { runConfint } from "../inference/confint.ts";
import { diagnosisJob, inspectData } from "../wasm/diagnose.ts";
import { runFold } from "../validate/fold.ts";
import type { Job, Task } from "./protocol.ts";

/** For `runTask`. */
export const tasks = {
  // (request, report) => result
  fit: runFit,
  confint: runConfint,
  inspect: inspectData,
  fold: runFold,
  groupRates: runGroupRates,
} satisfies Record<string, Task>;

/** For `runBatches`. A batch may run on any worker, and twice: its result depends on `first` and `count` alone. */
export const jobs = {
  // (setup) => (first, count) => result
  simulate: simulationJob,
  refits: refitJob,
  many: manyJob,
  diagnose: diagnosisJob,
} satisfies Record<string, Job>;
