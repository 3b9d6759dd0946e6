export * from "./exports/input";
export * from "./exports/distributions";
