/** An array of row objects, an object of columns, or an Arrow-style table. */
export type Data = readonly object[] | Readonly<Record<string, ArrayLike<unknown>>> | ArrowTable;

/** The part of an Apache Arrow or Flechette table that countmix uses. */
export interface ArrowTable {
  readonly numRows: number;
  readonly schema: { readonly fields: readonly { readonly name: string; readonly type?: unknown }[] };
  getChild(name: never): Iterable<unknown> | null | undefined;
}

/** NaN is missing. */
export interface NumericColumn {
  readonly kind: "numeric";
  readonly values: Float64Array;
}

/** A code indexes `levels`, which are in no particular order; -1 is missing. Booleans are "FALSE" and "TRUE". */
export interface CategoricalColumn {
  readonly kind: "categorical";
  readonly codes: Int32Array;
  readonly levels: readonly string[];
  readonly logical: boolean;
  /** "bigint": numbers whose labels a double would lose (long bigints; 01 in a file). "mixed": numbers among other values. */
  readonly origin?: "bigint" | "mixed";
}

export type FrameColumn = NumericColumn | CategoricalColumn;

/** Our own copy of some columns of the user's data, with every input row. It is cheap to send to a worker. */
export interface Frame {
  readonly rows: number;
  readonly columns: ReadonlyMap<string, FrameColumn>;
}
