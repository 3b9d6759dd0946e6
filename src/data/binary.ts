// xlsx, Parquet and Arrow. Each library is loaded only when a file of its kind turns up.
import { CountmixError } from "../core/errors.ts";
import { printable, quote, quoteList, suggest } from "../core/text.ts";
import { MissingCodes, SpellingCollector, checkTableSize } from "./cells.ts";
import type { RawColumn, RawTable, Values } from "./cells.ts";
import { daysSince1970, formatDate } from "./dates.ts";
import { HEAD_ROWS, readGrid } from "./grid.ts";
import { provenMarks } from "./numerals.ts";
import { setting, statedDecimal, statedType } from "./read-options.ts";
import type { DecimalMark, ReadOptions } from "./read-options.ts";
import { selectColumns } from "./select.ts";

type Reader = (bytes: Uint8Array, options: ReadOptions) => Promise<RawTable>;

/** A typed cell as a text file would have it. */
function cellText(cell: unknown, decimal: DecimalMark | undefined): string {
  if (cell === null || cell === undefined || Number.isNaN(cell)) return "";
  if (cell instanceof Date) return formatDate(daysSince1970(cell));
  return typeof cell === "number" && decimal === "," ? String(cell).replace(".", ",") : String(cell);
}

/** Nothing unless every cell is a date or a number that a double holds exactly. */
function valuesOf(cells: ArrayLike<unknown>): Values | undefined {
  const values = new Float64Array(cells.length).fill(NaN);
  let type: Values["type"] = "number";
  for (let row = 0; row < cells.length; row++) {
    const cell = cells[row];
    if (typeof cell === "number") values[row] = cell;
    else if (typeof cell === "bigint" && Number.isSafeInteger(Number(cell))) values[row] = Number(cell);
    else if (cell instanceof Date) {
      values[row] = daysSince1970(cell);
      type = "date";
    } else if (cell !== null && cell !== undefined) return undefined;
  }
  return { type, values };
}

function typedColumn(name: string, cells: ArrayLike<unknown>, options: ReadOptions): RawColumn {
  const values = valuesOf(cells);
  if (values && values.type === (statedType(options, name) ?? values.type)) return { name, content: values };
  const collector = new SpellingCollector(name, new MissingCodes(options));
  let declaredText = false;
  for (let row = 0; row < cells.length; row++) {
    const cell = cells[row];
    if (typeof cell === "object" && cell !== null && !(cell instanceof Date)) {
      const message = `Column ${quote(name)} holds lists, records or bytes. Name the columns that you need in columns.`;
      return { name, content: new CountmixError("unsupported", message, { column: name, option: "columns" }) };
    }
    declaredText ||= typeof cell === "string";
    collector.add(cellText(cell, statedDecimal(options)), row + 1);
  }
  return { name, content: collector.finish(), declaredText };
}

async function typedColumns(
  names: readonly string[],
  rows: number,
  cellsAt: (position: number) => ArrayLike<unknown> | Promise<ArrayLike<unknown>>,
  options: ReadOptions,
): Promise<RawColumn[]> {
  const selected = selectColumns(names, options);
  checkTableSize(rows, selected.length);
  const columns = [];
  for (const { name, position, problem } of selected) {
    columns.push(problem ? { name, content: problem } : typedColumn(name, await cellsAt(position), options));
  }
  return columns;
}

function chooseSheet(sheets: readonly { sheet: string; data: unknown[][] }[], { sheet }: ReadOptions): number {
  const names = sheets.map((each) => each.sheet);
  if (sheet !== undefined) {
    const index = names.includes(sheet as string) ? names.indexOf(sheet as string) : Number(sheet) - 1;
    if (sheets[index]) return index;
    const message = `The workbook has no sheet ${quote(sheet)}. ${suggest(String(sheet), names)}`;
    throw new CountmixError("invalid-option", message, { option: "sheet" });
  }
  const filled = sheets.filter(({ data }) => data.length > 0);
  const tables = filled.filter(({ data }) => data.length > 1 && data[0].length > 1);
  if (tables.length <= 1) return Math.max(0, sheets.indexOf(tables[0] ?? filled[0]));
  throw new CountmixError(
    "ambiguous-file",
    `The workbook has tables on the sheets ${quoteList(tables.map((each) => each.sheet))}. Choose one, as with ` +
      `${setting("sheet", tables[0].sheet)}.`,
    { option: "sheet" },
  );
}

const readXlsx: Reader = async (bytes, options) => {
  const { default: readWorkbook } = await import("read-excel-file/universal");
  const sheets = await readWorkbook(bytes);
  const { sheet, data } = sheets[chooseSheet(sheets, options)];
  // Only numbers that were typed as text say anything about the writer's decimal mark.
  const texts = data.slice(0, HEAD_ROWS).flatMap((cells) => cells.filter((cell) => typeof cell === "string"));
  const decimal = statedDecimal(options) ?? (provenMarks([texts]).includes(",") ? "," : ".");
  const rows = data.map((cells) => cells.map((cell) => cellText(cell, decimal)));
  const batch = { rows, lines: rows.map((_, row) => row + 1) };
  return {
    format: "xlsx",
    sheet,
    sheets: sheets.map((each) => each.sheet),
    ...readGrid(
      () => [batch],
      options,
      () => decimal,
    ),
  };
};

const readParquet: Reader = async (bytes, options) => {
  const [{ parquetMetadataAsync, parquetRead, parquetSchema }, { compressors }] = await Promise.all([
    import("hyparquet"),
    import("hyparquet-compressors"),
  ]);
  const file = { byteLength: bytes.length, slice: (start: number, end?: number) => bytes.slice(start, end).buffer };
  const metadata = await parquetMetadataAsync(file);
  const names = parquetSchema(metadata).children.map(({ element }) => element.name);
  const rows = Number(metadata.num_rows);
  async function cellsAt(position: number): Promise<unknown[]> {
    const cells: unknown[] = [];
    cells.length = rows;
    await parquetRead({
      file,
      metadata,
      compressors,
      columns: [names[position]],
      onChunk({ columnData, rowStart }) {
        for (let row = 0; row < columnData.length; row++) cells[rowStart + row] = columnData[row];
      },
    });
    return cells;
  }
  const columns = await typedColumns(names, rows, cellsAt, options);
  return { format: "parquet", rows, columns, decimal: statedDecimal(options) ?? "." };
};

const readArrow: Reader = async (bytes, options) => {
  const [arrow, { default: lz4 }, { decompressZstd }] = await Promise.all([
    import("@uwdata/flechette"),
    import("lz4js"),
    import("hyparquet-compressors"),
  ]);
  const codecs: [0 | 1, (input: Uint8Array, length: number) => Uint8Array][] = [
    [arrow.CompressionType.LZ4_FRAME, lz4.decompress],
    [arrow.CompressionType.ZSTD, (input, length) => decompressZstd(input, new Uint8Array(length))],
  ];
  for (const [type, decode] of codecs) {
    // The registry is shared with the application, whose own codecs stay.
    if (!arrow.getCompressionCodec(type)) arrow.setCompressionCodec(type, { decode } as never);
  }
  // Columns are views into the bytes, which must therefore be aligned.
  const table = arrow.tableFromIPC(bytes.byteOffset % 8 === 0 ? bytes : bytes.slice(), {
    useBigInt: true,
    useDate: true,
  });
  const names = table.schema.fields.map(({ name }) => name);
  const columns = await typedColumns(names, table.numRows, (position) => table.getChildAt(position).toArray(), options);
  return { format: "arrow", rows: table.numRows, columns, decimal: statedDecimal(options) ?? "." };
};

const FORMATS: readonly { name: string; magic: string; read?: Reader }[] = [
  { name: "an xlsx workbook", magic: "PK\x03\x04", read: readXlsx },
  { name: "a Parquet file", magic: "PAR1\x15", read: readParquet },
  { name: "an Arrow file", magic: "ARROW1\0", read: readArrow },
  { name: "an Arrow stream", magic: "\xff\xff\xff\xff", read: readArrow },
  { name: "an xls or password-protected workbook", magic: "\xd0\xcf\x11\xe0" },
  { name: "compressed with gzip, as .gz and R's .rds files are", magic: "\x1f\x8b" },
  { name: "an SPSS file", magic: "$FL2" },
  { name: "a Stata file", magic: "<stata_dta>" },
];

/** Nothing if the bytes do not start as any binary format does. */
export async function readBinary(bytes: Uint8Array, options: ReadOptions): Promise<RawTable | undefined> {
  const start = String.fromCharCode(...bytes.subarray(0, 16));
  const format = FORMATS.find(({ magic }) => start.startsWith(magic));
  if (!format) return undefined;
  if (!format.read) {
    throw new CountmixError("unsupported", `The file is ${format.name}. Save it as plain CSV, xlsx, Parquet or Arrow.`);
  }
  try {
    return await format.read(bytes, options);
  } catch (error) {
    if (error instanceof CountmixError) throw error;
    const cause = printable(error instanceof Error ? error.message : String(error));
    const message = `The file starts like ${format.name} but cannot be read as one (${cause}). Save it again.`;
    throw new CountmixError("invalid-file", message);
  }
}
