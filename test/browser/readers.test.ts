// The readers load on demand, in a page with no bundler and under a strict policy.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { readTable } from "../../src/index.ts";
import { countingWorkbook } from "../support/workbook.ts";
import { DIST, hostModule, outcomeAt, script } from "./support/site.ts";

const headers = {
  "Content-Security-Policy": "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; worker-src blob:",
};
const fixture = (name) => readFileSync(`test/fixtures/files/${name}`);

test.each([
  ["CSV", Buffer.from("y;x\n1;2,5\n3;4,5\n")],
  ["xlsx", fixture("one-table.xlsx")],
  ["a large xlsx", countingWorkbook(30_000)],
  ["Parquet", fixture("snappy.parquet")],
  ["Arrow", fixture("lz4.arrow")],
])("%s is read as in Node", async (_, bytes) => {
  const body = `return JSON.stringify(await countmix.readTable(await (await fetch("/data")).blob()));`;
  const { outcome, errors } = await outcomeAt(
    await hostModule(script(body, DIST), { files: { "/data": bytes }, headers }),
  );
  expect({ outcome, errors }).toEqual({ outcome: JSON.stringify(await readTable(bytes)), errors: [] });
});
