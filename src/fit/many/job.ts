// One model fitted to one response after another. Each fit starts afresh, so none depends on the one before.
import { take } from "../../core/arrays.ts";
import type { Design, DesignSpec } from "../../core/design.ts";
import { CountmixError } from "../../core/errors.ts";
import type { ErrorCode } from "../../core/errors.ts";
import { hasTrials, isTruncated } from "../../core/family.ts";
import type { Estimate, Model, Warning } from "../../core/model.ts";
import type { PartName } from "../../core/parts.ts";
import { ordinaryColumns } from "../../core/smooths.ts";
import { learnDesign } from "../../design/build.ts";
import { isCount } from "../../design/response.ts";
import { shareInput } from "../../wasm/input.ts";
import { checkGrid, checkIdentified } from "../checks.ts";
import type { FitRequest } from "../request.ts";
import { fitDesign } from "../run.ts";
import { RESPONSE } from "./request.ts";
import type { Counts } from "./responses.ts";

/** How one response's fit ended. One that could not be made has not converged, and its warning has the error's code. */
export interface ResponseFit extends Pick<Model, "converged" | "singular" | "logLik" | "aic" | "nObs" | "dispersion"> {
  readonly response: string;
  /** The SD of each random effect, under a name such as `sd((Intercept) | donor)`. */
  readonly sd: Readonly<Record<string, number>>;
  readonly warnings: readonly (Warning | { readonly code: ErrorCode; readonly message: string })[];
}

export interface Fitted {
  readonly fit: ResponseFit;
  readonly estimates: readonly Estimate[];
}

interface Learned {
  readonly spec: DesignSpec;
  readonly design: Design;
}

const termIn = (part: PartName, term: string): string => (part === "count" ? term : `${part}~${term}`);

function unknown(term: string, pValue = NaN): Estimate {
  return { term, estimate: NaN, stdError: NaN, df: NaN, statistic: NaN, pValue, confLow: NaN, confHigh: NaN };
}

function fitted(response: string, model: Model): Fitted {
  const { converged, singular, logLik, aic, nObs, dispersion, warnings } = model;
  const named = (part: PartName, estimates: readonly Estimate[] = []): Estimate[] =>
    estimates.map((each) => ({ ...each, term: termIn(part, each.term) }));
  const sds = model.varianceComponents.flatMap(({ part, group, terms, sd }) =>
    terms.map((term, a) => [termIn(part, `sd(${term} | ${group})`), sd[a]]),
  );
  const sd = Object.fromEntries(sds);
  return {
    fit: {
      response,
      converged,
      singular,
      logLik,
      aic,
      nObs,
      ...(dispersion !== undefined && { dispersion }),
      sd,
      warnings,
    },
    estimates: [
      ...model.coefficients,
      ...named("zero", model.zeroCoefficients),
      ...named("dispersion", model.dispersionCoefficients),
      ...model.smooths.map(({ part, term, pValue }) => unknown(termIn(part, term), pValue)),
    ],
  };
}

function failed(response: string, { code, message }: CountmixError, { spec, design }: Learned): Fitted {
  const parts = design.parts.filter(({ name }) => name !== "dispersion" || typeof spec.dispersion === "string");
  const terms = [
    ...parts.flatMap((part) => ordinaryColumns(part).map(({ name }) => termIn(part.name, name))),
    ...parts.flatMap(({ name, columns }) =>
      columns.flatMap(({ term, penalty }) => (penalty ? termIn(name, term) : [])),
    ),
  ];
  const warnings = [{ code, message: message.replaceAll(RESPONSE, () => response) }];
  return {
    fit: { response, converged: false, singular: false, logLik: NaN, aic: NaN, nObs: 0, sd: {}, warnings },
    estimates: Array.from(new Set(terms), (term) => unknown(term)),
  };
}

/** The shared design with these counts, unless they would change its rows or be refused. `least` is 0 or 1. */
function withCounts(design: Design, values: Float64Array, { counts }: Counts, least: number): Design | undefined {
  let outside = 0;
  for (let j = 0; j < counts.length; j++) {
    if (!isCount(counts[j])) return undefined;
    outside += counts[j];
  }
  const { kept, omitted } = design;
  const y = kept ? take(values, kept) : values;
  if (omitted.empty > 0) for (let i = 0; i < y.length; i++) outside -= y[i];
  if ((least > 0 && y.includes(0)) || (omitted.empty > 0 && outside !== 0)) return undefined;
  return { ...design, y };
}

/** What is wrong with the design, whatever the response, is thrown here. */
export function manyJob(request: FitRequest): (first: number, count: number, responses: readonly Counts[]) => Fitted[] {
  const { description, frame, quadrature, reference } = request;
  const least = Number(isTruncated(description.family) && description.zeroInflation === undefined);
  const values = new Float64Array(frame.rows).fill(least);
  const columns = new Map(frame.columns).set(RESPONSE, { kind: "numeric", values });
  const own = { ...request, frame: { ...frame, columns } };
  const shared = learnDesign(description, own.frame, reference);
  checkGrid(shared.design, quadrature);
  checkIdentified(shared.design);
  // Trials, and a response that is worked out, can depend on the counts.
  const shares = !hasTrials(description.family) && description.formula.split("~")[0].trim() === RESPONSE;
  const run = shareInput(shared.design);

  function fitOne(response: Counts): Fitted {
    const { name, rows, counts } = response;
    if (rows) values.fill(0);
    else values.set(counts);
    for (let j = 0; rows && j < rows.length; j++) values[rows[j]] = counts[j];
    try {
      const same = shares && withCounts(shared.design, values, response, least);
      if (same) return fitted(name, fitDesign(same, shared.spec, own, { run, brief: true }));
      const { spec, design } = learnDesign(description, own.frame, reference);
      return fitted(name, fitDesign(design, spec, own, { brief: true }));
    } catch (error) {
      if (error instanceof CountmixError) return failed(name, error, shared);
      throw error;
    }
  }
  return (_first, _count, responses) => responses.map(fitOne);
}
