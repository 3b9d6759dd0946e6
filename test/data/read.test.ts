import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { CountmixError } from "../../src/core/errors.ts";
import { readTable } from "../../src/workers/read.ts";

const read = async (source, options?) =>
  Object.fromEntries(Object.entries(await readTable(source, options)).map(([name, cells]) => [name, [...cells]]));
const failure = (source, options?) =>
  readTable(source, options).then(
    () => expect.unreachable("the file was accepted"),
    (error) => error,
  );

const CLEAN = "y,x,g\n3,1.5,a\n0,-2,b\n12,0.25,a\n";
const COLUMNS = { y: [3, 0, 12], x: [1.5, -2, 0.25], g: ["a", "b", "a"] };

describe("the same table, saved in other ways", () => {
  test.each(
    Object.entries({
      clean: CLEAN,
      semicolons: CLEAN.replaceAll(",", ";"),
      tabs: CLEAN.replaceAll(",", "\t"),
      bars: CLEAN.replaceAll(",", "|"),
      "decimal commas": "y;x;g\n3;1,5;a\n0;-2;b\n12;0,25;a\n",
      "quoted decimal commas": 'y,x,g\n3,"1,5",a\n0,-2,b\n12,"0,25",a\n',
      "a byte-order mark": `\ufeff${CLEAN}`,
      "Windows line ends": CLEAN.replaceAll("\n", "\r\n"),
      "old Mac line ends": CLEAN.replaceAll("\n", "\r"),
      "mixed line ends": "y,x,g\r\n3,1.5,a\n0,-2,b\r12,0.25,a",
      "every cell quoted": '"y","x","g"\n"3","1.5","a"\n"0","-2","b"\n"12","0.25","a"',
      spaces: ' y , x , g \n 3 , 1.5 , "a" \n0,\u00a0-2,b\u00a0\n12, 0.25, a\n',
      "empty rows": "\n\ny,x,g\n\n3,1.5,a\n,,\n   \n0,-2,b\n12,0.25,a\n,,\n\n",
      "a title": `Trial of 2024\n\n${CLEAN}`,
      "a padded title": `Trial of 2024,,\n,,\n${CLEAN}`,
      "a title with commas": `Trial, north, final\n\n${CLEAN}`,
      "export details": `Exported,2024-01-02,\nBy,Ana,\n${CLEAN}`,
      "commas above semicolons": "Trial, north\nBy Ana, 2024\ny;x;g\n3;1,5;a\n0;-2,0;b\n12;0,25;a\n",
      "group names above the header": `Outcome,Design,\n${CLEAN}`,
      "Excel's sep line": `sep=;\n${CLEAN.replaceAll(",", ";")}`,
      "separators at the ends": CLEAN.replaceAll("\n", ",\n"),
      "separators at the ends of the data": "y,x,g\n3,1.5,a,\n0,-2,b,\n12,0.25,a,\n",
      "R's write.csv": '"","y","x","g"\n"1",3,1.5,"a"\n"2",0,-2,"b"\n"3",12,0.25,"a"\n',
      "R's write.table": '"y" "x" "g"\n"1" 3 1.5 "a"\n"2" 0 -2 "b"\n"3" 12 0.25 "a"\n',
      "R's write.table with tabs": "y\tx\tg\nr1\t3\t1.5\ta\nr2\t0\t-2\tb\nr3\t12\t0.25\ta\n",
      "other spellings of numbers": "y,x,g\n3.0,+1.5,a\n0.0,−2,b\n1.2e1,.25,a\n",
    }),
  )("%s", async (_, text) => {
    expect(await read(text)).toEqual(COLUMNS);
    expect(await read(Buffer.from(text))).toEqual(COLUMNS);
  });

  test("a Blob, an ArrayBuffer and a view into a larger buffer", async () => {
    const bytes = new TextEncoder().encode(`??${CLEAN}`);
    for (const source of [new Blob([CLEAN]), bytes.slice(2).buffer, bytes.subarray(2)]) {
      expect(await read(source)).toEqual(COLUMNS);
    }
  });

  test("stated encodings", async () => {
    expect(await read(Buffer.from(`\ufeff${CLEAN}`, "utf16le"), { encoding: "utf-16le" })).toEqual(COLUMNS);
    const bytes = Buffer.from("y,g\n1,caf\xe9 \x80\n", "latin1");
    expect((await read(bytes, { encoding: "windows-1252" })).g).toEqual(["café €"]);
  });
});

test("names in any script, and those that objects inherit, are ordinary", async () => {
  const table = await readTable("发作,e\u0301te\u0301,__proto__,constructor\n1,2,3,4\n");
  expect(Object.keys(table)).toEqual(["发作", "été", "__proto__", "constructor"]);
  expect(Object.getPrototypeOf(table)).toBe(Object.prototype);
});

test("quoted cells keep their separators, quotation marks and line breaks", async () => {
  const { note } = await read('y, note\n1, "a, b"\n2,"say ""hi"", ""x"""\n3,"two\r\nlines"\n4,5" pipe\n');
  expect(note).toEqual(["a, b", 'say "hi", "x"', "two\nlines", '5" pipe']);
});

test("rows, characters and line ends may straddle the pieces in which a large file is read", async () => {
  const notes = Array.from({ length: 30_000 }, (_, row) => `é甫,\n${"x".repeat(row % 7)}${row % 50}`);
  const text = `y,note\r\n${notes.map((note, row) => `${row}, "${note}"\r\n`).join("")}`;
  expect(await read(Buffer.from(text))).toEqual({ y: [...notes.keys()], note: notes });
  expect((await failure(Buffer.from(`${text}1\r\n`))).details.line).toBe(60_002);
});

test("a column that turns out to hold labels late in the file keeps its earlier spellings", async () => {
  const { g } = await read(`y,g\n${"1,2.50\n".repeat(20_000)}1,control\n`);
  expect([g[0], g[19_999], g[20_000]]).toEqual(["2.50", "2.50", "control"]);
});

test("other unnamed columns are kept if they hold anything", async () => {
  expect(await read("y,x,g,\n1,2,a,\n3,4,b,odd\n")).toMatchObject({ y: [1, 3], column4: [null, "odd"] });
});

describe("a fault in the layout names its line, and its option settles it", () => {
  test.each([
    ["a short row", `${CLEAN}4,1\n`, 5, /2 cells.* has 3.*skipLines: \[5\]/, { skipLines: [5] }],
    ["a long row", `${CLEAN}4,1,5,a\n`, 5, /4 cells.*quotation marks/, { skipLines: [5] }],
    ["a repeated header", CLEAN.replace("0,-2", "y,x,g\n0,-2"), 3, /repeats the header/, { skipLines: [3] }],
    ["totals", `${CLEAN}15,,Total\n`, 5, /row of totals/, { skipLines: [5] }],
    ["a repeated name", CLEAN.replace("x", "y"), 1, /"y", in columns 1 and 2/, { names: ["y", "x", "g"] }],
    ["an open quotation", `${CLEAN}4,1,"a\n5,1,b\n`, 5, /quotation mark/, undefined],
    ["no header", "1,2\n3,4\n", 1, /headerRow: 0/, undefined],
    ["no header, and labels", CLEAN.slice(6), 1, /headerRow: 0/, { headerRow: 0, names: ["y", "x", "g"] }],
    ["no header, and years", "a,2019,NA\nb,2020,2\n", 1, /headerRow: 0/, undefined],
    ["no rows", "y,x\n", 1, /no rows/, undefined],
    ["unquoted decimal commas", "y,x\n3,1,5\n0,2,5\n12,0,25\n", 2, /3 cells/, undefined],
    ["Latin-1", Buffer.from(`${CLEAN}1,2,\xe9\n`, "latin1"), 5, /not UTF-8.*encoding: "windows-1252"/, undefined],
    ["UTF-16", Buffer.from(CLEAN, "utf16le"), 1, /utf-16le/, undefined],
  ])("%s", async (_, source, line, message, options) => {
    const error = await failure(source);
    expect(error).toBeInstanceOf(CountmixError);
    expect(error.message).toMatch(message);
    expect(error.details.line).toBe(line);
    if (options) expect(await read(source, options)).toEqual(COLUMNS);
  });

  test("headerRow and names", async () => {
    expect(await read(CLEAN.slice(6), { headerRow: 0, names: ["y", "x", "g"] })).toEqual(COLUMNS);
    expect(await read(`a,b,c\n${CLEAN}`, { headerRow: 2 })).toEqual(COLUMNS);
    expect(await read("id,2019,2020\na,1,2\n")).toEqual({ id: ["a"], 2019: [1], 2020: [2] });
  });

  test("a level called Total is data", async () => {
    expect((await read("y,g\n1,total\n2,partial\n3,total\n")).y).toEqual([1, 2, 3]);
  });
});

test("columns finds a name in another letter case", async () => {
  expect(await read("Y,Arm\n1,a\n", { columns: ["y", "arm"], types: { Y: "text" } })).toEqual({ y: ["1"], arm: ["a"] });
});

test.each([0, 1])("with %d workers, reading reports its progress and can be cancelled", async (workers) => {
  const text = `y,x\n${"1,2\n".repeat(100_000)}`;
  const reports = [];
  await readTable(text, { workers, onProgress: (progress) => reports.push(progress) });
  expect(reports[0].completed).toBeLessThan(text.length);
  expect(reports.at(-1)).toEqual({ completed: text.length, total: text.length });
  const controller = new AbortController();
  const options = { workers, signal: controller.signal, onProgress: () => controller.abort() };
  expect((await failure(text, options)).code).toBe("cancelled");
  expect(await read(CLEAN, { workers })).toEqual(COLUMNS);
});

test("columns leaves the oddities of the others unread", async () => {
  const text = 'y,z,z,when,size,arm\n1,1,2,03/04/2024,"1,234",A\n2,1,2,04/04/2024,5,a\n';
  expect(await read(text, { columns: ["y"] })).toEqual({ y: [1, 2] });
  expect((await failure(text, { columns: ["sise"] })).message).toMatch(/no column "sise". Did you mean "size"/);
});

test.each([
  ["data/counts.csv", {}, /looks like a path/],
  ["", {}, /empty/],
  [42, {}, /text, bytes or a Blob/],
  [CLEAN, { delimeter: ";" }, /Did you mean "delimiter"/],
  [CLEAN, { encoding: "ebcdic" }, /name of an encoding/],
  [CLEAN, { types: { y: "integer" } }, /one of "number"/],
  [CLEAN, { types: { z: "text" } }, /no column "z"/],
  [CLEAN, { names: ["a"] }, /each of the 3 columns/],
])("refuses %j with %j", async (source, options, message) => {
  expect((await failure(source, options)).message).toMatch(message);
});

test("any text gives columns of one length or a CountmixError", async () => {
  const token = fc.constantFrom(...',,;;\t\n\n\n\r" .-aAb0112', "NA", "2024-01-02", "1/2/24", "true");
  const property = fc.asyncProperty(fc.array(token, { size: "medium" }), async (tokens) => {
    const result = await readTable(tokens.join("")).catch((error) => error);
    if (result instanceof Error) expect(result).toBeInstanceOf(CountmixError);
    else expect(new Set(Object.values(result).map((cells) => cells.length)).size).toBeLessThan(2);
  });
  await fc.assert(property, { seed: 1, numRuns: 2000 });
});
