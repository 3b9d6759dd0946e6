// `countmix/plot` in Node, which has no document of its own. It is an entry apart so that no page's bundle holds it.
import { createRequire } from "node:module";
import { offerDocument } from "./dom.ts";

offerDocument((emptySvg) => {
  const { DOMParser } = createRequire(import.meta.url)("linkedom") as typeof globalThis;
  // In an HTML document, linkedom would leave "&" and "<" unescaped in attributes.
  return new DOMParser().parseFromString(emptySvg, "image/svg+xml");
});

export * from "./index.ts";
