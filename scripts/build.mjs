// Builds dist/ from src/ and the engine that scripts/build-wasm.mjs has compiled.
// Usage: node scripts/build.mjs [--no-types]
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { normalize, relative, resolve } from "node:path";
import { build } from "esbuild";
import { minify } from "terser";
import { AS_SCRIPT, bundleScript, bundling, ROOT } from "./bundling.mjs";
import { fingerprint, sourcesIn } from "./fingerprint.mjs";
import { mendLibraries } from "./mend-libraries.mjs";
import { notices } from "./notices.mjs";

process.chdir(ROOT);
const ENTRIES = {
  index: "src/index.ts",
  plot: "src/plot/index.ts",
  "plot-node": "src/plot/node.ts",
  datasets: "src/datasets/index.ts",
  loops: "src/wasm/loops.ts",
  cli: "src/cli/main.ts",
  // As an entry it gets a chunk of its own, which gzips better than base64 amid code.
  "chunks/engine": "src/wasm/generated/engine.ts",
};

const WITHOUT_CORE = [ENTRIES.datasets, ENTRIES["chunks/engine"]].map(normalize);

/** Libraries are bundled so that a page needs no import map. These are only ever loaded by Node. */
const NODE_ONLY = ["node:*", "commander"];

/**
 * esbuild makes a chunk for each set of entries that share a file, which would cut the core into dozens of downloads.
 * It stays whole if every entry that uses some of it, lazily loaded ones included, imports all of it.
 */
const wholeCore = {
  name: "whole-core",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /\.ts$/ }, ({ kind, path, resolveDir }) => {
      const file = resolve(resolveDir, path);
      const isEntry = kind === "entry-point" || kind === "dynamic-import";
      if (isEntry && !WITHOUT_CORE.some((entry) => file.endsWith(entry)))
        return { path: relative(ROOT, file), namespace: "entry" };
    });
    onLoad({ filter: /./, namespace: "entry" }, ({ path }) => {
      const hashbang = readFileSync(path, "utf8").match(/^#!.*\n/) ?? "";
      const contents = `${hashbang}import "./${ENTRIES.index}"; export * from ${JSON.stringify(`./${path}`)};`;
      return { contents, resolveDir: ROOT };
    });
  },
};

/** Each script is a chunk of its own, so the main entry holds no second copy of the code that workers run. */
const scriptsAsText = {
  name: "scripts-as-text",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: AS_SCRIPT }, ({ path, resolveDir }) => ({
      path: relative(ROOT, resolve(resolveDir, path.replace(AS_SCRIPT, ""))),
      namespace: "script",
    }));
    onLoad({ filter: /./, namespace: "script" }, async ({ path }) => ({
      contents: await bundleScript(path, sources),
      loader: "text",
    }));
  },
};

/** Terser leaves 4% less than esbuild, but takes seconds, so only the core gets it. Functions stay whole, for the JIT's sake. */
async function shrinkCore({ outputs }) {
  const path = Object.keys(outputs).find((name) => "src/index.ts" in outputs[name].inputs);
  const { code } = await minify(readFileSync(path, "utf8"), {
    module: true,
    compress: { inline: 1, reduce_funcs: false },
    format: { max_line_len: bundling(sources).lineLimit },
  });
  writeFileSync(path, code);
}

/** One build for all entries, which therefore share one core: one error class, one engine and one pool. */
async function bundle() {
  rmSync("dist/chunks", { recursive: true, force: true });
  const { metafile } = await build({
    ...bundling(sources),
    entryPoints: ENTRIES,
    outdir: "dist",
    chunkNames: "chunks/[name]-[hash]",
    format: "esm",
    splitting: true,
    external: NODE_ONLY,
    plugins: [scriptsAsText, mendLibraries, wholeCore],
  });
  await shrinkCore(metafile);
  writeFileSync("dist/worker.js", await bundleScript("src/workers/scripts/file.ts", sources));
  writeFileSync("dist/THIRD-PARTY-NOTICES.txt", notices(Object.keys(metafile.inputs)));
  writeFileSync("build/metafile.json", JSON.stringify(metafile));
}

/** Empty, these merge with a project's own, and stand in for them in one that has neither the DOM's types nor Node's. */
const GLOBAL_TYPES = `declare global {
  interface AbortSignal {}
  interface Blob {}
  interface SVGSVGElement {}
  interface URL {}
}`;

/** Only what the entries export is kept, so that users' compilers never check our internals or our libraries' types. */
async function declare() {
  for (const folder of ["build/types", "dist/types"]) rmSync(folder, { recursive: true, force: true });
  const tsc = createRequire(import.meta.url).resolve("typescript/bin/tsc");
  execFileSync(process.execPath, [tsc, "--emitDeclarationOnly", "--noCheck", "--outDir", "build/types"], {
    stdio: "inherit",
  });
  const [{ rollup }, { dts }] = await Promise.all([import("rollup"), import("rollup-plugin-dts")]);
  const names = ["index", "plot", "datasets", "loops"].map((name) => ENTRIES[name].replace(/^src\/|\.ts$/g, ""));
  const types = await rollup({
    input: Object.fromEntries(names.map((name) => [name, `build/types/${name}.d.ts`])),
    external: (id) => !/\.ts$/.test(id),
    treeshake: { moduleSideEffects: false },
    plugins: [dts()],
    // It would list the types that the API uses without exporting them.
    logLevel: "silent",
  });
  await types.write({ dir: "dist/types", hoistTransitiveImports: false, footer: GLOBAL_TYPES });
}

const settings = [
  "package.json",
  "package-lock.json",
  "tsconfig.json",
  "scripts/build.mjs",
  "scripts/bundling.mjs",
  "scripts/notices.mjs",
];
const sources = fingerprint([...sourcesIn("src"), ...settings.filter((path) => existsSync(path))]);

async function unlessCurrent(step, product) {
  const stamp = `build/${step.name}.stamp`;
  if (existsSync(product) && existsSync(stamp) && readFileSync(stamp, "utf8") === sources) return;
  mkdirSync("build", { recursive: true });
  rmSync(stamp, { force: true });
  await step();
  writeFileSync(stamp, sources);
}

await unlessCurrent(bundle, "dist/index.js");
if (!process.argv.includes("--no-types")) await unlessCurrent(declare, "dist/types");
