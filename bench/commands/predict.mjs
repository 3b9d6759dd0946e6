// A million means with their intervals, beside one fit of that size.
import { withData } from "../harness/options.mjs";
import { count, duration, multiple, printSetting, printTable, progress, verdict, wrong } from "../harness/report.mjs";
import { measure } from "../harness/timing.mjs";
import { generate, largeShapes } from "../shapes.mjs";

/** "About the time of one fit". */
const MOST_FITS = 1.25;

/** The last row's mean from the model's printed estimates. */
function expectedMean({ coefficients, varianceComponents, effects }, data, scope) {
  const fixed = coefficients.reduce((sum, { term, estimate }) => sum + estimate * (data[term]?.at(-1) ?? 1), 0);
  const own = effects[0].modes[effects[0].labels.indexOf(data.g.at(-1))];
  return Math.exp(fixed + (scope === "marginal" ? varianceComponents[0].sd[0] ** 2 / 2 : own));
}

async function predictions(options) {
  const { fitSync, predict } = await import("countmix");
  const shape = largeShapes["million-intercept"];
  const data = generate(shape, options);
  progress("fit");
  const fit = await measure(() => fitSync(shape.formula, data));
  const rows = [["fit", duration(fit.seconds), "", ""]];
  for (const scope of ["marginal", "conditional"]) {
    progress(scope);
    const { seconds, result } = await measure(() => predict(fit.result, data, { scope }));
    const [mean, low, high] = [result.mean, result.confLow, result.confHigh].map((values) => values.at(-1));
    const sound = Math.abs(mean / expectedMean(fit.result, data, scope) - 1) < 1e-10 && low < mean && mean < high;
    const ratio = seconds / fit.seconds;
    rows.push([
      `${scope} means`,
      duration(seconds),
      multiple(ratio),
      sound ? verdict(ratio <= MOST_FITS) : wrong("wrong mean"),
    ]);
  }
  printTable(
    `Means with intervals for ${count(data.y.length)} rows`,
    ["Task", "Time", "Of one fit", `At most ${MOST_FITS}x`],
    rows,
  );
  printSetting();
}

export default function (program) {
  withData(program.command("predict"))
    .description("time a million means with intervals beside one fit")
    .action(predictions);
}
