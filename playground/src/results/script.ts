// The code that repeats a fit outside the page.
import { neededTables } from "../model/tables.ts";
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
  const needs = neededTables({ formula, options });
  const structures = needs.map(
    ({ group, kind, origin }) =>
      `  [${literal(group)}]: { ${kind}: await readTable(await readFile(${literal(origin!.name)}), ${literal(origin!.options)}) },`,
  );
  const settings = { ...options, structures: undefined };
  // `readTable` refuses a file with an unsettled column, even one that the model does not use.
  const reader = report.columns.some(({ problem }) => problem) ? "inspectTable" : "readTable";
  const names = new Set([
    "fit",
    ...(file ? [reader] : []),
    ...needs.map(() => "readTable"),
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
    `import { ${file || needs.length > 0 ? "readFile, " : ""}writeFile } from "node:fs/promises";`,
    `import { ${[...names].sort().join(", ")} } from "countmix";`,
    `import { report } from "countmix/plot";`,
    ...start,
    `const formula = ${literal(formula)};`,
    ...(needs.length > 0 ? ["const structures = {", ...structures, "};"] : []),
    `const model = await fit(formula, data${needs.length > 0 ? `, { structures, ...${literal(settings)} }` : optional(settings)});`,
    "console.log(summary(model));",
    "",
    write("model.json", "saveModel(model)"),
    ...tables.map(({ ending, code }) => write(ending, `writeCsv(${code})`)),
    write("report.html", `await report(model, { seed: ${SEED}, data })`),
    "",
  ].join("\n");
}
