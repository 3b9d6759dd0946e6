// The text of the workers' scripts, from which a page can start them whatever its origin or bundler.
import { loadChunk } from "./chunks.ts";

/** Each is downloaded when a worker of its kind first starts. */
const SCRIPTS = {
  engine: () => import("./scripts/engine.ts?script"),
  readers: () => import("./scripts/readers.ts?script"),
};
export type Kind = keyof typeof SCRIPTS;

export async function loadScript(kind: Kind): Promise<string> {
  return (await loadChunk(SCRIPTS[kind]())).default;
}
