// Building the model by giving each column a role.
import type { ColumnReport } from "countmix";
import { MOST_LISTED } from "../data/columns.ts";
import { isNumeral, STRUCTURE_NAMES, STRUCTURES } from "../library.ts";
import { columnCalled, dataset, type Specification, specification, usableColumns } from "../state.ts";
import { fill, h, hint } from "../ui/dom.ts";
import { type Choice, field, select } from "../ui/fields.ts";
import { assign, otherUses } from "./assign.ts";
import { namedColumns } from "./parts.ts";
import { revise, startOf } from "./revisions.ts";
import { isPossible, type Outline, outlineOf, type Role, roleIn } from "./roles.ts";

/** Any use that no role describes. It can be kept, but not chosen. */
const OTHER = "typed";

const SITED: Choice<Role>[] = STRUCTURE_NAMES.flatMap((name) => {
  const { reads, whole } = STRUCTURES[name];
  const words = { times: whole ? "Time, in steps" : "Time, uneven", places: "Place, a coordinate" };
  return reads === "times" || reads === "places" ? [[name, `${words[reads]} (${name})`]] : [];
});
const ROLES: Choice<Role | typeof OTHER>[] = [
  ["none", "Not used"],
  ["count", "Count"],
  ["predictor", "Predictor"],
  ["factor", "Predictor, as categories"],
  ["log", "Predictor, logged"],
  ["smooth", "Predictor, smooth curve"],
  ["slope", "Predictor, slope by group"],
  ["group", "Group"],
  ["exposure", "Exposure"],
  ["trials", "Number of trials"],
  ...SITED,
  [OTHER, "As in the formula"],
];
/** Labels may be the count too, so that the page can say what stands in the way. */
const FOR_LABELS: string[] = ["none", "count", "predictor", "slope", "group"] satisfies Role[];

/** A specification, parsed once for all the menus. */
interface Reading {
  readonly of: Specification;
  readonly outline?: Outline;
  /** How it spells each column that it names. */
  readonly spellings: ReadonlyMap<string | undefined, string>;
}

function read(of: Specification): Reading {
  const spellings = namedColumns(of).map((name) => [dataset.value && columnCalled(name, dataset.value)?.name, name]);
  return { of, outline: outlineOf(of.formula), spellings: new Map(spellings as [string, string][]) };
}

class RoleMenu {
  readonly element: HTMLElement;
  readonly #column: ColumnReport;
  readonly #menu = select(ROLES, "none", (role) => this.#pick(role));
  readonly #note = h("small");

  constructor(column: ColumnReport) {
    this.#column = column;
    this.element = field(column.name, this.#menu);
    this.element.append(this.#note);
    this.#menu.ariaLabel = `Role of ${column.name}`;
  }

  #uses({ of, outline, spellings }: Reading): { name: string; role: string; others: string[]; inFormula: boolean } {
    const spelling = spellings.get(this.#column.name);
    const name = spelling ?? this.#column.name;
    const [own, others] = spelling ? [roleIn(outline!, name), otherUses(of, name)] : ["none", []];
    const isListed = ROLES.some(([role]) => role === own) && (own !== "none" || others.length === 0);
    return { name, role: isListed ? own : OTHER, others, inFormula: own !== "none" };
  }

  #pick(role: Role | typeof OTHER): void {
    const start = startOf(this.#menu);
    revise(
      role === OTHER ? start : assign(start, this.#uses(read(start)).name, role, this.#column.distinct),
      this.#menu,
    );
  }

  show(now: Reading): void {
    const menu = this.#menu;
    menu.disabled = !now.outline;
    if (!now.outline) return;
    const start = startOf(menu) === now.of ? now : read(startOf(menu));
    const [{ name, role, others, inFormula }, first] = [this.#uses(now), this.#uses(start)];
    const { type, examples } = this.#column;
    const isNumeric = type === "number" || type === "date" || examples.some(isNumeral);
    menu.value = menu.dataset.role = role;
    for (const option of menu.options) {
      const own = option.value as Role | typeof OTHER;
      const suits = own !== OTHER && (isNumeric || FOR_LABELS.includes(own)) && isPossible(start.outline!, name, own);
      option.disabled = option.hidden = !suits && own !== role && own !== first.role;
      if (own === OTHER) option.textContent = first.inFormula ? "As in the formula" : first.others.join(", ");
    }
    this.#note.textContent = inFormula && others.length > 0 ? `Also: ${others.join(", ").toLowerCase()}` : "";
  }
}

export function picker(): HTMLElement {
  const list = h("div", { className: "roles" });
  const broken = hint("The roles return once the formula can be read.");
  let menus: RoleMenu[] = [];
  const follow = (): void => {
    const now = read(specification.value);
    for (const menu of menus) menu.show(now);
    broken.hidden = now.outline !== undefined;
  };
  dataset.watch(() => {
    menus = usableColumns()
      .slice(0, MOST_LISTED)
      .map((column) => new RoleMenu(column));
    fill(list, ...menus.map(({ element }) => element));
    follow();
  });
  specification.watch(follow);
  return h("div", { className: "stack tight" }, list, broken);
}
