import { spawnSync } from "node:child_process";
import { mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { codeBlocks } from "./support/markdown.ts";

const pages = [...readdirSync("."), ...readdirSync("docs", { recursive: true }).map((name) => join("docs", name))]
  .filter((path) => path.endsWith(".md"))
  .filter((path) => codeBlocks(path, "js").length > 0);

// Inside the checkout, "countmix" resolves to dist/ through the exports of package.json.
test.each(pages)("the code in %s runs", (page) => {
  const cwd = join("build/samples", page);
  rmSync(cwd, { recursive: true, force: true });
  mkdirSync(cwd, { recursive: true });
  writeFileSync(join(cwd, "page.mjs"), codeBlocks(page, "js").join("\n"));
  const { status, stderr } = spawnSync(process.execPath, ["page.mjs"], {
    cwd,
    encoding: "utf8",
    stdio: ["ignore", "ignore", "pipe"],
    timeout: 100_000,
  });
  expect(status, stderr).toBe(0);
});
