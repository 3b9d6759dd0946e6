// The columns of coded terms, from the values of their variables in the kept rows.
import { take } from "../core/arrays.ts";
import type { DesignColumn } from "../core/design.ts";
import { CountmixError } from "../core/errors.ts";
import { quote } from "../core/text.ts";
import { INTERCEPT } from "./coding.ts";
import type { CodedSmooth, CodedTerm, Coding } from "./coding.ts";
import { arithmetic } from "./evaluate.ts";
import type { Rows } from "./rows.ts";
import { smoothPenalties } from "./smooth.ts";

/** By the variable's text: a factor's level in each row, or the columns of anything else. */
export type Values = ReadonlyMap<string, Int32Array | readonly Float64Array[]>;

type Entries = Pick<DesignColumn, "values" | "rows">;

/** A product of numeric columns, and how far it moves the column's place within the term. No values means 1. */
interface Product {
  readonly shift: number;
  readonly values?: Float64Array;
}

const SPARSE_WIDTH = 6;

function isSparse(term: CodedTerm): boolean {
  return term.width >= SPARSE_WIDTH && term.variables.some(({ levels }) => levels);
}

/** How many numbers each row adds to the dense columns and to the sparse ones. */
export function numbersPerRow({ intercept, terms, smooths }: Coding): [dense: number, sparse: number] {
  let [dense, sparse] = [Number(intercept), 0];
  for (const term of [...terms, ...smooths]) {
    if (isSparse(term)) sparse += term.variables.reduce((count, { levels, width }) => count * (levels ? 1 : width), 1);
    else dense += term.width;
  }
  return [dense, sparse];
}

function multiply(a: Float64Array, b: Float64Array, term: CodedTerm, rows: Rows): Float64Array {
  const product = arithmetic("*", a, b);
  for (let i = 0; i < product.length; i++) {
    if (Number.isFinite(product[i])) continue;
    const row = rows.inputRow(i) + 1;
    const message = `In row ${row}, the product ${quote(term.label)} is too large for a double. Use larger units.`;
    throw new CountmixError("invalid-data", message, { row });
  }
  return product;
}

/** A row is not zero in one combination of the term's factors only: its cell, or -1 for a level with no column. */
function splitTerm(term: CodedTerm, values: Values, rows: Rows): { cells?: Int32Array; products: Product[] } {
  let cells: Int32Array | undefined;
  let products: Product[] = [{ shift: 0 }];
  let stride = 1;
  for (const { variable, skipped, width } of term.variables) {
    const value = values.get(variable.text)!;
    if (value instanceof Int32Array) {
      cells ??= new Int32Array(rows.count);
      for (let i = 0; i < cells.length; i++) {
        cells[i] = cells[i] < 0 || value[i] < skipped ? -1 : cells[i] + (value[i] - skipped) * stride;
      }
    } else {
      const extended: Product[] = [];
      for (const { shift, values: earlier } of products) {
        for (let k = 0; k < width; k++) {
          extended.push({
            shift: shift + k * stride,
            values: earlier ? multiply(earlier, value[k], term, rows) : value[k],
          });
        }
      }
      products = extended;
    }
    stride *= width;
  }
  return { cells, products };
}

function denseEntries(width: number, cells: Int32Array, products: readonly Product[]): Entries[] {
  const rows = cells.length;
  const all = new Float64Array(width * rows);
  for (const { shift, values } of products) {
    for (let i = 0; i < rows; i++) if (cells[i] >= 0) all[(cells[i] + shift) * rows + i] = values ? values[i] : 1;
  }
  const columns: Entries[] = [];
  for (let j = 0; j < width; j++) columns.push({ values: all.subarray(j * rows, (j + 1) * rows) });
  return columns;
}

/** The columns share a few buffers, which cost far more to make than views of them. */
function sparseEntries(width: number, cells: Int32Array, products: readonly Product[]): Entries[] {
  const starts = new Int32Array(width + 1);
  for (let i = 0; i < cells.length; i++) if (cells[i] >= 0) starts[cells[i]]++;
  for (let cell = 0; cell < width; cell++) starts[cell + 1] += starts[cell];
  const members = new Int32Array(starts[width]);
  for (let i = cells.length - 1; i >= 0; i--) if (cells[i] >= 0) members[--starts[cells[i]]] = i;
  const columns = new Array<Entries>(width).fill({ values: new Float64Array(0), rows: new Int32Array(0) });
  for (const { shift, values } of products) {
    const all = values ? take(values, members) : new Float64Array(members.length).fill(1);
    for (let cell = 0; cell < width; cell++) {
      const [start, end] = [starts[cell], starts[cell + 1]];
      if (end > start) columns[cell + shift] = { values: all.subarray(start, end), rows: members.subarray(start, end) };
    }
  }
  return columns;
}

function termEntries(term: CodedTerm, values: Values, rows: Rows, sparse: boolean): Entries[] {
  const { cells, products } = splitTerm(term, values, rows);
  if (cells) return (sparse ? sparseEntries : denseEntries)(term.width, cells, products);
  const columns: Entries[] = [];
  for (const product of products) columns[product.shift] = { values: product.values! };
  return columns;
}

function curveColumns(smooth: CodedSmooth, values: Values, rows: Rows): DesignColumn[] {
  const { text } = smooth.variables[0].variable;
  const penalties = smoothPenalties(smooth.state, smooth.basis);
  if (smooth.constant) {
    penalties.unshift(0);
    values = new Map(values).set(text, [new Float64Array(rows.count).fill(1), ...(values.get(text) as Float64Array[])]);
  }
  return termEntries(smooth, values, rows, isSparse(smooth)).map((entries, j) => {
    const term = smooth.curves[Math.floor(j / penalties.length)];
    const place = j % penalties.length;
    return { name: `${term}.${place + 1}`, term, ...entries, penalty: penalties[place] };
  });
}

export function fixedColumns({ intercept, terms, smooths, names }: Coding, values: Values, rows: Rows): DesignColumn[] {
  const columns: DesignColumn[] = [];
  if (intercept) columns.push({ name: INTERCEPT, term: INTERCEPT, values: new Float64Array(rows.count).fill(1) });
  for (const term of terms) {
    for (const entries of termEntries(term, values, rows, isSparse(term))) {
      columns.push({ name: names[columns.length], term: term.label, ...entries });
    }
  }
  return [...columns, ...smooths.flatMap((smooth) => curveColumns(smooth, values, rows))];
}

/** Always dense; `null` is the intercept. */
export function effectColumns({ intercept, terms }: Coding, values: Values, rows: Rows): (Float64Array | null)[] {
  const columns: (Float64Array | null)[] = intercept ? [null] : [];
  for (const term of terms) for (const entries of termEntries(term, values, rows, false)) columns.push(entries.values);
  return columns;
}
