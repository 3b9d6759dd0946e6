import { dateDay, int64, tableFromArrays, tableFromIPC, tableToIPC } from "@uwdata/flechette";
import { expect, test } from "vitest";
import { columnNames, frameData, toFrame } from "../../src/data/frame.ts";
import { refusal } from "../support/refusal.ts";

const day = new Date("1970-01-11");
const columns = {
  n: [1.5, null, 3],
  s: ["b", null, "a"],
  b: [true, null, false],
  d: [day, null, new Date(0)],
  i: [1n, null, 3n],
};
const names = Object.keys(columns);
const plain = {
  ...columns,
  n: Float64Array.of(1.5, NaN, 3),
  d: Float64Array.of(10, NaN, 0),
  i: Float64Array.of(1, NaN, 3),
};

test.each([
  ["columns", columns],
  ["rows", [0, 1, 2].map((i) => (i === 1 ? {} : Object.fromEntries(names.map((name) => [name, columns[name][i]]))))],
  ["an Arrow table", tableFromArrays(columns, { types: { d: dateDay(), i: int64() } })],
])("%s give the same frame", (_, data) => {
  expect(columnNames(data)).toEqual(names);
  expect(frameData(toFrame(data, names))).toEqual(plain);
});

test("a frame is a copy of the named columns only", () => {
  const data = { x: Float64Array.of(1, 2), k: Uint8Array.of(3, 4), big: BigInt64Array.of(5n, 6n), junk: [{}] };
  const frame = toFrame(data, ["x", "k", "big"]);
  data.x[0] = 9;
  frameData(frame).k[0] = 9;
  expect(Object.values(frameData(frame)).map((values) => [...values])).toEqual([
    [1, 2],
    [3, 4],
    [5, 6],
  ]);
});

test("long ids stay distinct", () => {
  const id = [9007199254740993001n, null, 9007199254740993002n];
  const labels = { id: ["9007199254740993001", null, "9007199254740993002"] };
  expect(frameData(toFrame({ id }, ["id"]))).toEqual(labels);
  const bytes = tableToIPC(tableFromArrays({ id }, { types: { id: int64() } }), {});
  expect(frameData(toFrame(tableFromIPC(bytes, { useBigInt: true }), ["id"]))).toEqual(labels);
  expect(refusal(() => toFrame(tableFromIPC(bytes), ["id"])).message).toContain("useBigInt");
});

test("NaN is missing among labels, and a late column is found", () => {
  expect(frameData(toFrame([{ g: NaN }, { g: "a", late: 1 }], ["g", "late"]))).toEqual({
    g: [null, "a"],
    late: Float64Array.of(NaN, 1),
  });
});

test("what objects inherit is no column, but a class's getter is", () => {
  expect(refusal(() => toFrame([{ y: 1 }], ["constructor"])).code).toBe("unknown-column");
  expect(refusal(() => toFrame({ y: [1] }, ["__proto__"])).code).toBe("unknown-column");
  const own = frameData(toFrame(JSON.parse('[{"__proto__": 1}, {}]'), ["__proto__"]));
  expect(Object.entries(own)).toEqual([["__proto__", Float64Array.of(1, NaN)]]);
  class Visit {
    get y() {
      return 4;
    }
  }
  expect([...frameData(toFrame([new Visit()], ["y"])).y]).toEqual([4]);
});

test("a name in another letter case stands in, unless it is wanted as itself", () => {
  for (const data of [{ Count: [3] }, [{ Count: 3 }], tableFromArrays({ Count: [3] })]) {
    expect([...frameData(toFrame(data, ["count"])).count]).toEqual([3]);
    expect(refusal(() => toFrame(data, ["count", "Count"])).code).toBe("unknown-column");
  }
});

test("the rows are counted when no column is wanted", () => {
  expect([toFrame({ x: [1, 2] }, []).rows, toFrame([{}], []).rows, toFrame({}, []).rows]).toEqual([2, 1, 0]);
});

test.each([
  [{ y: [1], wekes: [1] }, "unknown-column", 'Did you mean "wekes"'],
  [[{ y: 1, Weeks: 1, WEEKS: 2 }], "unknown-column", 'Did you mean "Weeks"'],
  [{ y: [1], weeks: [1, 2] }, "invalid-data", '"weeks" has 2 values, but "y" has 1'],
  [{ y: 1, weeks: 2 }, "invalid-data", "must be an array"],
  [{ y: [1, 2], weeks: [1, {}] }, "invalid-data", 'Row 2 of column "weeks"'],
  [[{ y: 1, weeks: 1 }, null], "invalid-data", "Row 2"],
  ["y,weeks\n1,2", "invalid-data", "readTable"],
  [Promise.resolve([]), "invalid-data", "await"],
  [undefined, "invalid-data", "array of row objects"],
])("%j is refused", (data, code, words) => {
  expect(refusal(() => toFrame(data, ["y", "weeks"]))).toMatchObject({ code, message: expect.stringContaining(words) });
});
