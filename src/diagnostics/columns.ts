// The columns that place the fitted rows in time and space, which the model itself need not use.
import type { Design } from "../core/design.ts";
import { CountmixError } from "../core/errors.ts";
import type { Data, Frame, FrameColumn } from "../core/frame.ts";
import { invalidOption } from "../core/options.ts";
import { grouped, quote, suggest } from "../core/text.ts";
import { readColumn } from "../data/frame-column.ts";
import { columnNames, toFrame } from "../data/frame.ts";
import { fittedValues } from "./bins.ts";
import type { ColumnOption } from "./types.ts";

export class Columns {
  private readonly frame: Frame;
  private readonly design: Design;
  private readonly data?: Data;
  readonly names: readonly string[];

  constructor(frame: Frame, design: Design, data?: Data) {
    this.frame = frame;
    this.design = design;
    this.data = data;
    const { rows } = data === undefined ? frame : toFrame(data, []);
    if (rows !== frame.rows) {
      const message = `data has ${grouped(rows)} rows, but the model was given ${grouped(frame.rows)}. Pass the same data.`;
      throw new CountmixError("invalid-data", message, { option: "data" });
    }
    this.names = [...new Set([...frame.columns.keys(), ...(data === undefined ? [] : columnNames(data))])];
  }

  /** With every input row. */
  named(name: string, option: string): FrameColumn {
    const kept = this.frame.columns.get(name);
    if (kept) return kept;
    if (!this.names.includes(name)) {
      const cause = this.data
        ? "the data lacks."
        : "the model does not use and so has not kept. Pass the fitted data as the option data.";
      const message = `${option} names ${quote(name)}, which ${cause} ${suggest(name, this.names)}`;
      throw new CountmixError("unknown-column", message, { column: name, option });
    }
    return toFrame(this.data!, [name]).columns.get(name)!;
  }

  /** By design row. */
  numbers(given: ColumnOption, option: string): Float64Array {
    const { rows } = this.frame;
    if (typeof given !== "string" && given?.length !== rows) {
      const requirement = `a column's name, or one value for each of the ${grouped(rows)} rows of the data`;
      throw invalidOption(option, requirement, given?.length === undefined ? given : `${given.length} values`);
    }
    const column = typeof given === "string" ? this.named(given, option) : readColumn(given, option);
    if (column.kind !== "numeric") {
      const message = `${option} must hold numbers or dates, since labels have no order in time or space.`;
      throw new CountmixError("invalid-option", message, { option });
    }
    const values = fittedValues(column.values, this.design);
    const blank = values.findIndex((value) => !Number.isFinite(value));
    if (blank < 0) return values;
    const row = (this.design.kept?.[blank] ?? blank) + 1;
    const message = `${option} is missing in row ${row}. Give every fitted row a value.`;
    throw new CountmixError("invalid-data", message, { option, row });
  }

  /** The data may hold anything in columns that nobody has named, such as the shapes of a map. */
  private readable(name: string): FrameColumn | undefined {
    try {
      return this.named(name, "data");
    } catch (error) {
      if (error instanceof CountmixError) return undefined;
      throw error;
    }
  }

  /** The column that rises from each row to the next of its series, over the least range. */
  rising(previous: Int32Array): { name: string; times: Float64Array } | undefined {
    const candidates = this.names.flatMap((name) => {
      const column = this.readable(name);
      const times = column?.kind === "numeric" && fittedValues(column.values, this.design);
      if (!times || !previous.every((before, row) => before < 0 || times[row] > times[before])) return [];
      const sorted = times.toSorted();
      return { name, times, range: sorted.at(-1)! - sorted[0] };
    });
    return candidates.toSorted((a, b) => a.range - b.range)[0];
  }
}
