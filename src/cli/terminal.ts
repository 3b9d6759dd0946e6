// Results go to standard output; everything else goes to standard error.
import { once } from "node:events";
import { fstatSync, writeFileSync } from "node:fs";
import { printable } from "../core/text.ts";

/** Text, whole or in pieces. */
export type Printable = string | Iterable<string> | AsyncIterable<string>;

const REDRAW_MS = 100;
const LOG_MS = 10_000;

let lastProgress = 0;
let progressShown = false;

function clearProgress(): void {
  if (progressShown) process.stderr.write("\r\x1b[K");
  progressShown = false;
}

export const piecesOf = (content: Printable): Iterable<string> | AsyncIterable<string> =>
  typeof content === "string" ? [content] : content;

/** Writes to an open file, and throws unless all of it fits. */
export async function writeOpen(descriptor: number, content: Printable): Promise<void> {
  for await (const piece of piecesOf(content)) writeFileSync(descriptor, piece);
}

/** Writes a result as it is, waiting for a slow reader between pieces. */
export async function print(content: Printable): Promise<void> {
  clearProgress();
  // To a file, process.stdout writes once, and silently drops what did not fit.
  const toFile = fstatSync(1).isFile();
  for await (const piece of piecesOf(content)) {
    if (toFile) await writeOpen(1, piece).catch(failToPrint);
    else if (!process.stdout.write(piece)) await once(process.stdout, "drain");
  }
}

/** A remark for the user. Only its line breaks may act on the terminal. */
export function note(message: string): void {
  clearProgress();
  process.stderr.write(`${message.split("\n").map(printable).join("\n")}\n`);
}

export function warn(message: string): void {
  note(`Warning: ${message}`);
}

/** Call it as often as you like: a terminal redraws one line, and a log gets a line every ten seconds. */
export function progress(status: string): void {
  const now = performance.now();
  const { isTTY, columns } = process.stderr;
  if (now - lastProgress < (isTTY ? REDRAW_MS : LOG_MS)) return;
  lastProgress = now;
  if (!isTTY) return note(status);
  process.stderr.write(`\r${printable(status).slice(0, (columns || 80) - 1)}\x1b[K`);
  progressShown = true;
}

/** A reader such as `head` may stop listening, which is no failure of ours. */
function failToPrint(error: NodeJS.ErrnoException): never {
  if (error.code === "EPIPE") process.exit();
  note(`Error: Cannot write the results: ${error.message}.`);
  process.exit(1);
}

export function watchPipes(): void {
  process.stdout.on("error", failToPrint);
  process.stderr.on("error", () => {});
}
