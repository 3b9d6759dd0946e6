// The flags and the progress bar of the commands that run replicates.
import { InvalidArgumentError, Option } from "commander";
import type { Command } from "commander";
import { CountmixError } from "../core/errors.ts";
import { grouped } from "../core/text.ts";
import type { ReplicateProgress } from "../simulate/options.ts";
import { addReadingFlags, numberFlag, wholeFlag } from "./flags.ts";
import type { ReadingFlags } from "./flags.ts";
import { progress } from "./terminal.ts";

const MAX_SHARDS = 1_000_000;
const BAR_WIDTH = 20;

/** Part `index` of `count`, from 1. */
export interface ShardNumber {
  readonly index: number;
  readonly count: number;
}

export interface OutputFlags {
  json?: boolean;
  csv?: boolean;
  output: string;
}

export interface ReplicateFlags extends ReadingFlags, OutputFlags {
  replicates?: number;
  seed?: number;
  workers?: number;
  shard?: ShardNumber;
}

function shardFlag(text: string): ShardNumber {
  const [index, count] = (/^(\d+)\/(\d+)$/.exec(text)?.slice(1) ?? []).map(Number);
  if (index >= 1 && index <= count && count <= MAX_SHARDS) return { index, count };
  throw new InvalidArgumentError(`Give k/n, such as 3/10, with k from 1 to n and n up to ${grouped(MAX_SHARDS)}.`);
}

export const outputOption = (): Option =>
  new Option("--output <file>", "write the result there, whole or not at all").default("-", "standard output");
export const workersOption = (): Option =>
  new Option("--workers <n>", "the most threads to use (default: one per core)").argParser(wholeFlag);
export const shardOption = (): Option =>
  new Option("--shard <k/n>", "run part k of n, and write it for countmix merge").argParser(shardFlag);

function addOutputFlags(command: Command): Command {
  return command.option("--json", "print JSON").addOption(outputOption());
}

/** For a result that is written as rows. */
export function addRowsFlags(command: Command): Command {
  return addOutputFlags(command.addOption(new Option("--csv", "print CSV").conflicts("json")));
}

/** Of rows: as a flag says, or else as the name of the output ends. */
export function formatOf({ json, csv, output }: OutputFlags): string {
  return json ? "json" : csv ? "csv" : (/\.(csv|json)$/.exec(output.toLowerCase())?.[1] ?? "text");
}

function requireSeed(command: Command): void {
  const { shard, seed } = command.opts<ReplicateFlags>();
  if (shard && seed === undefined) {
    throw new CountmixError("invalid-option", "--shard needs --seed, and the same one for every shard.");
  }
}

/** Call it last, so that the command's own flags lead its help. */
export function addReplicateFlags(command: Command, usual = "1000", sharded = true): void {
  command
    .option("--replicates <n>", `how many to run (default: ${usual})`, wholeFlag)
    .option("--seed <n>", "repeats an earlier result (default: one is drawn and reported)", numberFlag)
    .addOption(workersOption());
  if (sharded) {
    command.addOption(shardOption()).hook("preAction", requireSeed);
  }
  addReadingFlags(addOutputFlags(command));
}

function timeLeft(seconds: number): string {
  if (seconds < 100) return `${Math.ceil(seconds)} s`;
  return seconds < 6000 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}

/** Starts the clock of a bar. The function that it returns draws the bar, followed by the running estimate. */
export function progressBar(): (state: ReplicateProgress, estimate?: string) => void {
  const start = performance.now();
  return ({ completed, total }, estimate = "") => {
    const bar = "#".repeat((BAR_WIDTH * completed) / total).padEnd(BAR_WIDTH, "-");
    const left = timeLeft(((performance.now() - start) * (total - completed)) / (1000 * completed));
    progress(`[${bar}] ${grouped(completed)}/${grouped(total)}, ${left} left${estimate && `; ${estimate}`}`);
  };
}
