// `countmix/plot` in Node, which has no document of its own. It is an entry apart so that no page's bundle holds it.
// This build of linkedom is the one that looks for no native canvas, so it can be bundled.
import { DOMParser } from "linkedom/worker";
import { offerDocument } from "./dom.ts";

// In an HTML document, linkedom would leave "&" and "<" unescaped in attributes.
offerDocument((emptySvg) => new DOMParser().parseFromString(emptySvg, "image/svg+xml") as unknown as Document);

export * from "./index.ts";
