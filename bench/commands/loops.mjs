// The three hot loops against tuned JavaScript.
import { compareLoops } from "../baseline/compare.mjs";
import { withData } from "../harness/options.mjs";
import { multiple, printSetting, printTable, verdict, wrong } from "../harness/report.mjs";

/** With the same `exp` on both sides, two lanes are all that vectors can gain. */
const SAME_EXP_TARGET = 2;

async function loops(options) {
  const rows = [];
  for await (const { name, unit, target, wasm, mathExp, tableExp, agree } of compareLoops(options)) {
    for (const [exp, script, least] of [
      ["Math.exp", mathExp, target],
      ["the engine's table", tableExp, SAME_EXP_TARGET],
    ]) {
      const times = [wasm, script].map((nanoseconds) => `${nanoseconds.toFixed(2)} ns a ${unit}`);
      const outcome = agree ? verdict(script / wasm >= least) : wrong("answers differ");
      rows.push([name, exp, ...times, multiple(script / wasm), `${least}x`, outcome]);
    }
  }
  printTable("Hot loops", ["Loop", "JavaScript's exp", "countmix", "JavaScript", "Ratio", "Target", ""], rows);
  printSetting();
}

export default function (program) {
  withData(program.command("loops")).description("time the three hot loops against tuned JavaScript").action(loops);
}
