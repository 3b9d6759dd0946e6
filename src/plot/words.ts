// The user's words for the names in a model.
import type { PlotOptions } from "./figure.ts";

export interface Words {
  /** The label that was given for a name, if any. */
  label(name: string): string | undefined;
  /** For a column, a term or a model. */
  name(name: string): string;
  /** As in `modelTable`, a label for the column and level together comes before one for the level alone. */
  level(column: string, level: string): string;
}

export function wordsOf({ labels }: PlotOptions): Words {
  const label = (name: string): string | undefined =>
    typeof labels === "object" && Object.hasOwn(labels, name) ? labels[name] : undefined;
  return {
    label,
    name: (name) => label(name) ?? name,
    level: (column, level) => label(column + level) ?? label(level) ?? level,
  };
}
