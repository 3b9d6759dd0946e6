import { fitting } from "../state.ts";
import { Job } from "../ui/job.ts";

const jobs: Job[] = [];
fitting.watch(({ kind }) => kind === "done" || jobs.splice(0).forEach((job) => job.cancel()));

/** Work for the cards of the current fit. It ends as soon as the model or the data changes. */
export function fitJob(): Job {
  return jobs[jobs.push(new Job()) - 1];
}
