// Small readers that check an untrusted value and copy it. `path` names the value in messages.
import { CountmixError } from "../core/errors.ts";
import { SPECIAL_NUMBERS } from "./json.ts";

export type Reader<T> = (value: unknown, path: string) => T;

export function damaged(problem: string): CountmixError {
  const message = `This is not an intact countmix model: ${problem}. Fit or define it again, and save it with saveModel.`;
  return new CountmixError("invalid-model", message);
}

function checked<T>(test: (value: unknown) => boolean, what: string): Reader<T> {
  return (value, path) => {
    if (test(value)) return value as T;
    throw damaged(`${path} is not ${what}`);
  };
}

export const text = checked<string>((value) => typeof value === "string", "a string");
export const flag = checked<boolean>((value) => typeof value === "boolean", "true or false");
export const positive = checked<number>(
  (value) => Number.isFinite(value) && (value as number) > 0,
  "a positive number",
);
export const count = checked<number>((value) => Number.isSafeInteger(value) && (value as number) >= 0, "a count");
export const fields = checked<Record<string, unknown>>(
  (value) => typeof value === "object" && value !== null,
  "an object",
);

export function number(value: unknown, path: string): number {
  if (typeof value === "number" || SPECIAL_NUMBERS.includes(value)) return Number(value);
  throw damaged(`${path} is not a number`);
}

export function finite(value: unknown, path: string): number {
  const read = number(value, path);
  if (Number.isFinite(read)) return read;
  throw damaged(`${path} is not finite`);
}

export function oneOf<const T>(...choices: readonly T[]): Reader<T> {
  return checked((value) => choices.includes(value as T), `one of ${choices.join(", ")}`);
}

export function optional<T>(read: Reader<T>): Reader<T | undefined> {
  return (value, path) => (value === undefined ? undefined : read(value, path));
}

/** The items of a list in JSON, or of what a model in memory has in its place. */
function items(value: unknown, path: string): ArrayLike<unknown> {
  if (value instanceof Map) return [...value];
  if (Array.isArray(value) || ArrayBuffer.isView(value)) return value as ArrayLike<unknown>;
  throw damaged(`${path} is not a list`);
}

export function list<T>(read: Reader<T>): Reader<T[]> {
  return (value, path) => Array.from(items(value, path), (item, index) => read(item, `${path}[${index}]`));
}

export function named<T>(read: Reader<T>): Reader<[string, T]> {
  return (value, path) => {
    const pair = items(value, path);
    return [text(pair[0], `${path}[0]`), read(pair[1], `${path}[1]`)];
  };
}

export function typed<T extends Float64Array | Int32Array>(
  Type: new (length: number) => T,
  read: Reader<number>,
): Reader<T> {
  return (value, path) => {
    const given = items(value, path);
    const array = new Type(given.length);
    const entry = `an entry of ${path}`;
    for (let i = 0; i < array.length; i++) array[i] = read(given[i], entry);
    return array;
  };
}

/** Copies the listed fields only, in the listed order. */
export function record<T>(readers: { [Key in keyof T]-?: Reader<T[Key]> }): Reader<T> {
  return (value, path) => {
    const given = fields(value, path);
    const entries = Object.entries<Reader<unknown>>(readers).map(([key, read]) => [
      key,
      read(given[key], `${path}.${key}`),
    ]);
    return Object.fromEntries(entries.filter(([, field]) => field !== undefined));
  };
}

/** Chooses the reader by the field `kind`. */
export function byKind<T extends { kind: string }>(readers: {
  [Kind in T["kind"]]: Reader<Omit<T & { kind: Kind }, "kind">>;
}): Reader<T> {
  const readKind = oneOf<T["kind"]>(...Object.keys(readers));
  return (value, path) => {
    const kind = readKind(fields(value, path).kind, `${path}.kind`);
    return { kind, ...readers[kind](value, path) } as unknown as T;
  };
}
