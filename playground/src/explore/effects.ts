// A slider for each random effect, in standard deviations.
import type { Model } from "countmix";
import { INTERCEPT } from "../library.ts";
import { slider } from "../ui/fields.ts";
import { fixed } from "../ui/format.ts";
import { directionsOf } from "./directions.ts";

/** `effects` holds each group's values in the order of its terms, and is changed in place before each `onInput`. */
export function effectControls(model: Model, effects: Map<string, number[]>, onInput: () => void): HTMLElement[] {
  return model.varianceComponents.flatMap(({ group, part, terms }, term) => {
    const values = effects.get(group) ?? [];
    const [first, directions, positions] = [values.length, directionsOf(model, term), terms.map(() => 0)];
    effects.set(group, Object.assign(values, { length: first + terms.length }));
    return terms.map((effect, k) => {
      const set = (z: number): void => {
        positions[k] = z;
        terms.forEach(
          (_, i) => (values[first + i] = positions.reduce((sum, own, j) => sum + own * directions[j][i], 0)),
        );
        onInput();
      };
      const describe = (z: number): string => `${z > 0 ? "+" : ""}${fixed(z, 1)} SD`;
      const label = [group, effect !== INTERCEPT && effect, part !== "count" && `${part} part`]
        .filter(Boolean)
        .join(": ");
      return slider(label, { min: -3, max: 3, step: 0.1, value: 0, describe, onInput: set });
    });
  });
}
