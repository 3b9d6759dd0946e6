// WebAssembly against the tuned JavaScript of bench/.
import { fixed, number } from "../ui/format.ts";
import type { LoopMessage, LoopResult } from "./loops-worker.ts";
import type { Race } from "./race.ts";

function describe({ name, unit, wasm, mathExp, tableExp, agree }: LoopResult): Race {
  const lane = (name: string, time: number): Race["lanes"][0] => ({
    name,
    time,
    shown: `${number(time)} ns a ${unit}`,
  });
  return {
    title: name,
    verdict: `${fixed(Math.min(mathExp, tableExp) / wasm, 1)} times the speed of the faster JavaScript.`,
    agree,
    agreement: "Answers agree to 8 digits",
    lanes: [lane("WebAssembly", wasm), lane("JavaScript, table exp", tableExp), lane("JavaScript, Math.exp", mathExp)],
  };
}

export function raceLoops(signal: AbortSignal, show: (race: Race) => void): Promise<void> {
  const worker = new Worker(new URL("./loops-worker.ts", import.meta.url), { type: "module" });
  return new Promise<void>((resolve, reject) => {
    signal.addEventListener("abort", () => reject(signal.reason));
    worker.onerror = () => reject(new Error("The benchmark's worker could not start. Reload the page."));
    worker.onmessage = ({ data }: MessageEvent<LoopMessage>) => {
      if ("loop" in data) show(describe(data.loop));
      else if ("error" in data) reject(new Error(data.error));
      else resolve();
    };
  }).finally(() => worker.terminate());
}
