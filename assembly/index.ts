export * from "./exports/input";
export * from "./exports/distributions";
export * from "./exports/fit";
export * from "./exports/loops";
export * from "./exports/inference";
export * from "./exports/simulate";
export * from "./exports/predict";
export * from "./exports/elementary";
