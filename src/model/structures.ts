// Giving a map or a covariance matrix back to a model that was saved without labels.
import type { Relations } from "../core/design.ts";
import { CountmixError } from "../core/errors.ts";
import type { Model } from "../core/model.ts";
import { STRUCTURES } from "../core/structures.ts";
import { quote } from "../core/text.ts";
import { checkSemidefinite, meanVariance } from "../design/dependence/covariance.ts";
import { readStructures } from "../design/dependence/option.ts";
import type { Structures } from "../design/dependence/option.ts";

/** Without its labels a model still knows how many areas its map had, and the scale of its matrix. */
function checkSame({ varianceComponents, spec, nObs }: Model, relations: Relations): void {
  const { group, labels, matrix } = relations;
  const table = matrix ? "covariance" : "neighbours";
  const own = varianceComponents.find((each) => each.group === group && STRUCTURES[each.structure].reads === table);
  if (!own) return;
  const state = new Map(spec.variables).get(own.terms[0]);
  if (matrix) checkSemidefinite(relations);
  const same =
    state?.kind === "scale"
      ? Math.abs(meanVariance(relations) / state.scale - 1) < 1e-4
      : nObs === 0 || labels.length === own.sites;
  if (same) return;
  const message = `The table of ${table} for ${quote(group)} is not the one that this model was made with. Give the same table.`;
  throw new CountmixError("invalid-option", message, { option: "structures", column: group });
}

/** Tables that the model has kept stay as they are. */
export function withStructures(model: Model, structures: Structures | undefined): Model {
  const given = readStructures(structures);
  if (!given) return model;
  for (const relations of given) checkSame(model, relations);
  const kept = model.spec.structures ?? [];
  const added = given.filter(
    ({ group, edges }) => !kept.some((each) => each.group === group && !each.edges === !edges),
  );
  return { ...model, spec: { ...model.spec, structures: [...kept, ...added] } };
}
