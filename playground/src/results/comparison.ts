// The same formula under other families, each a click away, set against the current model.
import { compare, fit, type Model } from "countmix";
import { alternatives, type Variant, variantName } from "../model/families.ts";
import { type Fitted, fitting, setFitOptions } from "../state.ts";
import { actions, button, card, fill, h, hint } from "../ui/dom.ts";
import { fixed, pValue } from "../ui/format.ts";
import { Job } from "../ui/job.ts";
import { badge, busy, failure, messageOf } from "../ui/states.ts";
import { table } from "../ui/table.ts";

interface Row {
  readonly variant: Variant;
  readonly model: Model;
}

/** Fits that differ in family and zero part alone. They stay listed when one of them becomes the current model. */
let tried: { basis: Fitted; rows: Map<string, Row> } | undefined;

function triedWith(current: Fitted): Map<string, Row> {
  const rest = ({ formula, options: { weights, quadrature, reference } }: Fitted): string =>
    JSON.stringify([formula, weights, quadrature, reference]);
  if (tried?.basis.dataset !== current.dataset || rest(tried.basis) !== rest(current)) {
    tried = { basis: current, rows: new Map() };
  }
  const { family, zeroInflation } = current.model;
  const variant = { family, zeroInflation: zeroInflation && current.options.zeroInflation };
  return tried.rows.set(keyOf(variant), { variant, model: current.model });
}

const keyOf = ({ family, zeroInflation }: Variant): string => `${family} ${zeroInflation?.replace(/\s/g, "") ?? ""}`;

function test(current: Model, other: Model): HTMLElement {
  try {
    const { nested, pValue: p, message } = compare(current, other);
    return h("span", { title: message }, Number.isNaN(p) ? (nested ? "no test" : "not nested") : pValue(p));
  } catch (error) {
    return h("span", { title: messageOf(error) }, "not comparable");
  }
}

function comparisonTable(
  rows: Row[],
  current: Model,
  tests: Map<Model, HTMLElement>,
  adopt: (variant: Variant) => void,
): HTMLElement {
  const best = Math.min(...rows.map(({ model }) => model.aic));
  const name = ({ variant, model }: Row): HTMLElement =>
    h(
      "span",
      {},
      `${variantName(variant)} `,
      variant.zeroInflation && h("code", {}, variant.zeroInflation),
      !model.converged && badge("Not converged", "bad"),
    );
  const use = ({ variant }: Row): HTMLElement =>
    Object.assign(
      button("Use", () => adopt(variant), "small"),
      { ariaLabel: `Use ${variantName(variant)}` },
    );
  return table(
    "Families compared",
    rows.toSorted((a, b) => a.model.aic - b.model.aic),
    [
      { heading: "Family", cell: name },
      { heading: "AIC", minor: true, numeric: true, cell: ({ model }) => fixed(model.aic, 1) },
      {
        heading: "AIC above best",
        numeric: true,
        cell: ({ model }) => (model.aic === best ? badge("Best", "good") : fixed(model.aic - best, 1)),
      },
      { heading: "p", numeric: true, cell: ({ model }) => tests.get(model) },
      {
        heading: "Model",
        numeric: true,
        cell: (row) => (row.model === current ? badge("Current", "plain") : use(row)),
      },
    ],
  );
}

const jobs: Job[] = [];
fitting.watch(({ kind }) => kind === "done" || jobs.splice(0).forEach((job) => job.cancel()));

/** `onAdopt` is called when another family becomes the current model, which replaces this card. */
export function comparisonCard(current: Fitted, onAdopt: () => void): HTMLElement {
  const adopt = (variant: Variant): void => {
    onAdopt();
    setFitOptions(variant);
  };
  const rows = triedWith(current);
  const tests = new Map<Model, HTMLElement>();
  const [outcome, progress] = [
    h("div", { className: "stack tight" }),
    h("div", { className: "stack tight", role: "status" }),
  ];
  const render = (): void => {
    if (rows.size === 1) return;
    for (const { model } of rows.values()) {
      if (model !== current.model && !tests.has(model)) tests.set(model, test(current.model, model));
    }
    fill(
      outcome,
      comparisonTable([...rows.values()], current.model, tests, adopt),
      hint(
        "A lower AIC is better. p is the likelihood-ratio test against the current model, where one contains the other.",
      ),
    );
  };
  const offer = (variant: Variant): HTMLElement => {
    const [key, name] = [keyOf(variant), variantName(variant)];
    const control = button(name, () => {
      if (control.ariaDisabled === "true") return;
      const note = progress.appendChild(busy(`Fitting: ${name}…`));
      control.ariaDisabled = "true";
      const job = new Job();
      jobs.push(job);
      job.start(
        (signal) => fit(current.formula, current.dataset.report.data, { ...current.options, ...variant, signal }),
        (model) => {
          rows.set(key, { variant, model });
          note.remove();
          render();
        },
        (error) => note.replaceWith(failure(`${name}: ${messageOf(error)}`)),
      );
    });
    return Object.assign(control, { ariaDisabled: String(rows.has(key)) });
  };
  render();
  return card(
    "Try another family",
    hint("One click fits the same formula and sets it beside this model."),
    actions(...alternatives({ ...current.options, family: current.model.family }).map(offer)),
    progress,
    outcome,
  );
}
