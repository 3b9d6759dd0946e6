// The controls that specify the model.
import { FAMILIES, hasDispersion, hasTrials, linkOf } from "../library.ts";
import { dataset, fitting, specification } from "../state.ts";
import { button, disclosure, h, headedCard, hint } from "../ui/dom.ts";
import { field, select } from "../ui/fields.ts";
import { capitalised } from "../ui/format.ts";
import { FormulaEditor, locate } from "./editor.ts";
import { BINOMIAL_LINKS, variantName, withVariant } from "./families.ts";
import { fitOptions } from "./options.ts";
import { formulaOf, SIDE_PARTS } from "./parts.ts";
import { picker } from "./picker.ts";
import { earlier, revise, setFitOptions, startOf, undo } from "./revisions.ts";
import { tableChoosers } from "./tables.ts";
import { modelTrouble } from "./trouble.ts";

const SYNTAX = [
  ["a * b", "both, and their interaction"],
  ["(1 + t | g)", "intercept and slope by g"],
  ["(1 | a/b)", "b nested in a"],
  ["offset(log(e))", "counts per unit of e"],
  ["s(x)", "a smooth curve"],
  ["ar1(t | g)", "g's counts drift over time"],
  ["matern(x, y)", "near places are alike"],
  ["`my column`", "a name with spaces"],
];

function syntaxHelp(): HTMLElement {
  const entries = SYNTAX.flatMap(([code, words]) => [h("dt", {}, h("code", {}, code)), h("dd", {}, words)]);
  const element = disclosure("Formula language", hint("It is that of R's lme4."), h("dl", {}, ...entries));
  return Object.assign(element, { className: "syntax" });
}

function familyMenus(): HTMLElement[] {
  const names = FAMILIES.map((family) => [family, variantName({ family })] as const);
  const families = select(names, "poisson", (family) => {
    const start = startOf(families);
    revise({ ...start, options: withVariant(start.options, { family }) }, families);
  });
  const linkNames = BINOMIAL_LINKS.map((link) => [link, capitalised(link)] as const);
  const links = select(linkNames, BINOMIAL_LINKS[0], (link) => setFitOptions({ link }));
  const linkField = field("Link", links);
  specification.watch(({ options: { family = "poisson", link } }) => {
    families.value = family;
    links.value = linkOf({ family, link });
    linkField.hidden = !hasTrials(family);
  });
  return [field("Family", families), linkField];
}

function undoButton(): HTMLElement {
  const element = button("Undo", undo, "small");
  // Not disabled, which would drop the focus at the last step back.
  earlier.watch(({ length }) => (element.ariaDisabled = String(length === 0)));
  return element;
}

export function modelCard(): HTMLElement {
  const main = new FormulaEditor("formula", "Formula", "count ~ predictor + (1 | group)", (formula, box) =>
    revise({ ...specification.value, formula }, box),
  );
  const sides = SIDE_PARTS.map(({ option, label, placeholder }) => ({
    option,
    editor: new FormulaEditor(option, label, placeholder, (text, box) =>
      setFitOptions({ [option]: text || undefined }, box),
    ),
  }));
  const roles = disclosure("Pick columns", picker());
  const more = disclosure("More options", ...sides.map(({ editor }) => editor.element), ...fitOptions());
  roles.open = matchMedia("(width >= 900px)").matches;

  const follow = (): void => {
    const { formula, options } = specification.value;
    const error = fitting.value.kind === "failed" ? fitting.value.error : undefined;
    const trouble =
      error !== undefined && dataset.value ? modelTrouble(error, specification.value, dataset.value) : undefined;
    const culprit = locate(error, formula)
      ? main
      : sides.find(({ option }) => locate(error, formulaOf(options, option)))?.editor;
    const show = (editor: FormulaEditor, text: string): void =>
      editor === (culprit ?? main) ? editor.show(text, error, trouble) : editor.show(text);
    show(main, formula);
    for (const { option, editor } of sides) {
      show(editor, formulaOf(options, option));
      editor.element.hidden = option === "dispersion" && !hasDispersion(options.family ?? "poisson");
    }
  };
  specification.watch(({ formula, options }) => {
    roles.open ||= formula === "";
    more.open ||= options.weights !== undefined || sides.some(({ option }) => options[option] !== undefined);
    follow();
  });
  fitting.watch(follow);
  return headedCard("Model", undoButton(), main.element, tableChoosers(), ...familyMenus(), roles, more, syntaxHelp());
}
