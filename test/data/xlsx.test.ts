import { unzipSync, zipSync } from "fflate";
import { expect, test } from "vitest";
import { inspectTable, readTable } from "../../src/workers/read.ts";
import { countingWorkbook, workbook } from "../support/workbook.ts";
import { fixture, plain } from "./support.ts";

const text = (value) => `<c t="inlineStr"><is><t>${value}</t></is></c>`;
const number = (value, style = 0) => `<c s="${style}"><v>${value}</v></c>`;
const rows = (...lists) => lists.map((cells) => `<row>${cells.join("")}</row>`).join("");

test.each(["1904_true.xlsx", "iso.xlsx", "yyyymmdd.xlsx"])("%s starts on 4 March 2024", async (name) => {
  const { data, columns } = await inspectTable(fixture(name));
  expect([...data.when]).toEqual([19786, expect.closeTo(19787 + 10 / 24, 9), expect.closeTo(19788 + 22 / 72, 9)]);
  expect(columns[1].type).toBe("date");
});

test("durations and times of day are days", async () => {
  const { effort, start } = await readTable(fixture("duration.xlsx"));
  expect([effort[0], start[0]]).toEqual([expect.closeTo(0.5 / 24, 12), expect.closeTo(6.5 / 24, 12)]);
});

test.each([
  ["d-mmm", 19786],
  ["mmmm", 19786],
  ["dd/mm hh:mm", 19786],
  ["d hh:mm", 45355],
  ["[$-409]DDDD", 19786],
  ["[h]:mm", 45355],
  ["[mm]:ss", 45355],
  ["h:mm AM/PM", 45355],
  ["0.0 &quot;days&quot;", 45355],
  ["[Red]0.00E+00", 45355],
  ["0\\ \\m", 45355],
  ["General", 45355],
])("the format %s gives %d", async (code, value) => {
  const styles = `<numFmt numFmtId="164" formatCode="${code}"/><cellXfs><xf numFmtId="164"/></cellXfs>`;
  expect((await readTable(workbook(rows([text("x")], [number(45355)]), styles))).x[0]).toBe(value);
});

test.each([
  ["pandas_multiindex.xlsx", { subject: ["a", "a", "b", "b"], visit: [1, 2, 1, 2], y: [1, 2, 3, 4] }],
  ["hidden_wins.xlsx", { y: [1, 3, 5] }],
  ["chartsheet.xlsx", { y: [1, 3, 5], x: [2, 4, 6] }],
  ["no_r.xlsx", { y: [1, 3], x: [2, 4] }],
  ["far-cell.xlsx", { y: [2, 3, 4, 5, NaN], x: [4, 9, 16, 25, NaN], column3: [NaN, NaN, NaN, NaN, 1] }],
])("%s", async (name, columns) => {
  expect(plain(await readTable(fixture(name)))).toEqual(columns);
});

test("a hidden sheet is read when it is asked for", async () => {
  expect([...(await readTable(fixture("hidden_wins.xlsx"), { sheet: "old" })).y]).toEqual([100, 200]);
});

test("a list in one column does not make 12,000 in another twelve", async () => {
  const bytes = fixture("text_thousands.xlsx");
  await expect(readTable(bytes)).rejects.toThrow(/"area" has "1,234" in row 2, which could be/);
  expect([...(await readTable(bytes, { thousands: ",", columns: ["area"] })).area]).toEqual([1234, 2500, 12000]);
});

test("rich text, escapes, formulas and errors", async () => {
  const rich = '<c t="inlineStr"><is><r><t>a&amp;</t></r><r><t>b_x0021_</t></r><rPh><t>no</t></rPh></is></c>';
  const formula = '<c t="str"><f>A1</f><v>c</v></c>';
  const sheet = rows(
    [text("y"), text("g")],
    ...[rich, formula, '<c t="e"><v>#BUSY!</v></c>'].map((g) => [number(1), g]),
  );
  expect((await readTable(workbook(sheet))).g).toEqual(["a&b!", "c", null]);
});

test("a sheet is read across its pieces", async () => {
  expect([...(await readTable(countingWorkbook(20_000))).y]).toEqual(Array.from({ length: 20_000 }, (_, k) => k + 1));
});

test("a column that starts far down the sheet is kept", async () => {
  const body = Array.from({ length: 9000 }, (_, k) => [number(k), k === 8000 ? number(7) : "<c/>", number(-k)]);
  const { y, column2, x } = await readTable(workbook(rows([text("y"), "<c/>", text("x")], ...body)));
  expect([y[8000], column2[8000], column2[7999], x[8000], y.length]).toEqual([8000, 7, NaN, -8000, 9000]);
});

test("a table below a long preamble has all its columns", async () => {
  const notes = Array.from({ length: 5000 }, () => [text("note")]);
  const sheet = workbook(rows(...notes, [text("y"), text("x")], [number(1), number(2)]));
  expect(plain(await readTable(sheet, { headerRow: 5001 }))).toEqual({ y: [1], x: [2] });
});

test("a workbook past the limit is refused before it is unpacked", async () => {
  const bytes = Buffer.from(zipSync(unzipSync(countingWorkbook(3)), { level: 0 }));
  // The unpacked size stands 22 bytes before the name in the zip's directory.
  bytes.writeUInt32LE(400_000_001, bytes.lastIndexOf("xl/sheet1.xml") - 22);
  await expect(readTable(bytes)).rejects.toMatchObject({ code: "too-large", message: /400,000,000/ });
});
