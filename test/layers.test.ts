// Imports run one way. The order is read from the map in docs/code.md, which therefore cannot go stale.
import { readdirSync, readFileSync } from "node:fs";
import { posix } from "node:path";
import { expect, test } from "vitest";

const MAP = readFileSync("docs/code.md", "utf8");

/** The first cell of each row of the table that the tree heads. */
function foldersOf(tree) {
  const table = MAP.split("\n\n").find((block) => block.startsWith(`| \`${tree}/\``));
  const rows = table.split("\n").slice(2);
  return rows.flatMap((row) => row.split("|")[1].match(/[\w.]+/g));
}

test.each(["assembly", "src"])("in %s/ a folder imports only from those before it", (tree) => {
  const order = foldersOf(tree);
  const folderOf = (path) => path.split("/")[0];
  const files = readdirSync(tree, { recursive: true })
    .map((path) => path.replaceAll("\\", "/"))
    .filter((path) => path.endsWith(".ts") && !path.startsWith("__tests__"));
  expect(new Set(files.map(folderOf))).toEqual(new Set(order));
  const backwards = files.flatMap((file) =>
    [...readFileSync(`${tree}/${file}`, "utf8").matchAll(/(?:from |import[ (])"(\.[^"]*)"/g)]
      .map(([, path]) => posix.join(posix.dirname(file), path))
      .filter((target) => !order.slice(0, order.indexOf(folderOf(file)) + 1).includes(folderOf(target)))
      .map((target) => `${file} imports ${target}`),
  );
  expect(backwards).toEqual([]);
});
