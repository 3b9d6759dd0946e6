// A typed file means what it declares.
import { decimal, dictionary, int32, interval, tableFromArrays, tableFromIPC, tableToIPC } from "@uwdata/flechette";
import { expect, test } from "vitest";
import { frameData, tableRows, toFrame } from "../../src/data/frame.ts";
import { fitSync, inspectTable, loadModel, predict, readTable, saveModel } from "../../src/index.ts";
import { learn, namesOf } from "../design/support.ts";
import { fixture, plain } from "./support.ts";

const straight = (name) => tableFromIPC(fixture(name), { useBigInt: true });
const levelsOf = (data, name) => toFrame(data, [name]).columns.get(name).levels;

const DECLARED = {
  dose: ["high", "none", null, "low"],
  site: ["10", "2", "2", null],
  text: ["NA", "", null, "2024-03-04"],
  truth: ["true", "false", "true", null],
  id: ["20240304000000001", "20240304000000002", "-3", null],
  price: [0.3, -12.25, 4, NaN],
  bytes: ["0xff01", "0xfe01", "abc", null],
  wait: [14, -0.25, NaN, 0],
  clock: [0.25, 0.75, NaN, 0],
  when: [19786.25, NaN, NaN, -1],
};

test.each([
  ["Parquet", () => readTable(fixture("declared.parquet"))],
  ["Arrow", () => readTable(fixture("declared.arrow"))],
  ["an Arrow table", () => frameData(toFrame(straight("declared.arrow"), Object.keys(DECLARED)))],
])("%s keeps every type", async (_, read) => {
  const table = await read();
  expect(plain(table)).toEqual(DECLARED);
  expect(levelsOf(table, "dose")).toEqual(["none", "low", "unused", "high"]);
  expect(levelsOf(table, "site")).toEqual(["2", "10"]);
});

test.each(["enum.parquet", "enum.arrow"])("%s has the order that Polars stored", async (name) => {
  expect(levelsOf(await readTable(fixture(name)), "dose")).toEqual(["none", "low", "unused", "high"]);
});

test.each(["decimal17_id.parquet", "binary_id.parquet"])("%s has 40 groups", async (name) => {
  expect(learn("y ~ x + (1 | id)", await readTable(fixture(name))).design.random[0].levels).toHaveLength(40);
});

test("an Arrow table's long decimals and intervals are exact, however its library would give them", () => {
  const id = [20240304000000001n, 20240304000000002n];
  const gap = [Float64Array.of(0, 14, 6 * 3600e9), Float64Array.of(12, 0, 0)];
  const bytes = tableToIPC(tableFromArrays({ id, gap }, { types: { id: decimal(38, 0), gap: interval(2) } }), {});
  for (const useDecimalInt of [false, true]) {
    const table = frameData(toFrame(tableFromIPC(bytes, { useDecimalInt }), ["id", "gap"]));
    expect(plain(table)).toEqual({ id: id.map(String), gap: [14.25, 365.25] });
  }
});

test("categories are factors in their stored order, in a fit, a saved model and its predictions", async () => {
  const data = await readTable(fixture("categorical.parquet"));
  expect(data.day[0]).toBe("2024-03-04");
  expect(data.region).toContain("NA");
  const model = fitSync("y ~ dose", data);
  expect(model.coefficients.map(({ term }) => term)).toEqual(["(Intercept)", "doselow", "dosehigh"]);
  expect(namesOf(learn("y ~ site", data).design)).toEqual(["(Intercept)", "site2", "site3", "site4"]);
  const loaded = loadModel(saveModel(model, { include: ["data"] }));
  const high = data.y.filter((_, row) => data.dose[row] === "high");
  const mean = high.reduce((sum, y) => sum + y) / high.length;
  expect(predict(loaded, [{ dose: "high" }], { scope: "typical" }).mean[0]).toBeCloseTo(mean, 6);
});

test("the order survives filtering, by columns or by rows, and an Arrow table passed as it is", async () => {
  const data = await readTable(fixture("categorical.parquet"));
  const keep = (_, row) => data.dose[row] !== "none";
  for (const some of [{ y: data.y.filter(keep), dose: data.dose.filter(keep) }, tableRows(data).filter(keep)]) {
    expect(namesOf(learn("y ~ dose", some).design)).toEqual(["(Intercept)", "dosehigh"]);
  }
  const table = tableFromArrays({ y: [1, 2, 3], k: [30, 4, 100] }, { types: { k: dictionary(int32()) } });
  expect(namesOf(learn("y ~ k", table).design)).toEqual(["(Intercept)", "k4", "k100"]);
});

test("options still overrule a declaration", async () => {
  const options = { types: { site: "number", truth: "boolean", when: "text" }, missing: ["low", "NA"] };
  const { data } = await inspectTable(fixture("declared.parquet"), options);
  expect(plain(data)).toMatchObject({
    site: [10, 2, 2, NaN],
    truth: [true, false, true, null],
    when: ["2024-03-04T06:00:00Z", null, null, "1969-12-31"],
    dose: ["high", "none", null, null],
    text: [null, "", null, "2024-03-04"],
  });
});

const WAITS = [14, 200, NaN];

test.each([
  ["duration.feather", { d_s: WAITS, d_ms: WAITS, d_us: WAITS, d_ns: WAITS }],
  ["time.feather", { t32: [0.25, 0.5], t64: [0.25, 0.5] }],
  ["time.parquet", { t32: [0.25, 0.5], t64: [0.25, 0.5] }],
  ["duck_interval.parquet", { y: [1], t: [14] }],
  ["polars_cat.arrow", { y: [1, 2, 3], arm: ["a", "b", "a"] }],
  ["uuid.feather", { id: [1, 2].map((k) => `00000000-0000-0000-0000-00000000000${k}`), y: [1, 2] }],
  ["index_range.parquet", { y: [4, 5, 6], subject: [1, 2, 3] }],
])("%s", async (name, columns) => {
  expect(plain(await readTable(fixture(name)))).toEqual(columns);
});
