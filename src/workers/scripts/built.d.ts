// What the build supplies: see scripts/bundling.mjs.

/** A file and all that it imports, as the text of one script. */
declare module "*?script" {
  const script: string;
  export default script;
}

/** A hash of the sources. Workers and shards from another build are refused by it. */
declare const COUNTMIX_BUILD: string;
