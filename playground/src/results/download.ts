import type { Dataset } from "../state.ts";

const TYPES: Record<string, string> = { csv: "text/csv", html: "text/html", json: "application/json" };

/** A result's file is named after the data's. */
export function fileName({ file }: Dataset, ending: string): string {
  return `${file?.name.replace(/\.[^.]*$/, "") ?? "epilepsy"}-${ending}`;
}

export function download(name: string, content: string): void {
  const href = URL.createObjectURL(new Blob([content], { type: TYPES[name.split(".").at(-1)!] }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
