// The sheets of an xlsx workbook (ECMA-376), a piece at a time.
import { unzipSync } from "fflate";
import { Parser, decode } from "saxen";
import { CountmixError } from "../core/errors.ts";
import { MAX_WORKBOOK_BYTES, checkLimit } from "../core/limits.ts";
import { quote, quoteList, suggest } from "../core/text.ts";
import type { Reader } from "./cells.ts";
import { formatDate } from "./dates.ts";
import { HEAD_ROWS, PIECE, headOf, readGrid } from "./grid.ts";
import type { GridCell, Grid } from "./grid.ts";
import { provenMarks } from "./numerals.ts";
import { setting } from "./read-options.ts";

type Attributes = Readonly<Record<string, string | undefined>>;
type Open = (tag: string, attributes: () => Attributes) => void;
/** `text` is that of the last `v` element, or of the `t` elements since the last cell or string began. */
type Close = (tag: string, text: string) => void;

/** Goes through some XML, and pauses after each piece with the share that is done. Tags lose their prefixes. */
function* walk(xml: Uint8Array, open: Open, close?: Close): Generator<number> {
  const [parser, decoder] = [new Parser(), new TextDecoder()];
  const bare = (name: string): string => (name.length > 2 ? name.slice(name.indexOf(":") + 1) : name);
  let [text, wanted, phonetic] = ["", false, false];
  parser.on("openTag", (name, attributes) => {
    const tag = bare(name);
    if (tag === "c" || tag === "si") text = "";
    phonetic ||= tag === "rPh";
    wanted = tag === "v" || (tag === "t" && !phonetic);
    open(tag, attributes);
  });
  parser.on("text", (value) => wanted && (text += decode(value)));
  parser.on("cdata", (value) => wanted && (text += value));
  parser.on("closeTag", (name) => {
    const tag = bare(name);
    [wanted, phonetic] = [false, phonetic && tag !== "rPh"];
    close?.(tag, text);
  });
  for (let start = 0; start < xml.length; start += PIECE) {
    parser.write(decoder.decode(xml.subarray(start, start + PIECE), { stream: true }));
    if (start + PIECE >= xml.length) parser.end();
    yield start / xml.length;
  }
}

/** The attributes of each element, by its tag; an `xf` goes by the list that holds it. */
function elementsOf(xml: Uint8Array = new Uint8Array()): (tag: string) => Attributes[] {
  const found: [string, Attributes][] = [];
  let list = "";
  const open: Open = (tag, attributes) => {
    if (tag.endsWith("Xfs")) list = tag;
    else found.push([tag === "xf" ? list : tag, attributes()]);
  };
  Array.from(walk(xml, open));
  return (tag) => found.filter(([name]) => name === tag).map(([, attributes]) => attributes);
}

const unescaped = (text: string): string =>
  text.replace(/_x([\da-f]{4})_/gi, (_, hex) => String.fromCharCode(parseInt(hex, 16)));

/** The built-in formats that show a day. The others of 14 to 58 show a time alone. */
const DATE_FORMAT = /^(1[4-7]|22|2[7-9]|3[016]|5[0-478])$/;
const LITERALS = /"[^"]*"|[\\_*].|\[(?![hms]+\])[^\]]*\]|general/gi;
/** An m stands for minutes after hours or before seconds, and otherwise for the month. */
const CLOCK = /h\W*m+|m+\W*s|\[m+\]|am\/pm/gi;

/** Whether each style shows a day. A time or a duration is a number of days as it stands. */
function dateStyles(styles: Uint8Array | undefined): boolean[] {
  const elements = elementsOf(styles);
  const codes = new Map(elements("numFmt").map(({ numFmtId, formatCode }) => [numFmtId, decode(formatCode ?? "")]));
  return elements("cellXfs").map(({ numFmtId = "" }) => {
    const code = codes.get(numFmtId)?.replace(LITERALS, "");
    return code === undefined ? DATE_FORMAT.test(numFmtId) : /[ym]|ddd/i.test(code.replace(CLOCK, ""));
  });
}

/** The place of a reference such as AB12 among the columns, from 0. */
function columnOf(reference: string): number {
  let column = 0;
  for (let i = 0; reference.charCodeAt(i) > 64; i++) column = 26 * column + (reference.charCodeAt(i) & 31);
  return column - 1;
}

/** The filled cells of a sheet, row after row. Only they take memory, however far apart they lie. */
interface SheetCells {
  /** For each row that holds anything: its line, and where its cells end. */
  readonly lines: number[];
  readonly ends: number[];
  /** For each cell. */
  readonly columns: number[];
  readonly values: GridCell[];
  /** The last line of each merged range, by the line and column of its first cell. */
  readonly merges: Map<string, number>;
}

/** Gathers cells until `enough`, which is asked after each piece with the rows so far and the share that is done. */
function gather(
  xml: Uint8Array,
  cellOf: (text: string, attributes: Attributes) => GridCell,
  enough: (rows: number, share: number) => boolean | void,
): SheetCells {
  const sheet: SheetCells = { lines: [], ends: [], columns: [], values: [], merges: new Map() };
  let [line, column] = [0, -1];
  let attributes: Attributes = {};
  const open: Open = (tag, read) => {
    if (tag === "c") column = (attributes = read()).r ? columnOf(attributes.r) : column + 1;
    else if (tag === "row") [line, column] = [Number(read().r ?? line + 1), -1];
    else if (tag === "mergeCell") {
      const range = /^([A-Z]+)(\d+):[A-Z]+(\d+)/.exec(read().ref ?? "");
      if (range) sheet.merges.set(`${range[2]} ${columnOf(range[1])}`, Number(range[3]));
    }
  };
  const close: Close = (tag, text) => {
    if (tag === "c" && text !== "") {
      sheet.columns.push(column);
      sheet.values.push(cellOf(text, attributes));
    } else if (tag === "row" && sheet.values.length > (sheet.ends.at(-1) ?? 0)) {
      sheet.lines.push(line);
      sheet.ends.push(sheet.values.length);
    }
  };
  for (const share of walk(xml, open, close)) if (enough(sheet.lines.length, share)) break;
  return sheet;
}

/** The rows and the columns that hold anything. */
function gridOf({ lines, ends, columns, values, merges }: SheetCells): Grid {
  const places = new Map([...new Set(columns)].toSorted((a, b) => a - b).map((column, place) => [column, place]));
  return function* () {
    const merged = new Map<number, { until: number; cell: GridCell }>();
    let rows: GridCell[][] = [];
    for (let row = 0, k = 0; row < lines.length; row++) {
      const cells = Array<GridCell>(places.size).fill("");
      for (; k < ends[row]; k++) {
        const place = places.get(columns[k])!;
        const until = merges.size > 0 && merges.get(`${lines[row]} ${columns[k]}`);
        cells[place] = values[k];
        if (until) merged.set(place, { until, cell: values[k] });
      }
      for (const [place, { until, cell }] of merged) if (lines[row] <= until) cells[place] = cell;
      if (rows.push(cells) * places.size < PIECE && row + 1 < lines.length) continue;
      yield { rows, lines: lines.slice(row + 1 - rows.length, row + 1), share: row / lines.length };
      rows = [];
    }
  };
}

interface Sheet {
  readonly name: string;
  readonly hidden: boolean;
  cells(enough: Parameters<typeof gather>[2]): SheetCells;
}

function chooseSheet(sheets: readonly Sheet[], wanted: string | number | undefined): Sheet {
  const names = sheets.map(({ name }) => name);
  if (wanted !== undefined) {
    // A number too large to be a position is a name, such as 2023.
    const sheet = sheets[names.indexOf(wanted as string)] ?? sheets[+wanted - 1] ?? sheets[names.indexOf(`${wanted}`)];
    if (sheet) return sheet;
    const message = `The workbook has no sheet ${quote(wanted)}. ${suggest(String(wanted), names)}`;
    throw new CountmixError("invalid-option", message, { option: "sheet", choices: names });
  }
  const visible = sheets
    .filter(({ hidden }) => !hidden)
    .map((sheet) => ({ sheet, head: headOf(gridOf(sheet.cells((rows) => rows >= HEAD_ROWS))(), {}) }));
  const filled = visible.filter(({ head }) => head.length > 0);
  const tables = filled.filter(({ head }) => head.length > 1 && head[0].cells.length > 1).map(({ sheet }) => sheet);
  if (tables.length <= 1) return tables[0] ?? filled[0]?.sheet ?? visible[0].sheet;
  throw new CountmixError(
    "ambiguous-file",
    `The workbook has tables on the sheets ${quoteList(tables.map(({ name }) => name))}. Choose one, as with ` +
      `${setting("sheet", tables[0].name)}.`,
    { option: "sheet", choices: tables.map(({ name }) => name) },
  );
}

/** The serial numbers of 1970-01-01 in the two systems of dates. */
const EPOCH = { 1900: 25_569, 1904: 24_107 };
/** About how much of the time goes on parsing the XML. */
const XML_SHARE = 0.9;

export const readXlsx: Reader = (bytes, options, report) => {
  let size = 0;
  /** The part whose path ends so. It counts towards the limit before it is unpacked. */
  function part(path: string | undefined): Uint8Array | undefined {
    const end = `/${path?.replace(/^[./]*/, "")}`.toLowerCase();
    const filter = ({ name, originalSize }: { name: string; originalSize: number }): boolean => {
      if (!`/${name.replaceAll("\\", "/")}`.toLowerCase().endsWith(end)) return false;
      checkLimit((size += originalSize), MAX_WORKBOOK_BYTES, "bytes in the unpacked workbook", "Save it as CSV.");
      return true;
    };
    return Object.values(unzipSync(bytes, { filter }))[0];
  }
  const workbook = elementsOf(part("workbook.xml"));
  const links = elementsOf(part("workbook.xml.rels"))("Relationship");
  const linked = (type: string): Attributes[] => links.filter(({ Type }) => Type?.endsWith(type));
  const isDate = dateStyles(part(linked("/styles")[0]?.Target));
  const epoch = EPOCH[/^(1|true)$/.test(workbook("workbookPr")[0]?.date1904 ?? "") ? 1904 : 1900];
  const strings: string[] = [];
  const keep: Close = (tag, text) => void (tag === "si" && strings.push(unescaped(text)));
  Array.from(walk(part(linked("/sharedStrings")[0]?.Target) ?? new Uint8Array(), () => {}, keep));

  function cellOf(text: string, { t: type = "n", s: style = "0" }: Attributes): GridCell {
    if (type === "b") return text === "1" || text === "true" ? "TRUE" : "FALSE";
    if (type !== "n" && type !== "s") return type === "e" ? "#REF!" : unescaped(text);
    const value = Number(text);
    if (type === "s" ? !(value in strings) : Number.isNaN(value)) throw new Error(`a cell holds ${quote(text)}`);
    return type === "s" ? strings[value] : isDate[Number(style)] ? formatDate(value - epoch) : value;
  }
  const sheets = workbook("sheet").flatMap((attributes): Sheet[] => {
    const id = Object.entries(attributes).find(([key]) => key.endsWith(":id"))?.[1];
    const link = linked("/worksheet").find(({ Id }) => Id === id);
    let xml: Uint8Array | undefined;
    const cells: Sheet["cells"] = (enough) => gather((xml ??= part(link!.Target)!), cellOf, enough);
    return link ? [{ name: decode(attributes.name ?? ""), hidden: /hidden/i.test(attributes.state ?? ""), cells }] : [];
  });
  if (sheets.length === 0) throw new Error("it has no sheet");
  const { name, cells } = chooseSheet(sheets, options.sheet);
  const sheet = cells((_, share) => void report(XML_SHARE * share));
  const grid = gridOf(sheet);
  // Only numbers that were typed as text say anything about the writer's decimal mark, and only about their own column.
  const head = sheet.values.slice(0, sheet.ends[HEAD_ROWS]);
  const commas = provenMarks(head.filter((cell) => typeof cell === "string")).includes(",");
  const reportRest = (share: number): void => report(XML_SHARE + (1 - XML_SHARE) * share);
  const table = readGrid(grid, options, () => (commas ? undefined : "."), reportRest, sheet.lines.length);
  return { format: "xlsx", sheet: name, sheets: sheets.map((each) => each.name), ...table };
};
