// Times the loops away from the page's thread, which they would hold for seconds.
import { compareLoops } from "../../../bench/baseline/compare.mjs";

export type LoopResult = ReturnType<typeof compareLoops> extends AsyncGenerator<infer Result> ? Result : never;
export type LoopMessage = { loop: LoopResult } | { done: true } | { error: string };

const post = (message: LoopMessage): void => postMessage(message);

try {
  for await (const loop of compareLoops({ budget: 0.3 })) post({ loop });
  post({ done: true });
} catch (error) {
  post({ error: String(error) });
}
