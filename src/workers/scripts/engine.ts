// The script of the pool's workers.
import { serve } from "../serve.ts";
import { jobs, tasks } from "../tasks.ts";

serve(tasks, jobs);
