// A smooth's columns follow the ordinary ones of its part. Their coefficients are in `Parameters.values` and nowhere else.
import type { Design, DesignColumn, LinearPart } from "./design.ts";
import type { Smooth } from "./model.ts";

export function ordinaryColumns({ columns }: LinearPart): DesignColumn[] {
  return columns.filter(({ penalty }) => penalty === undefined);
}

/** The columns of each smooth, by its term. */
export function smoothColumnsOf({ columns }: LinearPart): Map<string, DesignColumn[]> {
  const smooths = new Map<string, DesignColumn[]>();
  for (const column of columns) {
    if (column.penalty !== undefined && !smooths.get(column.term)?.push(column)) smooths.set(column.term, [column]);
  }
  return smooths;
}

/** The smooths that a fit of this design will have, with no results yet. */
export function smoothsOf({ parts }: Design): Smooth[] {
  return parts.flatMap((part) =>
    Array.from(smoothColumnsOf(part), ([term, { length }]) => ({
      term,
      part: part.name,
      edf: NaN,
      pValue: NaN,
      basisSize: length,
    })),
  );
}
