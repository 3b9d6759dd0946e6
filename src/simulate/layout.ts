// The rows of a planned study.
import { checkLimit, MAX_ROWS } from "../core/limits.ts";
import { checkInteger, checkKeys, invalidOption } from "../core/options.ts";

const COLUMNS = { group: "subject", member: "member", arm: "treatment", visit: "visit", exposure: "exposure" };

export interface StudyLayout {
  /** The subjects, clinics or plots, of all arms together. */
  groups: number;
  /** The value of the arm's column in each arm: labels or numbers. By default `[0, 1]`. */
  arms?: readonly (string | number | boolean)[];
  /** Whole numbers in the ratio of the arms' sizes, such as `[1, 2]`. By default equal. */
  allocation?: readonly number[];
  /** How many members (patients of a clinic) each group has. By default 1. */
  members?: number;
  /** How many visits each member has, numbered from 1; or the value of the visit's column at each. By default 1. */
  visits?: number | readonly (string | number)[];
  /** Of every visit, or of each. By default 1. */
  exposure?: number | readonly number[];
  /** The share of the remaining members that is lost before each later visit. By default 0. */
  dropout?: number;
  /** Other names for the columns `subject`, `member`, `treatment`, `visit` and `exposure`. */
  columns?: Partial<typeof COLUMNS>;
}

/** Multiples of this, less their whole parts, cover (0, 1) evenly however many are taken. */
const GOLDEN = 0.6180339887498949;

function checkList<T>(
  option: string,
  value: unknown,
  requirement: string,
  valid: (item: T) => boolean,
  length?: number,
): T[] {
  if (Array.isArray(value) && value.length > 0 && value.length === (length ?? value.length) && value.every(valid))
    return value;
  throw invalidOption(option, requirement, value);
}

const isValue = (item: unknown): boolean =>
  typeof item === "string" || typeof item === "boolean" || Number.isFinite(item);

/** The arm of each group in one round of allocation. */
export function allocationRound({ arms = [0, 1], allocation }: Partial<StudyLayout>): number[] {
  checkList("arms", arms, "an array of labels or numbers", isValue);
  const isShare = (share: number): boolean => Number.isInteger(share) && share >= 1 && share <= 100;
  const shares = checkList(
    "allocation",
    allocation ?? arms.map(() => 1),
    "a whole number up to 100 for each arm",
    isShare,
    arms.length,
  );
  // Each arm's turns are spaced evenly, so that a round that is cut short is still near the ratio.
  const turns = shares.flatMap((share, arm) =>
    Array.from({ length: share }, (_, k) => ({ arm, at: (k + 0.5) / share })),
  );
  return turns.sort((a, b) => a.at - b.at).map(({ arm }) => arm);
}

/** Lays out a parallel-arm study as columns, a row for each visit. Dropout is at its expected share in every arm. */
export function studyDesign(layout: StudyLayout): Record<string, (string | number | boolean)[]> {
  checkKeys(layout, ["groups", "arms", "allocation", "members", "visits", "exposure", "dropout", "columns"]);
  const { arms = [0, 1], members = 1, visits = 1, exposure = 1, dropout = 0, columns = {} } = layout;
  const round = allocationRound(layout);
  const groups = checkInteger("groups", layout.groups, arms.length, Number.MAX_SAFE_INTEGER);
  const visitCount = Array.isArray(visits)
    ? checkList("visits", visits, "labels or numbers", isValue).length
    : checkInteger("visits", visits, 1, MAX_ROWS);
  checkLimit(
    groups * checkInteger("members", members, 1, MAX_ROWS) * visitCount,
    MAX_ROWS,
    "rows",
    "Use fewer groups or visits.",
  );
  const exposures = typeof exposure === "number" ? Array(visitCount).fill(exposure) : exposure;
  checkList(
    "exposure",
    exposures,
    "a positive number, or one for each visit",
    (each: number) => Number.isFinite(each) && each > 0,
    visitCount,
  );
  if (!(typeof dropout === "number" && dropout >= 0 && dropout < 1))
    throw invalidOption("dropout", "at least 0 and below 1", dropout);
  checkKeys(columns, Object.keys(COLUMNS));
  const names = Object.entries(COLUMNS).map(([key, name]) => columns[key as keyof typeof COLUMNS] ?? name);
  if (new Set(names).size < names.length) throw invalidOption("columns", "five different names", names);

  const table = names.map((): (string | number | boolean)[] => []);
  const enrolled = arms.map(() => 0);
  for (let member = 0; member < groups * members; member++) {
    const group = Math.floor(member / members);
    const arm = round[group % round.length];
    const rank = (0.5 + GOLDEN * enrolled[arm]++) % 1;
    for (let visit = 0, remaining = 1; visit < visitCount && rank < remaining; visit++, remaining *= 1 - dropout) {
      table[0].push(group + 1);
      table[1].push(member + 1);
      table[2].push(arms[arm]);
      table[3].push(typeof visits === "number" ? visit + 1 : visits[visit]);
      table[4].push(exposures[visit]);
    }
  }
  return Object.fromEntries(names.map((name, k) => [name, table[k]]));
}
