// The files that a command reads and writes. "-" is standard input or output.
import { closeSync, constants, createWriteStream, fstatSync, openSync, readFileSync, rmSync, statSync } from "node:fs";
import type { Stats } from "node:fs";
import { access, realpath, rename, writeFile } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { pipeline } from "node:stream/promises";
import { CountmixError } from "../core/errors.ts";
import { printable } from "../core/text.ts";
import { piecesOf, print, writeOpen } from "./terminal.ts";
import type { Printable } from "./terminal.ts";

const CAUSES = new Map([
  ["ENOENT", "there is no such file or folder"],
  ["ENOTDIR", "part of the path is not a folder"],
  ["EISDIR", "it is a folder"],
  ["EACCES", "permission is denied"],
  ["EPERM", "permission is denied"],
  ["EROFS", "the disk is read-only"],
  ["ENOSPC", "the disk is full"],
  ["EDQUOT", "the disk quota is used up"],
  ["EFBIG", "it would pass the largest size that a file may have"],
  ["ERR_FS_FILE_TOO_LARGE", "it is larger than 2 GB"],
]);

/** What Ctrl-C, a job scheduler and a closed terminal send. */
const ENDING_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/** Files are told apart by device and inode, so that links and other spellings of a path change nothing. */
const isSame = (a: Stats, b: Stats): boolean => a.dev === b.dev && a.ino === b.ino;

const inputs: Stats[] = [];
const outputs = new Set<string>();

function cannot(verb: "read" | "write", path: string, cause: unknown): CountmixError {
  const { code = "", message = String(cause) } = cause as NodeJS.ErrnoException;
  return new CountmixError("invalid-file", `Cannot ${verb} "${printable(path)}": ${CAUSES.get(code) ?? message}.`);
}

async function standardInput(): Promise<Uint8Array> {
  if (process.stdin.isTTY) throw cannot("read", "-", "it stands for standard input, and nothing is piped in");
  inputs.push(fstatSync(0));
  const chunks = [];
  for await (const chunk of process.stdin) chunks.push(chunk);
  return Buffer.concat(chunks);
}

/** The file's bytes. From then on, no output may replace it. */
export async function readInput(path: string): Promise<Uint8Array> {
  if (path === "-") return standardInput();
  try {
    const descriptor = openSync(path, "r");
    inputs.push(fstatSync(descriptor));
    const bytes = readFileSync(descriptor);
    closeSync(descriptor);
    return bytes;
  } catch (error) {
    throw cannot("read", path, error);
  }
}

/** The file that is there now, if it may be replaced. */
function replaceable(path: string): Stats | undefined {
  const present = statSync(path, { throwIfNoEntry: false });
  if (present?.isDirectory()) throw new Error(CAUSES.get("EISDIR"));
  if (present?.isFile() && inputs.some((input) => isSame(input, present))) {
    throw new Error("it is an input of this command. Choose another name");
  }
  return present;
}

/** Refuses outputs that could not be written. Call it after reading the inputs and before the long work. */
export async function checkOutputs(...paths: (string | undefined)[]): Promise<void> {
  for (const path of paths) {
    if (path === undefined || path === "-") continue;
    try {
      if (path === "") throw new Error("the name is empty");
      if (outputs.has(resolve(path))) throw new Error("two outputs have this name");
      outputs.add(resolve(path));
      await access(replaceable(path) ? path : dirname(path), constants.W_OK);
    } catch (error) {
      throw cannot("write", path, error);
    }
  }
}

async function replaceFile(path: string, content: Printable, mode: number | undefined): Promise<void> {
  const draft = join(dirname(path), `.countmix-${crypto.randomUUID()}.tmp`);
  const discard = (): void => {
    rmSync(draft, { force: true });
    for (const signal of ENDING_SIGNALS) process.off(signal, interrupt);
  };
  const interrupt = (signal: NodeJS.Signals): void => {
    discard();
    process.kill(process.pid, signal);
  };
  for (const signal of ENDING_SIGNALS) process.on(signal, interrupt);
  try {
    // Made on this thread, so that it cannot appear after `interrupt` has removed it.
    const descriptor = openSync(draft, "wx", mode);
    await pipeline(piecesOf(content), createWriteStream(draft, { fd: descriptor }));
    await rename(draft, path);
  } finally {
    discard();
  }
}

/** The descriptor by which the shell has already opened this file for us, as it has /dev/stdout. */
function descriptorOf(path: string, present: Stats): number | undefined {
  const named = /^\/(?:dev|proc\/self)\/fd\/(\d+)$/.exec(path);
  return named ? Number(named[1]) : [1, 2].find((descriptor) => isSame(fstatSync(descriptor), present));
}

/** Writes all of the content or none, so that a failure leaves an earlier file as it was. */
export async function writeOutput(path: string, content: Printable): Promise<void> {
  if (path === "-") return print(content);
  try {
    const present = replaceable(path);
    const descriptor = present && descriptorOf(path, present);
    if (descriptor === 1) await print(content);
    else if (present && !present.isFile()) await writeFile(path, content);
    else if (descriptor !== undefined) await writeOpen(descriptor, content);
    else await replaceFile(present ? await realpath(path) : path, content, present?.mode);
  } catch (error) {
    throw cannot("write", path, error);
  }
}
