// Parquet and Arrow files. They declare their types, categories and nulls, so nothing in them is guessed.
import { CompressionType, setCompressionCodec, tableFromIPC } from "@uwdata/flechette";
import { parquetMetadataAsync, parquetRead, parquetSchema } from "hyparquet";
import type { SchemaElement } from "hyparquet";
import { compressors, decompressZstd } from "hyparquet-compressors";
import lz4 from "lz4js";
import { CountmixError } from "../core/errors.ts";
import type { ArrowColumn, ArrowType } from "../core/frame.ts";
import { quote } from "../core/text.ts";
import { MissingCodes, SpellingCollector, checkTableSize } from "./cells.ts";
import type { RawColumn, RawTable, Reader, Reading } from "./cells.ts";
import { formatDate } from "./dates.ts";
import { declare, labelOf, readColumn } from "./frame-column.ts";
import { statedDecimal } from "./read-options.ts";
import type { ReadOptions } from "./read-options.ts";
import { selectColumns } from "./select.ts";
import type { Selected } from "./select.ts";
import { TYPE, arrowCells, decimalOf, integerOf, intervalDays, plainCell } from "./typed.ts";

interface StoredColumn {
  readonly name: string;
  readonly type: ArrowType;
  readonly nested?: boolean;
  cells(): unknown[] | Promise<unknown[]>;
}

/** What pandas adds to a file. It stores an evenly spaced index here alone. */
interface PandasNotes {
  readonly index_columns?: readonly { kind?: string; name?: string | null; start: number; step: number }[];
  readonly columns?: readonly { field_name: string; pandas_type: string }[];
}

/** The column as it is declared, unless the options ask for something else: then its text goes to the column rules. */
function typedColumn(selected: Selected, cells: unknown[], { typeId }: ArrowType, options: ReadOptions): RawColumn {
  const column = readColumn(cells, selected.name);
  const numbers = typeId === TYPE.date || typeId === TYPE.timestamp ? "date" : "number";
  const type: Reading["type"] = column.kind === "numeric" ? numbers : column.logical ? "boolean" : "text";
  const origin = column.kind === "categorical" ? column.origin : undefined;
  const respelled = selected.spellings === "merge" && type === "text" && !origin;
  const kept = selected.type === undefined || (selected.type === type && origin !== "bigint");
  if (kept && !respelled) return { ...selected, content: { type, column } };
  const stated = selected.type ?? type;
  const defaultMissing = stated !== "text" && options.defaultMissing;
  const collector = new SpellingCollector(selected.name, new MissingCodes({ ...options, defaultMissing }));
  cells.forEach((cell, row) => {
    const label = labelOf(cell, selected.name, row + 1) ?? "";
    collector.add(type === "date" && label ? formatDate(Number(label)) : label, row + 1);
  });
  return { ...selected, type: stated, content: collector.finish() };
}

async function typedTable(
  stored: readonly StoredColumn[],
  rows: number,
  pandas: PandasNotes,
  options: ReadOptions,
  report: (share: number) => void,
): Promise<Omit<RawTable, "format">> {
  const fields = [...stored];
  for (const { kind, name, start, step } of pandas.index_columns ?? []) {
    if (kind !== "range" || !name || stored.some((field) => field.name === name)) continue;
    fields.push({ name, type: {}, cells: () => Array.from({ length: rows }, (_, row) => start + row * step) });
  }
  const names = fields.map(({ name }) => name);
  const selection = selectColumns(names, options);
  checkTableSize(rows, selection.length);
  const columns: RawColumn[] = [];
  for (const selected of selection) {
    const [field, column] = [fields[selected.position], selected.name];
    const message = `Column ${quote(column)} holds lists or records. Name the columns that you need in columns.`;
    const nested = field.nested ? new CountmixError("unsupported", message, { column, option: "columns" }) : undefined;
    const problem = selected.problem ?? nested;
    if (problem) columns.push({ ...selected, content: problem });
    else {
      const cells = await field.cells();
      if (cells.length !== rows) throw new Error(`column ${quote(column)} has the wrong length`);
      columns.push(typedColumn(selected, cells, field.type, options));
    }
    report(columns.length / selection.length);
  }
  return { rows, columns, decimal: statedDecimal(options) ?? "." };
}

const UNITS = ["SECONDS", "MILLIS", "MICROS", "NANOS"];

/** Arrow's type for a Parquet column, as far as it changes what a stored number means. */
function parquetType({
  type,
  converted_type: old = undefined,
  logical_type: logical,
  scale,
}: SchemaElement): ArrowType {
  const [kind, unit] = logical && "unit" in logical ? [logical.type, logical.unit] : (old?.split("_") ?? []);
  if (kind === "DECIMAL" || logical?.type === "DECIMAL") return { typeId: TYPE.decimal, scale: scale ?? 0 };
  const typeId = type === "INT96" ? TYPE.timestamp : TYPE[kind?.toLowerCase() as keyof typeof TYPE];
  return { typeId, unit: UNITS.indexOf(unit) };
}

function parquetCell(cell: unknown, type: ArrowType): unknown {
  if (cell === undefined) throw new Error("a cell lies outside its page");
  if (cell === null) return null;
  if (type.typeId === TYPE.decimal) {
    return decimalOf(cell instanceof Uint8Array ? integerOf(cell) : BigInt(cell as number), type.scale!);
  }
  if (type.typeId !== TYPE.interval) return plainCell(cell, type);
  const [months, days, milliseconds] = new Uint32Array((cell as Uint8Array).slice().buffer);
  return intervalDays(months, days, milliseconds);
}

export const readParquet: Reader = async (bytes, options, report) => {
  const file = { byteLength: bytes.length, slice: (start: number, end?: number) => bytes.slice(start, end).buffer };
  const metadata = await parquetMetadataAsync(file);
  const rows = Number(metadata.num_rows);
  const groupRows = metadata.row_groups.reduce((sum, group) => sum + Math.abs(Number(group.num_rows)), 0);
  if (groupRows !== rows) throw new Error("its counts of rows disagree");
  const notes = new Map(metadata.key_value_metadata?.map(({ key, value }) => [key, value]));
  const pandas: PandasNotes = JSON.parse(notes.get("pandas") ?? "{}");
  // Parquet has no type for durations or categories, so writers keep Arrow's schema beside its own.
  const schema = Uint8Array.from(atob(notes.get("ARROW:schema") ?? ""), (byte) => byte.charCodeAt(0));
  const declared = new Map(tableFromIPC(schema).schema.fields.map((field) => [field.name, field]));

  const fields = parquetSchema(metadata).children.map(({ element, children }): StoredColumn => {
    const { name } = element;
    const arrowType: ArrowType = declared.get(name)?.type ?? {};
    const type = arrowType.typeId === TYPE.duration ? arrowType : parquetType(element);
    const categorical =
      arrowType.typeId === TYPE.dictionary ||
      pandas.columns?.some((column) => column.field_name === name && column.pandas_type === "categorical");
    // The library would round a decimal, and refuse an interval. Without the annotation it gives what is stored.
    if (type.typeId === TYPE.decimal || type.typeId === TYPE.interval) delete element.converted_type;
    async function cells(): Promise<unknown[]> {
      const values: unknown[] = Array(rows);
      // A column's dictionary is decoded before its rows, so this meets the categories in their stored order.
      const texts = new Set<string>();
      const stringFromBytes = (text: Uint8Array): string => {
        const label = UTF8.decode(text);
        if (categorical) texts.add(label);
        return label;
      };
      let filled = 0;
      const chunks: { columnData: ArrayLike<unknown>; rowStart: number }[] = [];
      const parsers = { stringFromBytes, jsonFromBytes: stringFromBytes } as never;
      // The library's own Snappy keeps no state, so a damaged file cannot spoil the next.
      const reading = { file, metadata, parsers, compressors: { ...compressors, SNAPPY: undefined }, utf8: false };
      await parquetRead({ ...reading, columns: [name], onChunk: (chunk) => chunks.push(chunk) });
      for (const { columnData, rowStart } of chunks) {
        for (let row = 0; row < columnData.length; row++) values[rowStart + row] = parquetCell(columnData[row], type);
        filled += columnData.length;
      }
      if (filled !== rows) throw new Error(`column ${quote(name)} has the wrong length`);
      if (!categorical) return values;
      // Only text keeps its order in Parquet. Categories of numbers ascend.
      const distinct = [...new Set(values)].toSorted((a, b) => Number(a) - Number(b));
      const levels = texts.size > 0 ? [...texts] : distinct.flatMap((value) => labelOf(value, name, 1) ?? []);
      return declare(values, { origin: "declared", levels });
    }
    return { name, type, cells, nested: children.length > 0 || element.repetition_type === "REPEATED" };
  });
  return { format: "parquet", ...(await typedTable(fields, rows, pandas, options, report)) };
};

const UTF8 = new TextDecoder();
const RUN_END_ENCODED = 22;

export const readArrow: Reader = async (bytes, options, report) => {
  setCompressionCodec(CompressionType.LZ4_FRAME, { decode: lz4.decompress } as never);
  setCompressionCodec(CompressionType.ZSTD, { decode: (input: Uint8Array) => decompressZstd(input).slice() } as never);
  // Columns are views into the bytes, which must therefore be aligned.
  const table = tableFromIPC(bytes.byteOffset % 8 === 0 ? bytes : bytes.slice(), { useBigInt: true });
  if (table.numCols === 0) throw new Error("it has no columns");
  if (table.schema.endianness) {
    throw new CountmixError("unsupported", "The Arrow file is big-endian. Save it as Parquet, which has one order.");
  }
  const fields = table.schema.fields.map(({ name, type }, position): StoredColumn => {
    const column = table.getChildAt(position);
    if (column.length !== table.numRows) throw new Error("its columns differ in length");
    const nested = "children" in type && type.typeId !== RUN_END_ENCODED;
    return { name, type, nested, cells: () => arrowCells(column as ArrowColumn, type, name) };
  });
  const pandas = JSON.parse(table.schema.metadata?.get("pandas") ?? "{}");
  return { format: "arrow", ...(await typedTable(fields, table.numRows, pandas, options, report)) };
};
