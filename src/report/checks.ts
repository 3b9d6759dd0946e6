// A diagnosis as text.
import { grouped } from "../core/text.ts";
import type { Diagnosis, Influence } from "../diagnostics/types.ts";
import { formatFixed, formatPValue } from "./format.ts";
import { describeRun, rowTable } from "./replicates.ts";
import { paragraph } from "./table.ts";

const LEVELS_SHOWN = 3;

function influenceText({ group, count, terms, levels }: Influence): string {
  const rows = levels.slice(0, LEVELS_SHOWN).map(({ level, distance, changes }) => {
    const sizes = changes.map((change) => (Number.isNaN(change) ? Infinity : Math.abs(change)));
    const most = sizes.indexOf(Math.max(...sizes));
    return { level, distance, term: terms[most], change: changes[most] };
  });
  return rowTable(rows, {
    [`Most influential ${group} of ${grouped(count)}`]: ({ level }) => level,
    "Cook's distance": ({ distance }) => formatFixed(distance, 3),
    "Moves most": ({ term }) => term,
    "By (std. errors)": ({ change }) => formatFixed(change, 2),
  });
}

/** The table of checks, what the unusual ones may mean, and the most influential levels. */
export function diagnosisText(diagnosis: Diagnosis): string {
  const { checks, skipped, influence } = diagnosis;
  const figure = (value: number, name: string): string => formatFixed(value, name === "zeros" ? 1 : 3);
  const flagged = checks.filter((check) => check.flagged).length;
  const parts = [
    `Checks against counts simulated from the fit and refitted.\n${describeRun(diagnosis)}`,
    rowTable(checks, {
      Check: ({ label }) => label,
      Observed: ({ observed, name }) => figure(observed, name),
      Expected: ({ expected, name }) => figure(expected, name),
      "95% range": ({ low, high, name }) => `${figure(low, name)} to ${figure(high, name)}`,
      p: ({ pValue }) => formatPValue(pValue),
      Adjusted: ({ adjustedPValue }) => formatPValue(adjustedPValue),
      "": (check) => (check.flagged ? "*" : ""),
    }),
    flagged > 0
      ? `* Flagged, allowing for there being ${checks.length} checks.`
      : "No check is flagged. That does not show that the model is right: small data can hide a misfit.",
    ...checks.flatMap(({ pValue, label, message }) => (pValue > 0.05 ? [] : paragraph(`${label}: ${message}`, "- "))),
    skipped.map(({ label, reason }) => paragraph(`${label}: not checked. ${reason}`)).join("\n"),
    ...influence.flatMap((each) => (each.levels.length > 0 && each.terms.length > 0 ? influenceText(each) : [])),
  ];
  return parts.filter(Boolean).join("\n\n");
}
