// The tables that can be downloaded. Each comes with the code that makes it, so that the script writes the same files.
import { type Model, randomEffects, rateRatios, toRows } from "countmix";
import { linearParts } from "../library.ts";
import { literal } from "../ui/code.ts";

export interface TableFile {
  readonly label: string;
  readonly ending: string;
  readonly rows: () => readonly object[];
  /** The same rows as source text, and the functions that it calls. */
  readonly code: string;
  readonly imports: readonly string[];
}

export function tableFiles(model: Model): TableFile[] {
  const parts = linearParts(model).flatMap(({ name, ratio }) => (ratio ? name : []));
  const ratios = parts.flatMap((part) => rateRatios(model, { part }).map((row) => ({ part, ...row })));
  const isMixed = model.varianceComponents.length > 0;
  const files: (TableFile | false)[] = [
    ratios.length > 0 && {
      label: "Ratios",
      ending: "ratios.csv",
      rows: () => ratios,
      code: `${literal(parts)}.flatMap((part) => rateRatios(model, { part }).map((row) => ({ part, ...row })))`,
      imports: ["rateRatios"],
    },
    {
      label: "Coefficients",
      ending: "coefficients.csv",
      rows: () => toRows(model),
      code: "toRows(model)",
      imports: ["toRows"],
    },
    model.smooths.length > 0 && {
      label: "Smooth curves",
      ending: "smooths.csv",
      rows: () => model.smooths,
      code: "model.smooths",
      imports: [],
    },
    isMixed && {
      label: "Variance components",
      ending: "variance-components.csv",
      rows: () => toRows(model.varianceComponents),
      code: "toRows(model.varianceComponents)",
      imports: ["toRows"],
    },
    isMixed && {
      label: "Random effects",
      ending: "random-effects.csv",
      rows: () => randomEffects(model),
      code: "randomEffects(model)",
      imports: ["randomEffects"],
    },
  ];
  return files.filter((file) => file !== false);
}
