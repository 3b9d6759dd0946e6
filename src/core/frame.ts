/** An array of row objects, an object of columns, or an Arrow-style table. */
export type Data = readonly object[] | Readonly<Record<string, ArrayLike<unknown>>> | ArrowTable;

/** The part of an Apache Arrow or Flechette table that countmix uses. */
export interface ArrowTable {
  readonly numRows: number;
  readonly schema: { readonly fields: readonly { readonly name: string; readonly type?: unknown }[] };
  getChild(name: never): Iterable<unknown> | null | undefined;
}

/** A type in Arrow's schema, as both libraries give it. */
export interface ArrowType {
  readonly typeId?: number;
  readonly unit?: number;
  readonly scale?: number;
  readonly bitWidth?: number;
  readonly dictionary?: ArrowType;
}

/** The cells of an Arrow column, and its batches. */
export interface ArrowColumn extends Iterable<unknown> {
  readonly data?: readonly { length: number; values?: ArrayBufferView; dictionary?: ArrowColumn }[];
}

export type Cell = number | string | boolean | null;

/** Numbers and dates, with NaN for missing; or labels or booleans, with null. Any of them can be filtered. */
export type TableColumn = (Float64Array | (string | null)[] | (boolean | null)[]) & {
  filter(keep: (cell: Cell, row: number) => unknown): TableColumn;
  slice(start?: number, end?: number): TableColumn;
  [Symbol.iterator](): Iterator<Cell>;
};

/** Columns by name. */
export type Table = Record<string, TableColumn>;

/** One row of a table. Which column has which type is known only to the caller, as with the result of `JSON.parse`. */
// oxlint-disable-next-line typescript/no-explicit-any
export type TableRow = Record<string, any>;

/** NaN is missing. */
export interface NumericColumn {
  readonly kind: "numeric";
  readonly values: Float64Array;
  /** Set where they are days since 1970, which plots show as dates. */
  readonly dates?: true;
}

/** A code indexes `levels`, which are in no particular order; -1 is missing. Booleans are "FALSE" and "TRUE". */
export interface CategoricalColumn {
  readonly kind: "categorical";
  readonly codes: Int32Array;
  readonly levels: readonly string[];
  readonly logical: boolean;
  /**
   * "bigint": numbers whose labels a double would lose (long bigints; 01 in a file). "mixed": numbers among other values.
   * "declared": the categories of a typed file, with `levels` in their stored order.
   */
  readonly origin?: "bigint" | "mixed" | "declared";
}

export type FrameColumn = NumericColumn | CategoricalColumn;

/** Our own copy of some columns of the user's data, with every input row. It is cheap to send to a worker. */
export interface Frame {
  readonly rows: number;
  readonly columns: ReadonlyMap<string, FrameColumn>;
}
