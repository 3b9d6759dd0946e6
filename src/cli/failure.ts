// The library's messages name its options. On the command line they must name flags.
import type { Command, Option } from "commander";
import { CountmixError } from "../core/errors.ts";

const QUOTED = String.raw`"(?:[^"\\]|\\.)*"`;
const SCALAR = new RegExp(String.raw`${QUOTED}|-?\d+(?:\.\d+)?|\w+`, "g");
// A quotation, to be left alone, or a word with the value that may follow it: decimal: "," or types: { "id": "text" }.
const MENTION = new RegExp(
  String.raw`${QUOTED}|(?<![\w-])([Ss]et |[Tt]he option )?([a-z][A-Za-z]*)\b` +
    String.raw`(?:: (${QUOTED}|-?\d+(?:\.\d+)?|true|false|\[(?:${QUOTED}|[^\]"])*\]|\{(?:${QUOTED}|[^}"])*\}))?`,
  "g",
);

function shellWord(text: string): string {
  return /^[\p{L}\p{N}_.,=/+-]+$/u.test(text) ? text : `'${text.replaceAll("'", "'\\''")}'`;
}

function unquoted(scalar: string): string {
  return scalar[0] === '"' ? scalar.slice(1, -1).replace(/\\(["\\])/g, "$1") : scalar;
}

function flagWith(option: Option, value: string): string {
  if (option.isBoolean() || option.negate) return option.long!;
  let words = (value.match(SCALAR) ?? []).map(unquoted);
  if (value[0] === "{") words = words.flatMap((word, index) => (index % 2 ? [`${words[index - 1]}=${word}`] : []));
  else if (option.flags.includes(",...>")) words = [words.join(",")];
  return words.map((word) => `${option.long} ${shellWord(word)}`).join(" ");
}

/** The message, with the options that it mentions as this command's flags. `blamed` is the option at fault. */
function withFlags(message: string, command: Command, blamed?: string): string {
  return message.replace(MENTION, (whole, lead = "", name?: string, value?: string, offset?: number) => {
    const option = command.options.find((each) => each.attributeName() === name);
    if (!option || !name) return whole;
    if (value !== undefined) return lead + flagWith(option, value);
    // Many options are also ordinary words, such as "missing" and "names".
    const meant = name !== name.toLowerCase() || lead !== "" || (name === blamed && offset === 0);
    return meant ? lead + option.long : whole;
  });
}

export function failureMessage(error: unknown, command: Command): string {
  if (error instanceof CountmixError) {
    // Lines after the first repeat a formula, with a pointer under it.
    const [first, ...rest] = error.message.split("\n");
    const rows = error.details.row === undefined ? "" : " (Row 1 is the first row of data below the header.)";
    return [withFlags(first, command, error.details.option) + rows, ...rest].join("\n");
  }
  return `countmix failed unexpectedly (${String(error)}). Please report this, with the command that you ran.`;
}

/** commander's complaint about the arguments, in our style. */
export function usageMessage(text: string): string {
  const message = text.trimEnd().replace(/^error:/, "Error:");
  return message.includes("too many arguments") ? `${message} Put a formula inside quotation marks.` : message;
}
