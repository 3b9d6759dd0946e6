// From rows of text, as in a CSV file or a sheet, to columns.
import { join } from "../core/arrays.ts";
import { CountmixError } from "../core/errors.ts";
import { quote } from "../core/text.ts";
import { MissingCodes, SpellingCollector, ValueCollector, checkTableSize, tidy } from "./cells.ts";
import type { RawColumn, RawTable } from "./cells.ts";
import { findHeader, isBlank, tidyLine } from "./header.ts";
import type { Header, Line } from "./header.ts";
import { provenMarks } from "./numerals.ts";
import { setting, statedDecimal } from "./read-options.ts";
import type { DecimalMark, ReadOptions } from "./read-options.ts";
import { selectColumns } from "./select.ts";
import type { Selected } from "./select.ts";

/** A sheet has numbers as well as text. */
export type GridCell = string | number;

/** Some rows, each with the line on which it starts, and the share of the file that has then been read. */
export interface GridRows {
  readonly rows: readonly (readonly GridCell[])[];
  readonly lines: readonly number[];
  readonly share: number;
}

/** Rows that can be gone through more than once, so that they need never all be in memory. */
export type Grid = () => Iterable<GridRows>;

export const PIECE = 1 << 16;
export const HEAD_ROWS = 200;
const WIDE = 100;
const WIDE_HEAD_ROWS = 25;
const TOTAL = /^((grand|sub)[ -]?)?(totals?|totale|totaal|sum|summe|gesamt|итого|合计|合計)\s?:?$/i;

/** The first rows that are not blank. */
export function headOf(batches: Iterable<GridRows>, { headerRow = 0, skipLines }: ReadOptions): Line[] {
  const skipped = new Set(skipLines);
  const head: Line[] = [];
  for (const { rows, lines } of batches) {
    for (let row = 0; row < rows.length; row++) {
      if (lines[row] < headerRow || skipped.has(lines[row]) || isBlank(rows[row])) continue;
      head.push(tidyLine(rows[row], lines[row]));
      if (head.length >= (rows[row].length > WIDE ? WIDE_HEAD_ROWS : HEAD_ROWS)) return head;
    }
  }
  return head;
}

function oddLine(line: number, cause: string, options: ReadOptions, remedy = "Delete it"): CountmixError {
  const skip = setting("skipLines", [...(options.skipLines ?? []), line]);
  const message = `Line ${line} ${cause}. ${remedy}, or leave it out with ${skip}.`;
  return new CountmixError("ambiguous-file", message, { line, option: "skipLines" });
}

function raggedLine(cells: readonly GridCell[], line: number, header: Header, options: ReadOptions): CountmixError {
  const count = cells.length === 1 ? `1 cell, ${quote(cells[0])}` : `${cells.length} cells`;
  const others = header.line > 0 ? `the header on line ${header.line} has` : "the other lines have";
  const cause = `has ${count}, but ${others} ${header.names.length}`;
  const remedy =
    cells.length > header.most ? "Put quotation marks around any cell that holds the delimiter" : "Complete the line";
  const layout = line <= header.line + 2 ? "If the header is misread, set headerRow or set delimiter. " : "";
  return oddLine(line, cause, options, layout + remedy);
}

/** The rows below the header that hold data, each known to have a cell for every name. */
function* dataRows(grid: Grid, header: Header, options: ReadOptions): Generator<GridRows> {
  const skipped = new Set(options.skipLines);
  const { fewest, most } = header;
  const named = header.names.length;
  const lastName = header.cells.findLastIndex((cell) => cell !== "");
  for (const batch of grid()) {
    const rows = [];
    const lines = [];
    for (let row = 0; row < batch.rows.length; row++) {
      const cells = batch.rows[row];
      const line = batch.lines[row];
      if (line <= header.line || (skipped.size > 0 && skipped.has(line)) || isBlank(cells)) continue;
      const last = cells[lastName];
      if (typeof last === "string" && last.includes(header.cells[lastName])) {
        const repeats = header.cells.every((name, position) => tidy(String(cells[position] ?? "")) === name);
        if (repeats) throw oddLine(line, "repeats the header, as when two files are joined", options);
      }
      if (cells.length < fewest || cells.length > most || (cells.length > named && !isBlank(cells.slice(named)))) {
        throw raggedLine(cells, line, header, options);
      }
      rows.push(cells);
      lines.push(line);
    }
    if (rows.length > 0) yield { rows, lines, share: batch.share };
  }
}

/** A row of totals would be fitted as one more group, with a huge count. */
function checkLastRow(last: Line, head: readonly Line[], options: ReadOptions): void {
  const position = last.cells.findIndex((cell) => TOTAL.test(cell));
  const label = last.cells[position];
  if (position < 0 || head.some(({ line, cells }) => line < last.line && cells[position] === label)) return;
  const remedy = `If it is data, give it another label; if not, delete it`;
  throw oddLine(last.line, `looks like a row of totals: it is last, and is labelled ${quote(label)}`, options, remedy);
}

/** One column on its way in. It has no collector once it turns out to need the text of cells already gone by. */
interface Intake extends Selected {
  collector?: ValueCollector | SpellingCollector;
}

function take(
  intake: Intake,
  { rows, lines }: GridRows,
  missing: MissingCodes,
  decimal: DecimalMark | undefined,
): void {
  const { position } = intake;
  let { collector } = intake;
  let row = 0;
  if (collector instanceof ValueCollector) {
    while (row < rows.length && collector.add(rows[row][position] ?? "")) row++;
    if (row === rows.length) return;
    collector = collector.blank ? new SpellingCollector(intake.name, missing, collector.rows) : undefined;
    intake.collector = collector;
  }
  for (; collector && row < rows.length; row++) {
    const cell = rows[row][position] ?? "";
    // A sheet's numbers are written with the mark of those that were typed as text beside them.
    collector.add(typeof cell === "string" ? cell : String(cell).replace(".", decimal ?? ","), lines[row]);
  }
}

function isEmpty({ content }: RawColumn): boolean {
  return "column" in content && content.column.kind === "numeric" && content.column.values.every(Number.isNaN);
}

/** `decimalOf` says which decimal mark, if any, the first rows of data show. `lines` is the count, if known. */
export function readGrid(
  grid: Grid,
  options: ReadOptions,
  decimalOf: (body: readonly Line[]) => DecimalMark | undefined,
  report: (share: number) => void,
  lines = 0,
): Omit<RawTable, "format"> {
  const head = headOf(grid(), options);
  const header = findHeader(head, options);
  const body = head.filter(({ line }) => line > header.line);
  const decimal = statedDecimal(options) ?? decimalOf(body);
  const missing = new MissingCodes(options);
  const ownMark = ({ position }: Selected): DecimalMark | undefined =>
    provenMarks(body.map(({ cells }) => cells[position] ?? ""))[0];
  const intakes: Intake[] = selectColumns(header.names, options, header.line).map((column) => ({
    ...column,
    collector:
      (column.type ?? "number") === "number"
        ? new ValueCollector(decimal ?? ownMark(column), missing)
        : new SpellingCollector(column.name, missing),
  }));

  checkTableSize(lines - header.line, intakes.length);
  let rows = 0;
  const starts: (readonly number[])[] = [];
  let last: GridRows | undefined;
  for (const batch of dataRows(grid, header, options)) {
    rows += batch.rows.length;
    checkTableSize(rows, intakes.length);
    for (const intake of intakes) take(intake, batch, missing, decimal);
    starts.push(batch.lines);
    last = batch;
    report(batch.share);
  }
  if (!last) {
    const message = `The file has no rows of data below its header on line ${header.line}.`;
    throw new CountmixError("invalid-file", message, { line: header.line });
  }
  checkLastRow(tidyLine(last.rows.at(-1)!, last.lines.at(-1)!), body, options);

  const contents = intakes.map((intake) => {
    const collected = intake.collector?.finish();
    const refused = collected && "type" in collected && collected.type === "date" && intake.type === "number";
    const content = intake.problem ?? (refused ? undefined : collected);
    intake.collector = content ? undefined : new SpellingCollector(intake.name, missing);
    return content;
  });
  if (contents.includes(undefined)) {
    for (const batch of dataRows(grid, header, options))
      for (const intake of intakes) take(intake, batch, missing, decimal);
  }
  const columns = intakes
    .map(({ collector, ...selected }, index) => ({ ...selected, content: contents[index] ?? collector!.finish()! }))
    .filter((column) => !(column.unnamed && isEmpty(column)));
  return { rows, columns, decimal, headerRow: header.line, lines: join(Int32Array, starts) };
}
