// A slider for each random effect, in standard deviations.
import type { Model } from "countmix";
import { slider } from "../ui/fields.ts";
import { fixed, number } from "../ui/format.ts";

/** `effects` holds each group's values in the order of its terms, and is changed in place before each `onInput`. */
export function effectControls(model: Model, effects: Map<string, number[]>, onInput: () => void): HTMLElement[] {
  return model.varianceComponents.flatMap(({ group, terms, sd }) => {
    const values = effects.get(group) ?? [];
    effects.set(group, values);
    return terms.map((term, k) => {
      const place = values.push(0) - 1;
      const isIntercept = term === "(Intercept)";
      const describe = (z: number): string => {
        const size = isIntercept
          ? `× ${fixed(Math.exp(z * sd[k]), 2)}`
          : `slope ${z > 0 ? "+" : ""}${number(z * sd[k])}`;
        return `${z > 0 ? "+" : ""}${fixed(z, 1)} SD (${size})`;
      };
      const set = (z: number): void => {
        values[place] = z * sd[k];
        onInput();
      };
      const label = isIntercept ? group : `${group}: ${term}`;
      return slider(label, { min: -3, max: 3, step: 0.1, value: 0, describe, onInput: set });
    });
  });
}
