// Starts a thread of either kind, behind one interface.
import type { Endpoint } from "comlink";
import { nodeThreads } from "./platform.ts";
import { bundledWorker } from "./source.ts";

export interface Spawned {
  readonly endpoint: Endpoint;
  /** Whether the thread keeps Node running. */
  keepAlive(alive: boolean): void;
  terminate(): unknown;
}

let blobUrl: string | undefined;

function spawnWeb(url: string | URL | undefined, onLoss: (cause: string) => void): Spawned {
  url ??= blobUrl ??= URL.createObjectURL(new Blob([bundledWorker().source], { type: "text/javascript" }));
  const worker = new Worker(url, { name: "countmix" });
  worker.addEventListener("error", (event) => {
    event.preventDefault();
    onLoss(event.message ?? "its script was not loaded");
  });
  worker.addEventListener("messageerror", () => onLoss("its answer could not be read"));
  return { endpoint: worker, keepAlive() {}, terminate: () => worker.terminate() };
}

/** `onLoss` is called, perhaps more than once, when the thread has failed or ended. */
export function spawn(url: string | URL | undefined, onLoss: (cause: string) => void): Spawned {
  const threads = nodeThreads();
  if (!threads) return spawnWeb(url, onLoss);
  const file = typeof url === "string" && url.startsWith("file:") ? new URL(url) : url;
  // Inherited flags would run the program's loaders and debugger again in each worker.
  const worker = new threads.Worker(file ?? bundledWorker().source, { eval: !file, execArgv: [] });
  worker.on("error", (error) => onLoss(String(error)));
  worker.on("messageerror", (error) => onLoss(String(error)));
  worker.on("exit", (code) => onLoss(`it exited with code ${code}`));
  return {
    endpoint: {
      postMessage: (message) => worker.postMessage(message),
      addEventListener: (type, listener) => worker.on(type, (data) => (listener as (event: object) => void)({ data })),
      removeEventListener() {},
    },
    keepAlive: (alive) => (alive ? worker.ref() : worker.unref()),
    terminate: () => worker.terminate(),
  };
}
