import { writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { generateGenes } from "../../bench/genes.mjs";
import { fitMany, readTable, writeCsv } from "../../src/index.ts";
import { commandLine } from "../support/cli.ts";

const { path, run } = commandLine();
const { data, names } = generateGenes(5, { rows: 300, g: 10 });
data.y1.fill(0);
const entries = data.g.flatMap((_, i) =>
  names.flatMap((y, k) => (data[y][i] ? `${k + 1} ${i + 1} ${data[y][i]}` : [])),
);
const matrix = ["%%MatrixMarket matrix coordinate integer general", "%", `5 300 ${entries.length}`, ...entries];
writeFileSync(path("cells.csv"), writeCsv(data));
writeFileSync(path("m.mtx.gz"), gzipSync(matrix.join("\n")));
writeFileSync(path("short.mtx"), matrix.slice(0, -1).join("\n"));
writeFileSync(path("names.tsv"), names.map((name) => `${name}\tA gene\n`).join(""));
const FORMULA = "~ treated + (1 | g)";
const many = (flags: string) => run(["fit-many", "cells.csv", FORMULA, "--workers", "0", ...flags.split(" ")]);

test("columns, a matrix and merged shards all give the rows of fitMany", async () => {
  const { stdout, stderr } = many("--responses y1:y5 --csv");
  const { rows } = await fitMany(FORMULA, data, { responses: names, workers: 0 });
  expect([...(await readTable(stdout)).adjustedPValue]).toEqual(rows.map((row) => row.adjustedPValue));
  expect(stderr).toContain('For "y1": Every count is 0');
  for (const k of [1, 2]) many(`--matrix m.mtx.gz --features names.tsv --shard ${k}/2 --output ${k}.json`);
  expect(run(["merge", "2.json", "1.json", "--csv"]).stdout).toBe(stdout);
  expect(run(["merge", "2.json", "1.json"]).stdout).toMatch(/"treated": \d of 4 have/);
  many("--responses y2:y5 --shard 2/2 --output other.json");
  expect(run(["merge", "1.json", "other.json"]).stderr).toContain("does not match");
}, 60_000);

test.each([
  ["--csv", "Give either --responses"],
  ["--matrix short.mtx", "cut short"],
])("%s is refused", (flags, message) => expect(many(flags).stderr).toContain(message));
