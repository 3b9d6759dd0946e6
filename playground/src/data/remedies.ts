// One-click answers to what a file leaves ambiguous.
import type { ErrorDetails, ReadOptions } from "countmix";
import { setReadOptions, source } from "../state.ts";
import { actions, button } from "../ui/dom.ts";
import { DATE_ORDERS, ENCODINGS } from "./options.ts";

function settings({ option, line, value }: ErrorDetails, now: ReadOptions): [string, ReadOptions][] {
  switch (option) {
    case "decimal":
    case "thousands":
      return [
        ["The decimal mark is a comma", { decimal: "," }],
        ["The decimal mark is a point", { decimal: "." }],
      ];
    case "dateOrder":
      return DATE_ORDERS.map(([dateOrder, words]) => [words, { dateOrder }]);
    case "spellings":
      return [
        ["Merge the spellings", { spellings: "merge" }],
        ["Keep them apart", { spellings: "keep" }],
      ];
    case "missing":
      return [["That value means missing", { missing: [...(now.missing ?? []), String(value)] }]];
    case "skipLines":
      return line ? [[`Skip line ${line}`, { skipLines: [...(now.skipLines ?? []), line] }]] : [];
    case "encoding":
      return ENCODINGS.map(([encoding, words]) => [`Read as ${words}`, { encoding }]);
    default:
      return [];
  }
}

export function remedies(details: ErrorDetails): HTMLElement {
  const offers = settings(details, source.value.options);
  return actions(...offers.map(([words, changes]) => button(words, () => setReadOptions(changes))));
}
