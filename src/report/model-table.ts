// Models side by side, as a paper shows them.
import type { Model, VarianceComponent } from "../core/model.ts";
import { checkChoice, checkKeys, invalidOption } from "../core/options.ts";
import { grouped } from "../core/text.ts";
import { INTERCEPT } from "../design/coding.ts";
import { namedModels } from "../inference/compare.ts";
import type { Ratio } from "../inference/contrasts.ts";
import { linearParts } from "../inference/parts.ts";
import type { FittedPart } from "../inference/parts.ts";
import type { Piece } from "../inference/ratio-sentences.ts";
import { choosePart, coefficientRatios, stepsOf } from "../inference/ratios.ts";
import { readLevel } from "../inference/wald.ts";
import { formatFixed } from "./format.ts";
import { smoothName } from "./summary-smooths.ts";
import { TABLE_FORMATS } from "./table-formats.ts";
import type { PaperRow } from "./table-formats.ts";

export interface ModelTableOptions {
  /** By default `"text"`. */
  format?: keyof typeof TABLE_FORMATS;
  /** Your words for variables, levels, grouping factors and coefficients: `{ age: "Age (years)" }`. */
  labels?: Readonly<Record<string, string>>;
  /** The change in some numeric variables, as in `rateRatios`. */
  per?: Readonly<Record<string, number>>;
  /** By default 0.95. */
  level?: number;
}

/** One model's share of a row. Those of one `block` stay together, and those of one `key` share a row. */
interface Entry extends PaperRow {
  readonly block: string;
  readonly key: string;
}

interface Wording {
  label(name: string): string | undefined;
  step(piece: Piece): number;
  readonly level: number;
  readonly twoPart: boolean;
}

const PART_NAMES: Readonly<Record<string, string>> = { count: "Count", zero: "Zero", dispersion: "Dispersion" };

function entry(block: string, label: string, value = "", p = "", kind?: PaperRow["kind"], key = label): Entry {
  return { block, key, label, kind, cells: [value, p] };
}

/** Two decimals, or as many as show two digits of `smallest`. */
function figure(value: number, smallest = value): string {
  const decimals = smallest > 0 ? Math.max(2, 1 - Math.floor(Math.log10(smallest))) : 2;
  const awkward = Number.isFinite(value) && value !== 0 && (decimals > 8 || value >= 1e6);
  return awkward ? value.toPrecision(3) : formatFixed(value, Math.min(decimals, 8));
}

function pValueCell(p: number): string {
  return p < 0.001 ? "<0.001" : p >= 0 ? formatFixed(p, 3) : "";
}

function ratioCell({ ratio, confLow, confHigh }: Ratio): string {
  if (Number.isNaN(ratio)) return "not estimable";
  const smallest = Math.min(ratio || confHigh, 3 * (confHigh - confLow) || Infinity);
  const shown = (value: number): string => figure(value, Math.min(smallest, 10 * value || Infinity));
  return Number.isNaN(confLow) && Number.isNaN(confHigh)
    ? shown(ratio)
    : `${shown(ratio)} (${shown(confLow)} to ${shown(confHigh)})`;
}

function coefficientCell({ ratio, confLow, confHigh }: Ratio): string {
  if (Number.isNaN(ratio)) return "not estimable";
  const [value, low, high] = [ratio, confLow, confHigh].map(Math.log);
  const shown = (each: number): string => figure(each, Math.min(1, high - low));
  return Number.isNaN(low) && Number.isNaN(high) ? shown(value) : `${shown(value)} (${shown(low)} to ${shown(high)})`;
}

export function pieceLabel(piece: Piece, { label, step }: Pick<Wording, "label" | "step">): string {
  const { variable, level, width, place } = piece;
  const name = label(variable.text) ?? variable.text;
  if (level !== undefined) return `${name}: ${label(variable.text + level) ?? label(level) ?? level}`;
  if (width > 1) return `${name}, column ${place + 1}`;
  return step(piece) === 1 ? name : `${name}, per ${Number(step(piece).toPrecision(4))}`;
}

function coefficientEntries(model: Model, part: FittedPart, wording: Wording): Entry[] {
  const { label, step, level, twoPart } = wording;
  const title = twoPart ? `${PART_NAMES[part.name]} part` : "Fixed effects";
  const entries = [
    entry("", title, `${part.ratio ?? "Coefficient"} (${Number((100 * level).toPrecision(10))}% CI)`, "p", "section"),
  ];
  for (const { ratio, column, baseline } of coefficientRatios(model, choosePart(model, part.name), level, step)) {
    const pieces = column?.pieces ?? [];
    const [value, p] = [(part.ratio ? ratioCell : coefficientCell)(ratio), baseline ? "" : pValueCell(ratio.pValue)];
    const suffix = baseline ? " (baseline)" : "";
    // In order of name, so that a:b and b:a are one row.
    const block = JSON.stringify(pieces.map(({ variable }) => variable.text).sort());
    if (pieces.length === 1 && pieces[0].levels) {
      const [{ variable, levels, skipped, level: own }] = pieces;
      const name = (each: string): string => label(variable.text + each) ?? label(each) ?? each;
      entries.push(entry(block, label(variable.text) ?? variable.text, "", "", undefined, ""));
      if (skipped > 0)
        entries.push(entry(block, name(levels[0]), `${part.ratio ? 1 : 0} (reference)`, "", "level", `=${levels[0]}`));
      entries.push(entry(block, name(own!), value + suffix, p, "level", `=${own}`));
    } else {
      const whole = pieces.length === 1 && pieces[0].width === 1 ? undefined : label(ratio.term);
      const name = whole ?? (pieces.map((piece) => pieceLabel(piece, wording)).join(" × ") || "Intercept");
      const key = JSON.stringify(pieces.map(({ variable, level: own, place }) => [variable.text, own ?? place]).sort());
      entries.push(entry(block, name + suffix, value, p, undefined, key + suffix));
    }
  }
  return entries;
}

function componentEntries(component: VarianceComponent, { label, twoPart }: Wording): Entry[] {
  const { part, structure, group, terms, sd, correlation, correlated } = component;
  const { rho, range } = component as { rho?: number; range?: number };
  const shaped = structure !== "us" && structure !== "diag";
  const name = `${label(group) ?? group}${shaped ? ` (${structure})` : ""}${twoPart && part !== "count" ? `, ${part} part` : ""}`;
  const effects = terms.map((term) => label(term) ?? (term === INTERCEPT ? "intercept" : term));
  const block = JSON.stringify([part, group, shaped && structure]);
  const entries = effects.map((effect, a) =>
    entry(
      block,
      terms[a] === INTERCEPT || (shaped && terms.length === 1) ? name : `${name}: ${effect}`,
      `${figure(sd[a] ** 2)} (${figure(sd[a])})`,
    ),
  );
  const correlate = (what: string, value: number): number =>
    entries.push(entry(block, `${name}: ${what}`, formatFixed(value, 2)));
  if (rho !== undefined) correlate("correlation", rho);
  else if (correlated) {
    effects.forEach((second, b) =>
      effects.slice(0, b).forEach((first, a) => correlate(`correlation of ${first} and ${second}`, correlation[a][b])),
    );
  }
  if (range !== undefined) entries.push(entry(block, `${name}: range`, figure(range)));
  return entries;
}

function summaryEntries(model: Model, { label }: Wording): Entry[] {
  const { family, dispersion, nObs, varianceComponents, logLik, aic, converged } = model;
  const entries = [entry("family", "Family", model.link ? `${family}, ${model.link} link` : family)];
  if (dispersion !== undefined) entries.push(entry("family", "Dispersion", figure(dispersion)));
  if (!converged) entries.push(entry("family", "Converged", "NO"));
  if (nObs === 0) return entries;
  return [
    ...entries,
    entry("size", "Observations", grouped(nObs)),
    ...varianceComponents.map(({ group, levels }) =>
      entry("size", `Groups: ${label(group) ?? group}`, grouped(levels)),
    ),
    entry("fit", "Log-likelihood", formatFixed(logLik, 1)),
    entry("fit", "AIC", formatFixed(aic, 1)),
  ];
}

/** The sections of one model, by name. */
function sectionsOf(model: Model, wording: Wording): Map<string, Entry[]> {
  const titled = (title: string, entries: Entry[], value = "", p = ""): Entry[] =>
    entries.length > 0 ? [entry("", title, value, p, "section"), ...entries] : [];
  const curves = model.smooths.map((smooth) => {
    const name = smoothName(smooth, wording.label(smooth.term));
    return entry(name, name, figure(smooth.edf), pValueCell(smooth.pValue));
  });
  const components = model.varianceComponents.flatMap((component) => componentEntries(component, wording));
  return new Map([
    ...linearParts(model).map((part) => [part.name, coefficientEntries(model, part, wording)] as const),
    ["smooths", titled("Smooth terms", curves, "Effective df", "p")],
    ["random", titled("Random effects", components, "Variance (SD)")],
    ["model", titled("Model", summaryEntries(model, wording))],
  ]);
}

/** One section of all the models: a row for each entry that any of them has. */
function mergedRows(models: readonly (readonly Entry[])[]): PaperRow[] {
  const blocks = new Map<string, Map<string, PaperRow & { cells: string[] }>>();
  models.forEach((entries, column) => {
    for (const { block, key, label, kind, cells } of entries) {
      const rows = blocks.get(block) ?? blocks.set(block, new Map()).get(block)!;
      if (!rows.has(key)) rows.set(key, { label, kind, cells: new Array(2 * models.length).fill("") });
      rows.get(key)!.cells.splice(2 * column, 2, ...cells);
    }
  });
  return [...blocks.values()].flatMap((rows) => [...rows.values()]);
}

function notesOn(named: readonly (readonly [string, Model])[]): string[] {
  const models = named.map(([, model]) => model);
  const parts = models.flatMap(linearParts);
  const notes = [...new Set(parts.map(({ ratio }) => ratio))].map((ratio) => {
    const quantities = new Set(parts.flatMap((part) => (part.ratio === ratio ? part.quantity : [])));
    return `${ratio ? `${ratio}s compare` : "Coefficients add to"} the ${[...quantities].join(", or the ")}.`;
  });
  if (parts.some(({ conditional }) => conditional)) notes.push("Ratios hold the random effects fixed.");
  if (parts.some(({ estimates }) => estimates.some(({ term }) => term.includes(":"))))
    notes.push(
      "An interaction is a ratio of ratios, and each term within it holds where the other is 0 or at its reference.",
    );
  if (models.some(({ spec }) => spec.variables.some(([, { kind }]) => kind === "poly" || kind === "ns")))
    notes.push("One column of a curve means nothing alone.");
  if (new Set(models.map(({ fingerprint }) => fingerprint).filter(Boolean)).size > 1)
    notes.push("The models were fitted to different data, so their log-likelihoods and AICs cannot be compared.");
  for (const [name, { warnings }] of named) {
    const codes = [...new Set(warnings.map(({ code }) => code))];
    if (codes.length > 0) notes.push(`The fit of ${name} has warnings: ${codes.join(", ")}.`);
  }
  return notes;
}

/** Ratios with their intervals, variances and sizes, in a column for each model. */
export function modelTable(models: Readonly<Record<string, Model>> | Model, options: ModelTableOptions = {}): string {
  checkKeys(options, ["format", "labels", "per", "level"]);
  const { format = "text", labels = {} } = options;
  checkChoice("format", format, Object.keys(TABLE_FORMATS));
  if (typeof labels !== "object" || labels === null || Object.values(labels).some((text) => typeof text !== "string"))
    throw invalidOption("labels", 'an object of texts, such as { age: "Age (years)" }', labels);
  const named = namedModels(Array.isArray(models?.coefficients) ? { "": models as Model } : models, "modelTable");
  const label = (name: string): string | undefined => (Object.hasOwn(labels, name) ? labels[name] : undefined);
  const twoPart = named.some(([, model]) => linearParts(model).length > 1);
  const codings = named.flatMap(([, model]) => linearParts(model).map(({ name }) => choosePart(model, name).coding));
  const wording = { label, step: stepsOf(options.per, codings), level: readLevel(options.level), twoPart };
  const sections = named.map(([, model]) => sectionsOf(model, wording));
  const rows = [...Object.keys(PART_NAMES), "smooths", "random", "model"].flatMap((section) =>
    mergedRows(sections.map((own) => own.get(section) ?? [])),
  );
  return TABLE_FORMATS[format]({ headings: named.map(([name]) => name), span: 2, rows, notes: notesOn(named) });
}
