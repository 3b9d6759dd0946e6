// What a file leaves ambiguous, as a question with its answers.
import type { ErrorDetails, ReadOptions } from "countmix";
import { setReadOptions, source } from "../state.ts";
import { quoted } from "../ui/format.ts";
import type { Fix, Trouble } from "../ui/states.ts";
import { DATE_ORDERS, forColumn, SPELLINGS } from "./corrections.ts";
import { ENCODINGS } from "./options.ts";

const setting = (words: string, changes: ReadOptions): Fix => ({ words, apply: () => setReadOptions(changes) });

export function meansMissing(code: string): Fix {
  return setting(`${quoted(code)} means missing`, { missing: [...(source.value.options.missing ?? []), code] });
}

function answers({ option, column = "", line, value, choices = [] }: ErrorDetails, now: ReadOptions): Fix[] {
  switch (option) {
    case "decimal":
    case "thousands":
      return [
        setting("The file's decimal mark is a comma", { decimal: "," }),
        setting("The file's decimal mark is a point", { decimal: "." }),
      ];
    case "dateOrder":
    case "spellings": {
      const all = option === "dateOrder" ? DATE_ORDERS : SPELLINGS;
      return all.map(([answer, words]) => setting(words, forColumn(now, option, column, answer)));
    }
    case "types":
      return [meansMissing(String(value)), setting("The column holds labels", forColumn(now, "types", column, "text"))];
    case "sheet":
      return choices.map((sheet) => setting(`Read ${quoted(sheet)}`, { sheet }));
    case "headerRow":
      return [
        setting("There are no column names", { headerRow: 0 }),
        ...(line ? [setting(`The names are on line ${line}`, { headerRow: line })] : []),
      ];
    case "skipLines":
      return line ? [setting(`Skip line ${line}`, { skipLines: [...(now.skipLines ?? []), line] })] : [];
    case "encoding":
      return ENCODINGS.map(([encoding, words]) => setting(`Read as ${words}`, { encoding }));
    default:
      return [];
  }
}

/** A sentence that spells out an option and its value, as in `decimal: ","`. */
const SETTING = /\b[a-z][A-Za-z]+: ["[{\d]/;

export function fileTrouble({ message, details }: { message: string; details: ErrorDetails }): Trouble {
  const fixes = answers(details, source.value.options);
  const [cause, ...advice] = message.split(/(?<=\.) (?=[A-Z])/);
  const kept = advice.filter((sentence) => fixes.length === 0 || !SETTING.test(sentence));
  return { message: [cause, ...kept].join(" "), fixes };
}
