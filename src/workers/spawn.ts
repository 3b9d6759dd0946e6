// Starts a thread of either kind, behind one interface.
import type { Endpoint } from "comlink";
import { nodeThreads } from "./platform.ts";

export interface Spawned {
  readonly endpoint: Endpoint;
  /** Whether the thread keeps Node running. */
  keepAlive(alive: boolean): void;
  terminate(): unknown;
}

/** A worker's script: its text, or where it is served. */
type Script = { readonly text: string } | { readonly url: string | URL };

const blobUrls = new Map<string, string>();

function blobUrl(text: string): string {
  if (!blobUrls.has(text)) blobUrls.set(text, URL.createObjectURL(new Blob([text], { type: "text/javascript" })));
  return blobUrls.get(text)!;
}

function spawnWeb(script: Script, onLoss: (cause: string) => void): Spawned {
  const worker = new Worker("url" in script ? script.url : blobUrl(script.text), { name: "countmix" });
  worker.addEventListener("error", (event) => {
    event.preventDefault();
    onLoss(event.message ?? "its script was not loaded");
  });
  worker.addEventListener("messageerror", () => onLoss("its answer could not be read"));
  return { endpoint: worker, keepAlive() {}, terminate: () => worker.terminate() };
}

/** `onLoss` is called, perhaps more than once, when the thread has failed or ended. */
export function spawn(script: Script, onLoss: (cause: string) => void): Spawned {
  const threads = nodeThreads();
  if (!threads) return spawnWeb(script, onLoss);
  const source = "text" in script ? script.text : /^file:/.test(`${script.url}`) ? new URL(script.url) : script.url;
  // Inherited flags would run the program's loaders and debugger again in each worker.
  const worker = new threads.Worker(source, { eval: "text" in script, execArgv: [] });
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
