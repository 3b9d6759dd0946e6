import { toFrame } from "../../src/data/frame.ts";
import { applyDesign, learnDesign } from "../../src/design/build.ts";
import { usedColumns } from "../../src/design/columns.ts";

export function learn(formula, data, { reference, ...options } = {}) {
  const description = { formula, family: "poisson", ...options };
  const frame = toFrame(data, usedColumns(description));
  return { ...learnDesign(description, frame, reference), frame };
}

/** On new data, with every column that it has. */
export function apply(spec, data, parts = { response: false }) {
  return applyDesign(spec, toFrame(data, Object.keys(data)), parts);
}

export function namesOf(design) {
  return design.parts[0].columns.map(({ name }) => name);
}

export function denseColumns(design) {
  return design.parts[0].columns.map(({ values, rows }) => {
    if (!rows) return [...values];
    const dense = Array(design.rows).fill(0);
    rows.forEach((row, k) => (dense[row] = values[k]));
    return dense;
  });
}

export function rowLabels({ codes, levels }) {
  return Array.from(codes, (code) => levels[code]);
}

export function column(rows, cell) {
  return Array.from({ length: rows }, (_, i) => cell(i));
}
