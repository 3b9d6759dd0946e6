// The benchmark's output: Markdown on standard output, progress on standard error.
import { cpus, totalmem, type } from "node:os";

const figures = (value) => value.toLocaleString("en-US", { maximumSignificantDigits: 3 });

export const count = (value) => Math.round(value).toLocaleString("en-US");

export const duration = (seconds) => (seconds < 1 ? `${figures(1000 * seconds)} ms` : `${figures(seconds)} s`);

export const multiple = (ratio) => `${figures(ratio)}x`;

export const verdict = (met) => (met ? "met" : "**missed**");

/** The cell for what `runPeer` gave, or for a peer that was not run. */
export function timeCell(run) {
  if (!run) return "";
  if (run.error) return "failed";
  return run.cutOff ? `over ${duration(run.seconds)}` : duration(run.seconds);
}

/** The cells for ratio, target and verdict. Against a peer that was cut off, the ratio is a lower bound. */
export function ratioCells(ours, peer, target) {
  const sought = target ? `${target}x` : "";
  if (!peer || peer.error) return ["", sought, ""];
  const ratio = peer.seconds / ours.seconds;
  const outcome = peer.cutOff && ratio < target ? "undecided" : verdict(ratio >= target);
  return [`${peer.cutOff ? "over " : ""}${multiple(ratio)}`, sought, target ? outcome : ""];
}

/** Prints a table, unless it has no rows. */
export function printTable(title, header, rows) {
  if (rows.length === 0) return;
  const widths = header.map((name, i) => Math.max(3, name.length, ...rows.map((row) => String(row[i]).length)));
  const line = (cells) => `| ${cells.map((cell, i) => String(cell).padEnd(widths[i])).join(" | ")} |`;
  const rule = widths.map((width) => "-".repeat(width));
  console.log(`### ${title}\n\n${[header, rule, ...rows].map(line).join("\n")}\n`);
}

/** Prints the hardware, and the versions of Node and of any peers. */
export function printSetting(versions = [], threads = "one thread") {
  const hardware = `${cpus()[0].model.trim()}, ${cpus().length} cores, ${count(totalmem() / 2 ** 30)} GB, ${type()}`;
  console.log(`${[`Node ${process.versions.node}`, ...versions].join(", ")}. ${hardware}; ${threads}.`);
}

export function progress(message) {
  console.error(message);
}

/** Marks a wrong answer: returns its cell, and makes the command exit with an error. */
export function wrong(text) {
  process.exitCode = 1;
  return `**${text}**`;
}
