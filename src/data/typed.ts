// The cells of Arrow and Parquet columns, by the type that each declares.
import type { ArrowColumn, ArrowType } from "../core/frame.ts";
import { MILLISECONDS_A_DAY, dateColumns, declare, labelOf } from "./frame-column.ts";

/** The ids in Arrow's schema. */
export const TYPE = { dictionary: -1, decimal: 7, date: 8, time: 9, timestamp: 10, interval: 11, duration: 18 };
/** By Arrow's unit of time: seconds, then their thousandths, millionths and billionths. */
const UNITS_A_DAY = [86_400, 86_400e3, 86_400e6, 86_400e9];
const DAYS_A_MONTH = 365.25 / 12;
const UTF8 = new TextDecoder();

/** The signed integer whose bytes run from the most significant. */
export function integerOf(bytes: Uint8Array): bigint {
  const unsigned = bytes.reduce((sum, byte) => (sum << 8n) | BigInt(byte), 0n);
  return BigInt.asIntN(8 * bytes.length, unsigned);
}

/** unscaled / 10^scale. A whole number stays a bigint, because it may be an id that a double would round. */
export function decimalOf(unscaled: bigint, scale: number): number | bigint {
  const unit = 10n ** BigInt(Math.min(Math.max(scale, 0), 400));
  return scale >= 0 && unscaled % unit === 0n ? unscaled / unit : Number(`${unscaled}e${-scale}`);
}

export function intervalDays(months: number, days: number, milliseconds: number): number {
  return months * DAYS_A_MONTH + days + milliseconds / MILLISECONDS_A_DAY;
}

function arrowInterval(cell: number | Int32Array | Float64Array, unit = 0): number {
  if (typeof cell === "number") return intervalDays(cell, 0, 0);
  const [first, second, low, high = 0] = cell;
  if (unit < 2) return unit === 0 ? intervalDays(12 * first + second, 0, 0) : intervalDays(0, first, second);
  // Apache's library gives the nanoseconds in two words.
  return intervalDays(first, second, (cell.length > 3 ? high * 2 ** 32 + (low >>> 0) : low) / 1e6);
}

/** Bytes are a label: their text if they are text, or else their hex digits, grouped as a UUID's if there are 32. */
function bytesLabel(bytes: Uint8Array): string {
  const text = UTF8.decode(bytes);
  if (!/[\p{Cc}\ufffd]/u.test(text)) return text;
  const hex = Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
  return bytes.length === 16 ? hex.replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-") : `0x${hex}`;
}

/** A cell as a model takes it. Dates, times and durations are days. */
export function plainCell(cell: unknown, { typeId, unit }: ArrowType): unknown {
  if (cell === null || cell === undefined || cell instanceof Date) return cell;
  if (cell instanceof Uint8Array) return bytesLabel(cell);
  if (typeId === TYPE.interval) return arrowInterval(cell as number, unit);
  // Both libraries give a moment as a number of milliseconds, unless asked for a bigint in its own unit.
  const moment = typeId === TYPE.date || typeId === TYPE.timestamp;
  if (moment && typeof cell === "number") return cell / MILLISECONDS_A_DAY;
  return moment || typeId === TYPE.time || typeId === TYPE.duration ? Number(cell) / UNITS_A_DAY[unit!] : cell;
}

/** The cells of a column of either library. */
export function arrowCells(column: ArrowColumn, type: ArrowType, name: string): unknown[] {
  const cells = Array.from(column);
  if (cells.includes(undefined)) throw new Error("a cell lies outside its buffer");
  if (type.typeId === TYPE.dictionary) {
    const dictionaries = [...new Set(column.data?.map(({ dictionary }) => dictionary!))];
    const plain = new Map<unknown, string | undefined>();
    // A cell is looked up as the library gives it. Objects, such as bytes, differ each time, so they go by their text.
    const keyOf = (cell: unknown): unknown => (typeof cell === "object" && cell ? String(cell) : cell);
    for (const dictionary of dictionaries) {
      const values = arrowCells(dictionary, type.dictionary!, name);
      Array.from(dictionary).forEach((cell, k) => plain.set(keyOf(cell), labelOf(values[k], name, k + 1)));
    }
    const labels = cells.map((cell) => plain.get(keyOf(cell)) ?? null);
    return declare(labels, { origin: "declared", levels: [...plain.values()].filter((level) => level !== undefined) });
  }
  if (type.typeId !== TYPE.decimal) {
    const plain = cells.map((cell) => plainCell(cell, type));
    if (type.typeId === TYPE.date || type.typeId === TYPE.timestamp) dateColumns.add(plain);
    return plain;
  }
  // The libraries round a decimal or leave it unscaled, so it is taken from the stored bytes.
  const width = type.bitWidth! / 8;
  const stored = column.data!.flatMap(({ values, length }) =>
    Array.from({ length }, (_, row) => new Uint8Array(values!.buffer, values!.byteOffset + row * width, width)),
  );
  return cells.map((cell, row) => (cell === null ? null : decimalOf(integerOf(stored[row].toReversed()), type.scale!)));
}
