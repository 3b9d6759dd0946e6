// The text of the workers' scripts, from which a page can start them whatever its origin or bundler.
import { CountmixError } from "../core/errors.ts";

/** Each is downloaded when a worker of its kind first starts. */
const SCRIPTS = {
  engine: () => import("./scripts/engine.ts?script"),
  readers: () => import("./scripts/readers.ts?script"),
};
export type Kind = keyof typeof SCRIPTS;

export async function loadScript(kind: Kind): Promise<string> {
  try {
    return (await SCRIPTS[kind]()).default;
  } catch (error) {
    throw new CountmixError(
      "worker",
      `A worker's script could not be loaded (${(error as Error).message}). Check the connection, and that the ` +
        "folder chunks/ is served with the rest of countmix.",
    );
  }
}
