// What chromium.mjs runs inside the page.
import { fit } from "countmix";
import { prepare, quickly, timeCalls } from "./calls.mjs";
import { createInput } from "./inputs.mjs";

export async function functions(size, settings, names) {
  return timeCalls(await prepare(size, settings), names);
}

export async function fitInput(name, settings) {
  const { formula, data, options } = createInput(name, settings);
  return (await quickly(() => fit(formula, data, options))).seconds;
}
