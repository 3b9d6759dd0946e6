import { CountmixError } from "../core/errors.ts";

/** Awaits an `import()` of our own, whose failure would otherwise name only a file. */
export async function loadChunk<Module>(loading: Promise<Module>): Promise<Module> {
  try {
    return await loading;
  } catch (error) {
    throw new CountmixError(
      "worker",
      `A part of countmix could not be loaded (${(error as Error).message}). Check the connection, and that the ` +
        "folder chunks/ is served with the rest of countmix.",
    );
  }
}
