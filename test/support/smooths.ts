import { readFileSync } from "node:fs";
import type { Family } from "../../src/index.ts";

interface Case {
  formula: string;
  family: Family;
  terms: string[];
  edf: number[];
  logLik: number;
  link: number[];
  stdError: number[];
}

/** Simulated rows, and mgcv's fits to them. */
export const { data, cases }: { data: Record<string, number[]>; cases: Case[] } = JSON.parse(
  readFileSync(new URL("../fixtures/smooths.json", import.meta.url), "utf8"),
);
