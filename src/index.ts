export { CountmixError } from "./core/errors.ts";
export type { ErrorCode, ErrorDetails } from "./core/errors.ts";
export type { Family } from "./core/family.ts";
export type { Data } from "./core/frame.ts";
export type { Estimate, Integration, Model, Quadrature, Scope, VarianceComponent, Warning } from "./core/model.ts";
export type { RunOptions } from "./core/options.ts";
export { readTable } from "./data/read.ts";
export type { Table, TableSource } from "./data/read.ts";
export type { ColumnType, ReadOptions } from "./data/read-options.ts";
