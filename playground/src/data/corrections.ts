// What the user has said about single columns and cells, listed so that each can be taken back.
import { type ColumnType, inspectTable, type ReadOptions, type TableReport } from "countmix";
import { type Dataset, reading, setReadOptions } from "../state.ts";
import { button, h } from "../ui/dom.ts";
import type { Choice } from "../ui/fields.ts";
import { counted, fixed, quoted } from "../ui/format.ts";
import { Job } from "../ui/job.ts";

export const TYPES: Choice<ColumnType>[] = [
  ["number", "Number"],
  ["text", "Category"],
  ["date", "Date"],
  ["boolean", "True or false"],
];
export const DATE_ORDERS: Choice<string>[] = [
  ["dmy", "Day, month, year"],
  ["mdy", "Month, day, year"],
  ["ymd", "Year, month, day"],
];
export const SPELLINGS: Choice<string>[] = [
  ["merge", "Merge the spellings"],
  ["keep", "Keep them apart"],
];
const BY_COLUMN = { types: TYPES, dateOrder: DATE_ORDERS, spellings: SPELLINGS };

type ColumnOption = keyof typeof BY_COLUMN;

const COLUMN_OPTIONS = Object.keys(BY_COLUMN) as ColumnOption[];

/** One option with another value for one column, or with none. */
export function forColumn(options: ReadOptions, option: ColumnOption, column: string, value?: string): ReadOptions {
  const others = Object.entries(options[option] ?? {}).filter(([name]) => name !== column);
  const entries = value === undefined ? others : [...others, [column, value]];
  return { [option]: entries.length > 0 ? Object.fromEntries(entries) : undefined };
}

export function withoutColumn(options: ReadOptions, column: string): ReadOptions {
  const columns = options.columns?.filter((name) => name !== column);
  const changes = COLUMN_OPTIONS.map((option) => forColumn(options, option, column));
  return Object.assign({ ...options, columns: columns?.length ? columns : undefined }, ...changes);
}

const job = new Job();
reading.watch(({ kind }) => kind === "busy" && job.cancel());

function withoutCode({ missing = [] }: ReadOptions, code: string): ReadOptions {
  return { missing: missing.length > 1 ? missing.filter((other) => other !== code) : undefined };
}

function describeMatches({ columns }: TableReport, without: TableReport): string {
  const before = new Map(without.columns.map(({ name, missing }) => [name, missing]));
  const gains = columns.map(({ name, missing }) => ({ name, cells: missing - (before.get(name) ?? 0) }));
  const matched = gains.filter(({ cells }) => cells > 0);
  if (matched.length === 0) return "it matches no cell";
  const total = matched.reduce((sum, { cells }) => sum + cells, 0);
  return `${counted(total, "cell")} (${matched.map(({ name, cells }) => `${fixed(cells)} in ${name}`).join(", ")})`;
}

/** The cells that a code matches are those that are not missing when the file is read without it. */
function countMatches({ file, options, report }: Dataset, outcomes: ReadonlyMap<string, HTMLElement>): void {
  job.start(
    async (signal) => {
      for (const [code, outcome] of outcomes) {
        const without = await inspectTable(file!, { ...options, ...withoutCode(options, code), signal });
        outcome.textContent = describeMatches(report, without);
      }
    },
    () => {},
    () => outcomes.forEach((outcome) => (outcome.textContent = "its cells could not be counted")),
  );
}

export function correctionList(data: Dataset): HTMLElement | undefined {
  const { options } = data;
  const item = (words: string, undone: ReadOptions, outcome?: HTMLElement): HTMLElement => {
    const remove = button("Remove", () => setReadOptions(undone), "link");
    return h("li", {}, words, outcome && ": ", outcome, " ", Object.assign(remove, { ariaLabel: `Remove: ${words}` }));
  };
  const outcomes = new Map(options.missing?.map((code) => [code, h("span", { role: "status" }, "counting…")]));
  countMatches(data, outcomes);
  const items = [
    ...[...outcomes].map(([code, count]) => item(`${quoted(code)} is missing`, withoutCode(options, code), count)),
    ...COLUMN_OPTIONS.flatMap((option) =>
      Object.entries(options[option] ?? {}).map(([column, value]) => {
        const words = new Map<string, string>(BY_COLUMN[option]).get(value)!.toLowerCase();
        return item(`${column}: ${words}`, forColumn(options, option, column));
      }),
    ),
  ];
  return items.length > 0 ? h("ul", { ariaLabel: "Corrections" }, ...items) : undefined;
}
