// The code that repeats a fit outside the page.
import type { Fitted } from "../state.ts";
import { literal } from "../ui/code.ts";

/** A last argument, or nothing if it would say nothing. */
function optional(options: object): string {
  return literal(options) === "{}" ? "" : `, ${literal(options)}`;
}

export function fitScript({ formula, options, dataset: { file, options: reading, report } }: Fitted): string {
  // `readTable` refuses a file with an unsettled column, even one that the model does not use.
  const reader = report.columns.some(({ problem }) => problem) ? "inspectTable" : "readTable";
  const names = ["fit", "rateRatios", ...(file ? [reader] : []), "summary"].sort().join(", ");
  const start = file
    ? [
        `import { readFile } from "node:fs/promises";`,
        "",
        `const file = await readFile(${literal(file.name)});`,
        `const ${reader === "readTable" ? "data" : "{ data }"} = await ${reader}(file${optional(reading)});`,
      ]
    : [`import { epilepsy as data } from "countmix/datasets";`, ""];
  return [
    `import { ${names} } from "countmix";`,
    ...start,
    `const model = await fit(${literal(formula)}, data${optional(options)});`,
    "",
    "console.log(summary(model));",
    `console.table(rateRatios(model), ["term", "ratio", "confLow", "confHigh", "pValue"]);`,
    "",
  ].join("\n");
}
