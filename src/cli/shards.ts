// Parts of one job, run anywhere, as files that say what they are parts of.
import { createHash } from "node:crypto";
import { createRequire } from "node:module";
import { CountmixError } from "../core/errors.ts";
import { checkLimit } from "../core/limits.ts";
import { grouped, printable, quote } from "../core/text.ts";
import type { Fitted } from "../fit/many/job.ts";
import { jsonReplacer, SPECIAL_NUMBERS } from "../model/json.ts";
import type { Replicates } from "../simulate/options.ts";
import type { Tally } from "../simulate/refits.ts";
import { binary } from "../wasm/binary.ts";
import type { Range } from "../workers/schedule.ts";
import { readInput, writeOutput } from "./files.ts";
import type { ShardNumber } from "./replicates.ts";

const FORMAT = "countmix shard";
/** In base64, more would pass the length of the longest string. */
const MAX_NUMBERS = 25_000_000;
const MOST_NAMED = 20;

/** One range of the replicates of one result. A power curve has a part for each point. */
export interface ShardPart {
  readonly head: Replicates;
  readonly tally?: Tally;
  readonly rows: Float64Array;
}

export interface Shard extends ShardNumber {
  readonly kind: string;
  /** A hash of the engine, the model, the rows and the options: the same in every shard of a job. */
  readonly job: string;
  readonly parts: readonly ShardPart[];
  /** What fit-many has in place of parts. */
  readonly fits?: readonly Fitted[];
}

interface ShardFile extends Shard {
  readonly path: string;
  readonly version: string;
}

const bytesOf = ({ buffer, byteOffset, byteLength }: ArrayBufferView): Buffer =>
  Buffer.from(buffer, byteOffset, byteLength);
const digest = (content: string | Uint8Array): string => createHash("sha256").update(content).digest("hex");

export function jobHash(plans: unknown): string {
  return digest(
    JSON.stringify([binary(), plans], (key, value) =>
      ArrayBuffer.isView(value) ? digest(bytesOf(value)) : jsonReplacer(key, value),
    ),
  );
}

/** The shard's replicates, each of which leaves `width` numbers in its file. */
export function shardRange({ index, count }: ShardNumber, replicates: number, width: number): Range {
  const [first, end] = [index - 1, index].map((k) => Math.floor((k * replicates) / count));
  checkLimit(Math.ceil(replicates / count) * width, MAX_NUMBERS, "numbers in one shard", "Use more shards.");
  return { first, count: end - first };
}

/** Numbers that JSON lacks are wrapped, so that they cannot be taken for a column called "NaN". */
function encode(key: string, value: unknown): unknown {
  if (value instanceof Float64Array) return { float64: bytesOf(value).toString("base64") };
  return typeof value === "number" && !Number.isFinite(value) ? { number: jsonReplacer(key, value) } : value;
}

function decode(_key: string, value: { float64?: unknown; number?: unknown } | null): unknown {
  if (SPECIAL_NUMBERS.includes(value?.number)) return Number(value!.number);
  if (typeof value?.float64 !== "string") return value;
  return new Float64Array(new Uint8Array(Buffer.from(value.float64, "base64")).buffer);
}

export async function writeShard(path: string, shard: Shard): Promise<void> {
  const { version } = createRequire(import.meta.url)("countmix/package.json");
  const content = { format: FORMAT, version, ...shard };
  const checksum = digest(JSON.stringify(content, encode));
  await writeOutput(path, `${JSON.stringify({ ...content, checksum }, encode)}\n`);
}

const named = (path: string): string => `"${printable(path)}"`;

/** The shard, or what is wrong with the file. */
async function readShard(path: string): Promise<ShardFile | string> {
  const bytes = await readInput(path);
  try {
    const { checksum, ...content } = JSON.parse(new TextDecoder().decode(bytes), decode);
    if (content.format !== FORMAT) return `${named(path)} is not a shard.`;
    if (checksum !== digest(JSON.stringify(content, encode))) return `${named(path)} has changed since it was written.`;
    return { ...content, path };
  } catch {
    return `${named(path)} is not a shard, or is cut short.`;
  }
}

/** What tells jobs apart, from the easiest to explain. */
function traits({ kind, version, count, job, parts }: ShardFile): Map<string, unknown> {
  const settings = Object.entries(parts[0]?.head ?? {}).filter(([, value]) => typeof value !== "object");
  return new Map([
    ["command", kind],
    ["countmix version", version],
    ["number of shards", count],
    ...settings,
    ["", job],
  ]);
}

function mismatch(shard: ShardFile, usual: ShardFile): string | undefined {
  const own = traits(shard);
  const [trait, value] = [...traits(usual)].find(([name, each]) => !Object.is(own.get(name), each)) ?? [];
  if (trait === undefined) return;
  const cause = trait
    ? `its ${trait} is ${quote(own.get(trait))}, not ${quote(value)}`
    : "its model, data, options or build of countmix differ";
  return `${named(shard.path)} (shard ${shard.index}) does not match ${named(usual.path)}: ${cause}.`;
}

/** Such as 1-3,7, which is what sbatch --array takes. */
function runsOf(indices: readonly number[]): string {
  const starts = indices.filter((index, k) => indices[k - 1] !== index - 1);
  const ends = indices.filter((index, k) => indices[k + 1] !== index + 1);
  return starts.map((start, k) => (start === ends[k] ? start : `${start}-${ends[k]}`)).join();
}

/** All the shards of one job, in order. Anything else is refused, naming every file and shard at fault. */
export async function readShards(paths: readonly string[]): Promise<Shard[]> {
  const problems: string[] = [];
  const files: ShardFile[] = [];
  const votes = new Map<string, number>();
  const jobOf = ({ job, count }: Shard): string => `${job} ${count}`;
  for (const path of paths) {
    const file = await readShard(path);
    if (typeof file === "string") problems.push(file);
    else files.push(file);
  }
  for (const file of files) votes.set(jobOf(file), (votes.get(jobOf(file)) ?? 0) + 1);
  const [usual] = files.toSorted((a, b) => votes.get(jobOf(b))! - votes.get(jobOf(a))!);
  const found = Array<ShardFile | undefined>(usual?.count ?? 0).fill(undefined);
  for (const file of files) {
    const earlier = found[file.index - 1];
    const problem =
      mismatch(file, usual) ??
      (earlier && `Shard ${file.index} is repeated: ${named(earlier.path)} and ${named(file.path)}.`);
    if (problem) problems.push(problem);
    else found[file.index - 1] = file;
  }
  if (problems.length > MOST_NAMED)
    problems.splice(MOST_NAMED, Infinity, `And ${grouped(problems.length - MOST_NAMED)} more files.`);
  const missing = found.flatMap((file, k) => (file ? [] : k + 1));
  if (missing.length > 0)
    problems.push(`Missing shard${missing.length > 1 ? "s" : ""} of ${usual.count}: ${runsOf(missing)}.`);
  if (problems.length > 0) throw new CountmixError("invalid-file", ["Cannot merge.", ...problems].join("\n"));
  return found as Shard[];
}
