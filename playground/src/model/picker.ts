// Building the formula by giving each column a role.
import type { ColumnReport } from "countmix";
import { MOST_LISTED } from "../data/columns.ts";
import { dataset, specification, usableColumns } from "../state.ts";
import { fill, h } from "../ui/dom.ts";
import { type Choice, field, select } from "../ui/fields.ts";
import { isPossible, type Role, roleIn, withRole } from "./roles.ts";

const ROLES: Choice<Role>[] = [
  ["none", "Not used"],
  ["count", "Count"],
  ["predictor", "Predictor"],
  ["factor", "Predictor, as categories"],
  ["log", "Predictor, logged"],
  ["slope", "Predictor, slope by group"],
  ["group", "Group"],
  ["exposure", "Exposure"],
  ["trials", "Number of trials"],
  ["typed", "As in the formula"],
];
const NEED_NUMBERS: Role[] = ["factor", "log", "exposure", "trials"];

function pick(column: string, role: Role): void {
  const { formula, options } = specification.value;
  if (role === "typed") return;
  const [before, after] = [formula, withRole(formula, column, role)].map((text) => /^\s*cbind\(/.test(text));
  // Trials belong to the binomial family alone, so the family comes and goes with them.
  const family = before === after ? options.family : after ? "binomial" : undefined;
  specification.set({ formula: withRole(formula, column, role), options: { ...options, family } });
}

function chooser({ name, type, numerals }: ColumnReport): HTMLSelectElement {
  const fits = (role: Role): boolean =>
    type === "number" || numerals || !(NEED_NUMBERS.includes(role) || (role === "count" && type !== "boolean"));
  const element = select(ROLES, "none", (role) => pick(name, role));
  for (const option of element.options) option.dataset.fits = String(fits(option.value as Role));
  return element;
}

export function picker(): HTMLElement {
  const element = h("div", { className: "roles" });
  let choosers: [string, HTMLSelectElement][] = [];
  const follow = (): void => {
    const { formula } = specification.value;
    for (const [column, control] of choosers) {
      control.value = control.dataset.role = roleIn(formula, column);
      for (const option of control.options) {
        const offered = option.dataset.fits === "true" && isPossible(formula, column, option.value as Role);
        option.disabled = option.hidden = !offered && !option.selected;
      }
    }
  };
  dataset.watch(() => {
    choosers = usableColumns()
      .slice(0, MOST_LISTED)
      .map((column) => [column.name, chooser(column)]);
    fill(element, ...choosers.map(([column, control]) => field(column, control)));
    for (const [column, control] of choosers) control.ariaLabel = `Role of ${column}`;
    follow();
  });
  specification.watch(follow);
  return element;
}
