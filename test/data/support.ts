import { readFileSync } from "node:fs";

export const fixture = (name) => readFileSync(new URL(`../fixtures/files/${name}`, import.meta.url));

/** A table with every column an ordinary array. */
export const plain = (table) => Object.fromEntries(Object.entries(table).map(([name, cells]) => [name, [...cells]]));
