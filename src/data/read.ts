// From the content of a file to its columns. This runs in a worker, and is loaded only when a file is read.
import { CountmixError } from "../core/errors.ts";
import type { FrameColumn } from "../core/frame.ts";
import { printable } from "../core/text.ts";
import type { RawColumn, RawTable, Reader, Reading } from "./cells.ts";
import { interpret } from "./column-rules.ts";
import { formatDate } from "./dates.ts";
import { readDelimited } from "./delimited.ts";
import type { ColumnReport, ReadOptions, ReadProgress, TableReport } from "./read-options.ts";

export interface ReadRequest {
  readonly source: string | Uint8Array;
  readonly options: ReadOptions;
  /** Whether to describe the columns, and report an ambiguous one instead of rejecting. */
  readonly inspect: boolean;
}

export type ReadResult = Omit<TableReport, "data"> & { readonly data: Map<string, FrameColumn> };

const readXlsx: Reader = async (...call) => (await import("./xlsx.ts")).readXlsx(...call);
const readParquet: Reader = async (...call) => (await import("./columnar.ts")).readParquet(...call);
const readArrow: Reader = async (...call) => (await import("./columnar.ts")).readArrow(...call);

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

async function readRawTable({ source, options }: ReadRequest, report: (share: number) => void): Promise<RawTable> {
  const start = typeof source === "string" ? "" : String.fromCharCode(...source.subarray(0, 16));
  const format = FORMATS.find(({ magic }) => start.startsWith(magic));
  if (!format) return readDelimited(source, options, report);
  if (!format.read) {
    throw new CountmixError("unsupported", `The file is ${format.name}. Save it as plain CSV, xlsx, Parquet or Arrow.`);
  }
  try {
    return await format.read(source as Uint8Array, options, report);
  } catch (error) {
    if (error instanceof CountmixError) throw error;
    const cause = printable((error instanceof Error ? error.message : String(error)).slice(0, 200));
    const message = `The file starts like ${format.name} but cannot be read as one (${cause}). Save it again.`;
    throw new CountmixError("invalid-file", message);
  }
}

const MOST_DISTINCT = 10_000;
const EXAMPLES = 5;

function describe(name: string, { type, column }: Reading): ColumnReport {
  const numeric = column.kind === "numeric";
  const seen = new Set<number>();
  let missing = 0;
  for (const value of numeric ? column.values : column.codes) {
    if (numeric ? Number.isNaN(value) : value < 0) missing++;
    else if (seen.size < MOST_DISTINCT) seen.add(value);
  }
  const examples = [...seen].slice(0, EXAMPLES).map((value) => {
    if (numeric) return type === "date" ? formatDate(value) : String(value);
    return column.logical ? String(value === 1) : column.levels[value];
  });
  return { name, type, numerals: !numeric && column.origin === "bigint", missing, distinct: seen.size, examples };
}

function describeProblem({ name, content }: RawColumn, { code, message, details }: CountmixError): ColumnReport {
  const { cells: levels, codes } = "cells" in content ? content : { cells: [], codes: new Int32Array() };
  const column = { kind: "categorical", codes, levels, logical: false } as const;
  return { ...describe(name, { type: "text", column }), problem: { code, message, details } };
}

export async function readSource(request: ReadRequest, report: (progress: ReadProgress) => void): Promise<ReadResult> {
  const total = request.source.length;
  const table = await readRawTable(request, (share) => report({ completed: Math.floor(share * total), total }));
  const data = new Map<string, FrameColumn>();
  const columns: ColumnReport[] = [];
  for (const raw of table.columns) {
    try {
      const reading = interpret(raw, table, request.options);
      data.set(raw.name, reading.column);
      if (request.inspect) columns.push(describe(raw.name, reading));
    } catch (error) {
      if (!request.inspect || !(error instanceof CountmixError)) throw error;
      columns.push(describeProblem(raw, error));
    }
  }
  report({ completed: total, total });
  return { ...table, columns, data };
}
