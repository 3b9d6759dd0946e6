// The same formula under every family that applies, ranked.
import { compareModels, fit, type Model, type RankedModel, toRows, writeCsv } from "countmix";
import { hasTrials, trialColumns } from "../library.ts";
import { type ResponseKind, type Variant, variantName, variantsFor, withVariant } from "../model/families.ts";
import { revise } from "../model/revisions.ts";
import { outlineOf } from "../model/roles.ts";
import { neededTables } from "../model/tables.ts";
import { columnCalled, type Fitted, specification } from "../state.ts";
import { actions, button, card, fill, h, hint } from "../ui/dom.ts";
import { downloadButton } from "../ui/download.ts";
import { fixed, percent } from "../ui/format.ts";
import { attempt, badge, busy, messageOf } from "../ui/states.ts";
import { table } from "../ui/table.ts";
import { inPageWords } from "../ui/words.ts";
import { fitJob } from "./job.ts";
import { fileName } from "./names.ts";

interface Rival {
  readonly variant: Variant;
  /** Or why there is none. */
  readonly model: Model | string;
}

/** Fits that differ in family alone, by name. They stay ranked when one of them becomes the current model. */
let tried: { readonly basis: Fitted; readonly rivals: Map<string, Rival> } | undefined;

function rivalsOf(current: Fitted): Map<string, Rival> {
  const rest = ({ formula, options }: Fitted): string =>
    JSON.stringify([formula, options.weights, options.quadrature, options.zeroInflation ?? "~ 1", options.dispersion]);
  const sources = (fit: Fitted): unknown[] => [fit.dataset, ...neededTables(fit).map(({ table }) => table)];
  if (
    !tried ||
    sources(tried.basis).some((each, k) => each !== sources(current)[k]) ||
    rest(tried.basis) !== rest(current)
  ) {
    tried = { basis: current, rivals: new Map() };
  }
  return tried.rivals.set(variantName(current.options), { variant: current.options, model: current.model });
}

function responseKind({ model, formula, dataset }: Fitted): ResponseKind {
  const { count } = outlineOf(formula)!;
  const cells = count?.kind === "name" && dataset.report.data[columnCalled(count.name, dataset)!.name];
  // A computed response is taken to have zeros: a family that allows them is never impossible.
  const values = cells ? Float64Array.from(cells as ArrayLike<unknown>, (cell) => Number(cell ?? NaN)) : undefined;
  const hasZeros = values?.includes(0) ?? true;
  if (hasTrials(model.family)) return { hasZeros, trials: trialColumns(model.spec).length > 0 ? "many" : "one" };
  return { hasZeros, trials: values?.every((value) => !(value > 1)) ? "one" : undefined };
}

/** The fits that can be ranked, and why the others cannot. They are measured against the simplest family that applies. */
function sortOut(rivals: ReadonlyMap<string, Rival>, variants: readonly Variant[]): [Map<string, Model>, string[]] {
  const fits = [...variants.map((variant) => rivals.get(variantName(variant))), ...rivals.values()];
  const standard = fits.map((rival) => rival?.model).find((model) => typeof model === "object")!;
  const [models, reasons] = [new Map<string, Model>(), [] as string[]];
  for (const [name, { model }] of rivals) {
    if (typeof model === "string") reasons.push(`${name}: ${model}`);
    else if (model.fingerprint === standard.fingerprint) models.set(name, model);
    else reasons.push(`${name}: its likelihood is of other rows, or of another kind of response.`);
  }
  return [models, reasons];
}

function ranking(current: Fitted, variants: readonly Variant[], adopt: (variant: Variant) => void): HTMLElement {
  const rivals = rivalsOf(current);
  const [models, reasons] = sortOut(rivals, variants);
  const ranked = compareModels(Object.fromEntries(models));
  const use = ({ name }: RankedModel): HTMLElement => {
    const { variant, model } = rivals.get(name)!;
    if (model === current.model) return badge("Current", "plain");
    return Object.assign(
      button("Use", () => adopt(variant), "small"),
      { ariaLabel: `Use ${name}` },
    );
  };
  return h(
    "div",
    { className: "stack tight" },
    table("Families compared", ranked, [
      {
        heading: "Family",
        cell: (row) => h("span", {}, `${row.name} `, !row.converged && badge("Not converged", "bad")),
      },
      { heading: "AIC", numeric: true, cell: ({ aic }) => fixed(aic, 1) },
      {
        heading: "Above best",
        numeric: true,
        cell: (row) => (row === ranked[0] ? badge("Best", "good") : fixed(row.deltaAic, 1)),
      },
      { heading: "Weight", numeric: true, cell: ({ weight }) => percent(weight) },
      { heading: "Model", numeric: true, cell: use },
    ]),
    hint(
      "A lower AIC is better, and a gap below 2 is no evidence. The weights share out the support among these fits.",
    ),
    ...reasons.map((reason) => hint(`Not ranked. ${reason}`)),
    actions(
      downloadButton(
        "Ranking as CSV",
        fileName(current.dataset, "families.csv"),
        () => writeCsv(toRows(ranked)),
        "small",
      ),
    ),
  );
}

/** `onChange` is called before another family becomes the current model, which replaces this card. */
export function comparisonCard(current: Fitted, onChange: () => void): HTMLElement {
  const { formula, dataset } = current;
  const [job, rivals] = [fitJob(), rivalsOf(current)];
  const variants = variantsFor(responseKind(current), current.options);
  const [controls, outcome] = [h("div", { role: "status", tabIndex: -1 }), h("div")];
  const adopt = ({ family, link, zeroInflation }: Variant): void => {
    onChange();
    revise({ formula, options: withVariant(specification.value.options, { family, link, zeroInflation }) });
  };
  const waiting = (): Variant[] => variants.filter((variant) => !rivals.has(variantName(variant)));
  const render = (isRunning: boolean): void => {
    const stop = button("Stop", () => (job.cancel(), render(false)), "small");
    const state = isRunning
      ? [busy(`Fitting: ${fixed(waiting().length)} to go…`), stop]
      : [button("Rank the families", run)];
    fill(controls, waiting().length > 0 && actions(...state));
    fill(outcome, rivals.size > 1 && attempt(() => ranking(current, variants, adopt)));
  };
  function run(): void {
    const tryOne = async (variant: Variant, signal: AbortSignal): Promise<void> => {
      const options = withVariant(current.options, variant);
      const model = await fit(formula, dataset.report.data, { ...options, signal }).catch(messageOf);
      signal.throwIfAborted();
      rivals.set(variantName(variant), {
        variant,
        model: typeof model === "string" ? inPageWords(model, dataset) : model,
      });
      render(true);
    };
    render(true);
    job.start(
      async (signal) => {
        // One at a time, so that only one copy of large data is on its way to a worker.
        for (const variant of waiting()) await tryOne(variant, signal);
      },
      () => {},
      () => render(false),
    );
  }
  render(false);
  return card(
    "Other families",
    hint("One click fits this formula under every family that applies."),
    controls,
    outcome,
  );
}
