import { readFileSync } from "node:fs";

/** The contents of a page's fenced blocks in one language. */
export function codeBlocks(path, language) {
  const blocks = readFileSync(path, "utf8").matchAll(/^( *)```(\w*)\r?\n(.*?)^\1```/gms);
  return [...blocks].filter((block) => block[2] === language).map((block) => block[3]);
}
