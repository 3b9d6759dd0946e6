// Compiles assembly/ into src/wasm/generated/engine.ts: the binary as text, and the types of its exports.
// Usage: node scripts/build-wasm.mjs [--debug | --names | --same]
//   --debug  compiles in seconds and keeps assertions; COUNTMIX_DEBUG=1 does the same for every npm script
//   --names  a release build that keeps function names, for profilers
//   --same   whichever kind was built last
// The last binary of each kind stays in build/, so that switching between kinds costs nothing.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { Compiler } from "assemblyscript";
import { fingerprint, sourcesIn } from "./fingerprint.mjs";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
const OUTPUT = "src/wasm/generated/engine.ts";
/** Without `abort`, a failed check is a bare trap, and the engine holds no messages or names of files. */
const RELEASE = ["--target", "release", "--use", "abort="];
const FLAGS = {
  debug: ["--target", "debug"],
  release: RELEASE,
  names: [...RELEASE, "--debug"],
};

const read = (path) => (existsSync(path) ? readFileSync(path, "utf8") : "");

function chosenKind() {
  if (process.argv.includes("--debug") || process.env.COUNTMIX_DEBUG) return "debug";
  if (process.argv.includes("--names")) return "names";
  return (process.argv.includes("--same") && read(OUTPUT).match(/^\/\/ The (\w+) build/)?.[1]) || "release";
}

/** One TypeScript signature per exported function. Pointers cross the boundary as numbers. */
function signatures(file) {
  const own = [...(file.exports ?? [])].map(([name, { declaration }]) => {
    const { parameters, returnType } = declaration.signature;
    const list = parameters.map((p) => `${p.name.text}: ${p.type.range.toString() === "bool" ? "boolean" : "number"}`);
    return `  ${name}(${list.join(", ")}): ${returnType.range.toString() === "void" ? "void" : "number"};\n`;
  });
  return [...own, ...(file.exportsStar ?? []).flatMap(signatures)];
}

/** asc takes any runtime of ours for one that collects garbage, and would copy every reference to a stack in memory. */
class WithoutShadowStack {
  afterInitialize(program) {
    program.options.stackSize = 0;
    program.module.useShadowStack = false;
  }
}

/**
 * Picks the standard library's exp, log and pow that need no tables, which would not compress; hot loops have their own,
 * in assembly/math. The same setting in asconfig.json would also turn asc's passes on.
 */
class WithoutTables {
  afterParse() {
    this.program.options.shrinkLevelHint = 1;
  }
}

/** The arena hands out zeroed memory, so a constructor need not write the fields that start at 0. */
class WithoutZeroing {
  afterParse() {
    const { binaryen } = this;
    const isZeroing = (statement) => {
      const [, value] = binaryen.getExpressionInfo(statement).operands ?? [];
      return value !== undefined && /^\([if]\d+\.const 0\)\s*$/.test(binaryen.emitText(value));
    };
    const original = Compiler.prototype.makeFieldInitializationInConstructor;
    Compiler.prototype.makeFieldInitializationInConstructor = function (instance, statements = []) {
      statements.push(...original.call(this, instance).filter((statement) => !isZeroing(statement)));
      return statements;
    };
  }
}

/**
 * Binaryen's own passes, which leave less code than asc's, so asconfig.json turns those off. Large functions are never
 * inlined: V8 switches to optimised code only at a call, so a loop inlined into its driver would stay slow.
 */
class Optimise {
  afterCompile(module) {
    const { binaryen } = this;
    binaryen.setOptimizeLevel(3);
    binaryen.setShrinkLevel(0);
    binaryen.setDebugInfo(kind === "names");
    binaryen.setLowMemoryUnused(true);
    binaryen.setZeroFilledMemory(true);
    binaryen.setAlwaysInlineMaxSize(8);
    binaryen.setFlexibleInlineMaxSize(20);
    binaryen.setOneCallerInlineMaxSize(200);
    binaryen.setAllowInliningFunctionsWithLoops(false);
    module.optimize();
    module.optimize();
  }
}

async function compile() {
  const { default: asc } = await import("assemblyscript/asc");
  let binary, types;
  class ExportTypes {
    afterCompile() {
      types = signatures(this.program.filesByName.get("assembly/index")).join("");
    }
  }
  const { error } = await asc.main(["assembly/index.ts", "--outFile", "engine.wasm", ...FLAGS[kind]], {
    stderr: process.stderr,
    transforms: [
      WithoutShadowStack,
      WithoutTables,
      WithoutZeroing,
      ExportTypes,
      ...(kind === "debug" ? [] : [Optimise]),
    ],
    writeFile: (name, contents) => void (binary = name.endsWith(".wasm") ? contents : binary),
  });
  if (error) {
    console.error(error.message);
    process.exit(1);
  }
  return { binary, types };
}

/** Zstandard, whose window spans the whole engine, leaves a tenth less than deflate. Levels above 19 gain nothing. */
async function packed(binary) {
  const { Zstd } = await import("@hpcc-js/wasm-zstd");
  return Buffer.from((await Zstd.load()).compress(binary, 19)).toString("base64");
}

const kind = chosenKind();
const kept = `build/engine-${kind}`;
const sources = fingerprint([...sourcesIn("assembly"), "asconfig.json", "scripts/build-wasm.mjs"]);
const header = `// The ${kind} build by scripts/build-wasm.mjs of sources ${sources}\n`;
if (!read(`${kept}.txt`).startsWith(header)) {
  const { binary, types } = await compile();
  mkdirSync("build", { recursive: true });
  writeFileSync(`${kept}.wasm`, binary);
  writeFileSync(
    `${kept}.txt`,
    `${header}export interface Kernels {\n  memory: WebAssembly.Memory;\n${types}}\n\n` +
      // The bundler would break a plain string into lines, which costs 1.5 kB gzipped.
      `export const ZSTD_BASE64: string = String.raw\`${await packed(binary)}\`;\n`,
  );
}
if (!read(OUTPUT).startsWith(header)) {
  mkdirSync("src/wasm/generated", { recursive: true });
  writeFileSync(OUTPUT, read(`${kept}.txt`));
}
