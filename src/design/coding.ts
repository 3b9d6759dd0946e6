// Which columns each term has, and their names: R's treatment contrasts. No rows are needed for this.
import type { DesignSpec, VariableState } from "../core/design.ts";
import { CountmixError } from "../core/errors.ts";
import { MAX_COEFFICIENTS, MAX_COVARIANCES, MAX_EFFECTS, MAX_SMOOTH_COEFFICIENTS, checkLimit } from "../core/limits.ts";
import { triangleIndex } from "../core/arrays.ts";
import type { PartName, Parts } from "../core/parts.ts";
import { quote } from "../core/text.ts";
import type { SmoothBasis, Variable } from "../formula/expression.ts";
import type { Predictor, Term } from "../formula/terms.ts";
import { formulasOf } from "./formulas.ts";
import type { Formulas } from "./formulas.ts";
import { smoothWidth } from "./smooth.ts";
import type { SmoothState } from "./smooth.ts";

export const INTERCEPT = "(Intercept)";

export interface CodedVariable {
  readonly variable: Variable;
  /** Absent unless it is a factor. */
  readonly levels?: readonly string[];
  /** 1 when a factor's first level has no column, and otherwise 0. */
  readonly skipped: number;
  readonly width: number;
}

/** Its columns are all products of its variables' columns, the first variable changing fastest. */
export interface CodedTerm {
  readonly label: string;
  readonly variables: readonly CodedVariable[];
  readonly width: number;
}

/** An `s()`: one curve, or one for each level of its `by`, which is then the second variable. */
export interface CodedSmooth extends CodedTerm {
  readonly curves: readonly string[];
  /** Whether each curve starts with a constant column, as a numeric `by` needs unless it is a term too. */
  readonly constant: boolean;
  readonly state: SmoothState;
  readonly basis: SmoothBasis;
}

export interface Coding {
  readonly intercept: boolean;
  readonly terms: readonly CodedTerm[];
  /** Their columns follow those of the terms. */
  readonly smooths: readonly CodedSmooth[];
  /** Of every column outside the smooths, the intercept first. */
  readonly names: readonly string[];
}

export interface ModelCoding {
  readonly parts: Parts<Coding & { readonly name: PartName }>;
  readonly random: readonly Coding[];
}

type States = ReadonlyMap<string, VariableState>;

/** A factor loses its first level when the rest of its term lies within an earlier term, which stands in for it. */
function hasMargin(term: Term, factor: Variable, earlier: ReadonlyMap<Variable, ReadonlySet<Term>>): boolean {
  const rest = term.variables.filter((variable) => variable !== factor).map((variable) => earlier.get(variable));
  if (rest.length === 0) return true;
  for (const candidate of rest[0] ?? []) if (rest.every((terms) => terms?.has(candidate))) return true;
  return false;
}

function basisWidth({ basis }: Variable): number {
  if (basis === undefined) return 1;
  return basis.kind === "poly" ? basis.degree : basis.kind === "ns" ? basis.df : smoothWidth(basis);
}

function codeTerms({ intercept, terms }: Predictor, states: States): CodedTerm[] {
  const earlier = new Map<Variable, Set<Term>>();
  const interacts = terms.length > 0 && terms[terms.length - 1].variables.length > 1;
  // Without an intercept, the first factor keeps all its levels.
  let constantTaken = intercept;
  return terms.map((term) => {
    let width = 1;
    const variables = term.variables.map((variable): CodedVariable => {
      const state = states.get(variable.text);
      let coded: CodedVariable = { variable, levels: undefined, skipped: 0, width: basisWidth(variable) };
      if (state?.kind === "factor") {
        const skipped = Number(constantTaken && hasMargin(term, variable, earlier));
        constantTaken = true;
        coded = { variable, levels: state.levels, skipped, width: state.levels.length - skipped };
      }
      width *= coded.width;
      return coded;
    });
    if (interacts)
      for (const variable of term.variables) earlier.set(variable, (earlier.get(variable) ?? new Set()).add(term));
    return { label: term.label, variables, width };
  });
}

function codeSmooths({ smooths, terms }: Predictor, states: States): CodedSmooth[] {
  return smooths.map(({ label: short, variable, by }) => {
    const twins = smooths.filter((other) => other.label === short && other.by?.text === by?.text);
    const stem = twins.length > 1 ? variable.text : short;
    const label = by ? `${stem}:${by.text}` : stem;
    const other = by && states.get(by.text);
    const levels = other?.kind === "factor" ? other.levels : undefined;
    const constant = by !== undefined && !levels && !terms.some((term) => term.label === by.text);
    const width = basisWidth(variable) + Number(constant);
    const curves = levels?.map((level) => label + level) ?? [label];
    const variables: CodedVariable[] = [{ variable, skipped: 0, width }];
    if (by) variables.push({ variable: by, levels, skipped: 0, width: curves.length });
    const state = states.get(variable.text) as SmoothState;
    return { label, variables, width: width * curves.length, curves, constant, state, basis: variable.basis };
  });
}

function widthOf({ intercept, terms, smooths }: Omit<Coding, "names">): number {
  return [...terms, ...smooths].reduce((sum, term) => sum + term.width, Number(intercept));
}

function variableNames({ variable: { text }, levels, skipped, width }: CodedVariable): string[] {
  if (levels) return levels.slice(skipped).map((level) => text + level);
  return width === 1 ? [text] : Array.from({ length: width }, (_, k) => `${text}${k + 1}`);
}

function code(predictor: Predictor, states: States, limit: number, what: string): Coding {
  const { intercept } = predictor;
  const terms = codeTerms(predictor, states);
  const smooths = codeSmooths(predictor, states);
  const width = widthOf({ intercept, terms, smooths });
  if (width > limit) {
    const { label } = [...terms, ...smooths].reduce((widest, term) => (term.width > widest.width ? term : widest));
    checkLimit(
      width,
      limit,
      what,
      `The widest term is ${quote(label)}. If it holds groups, put it right of a bar: (1 | group).`,
    );
  }
  const names = new Set(intercept ? [INTERCEPT] : []);
  for (const term of terms) {
    const products = term.variables
      .map(variableNames)
      .reduce((a, b) => b.flatMap((last) => a.map((first) => `${first}:${last}`)));
    for (const name of products) {
      if (names.has(name)) {
        throw new CountmixError(
          "invalid-data",
          `Two coefficients would be called ${quote(name)}. Rename a column or a level.`,
        );
      }
      names.add(name);
    }
  }
  return { intercept, terms, smooths, names: [...names] };
}

/** Refuses a model with too many coefficients or effects, before naming them. */
export function codeModel(formulas: Formulas, states: States): ModelCoding {
  const parts = formulas.parts.map((part) => ({
    name: part.name,
    ...code(part, states, MAX_COEFFICIENTS, "coefficients"),
  }));
  const total = parts.reduce((sum, part) => sum + widthOf(part), 0);
  checkLimit(total, MAX_COEFFICIENTS, "coefficients in all parts together", "Use fewer terms.");
  const smooths = parts.flatMap((part) => part.smooths).reduce((sum, { width }) => sum + width, 0);
  const remedy = "Lower k, or for a curve in each of many groups write (ns(x, 3) | group).";
  checkLimit(smooths, MAX_SMOOTH_COEFFICIENTS, "coefficients in smooths", remedy);
  const random = formulas.random.map(({ effects, sited }) => ({
    ...code(effects, states, MAX_EFFECTS, "effects in one random term"),
    ...(sited && { names: [sited.label] }),
  }));
  const covariances = random.reduce((sum, { names }) => sum + triangleIndex(names.length, 0), 0);
  checkLimit(covariances, MAX_COVARIANCES, "variances and covariances", "Use fewer random effects.");
  return { parts, random };
}

/** The names of a model's coefficients and random effects. */
export function codeSpec(spec: DesignSpec): ModelCoding {
  return codeModel(formulasOf(spec), new Map(spec.variables));
}
