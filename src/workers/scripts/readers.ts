// The script of a worker that reads a file.
import { readers } from "../readers.ts";
import { serve } from "../serve.ts";

serve(readers, {});
