// Any result, through `toRows`, as text, CSV or JSON.
import type { TableRow } from "../core/frame.ts";
import { toRows } from "../report/to-rows.ts";
import { csvPieces } from "../report/write.ts";
import { jsonReplacer } from "../model/json.ts";
import { formatDf, formatNumber, formatPValue } from "../report/format.ts";
import { labelledLines, paragraph, textTable } from "../report/table.ts";
import { writeOutput } from "./files.ts";
import { formatOf } from "./replicates.ts";
import type { OutputFlags } from "./replicates.ts";

/** Beside a ratio these are on the log scale, where a reader would not expect them. */
const LOG_SCALE = ["estimate", "stdError", "statistic", "percentChange"];

function formatCells(name: string, cells: readonly unknown[]): string[] {
  const whole = cells.every((cell) => typeof cell !== "number" || Number.isSafeInteger(cell));
  let format: (value: number) => string = whole ? String : formatNumber;
  if (/pValue$|^exceedance$|^weight$/i.test(name)) format = formatPValue;
  else if (/df$/i.test(name)) format = (df) => formatDf(df).replace(whole ? ".0" : "", "");
  return cells.map((cell) => (typeof cell === "number" ? format(cell) : String(cell ?? "")));
}

/** Where there are several rows, what they have in common is said once, below the table. */
export function rowsText(rows: readonly TableRow[]): string {
  if (rows.length === 0) return "There is nothing to show for this model.";
  const hidden = ["sentence", "difference" in rows[0] && "estimate", ...("ratio" in rows[0] ? LOG_SCALE : [])];
  const columns = Object.keys(rows[0])
    .filter((name) => !hidden.includes(name))
    .map((heading) => {
      const values = rows.map((row) => row[heading]);
      const align = values.some((value) => typeof value === "number") ? ("right" as const) : ("left" as const);
      const isResult = /^(pValue|adjustedPValue|df|confLow|confHigh|stdError|term|contrast)$/.test(heading);
      const isShared = values.every((value) => Object.is(value, values[0])) && (rows.length === 1 || !isResult);
      return { heading, cells: formatCells(heading, values), align, isShared };
    })
    .filter(({ cells }) => cells.some(Boolean));
  const own = columns.filter(({ isShared }) => !isShared);
  const shared = columns.filter(({ isShared }) => isShared).map(({ heading, cells }) => [heading, cells[0]] as const);
  const sentences = rows.flatMap(({ sentence }) => (sentence ? paragraph(sentence) : []));
  return [own.length > 0 && textTable(own), labelledLines(shared), sentences.join("\n")].filter(Boolean).join("\n\n");
}

export function writeRows(result: object, flags: OutputFlags): Promise<void> {
  const rows = toRows(result);
  const format = formatOf(flags);
  if (format === "csv") return writeOutput(flags.output, csvPieces(rows));
  return writeOutput(flags.output, `${format === "json" ? JSON.stringify(rows, jsonReplacer, 2) : rowsText(rows)}\n`);
}
