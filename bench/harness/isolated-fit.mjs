// The process that isolated.mjs starts.
import { setTimeout } from "node:timers/promises";
import { fitSync } from "countmix";
import { generate } from "../shapes.mjs";
import { isSound } from "./answers.mjs";
import { measure } from "./timing.mjs";

const { shape, seed, scale, repeat } = JSON.parse(process.argv[2]);
const fit = (data) => fitSync(shape.formula, data, shape.options);

// Loading and compiling the engine is no part of a fit's memory.
fit(generate({ ...shape, rows: 2000, g: 200, h: shape.h && 20 }));
const data = generate(shape, { seed, scale });
globalThis.gc();
await setTimeout(200);

const before = process.memoryUsage.rss();
const start = performance.now();
const model = fit(data);
const first = (performance.now() - start) / 1000;
const megabytes = (1024 * process.resourceUsage().maxRSS - before) / 1e6;
const seconds = repeat ? (await measure(() => fit(data), { budget: 3 })).seconds : first;
console.log(
  JSON.stringify({ rows: model.nObs, seconds, megabytes, sound: isSound(model), method: model.integration.method }),
);
