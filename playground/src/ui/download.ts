import { button } from "./dom.ts";

const TYPES: Record<string, string> = {
  csv: "text/csv",
  html: "text/html",
  json: "application/json",
  svg: "image/svg+xml",
};

export function download(name: string, content: string): void {
  const href = URL.createObjectURL(new Blob([content], { type: TYPES[name.split(".").at(-1)!] ?? "text/plain" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function downloadButton(label: string, name: string, content: () => string, className = ""): HTMLElement {
  return button(label, () => download(name, content()), className);
}
