// The file `countmix/worker`. It stands in for both scripts, so that a page has one file to serve.
import { readers } from "../readers.ts";
import { serve } from "../serve.ts";
import { jobs, tasks } from "../tasks.ts";

serve({ ...tasks, ...readers }, jobs);
