// The engine's part in intervals and tests.
import type { DesignColumn } from "../core/design.ts";
import { withEngine } from "./engine.ts";

export type Entries = Pick<DesignColumn, "values" | "rows">;

/** How many of the columns are linearly independent, judged as the fit judges aliasing. */
export function columnRank(columns: readonly Entries[], rowCount: number): number {
  return withEngine((engine) => {
    const { kernels } = engine;
    const input = kernels.createInput(rowCount, 0, false);
    for (const { values, rows } of columns) {
      kernels.addColumn(input, false, engine.write(values), engine.writeIndices(rows), values.length);
    }
    return kernels.columnRank(input);
  });
}
