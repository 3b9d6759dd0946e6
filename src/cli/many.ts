// Running fit-many, whole or as a shard, and writing what it gives.
import { CountmixError } from "../core/errors.ts";
import { grouped, quote, quoteList } from "../core/text.ts";
import { usedColumns } from "../design/columns.ts";
import { readDistribution } from "../design/distribution.ts";
import type { Fitted } from "../fit/many/job.ts";
import { prepareMany, RESPONSE, withResponse } from "../fit/many/request.ts";
import { gatherFits } from "../fit/many/result.ts";
import type { ManyFits } from "../fit/many/result.ts";
import { fitEach } from "../workers/many-run.ts";
import { readData } from "./data.ts";
import { checkOutputs, writeOutput } from "./files.ts";
import { readFitOptions } from "./fit.ts";
import type { ModelFlags } from "./fit.ts";
import { readMatrix } from "./matrix.ts";
import { formatOf, progressBar } from "./replicates.ts";
import type { OutputFlags, ReplicateFlags } from "./replicates.ts";
import { rowsText, writeRows } from "./rows.ts";
import { jobHash, shardRange, writeShard } from "./shards.ts";
import type { Shard } from "./shards.ts";
import { warn } from "./terminal.ts";

interface ManyFlags extends ModelFlags, ReplicateFlags {
  responses?: string[];
  matrix?: string;
  features?: string;
}

/** How many responses the text shows for each term. */
const LEADERS = 10;
const DISCOVERY_RATE = 0.05;
/** A shard spends about as much on a response's fit as on this many numbers. */
const NUMBERS_PER_FIT = 200;

function expandRanges(words: readonly string[], columns: readonly string[]): string[] {
  const known = new Set(columns);
  return words.flatMap((word) => {
    const ends = known.has(word) ? [] : word.split(":").map((name) => columns.indexOf(name));
    return ends.length === 2 && !ends.includes(-1) ? columns.slice(Math.min(...ends), Math.max(...ends) + 1) : word;
  });
}

function manyText({ rows, fits }: ManyFits): string {
  const terms = [...new Set(rows.map(({ term }) => term))].filter(
    (term, _, all) => all.length === 1 || !term.endsWith("(Intercept)"),
  );
  const sections = terms.flatMap((term) => {
    const tests = rows.filter((row) => row.term === term && row.pValue >= 0).sort((a, b) => a.pValue - b.pValue);
    const found = tests.filter(({ adjustedPValue }) => adjustedPValue < DISCOVERY_RATE).length;
    const leaders = tests.slice(0, LEADERS).map((row) => ({ ...row, term: null, statistic: null }));
    const heading = `${quote(term)}: ${grouped(found)} of ${grouped(tests.length)} have an adjusted p-value below ${DISCOVERY_RATE}.`;
    return tests.length > 0 ? [heading, rowsText(leaders)] : heading;
  });
  const lead = `${grouped(fits.length)} responses. The smallest p-values follow, with coefficients, not ratios; --csv gives every row.`;
  return `${[lead, ...sections].join("\n\n")}\n`;
}

/** CSV and JSON have each fit's outcome beside its estimates. */
async function writeFits(all: readonly Fitted[], flags: OutputFlags): Promise<void> {
  const { rows, fits } = gatherFits(all);
  const byName = new Map(fits.map((fit) => [fit.response, fit]));
  if (formatOf(flags) === "text") await writeOutput(flags.output, manyText({ rows, fits }));
  else
    await writeRows(
      rows.map((row) => ({ ...row, ...byName.get(row.response) })),
      flags,
    );
  for (const kind of new Set(fits.flatMap(({ warnings }) => warnings.map(({ code }) => code)))) {
    if (kind === "singular" || kind === "boundary") continue;
    const met = fits.filter(({ warnings }) => warnings.some(({ code }) => code === kind));
    const { message } = met[0].warnings.find(({ code }) => code === kind)!;
    const others =
      met.length > 1
        ? ` The like holds for ${quoteList(
            met.slice(1).map(({ response }) => response),
            5,
          )}.`
        : "";
    warn(`For ${quote(met[0].response)}: ${message}${others}`);
  }
}

export async function runMany(path: string, formula: string, flags: ManyFlags): Promise<void> {
  const { matrix, features, shard, workers, zeroInflation, weights } = flags;
  if ((flags.responses === undefined) === (matrix === undefined) || (features !== undefined && matrix === undefined))
    throw new CountmixError("invalid-option", "Give either --responses, or --matrix with any --features.");
  const description = { formula: withResponse(formula), ...readDistribution(flags), zeroInflation, weights };
  const used = usedColumns(description).filter((name) => name !== RESPONSE);
  const data = await readData(path, flags, matrix === undefined ? undefined : used);
  const responses =
    matrix === undefined
      ? expandRanges(flags.responses!, Object.keys(data))
      : await readMatrix(matrix, features, Object.values(data)[0].length);
  const request = prepareMany(formula, data, { ...(await readFitOptions(formula, flags)), responses });
  await checkOutputs(flags.output);
  const options = { workers, onProgress: progressBar() };
  if (!shard) return writeFits(await fitEach(request, options), flags);
  const { first, count } = shardRange(shard, request.responses.length, NUMBERS_PER_FIT);
  const fits = await fitEach({ ...request, responses: request.responses.slice(first, first + count) }, options);
  const job = jobHash([request, [...request.shared.frame.columns]]);
  await writeShard(flags.output, { kind: "fit-many", ...shard, job, parts: [], fits });
}

/** The p-values are adjusted only here, over all the responses. */
export function mergeFits(shards: readonly Shard[], flags: OutputFlags): Promise<void> {
  return writeFits(
    shards.flatMap(({ fits }) => fits!),
    flags,
  );
}
