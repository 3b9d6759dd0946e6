import { expect, test } from "vitest";
import { frameData } from "../../src/data/frame.ts";
import { readTable } from "../../src/workers/read.ts";
import { denseColumns, learn, namesOf } from "../design/support.ts";
import { refusal } from "../support/refusal.ts";

const read = (cells, options?) => readTable(`y;x\n${cells.map((cell) => `1;${cell}\n`).join("")}`, options);

test.each([
  [
    ["01", "1", "2"],
    [1, 1, 2],
  ],
  [
    ["01", "02", "10"],
    [1, 2, 10],
  ],
  [
    ["1.1", "1.10", "2"],
    [1.1, 1.1, 2],
  ],
  [
    ["1,1", "1,10", "2,125"],
    [1.1, 1.1, 2.125],
  ],
  [
    ["1000000000000000001", "1000000000000000002", "3"],
    [1e18, 1e18, 3],
  ],
])("%j are three groups, and numbers as a covariate", async (cells, values) => {
  const { design, frame } = learn("y ~ x + (1 | x)", await read(cells));
  for (const each of [design, learn("y ~ x + (1 | x)", frameData(frame)).design]) {
    expect(each.random[0].levels).toHaveLength(3);
    expect(denseColumns(each)[1]).toEqual(values);
  }
});

test("padded numerals are counts, and categories when that is stated", async () => {
  const cells = ["03", "3", "10"];
  expect([...learn("x ~ 1", await read(cells)).design.y]).toEqual([3, 3, 10]);
  expect(namesOf(learn("y ~ x", await read(cells, { types: { x: "text" } })).design)).toHaveLength(3);
});

test("a stray word among numbers is named when the column is used", async () => {
  const data = await read([...Array(500).keys(), "about 7"]);
  expect(refusal(() => learn("y ~ x", data)).details).toEqual({ column: "x", row: 501, value: "about 7" });
  expect(learn("y ~ 1", data).design.rows).toBe(501);
});
