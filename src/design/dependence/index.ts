// Terms whose effects are correlated across levels: where each row lies, and the sites that this makes.
import { join } from "../../core/arrays.ts";
import type { Arrangement, Labels, RandomTerm, Relations, Sites } from "../../core/design.ts";
import { STRUCTURES } from "../../core/structures.ts";
import type { SiteKind, StructureName } from "../../core/structures.ts";
import { arrangePlaces, arrangeTimes } from "./coordinates.ts";
import { arrangeRelatives } from "./covariance.ts";
import { arrangeAreas } from "./neighbours.ts";
import { placesIn } from "./table.ts";

const ARRANGE: Record<SiteKind, (sites: Sites) => Arrangement> = {
  times: arrangeTimes,
  places: arrangePlaces,
  neighbours: arrangeAreas,
  covariance: arrangeRelatives,
};

export type Arranged = Arrangement & { readonly sites: Sites };

export function arrange(structure: StructureName, sites: Sites): Arranged {
  return { ...ARRANGE[STRUCTURES[structure].reads!](sites), sites };
}

/** Rows that are not told apart share one site, whose variance is `variance` times SD squared. */
export function oneSite(structure: StructureName, rows: number, variance: number, smoothness?: number): Arranged {
  const zeros = new Float64Array(rows);
  const relations: Relations = { group: "", labels: [""], edges: new Int32Array(0), matrix: Float64Array.of(variance) };
  const groups = { codes: new Int32Array(rows), levels: [""] };
  return { ...arrange(structure, { groups, coordinates: [zeros, zeros], relations, smoothness }), levels: [""] };
}

/** The labels of two sets of rows, in turn. Equal labels are one level, unless `apart`. */
export function joinLabels(top: Labels, bottom: Labels, apart = false): Labels {
  const levels = [...top.levels];
  const places = placesIn(apart ? [] : levels, bottom.levels).map((place, k) =>
    place < 0 ? levels.push(bottom.levels[k]) - 1 : place,
  );
  return { levels, codes: join(Int32Array, [top.codes, bottom.codes.map((code) => places[code])]) };
}

/** The sites of one term on the rows of two designs, in turn. Both designs must have been built with its group. */
export function joinSites(top: RandomTerm, bottom: RandomTerm): Arranged {
  const [first, second] = [top.sites!, bottom.sites!];
  return arrange(top.structure, {
    ...first,
    groups: first.groups && joinLabels(first.groups, second.groups!),
    coordinates: first.coordinates.map((values, k) => join(Float64Array, [values, second.coordinates[k]])),
  });
}
