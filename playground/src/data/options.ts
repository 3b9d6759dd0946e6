// The options of `readTable`, as a form. Each field shows the name by which error messages ask for it.
import type { ReadOptions, TableReport } from "countmix";
import { setReadOptions } from "../state.ts";
import { type Choice, field, fields, plainChoices, select, textInput } from "../ui/fields.ts";

export const DELIMITERS: Choice<string>[] = [
  [",", "Comma"],
  [";", "Semicolon"],
  ["\t", "Tab"],
  ["|", "Bar"],
  [" ", "Space"],
];
export const ENCODINGS: Choice<string>[] = [
  ["windows-1252", "Western (Windows-1252)"],
  ["utf-16le", "UTF-16"],
];
const MORE_ENCODINGS = plainChoices(["windows-1250", "windows-1251", "macintosh", "shift_jis", "gb18030", "euc-kr"]);
const DECIMALS: Choice<string>[] = [
  [".", "Point: 1,234.5"],
  [",", "Comma: 1.234,5"],
];

const splitList = (text: string): string[] => text.split(/\s*,\s*/).filter(Boolean);
const splitNumbers = (text: string): number[] => splitList(text).map(Number);

export function readingOptions(options: ReadOptions, report?: TableReport): HTMLElement {
  const chosen = (label: string, option: keyof ReadOptions, choices: Choice<string>[], usual: string): HTMLElement => {
    const change = (value: string): void => setReadOptions({ [option]: value || undefined });
    return field(label, select([["", usual], ...choices], String(options[option] ?? ""), change), option);
  };
  const typed = (label: string, option: keyof ReadOptions, example: string, parse: (text: string) => unknown) => {
    const change = (text: string): void => setReadOptions({ [option]: text ? parse(text) : undefined });
    return field(label, textInput([options[option] ?? []].flat().join(", "), example, change), option);
  };
  const keepCodes = (value: string): void => setReadOptions({ defaultMissing: value ? false : undefined });
  const codes: Choice<string>[] = [
    ["", "Are missing"],
    ["values", "Are values"],
  ];
  const addCode = (code: string): void => setReadOptions({ missing: [...new Set([...(options.missing ?? []), code])] });
  const isText = (report?.format ?? "text") === "text";
  return fields(
    field("Add a code for missing", textInput("", "One, such as -99", addCode), "missing"),
    isText && chosen("Separator", "delimiter", DELIMITERS, "Automatic"),
    isText && chosen("Encoding", "encoding", [...ENCODINGS, ...MORE_ENCODINGS], "UTF-8"),
    chosen("Decimal mark", "decimal", DECIMALS, "Automatic"),
    typed("Line of the header", "headerRow", "Automatic; 0 for none", Number),
    typed("Lines to skip", "skipLines", "Such as 2, 57", splitNumbers),
    field("NA and N/A", select(codes, options.defaultMissing === false ? "values" : "", keepCodes), "defaultMissing"),
    typed("Other column names", "names", "One for each column", splitList),
    typed("Read only these columns", "columns", "All", splitList),
  );
}
