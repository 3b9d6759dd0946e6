import { CountmixError } from "../core/errors.ts";
import type { GroupEffects, Model } from "../core/model.ts";
import type { PartName } from "../core/parts.ts";
import { STRUCTURES } from "../core/structures.ts";
import { sortLevels } from "../design/labels.ts";

export interface RandomEffect {
  /** Set for an effect in the zero part. */
  readonly part?: PartName;
  readonly group: string;
  /** In a series within groups it is `group:time`, and for a place `x:y`. */
  readonly level: string;
  readonly term: string;
  /** The mode of the effect given the data, on the scale of the coefficients. */
  readonly estimate: number;
  /** Its SD given the data, with the model's parameters taken as known. */
  readonly stdError: number;
}

/** One per variance component. `purpose` names the caller, for the message when the model has lost them. */
export function fittedEffects({ effects, varianceComponents, nObs }: Model, purpose: string): readonly GroupEffects[] {
  if (effects || varianceComponents.length === 0) return effects ?? [];
  const remedy = nObs === 0 ? "A defined model has none." : 'Save the model with include: ["effects"] to keep them.';
  throw new CountmixError("needs-data", `${purpose} needs the groups' fitted effects. ${remedy}`);
}

/** The fitted effect of every level, by random term, then level, then effect. */
export function randomEffects(model: Model): RandomEffect[] {
  const effects = fittedEffects(model, "randomEffects");
  const rows: RandomEffect[] = [];
  model.varianceComponents.forEach(({ part, structure, group, terms }, component) => {
    const { labels, modes, covariances } = effects[component];
    const q = terms.length;
    const places = new Map(labels.map((label, place) => [label, place]));
    const numeric = labels.every((label) => Number.isFinite(Number(label)));
    // The times of each series are in order already, which their labels would not keep.
    const ordered = STRUCTURES[structure].reads === "times" ? labels : sortLevels(labels, numeric);
    for (const level of ordered) {
      const first = places.get(level)! * q;
      for (let a = 0; a < q; a++) {
        const stdError = Math.sqrt(covariances[(first + a) * q + a]);
        rows.push({
          ...(part !== "count" && { part }),
          group,
          level,
          term: terms[a],
          estimate: modes[first + a],
          stdError,
        });
      }
    }
  });
  return rows;
}
