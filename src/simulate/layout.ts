// The rows of a planned study.
import { checkLimit, MAX_ROWS } from "../core/limits.ts";
import { checkChoice, checkInteger, checkKeys, invalidOption } from "../core/options.ts";

const COLUMNS = { group: "subject", member: "member", arm: "treatment", visit: "visit", exposure: "exposure" };

export const SCHEDULES = ["parallel", "crossover", "steppedWedge"] as const;

type Label = string | number | boolean;

export interface StudyLayout {
  /** The subjects, clinics or plots, of all arms together. */
  groups: number;
  /** The value of the arm's column in each arm: labels or numbers. By default `[0, 1]`. */
  arms?: readonly Label[];
  /**
   * When a group is in which arm: always in one (the default); in each in turn; or in the first until its step, and then
   * in the second. Or your own sequences, each with an arm for every visit, such as `[["A", "B"], ["B", "B"]]`.
   */
  schedule?: (typeof SCHEDULES)[number] | readonly (readonly Label[])[];
  /** Whole numbers in the ratio of the sizes of the arms, or of the sequences, such as `[1, 2]`. By default equal. */
  allocation?: readonly number[];
  /** How many members (patients of a clinic) each group has. By default 1. */
  members?: number;
  /** How many visits each member has, numbered from 1; or the value of the visit's column at each. By default 1, or as many as a sequence needs. */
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
/** Of a stepped wedge or a crossover. */
const MOST_STEPS = 1000;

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

/** Williams's squares: each arm comes once in each period, and follows each other arm equally often. */
function crossoverOrders(arms: number): number[][] {
  const first = Array.from({ length: arms }, (_, k) => (k % 2 === 1 ? (k + 1) / 2 : arms - k / 2));
  const square = first.map((_, shift) => first.map((arm) => (arm + shift) % arms));
  return arms % 2 === 0 ? square : [...square, ...square.map((order) => order.toReversed())];
}

/** How many visits there are, and the sequences: each gives the arm at any of them. */
function readSchedule(layout: Partial<StudyLayout>): { visitCount: number; sequences: ((visit: number) => Label)[] } {
  const { arms = [0, 1], schedule = "parallel", visits } = layout;
  checkList("arms", arms, "an array of labels or numbers", isValue);
  const countOr = (usual: number): number =>
    Array.isArray(visits)
      ? checkList("visits", visits, "labels or numbers", isValue).length
      : checkInteger("visits", visits ?? usual, 1, MAX_ROWS);
  if (typeof schedule !== "string") {
    const visitCount = countOr(schedule?.[0]?.length || 1);
    const isSequence = (each: Label[]): boolean =>
      Array.isArray(each) && each.length === visitCount && each.every(isValue);
    const own = checkList("schedule", schedule, `sequences, each with an arm for all ${visitCount} visits`, isSequence);
    return { visitCount, sequences: own.map((sequence) => (visit) => sequence[visit]) };
  }
  if (checkChoice("schedule", schedule, SCHEDULES) === "parallel")
    return { visitCount: countOr(1), sequences: arms.map((arm) => () => arm) };
  if (schedule === "crossover") {
    checkLimit(arms.length, MOST_STEPS, "arms in a crossover", "Use fewer.");
    const visitCount = countOr(arms.length);
    const period = visitCount / arms.length;
    if (!Number.isInteger(period))
      throw invalidOption("visits", `a multiple of the ${arms.length} arms in a crossover`, visitCount);
    return {
      visitCount,
      sequences: crossoverOrders(arms.length).map((order) => (visit) => arms[order[Math.floor(visit / period)]]),
    };
  }
  if (arms.length !== 2) throw invalidOption("arms", "two in a stepped wedge, the control first", arms);
  const visitCount = countOr(1);
  if (visitCount < 3 || visitCount > MOST_STEPS)
    throw invalidOption(
      "visits",
      `from 3 to ${MOST_STEPS} in a stepped wedge: one before any step, and one for each step`,
      visits,
    );
  return {
    visitCount,
    sequences: Array.from({ length: visitCount - 1 }, (_, step) => (visit) => arms[Number(visit > step)]),
  };
}

/** The sequence of each group in one round of allocation. */
export function allocationRound(layout: Partial<StudyLayout>): number[] {
  const { sequences } = readSchedule(layout);
  const isShare = (share: number): boolean => Number.isInteger(share) && share >= 1 && share <= 100;
  const shares = checkList(
    "allocation",
    layout.allocation ?? sequences.map(() => 1),
    `a whole number up to 100 for each of the ${sequences.length} arms or sequences`,
    isShare,
    sequences.length,
  );
  // Each arm's turns are spaced evenly, so that a round that is cut short is still near the ratio.
  const turns = shares.flatMap((share, arm) =>
    Array.from({ length: share }, (_, k) => ({ arm, at: (k + 0.5) / share })),
  );
  return turns.sort((a, b) => a.at - b.at).map(({ arm }) => arm);
}

/** Lays out a study as columns, a row for each visit. Dropout is at its expected share in every arm or sequence. */
export function studyDesign(layout: StudyLayout): Record<string, Label[]> {
  checkKeys(layout, [
    "groups",
    "arms",
    "schedule",
    "allocation",
    "members",
    "visits",
    "exposure",
    "dropout",
    "columns",
  ]);
  const { members = 1, visits, exposure = 1, dropout = 0, columns = {} } = layout;
  const round = allocationRound(layout);
  const { visitCount, sequences } = readSchedule(layout);
  const groups = checkInteger("groups", layout.groups, sequences.length, Number.MAX_SAFE_INTEGER);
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

  const table = names.map((): Label[] => []);
  const enrolled = sequences.map(() => 0);
  for (let member = 0; member < groups * members; member++) {
    const group = Math.floor(member / members);
    const sequence = round[group % round.length];
    const rank = (0.5 + GOLDEN * enrolled[sequence]++) % 1;
    for (let visit = 0, remaining = 1; visit < visitCount && rank < remaining; visit++, remaining *= 1 - dropout) {
      table[0].push(group + 1);
      table[1].push(member + 1);
      table[2].push(sequences[sequence](visit));
      table[3].push(Array.isArray(visits) ? visits[visit] : visit + 1);
      table[4].push(exposures[visit]);
    }
  }
  return Object.fromEntries(names.map((name, k) => [name, table[k]]));
}
