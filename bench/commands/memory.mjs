// The peak memory of fits to a million rows.
import { fitIsolated } from "../harness/isolated.mjs";
import { withShapes } from "../harness/options.mjs";
import { count, duration, printSetting, printTable, progress, verdict, wrong } from "../harness/report.mjs";
import { largeShapes } from "../shapes.mjs";

function memory(names, options) {
  const rows = (names.length > 0 ? names : Object.keys(largeShapes)).map((name) => {
    progress(name);
    const { rows, seconds, megabytes, sound, method } = fitIsolated(largeShapes[name], options);
    const limit = largeShapes[name].megabytes;
    const outcome = sound ? verdict(megabytes <= limit) : wrong("fit failed");
    return [name, count(rows), method, duration(seconds), `${count(megabytes)} MB`, `${count(limit)} MB`, outcome];
  });
  printTable("Peak memory above the input", ["Shape", "Rows", "Integration", "One fit", "Memory", "Target", ""], rows);
  printSetting();
}

export default function (program) {
  withShapes(program.command("memory"), Object.keys(largeShapes))
    .description("measure the peak memory of million-row fits")
    .action(memory);
}
