// The controls that specify the model.
import { fitting, setFitOptions, setFormula, specification } from "../state.ts";
import { card, disclosure, h, hint } from "../ui/dom.ts";
import { field, select } from "../ui/fields.ts";
import { FormulaEditor, locate } from "./editor.ts";
import { FAMILIES } from "./families.ts";
import { fitOptions } from "./options.ts";
import { picker } from "./picker.ts";

const SYNTAX = [
  ["a * b", "both, and their interaction"],
  ["(1 + t | g)", "intercept and slope by g"],
  ["(1 | a/b)", "b nested in a"],
  ["offset(log(e))", "counts per unit of e"],
  ["poly(x, 2)", "a curve; also ns(x, 3)"],
  ["`my column`", "a name with spaces"],
];

export function modelCard(): HTMLElement {
  const main = new FormulaEditor("formula", "Formula", "count ~ predictor + (1 | group)", setFormula);
  const zero = new FormulaEditor("zero-formula", "Zero part", "None; try ~ 1", (text) =>
    setFitOptions({ zeroInflation: text || undefined }),
  );
  const family = select(FAMILIES, "poisson", (family) => setFitOptions({ family }));
  const roles = disclosure("Pick columns", picker());
  const more = disclosure("More options", zero.element, fitOptions());
  const syntax = h(
    "dl",
    {},
    ...SYNTAX.flatMap(([code, words]) => [h("dt", {}, h("code", {}, code)), h("dd", {}, words)]),
  );
  roles.open = matchMedia("(width >= 900px)").matches;

  const follow = (): void => {
    const { formula, options } = specification.value;
    const error = fitting.value.kind === "failed" ? fitting.value.error : undefined;
    const inZero = locate(error, options.zeroInflation ?? "") !== undefined;
    main.show(formula, inZero ? undefined : error);
    zero.show(options.zeroInflation ?? "", inZero ? error : undefined);
    family.value = options.family ?? "poisson";
    roles.open ||= formula === "";
    more.open ||= options.zeroInflation !== undefined;
  };
  specification.watch(follow);
  fitting.watch(follow);
  return card(
    "Model",
    main.element,
    field("Family", family),
    roles,
    more,
    Object.assign(disclosure("Formula language", hint("It is that of R's lme4."), syntax), { className: "syntax" }),
  );
}
