import { readFileSync } from "node:fs";
import ts from "typescript";
import { expect, test } from "vitest";

const { exports } = JSON.parse(readFileSync("package.json", "utf8"));
const sources = Object.values(exports)
  .filter(({ types }) => types)
  .map(({ types }) => types.replace("./dist/types/", "src/").replace(".d.ts", ".ts"));
const program = ts.createProgram(sources, { noLib: true, noResolve: true, types: [] });
const checker = program.getTypeChecker();

const prose = readFileSync("docs/api.md", "utf8").replace(/^```.*?^```/gms, "");
const listed = new Set(Array.from(prose.matchAll(/`(?:await )?(\w+)[^`]*`/g), (match) => match[1]));

test.each(sources)("docs/api.md lists every value and type that %s exports", (source) => {
  const module = checker.getSymbolAtLocation(program.getSourceFile(source));
  const names = checker.getExportsOfModule(module).map(({ name }) => name);
  expect(names.length).toBeGreaterThan(0);
  expect(names.filter((name) => !listed.has(name))).toEqual([]);
});
