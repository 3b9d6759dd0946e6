export * from "./exports/input";
