// The code that repeats a fit outside the page.
import type { Fitted } from "../state.ts";
import { literal } from "../ui/code.ts";
import { SEED } from "./checks.ts";
import type { TableFile } from "./files.ts";
import { fileName } from "./names.ts";

/** A last argument, or nothing if it would say nothing. */
function optional(options: object): string {
  return literal(options) === "{}" ? "" : `, ${literal(options)}`;
}

export function fitScript({ formula, options, dataset }: Fitted, tables: readonly TableFile[]): string {
  const { file, report } = dataset;
  // `readTable` refuses a file with an unsettled column, even one that the model does not use.
  const reader = report.columns.some(({ problem }) => problem) ? "inspectTable" : "readTable";
  const names = new Set([
    "fit",
    ...(file ? [reader] : []),
    "saveModel",
    "summary",
    "writeCsv",
    ...tables.flatMap(({ imports }) => imports),
  ]);
  const write = (ending: string, content: string): string =>
    `await writeFile(${literal(fileName(dataset, ending))}, ${content});`;
  const start = file
    ? [
        "",
        `const file = await readFile(${literal(file.name)});`,
        `const ${reader === "readTable" ? "data" : "{ data }"} = await ${reader}(file${optional(dataset.options)});`,
      ]
    : [`import { epilepsy as data } from "countmix/datasets";`, ""];
  return [
    `import { ${file ? "readFile, " : ""}writeFile } from "node:fs/promises";`,
    `import { ${[...names].sort().join(", ")} } from "countmix";`,
    `import { report } from "countmix/plot";`,
    ...start,
    `const formula = ${literal(formula)};`,
    `const model = await fit(formula, data${optional(options)});`,
    "console.log(summary(model));",
    "",
    write("model.json", "saveModel(model)"),
    ...tables.map(({ ending, code }) => write(ending, `writeCsv(${code})`)),
    write("report.html", `await report(model, { seed: ${SEED}, data })`),
    "",
  ].join("\n");
}
