// Why a model cannot be fitted, in the page's terms, with the changes that would settle it.
import { CountmixError, type ErrorDetails } from "countmix";
import { fileTrouble, meansMissing } from "../data/remedies.ts";
import { hasTrials, isNumeral, isTruncated, writeBackquoted } from "../library.ts";
import { columnCalled, type Dataset, type Specification } from "../state.ts";
import { counted, quoted } from "../ui/format.ts";
import { type Fix, messageOf, type Trouble } from "../ui/states.ts";
import { inPageWords, placeOf } from "../ui/words.ts";
import { assign, FAMILY_WITH_TRIALS } from "./assign.ts";
import { withVariant } from "./families.ts";
import { revise, setFitOptions } from "./revisions.ts";
import { addendsOf } from "./rewrite.ts";
import { lacksCoordinate, outlineOf, roleIn } from "./roles.ts";
import { neededTables } from "./tables.ts";

/** Each different cell of a column of text, with how often it occurs. */
function tally(cells: Iterable<unknown>): Map<string, number> {
  const counts = new Map<string, number>();
  for (const cell of cells) if (typeof cell === "string") counts.set(cell, (counts.get(cell) ?? 0) + 1);
  return counts;
}

function asOutcome({ formula, options }: Specification, column: string, labels: readonly string[]): Fix[] {
  const family = hasTrials(options.family ?? "poisson") ? options.family : FAMILY_WITH_TRIALS;
  return labels.map((label) => {
    const response = `I(${writeBackquoted(column)} == "${label.replace(/["\\]/g, "\\$&")}")`;
    const changed = `${response} ~ ${outlineOf(formula)!.right.text}`;
    return {
      words: `Model the chance of ${quoted(label)}`,
      apply: () => revise({ formula: changed, options: withVariant(options, { family }) }),
    };
  });
}

/** A column of text where numbers are needed: a few words among numbers, an outcome with two labels, or just labels. */
function textTrouble(spec: Specification, data: Dataset, { column = "", row }: ErrorDetails): Trouble | undefined {
  const counts = tally(data.report.data[columnCalled(column, data)!.name]);
  const words = [...counts.keys()].filter((cell) => !isNumeral(cell));
  if (words.length === 0) return undefined;
  const name = quoted(column);
  if (counts.size > 2 ? 2 * words.length <= counts.size : words.length === 1 && counts.size === 2) {
    const [word] = words;
    const where = `${counted(counts.get(word)!, "cell")}, first ${placeOf(row!, data)}`;
    const message = `${name} holds numbers, but also ${quoted(word)} (${where}). Mend the file, unless it marks a missing value.`;
    return { message, fixes: [meansMissing(word)] };
  }
  const isCount = roleIn(outlineOf(spec.formula)!, column) === "count";
  if (isCount && counts.size === 2) {
    const message = `${name} is an outcome with two labels, ${words.map(quoted).join(" and ")}. Which is the event?`;
    return { message, fixes: asOutcome(spec, column, words.toSorted().toReversed()) };
  }
  const use = isCount ? "be the count: choose a column of whole numbers" : "be used as a number";
  return {
    message: `${name} holds labels, such as ${quoted(words[0])}, so it cannot ${use}.`,
    fixes: [{ words: "Make it a predictor", apply: () => revise(assign(spec, column, "predictor")) }],
  };
}

function fixesFor({ code, details: { value, row } }: CountmixError, { formula, options }: Specification): Fix[] {
  const { family = "poisson", zeroInflation } = options;
  const { left } = outlineOf(formula) ?? {};
  const fixes = row !== undefined && Number(value) < 0 ? [meansMissing(String(value))] : [];
  if (code === "invalid-count" && value === 0 && isTruncated(family) && !zeroInflation)
    fixes.push({ words: "Add a zero part", apply: () => setFitOptions({ zeroInflation: "~ 1" }) });
  if (left?.kind === "call" && left.name === "cbind" && !hasTrials(family)) {
    const apply = (): void => revise({ formula, options: withVariant(options, { family: FAMILY_WITH_TRIALS }) });
    fixes.push({ words: `Use the ${FAMILY_WITH_TRIALS} family`, apply });
  }
  return fixes;
}

export function modelTrouble(error: unknown, spec: Specification, data: Dataset): Trouble {
  // The rest of a formula's message points at the token in plain text, which the underline has done.
  const message = inPageWords(messageOf(error).split("\n")[0], data);
  if (!(error instanceof CountmixError)) return { message, fixes: [] };
  const { column, row } = error.details;
  const report = column === undefined ? undefined : columnCalled(column, data);
  if (report?.problem) return fileTrouble(report.problem);
  const outline = outlineOf(spec.formula);
  if (outline && addendsOf(outline.right).some(({ node }) => lacksCoordinate(node)))
    return { message: "A place has two coordinates. Give the other column the same role.", fixes: [] };
  const absent = error.details.option === "structures" && neededTables(spec).find(({ table }) => !table);
  if (absent)
    return { message: `This model needs a file with the ${absent.kind} of ${quoted(absent.group)}.`, fixes: [] };
  const isText = report?.type === "text" && error.code === "invalid-data" && row !== undefined;
  return (isText && textTrouble(spec, data, error.details)) || { message, fixes: fixesFor(error, spec) };
}
