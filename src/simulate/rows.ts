// The rows that replicates are drawn on.
import { take } from "../core/arrays.ts";
import type { DesignSpec, ModelDescription } from "../core/design.ts";
import type { Data, Frame, FrameColumn } from "../core/frame.ts";
import type { Model } from "../core/model.ts";
import { toFrame } from "../data/frame.ts";
import { trialColumns, usedColumns } from "../design/columns.ts";

export const NO_RESPONSE = { response: false };

/** The columns that simulating needs: predictors, groups, exposure and trials. */
export function simulationColumns(spec: DesignSpec, analysis?: ModelDescription, groups?: readonly string[]): string[] {
  const others = analysis ? usedColumns(analysis, NO_RESPONSE) : [];
  return [...new Set([...usedColumns(spec, { response: false, groups }), ...trialColumns(spec), ...others])];
}

export function simulationFrame(model: Model, data: Data, analysis?: ModelDescription): Frame {
  return toFrame(data, simulationColumns(model.spec, analysis));
}

export function takeRows({ columns }: Frame, rows: Int32Array): Frame {
  const pick = (column: FrameColumn): FrameColumn =>
    column.kind === "numeric"
      ? { ...column, values: take(column.values, rows) }
      : { ...column, codes: rows.map((row) => column.codes[row]) };
  return { rows: rows.length, columns: new Map([...columns].map(([name, column]) => [name, pick(column)])) };
}
