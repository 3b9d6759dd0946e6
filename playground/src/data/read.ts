// Keeps the data in step with its source. The library reads in a worker, so that no file can freeze the page.
import { CountmixError, inspectTable, type ReadOptions, type ReadProgress, writeCsv } from "countmix";
import { epilepsy } from "countmix/datasets";
import { dataset, reading, type Source, source } from "../state.ts";
import { fixed, quoted } from "../ui/format.ts";
import { Job } from "../ui/job.ts";
import { withoutColumn } from "./corrections.ts";

const job = new Job();
/**
 * Mending a file may move its lines or change its encoding, and to apply these blindly would then spoil good data. So
 * they answer only if the file asks the same question again.
 */
let reserve: Pick<ReadOptions, "encoding" | "skipLines"> = {};

/** A file of the same name keeps its corrections. */
export function openFile(file?: File): void {
  const isSame = file !== undefined && file.name === source.value.file?.name;
  const { encoding, skipLines, ...options } = isSame ? source.value.options : ({} as ReadOptions);
  reserve = { encoding, skipLines };
  source.set({ file, options });
}

/** Options that get past an error without asking, and what was given up for that. */
function amended({ code, details }: CountmixError, options: ReadOptions): [ReadOptions, string?] | undefined {
  const { option, column, line = 0 } = details;
  const { sheet, encoding, skipLines = [] } = options;
  if (code === "unknown-column") return [withoutColumn(options, column!), `the column ${quoted(column)}`];
  if (option === "sheet" && sheet !== undefined)
    return [{ ...options, sheet: undefined }, `the sheet ${quoted(sheet)}`];
  if (option === "encoding" && !encoding && reserve.encoding) return [{ ...options, encoding: reserve.encoding }];
  if (option === "skipLines" && reserve.skipLines?.includes(line) && !skipLines.includes(line))
    return [{ ...options, skipLines: [...skipLines, line] }];
  return undefined;
}

function showProgress({ completed, total }: ReadProgress): void {
  reading.set({ kind: "busy", message: `Reading… ${fixed((100 * completed) / (total || 1))}%` });
}

function read({ file, options, lost = [] }: Source): void {
  dataset.set(undefined);
  reading.set({ kind: "busy", message: "Reading…" });
  job.start(
    // The example is too small to be worth a worker's start.
    (signal) =>
      inspectTable(file ?? writeCsv(epilepsy), {
        ...options,
        signal,
        onProgress: showProgress,
        ...(!file && { workers: 0 }),
      }),
    (report) => {
      const unskipped = reserve.skipLines?.filter((line) => !options.skipLines?.includes(line)) ?? [];
      reserve = {};
      dataset.set({ file, options, report, lost: [...lost, ...unskipped.map((line) => `line ${line}`)] });
      reading.set({ kind: "done" });
    },
    (error) => {
      const [others, loss] = (error instanceof CountmixError && amended(error, options)) || [];
      if (!others || JSON.stringify(others) === JSON.stringify(options)) return reading.set({ kind: "failed", error });
      source.set({ file, options: others, lost: loss ? [...lost, loss] : lost });
    },
  );
}

export function keepRead(): void {
  source.watch(read);
}
