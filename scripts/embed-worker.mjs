// Makes the worker's script from the bundled core, and writes it into the core as a string.
//
// Nearly all of a worker's code is also the page's, for `fitSync` and `workers: 0`. So the script is cut from the
// minified core, letter for letter, and each piece of the string is put just after the code that it repeats. There it is
// within the 32 kB that gzip looks back, and the second copy costs a tenth of the first.
import { createHash } from "node:crypto";
import { parseAst } from "vite";

/** Stands in for src/workers/source.ts. Its call shows what the minifier has named the two functions. */
export const WORKER_PLACEHOLDER = `import { binary } from "../wasm/binary.ts";
  import { serve } from "./worker.ts";
  export function bundledWorker() { return BUNDLED_WORKER(serve, binary); }`;
export const PLACEHOLDER_CALL = /BUNDLED_WORKER\(\s*([\w$]+),\s*([\w$]+)\s*\)/;

/** The stretch of the core that one piece repeats. */
const PIECE_SPAN = 6000;

/** The variables that a node mentions. A local that is named like a top-level variable only keeps a little too much. */
function namesIn(node, names = []) {
  if (node.type === "Identifier") names.push(node.name);
  for (const [key, child] of Object.entries(node)) {
    const isPropertyName = (key === "property" || key === "key") && !node.computed;
    if (child && typeof child === "object" && !isPropertyName) namesIn(child, names);
  }
  return names;
}

function declarationsOf(statement, core) {
  if (statement.type === "VariableDeclaration") return statement.declarations;
  if (/^(Function|Class)Declaration$/.test(statement.type)) return [statement];
  if (statement.type === "ExportNamedDeclaration" || statement.specifiers?.length === 0) return [];
  throw new Error(`The main entry may only declare things, but has: ${core.slice(statement.start, statement.end)}`);
}

/** The declarations that `root` needs. A worker is sent the compiled engine, so it goes without `omitted`. */
function neededBy(root, omitted, declarations) {
  const byName = new Map(declarations.flatMap((node) => namesIn(node.id).map((name) => [name, node])));
  byName.delete(omitted);
  const needed = new Set([byName.get(root)]);
  for (const node of needed) for (const name of namesIn(node)) if (byName.has(name)) needed.add(byName.get(name));
  return needed;
}

/** Single quotes need the fewest escapes, each of which interrupts a repetition. */
const quoted = (text) => `'${text.replace(/[\\']/g, "\\$&").replaceAll("\n", "\\n")}'`;

/** Gives the core with the worker in place of `WORKER_PLACEHOLDER`, and the worker's script. */
export function embedWorker(core) {
  const [, serve, binary] = core.match(PLACEHOLDER_CALL);
  const { body } = parseAst(core);
  const declarations = body.map((statement) => declarationsOf(statement, core));
  const needed = neededBy(serve, binary, declarations.flat());

  const pieces = [];
  let [output, piece, pieceStart] = ["", "", 0];
  function endPiece() {
    output += `\nvar workerPiece${pieces.length}=${quoted(piece)};\n`;
    pieces.push(piece);
    piece = "";
  }
  body.forEach((statement, i) => {
    const end = body[i + 1]?.start ?? core.length;
    const text = core.slice(statement.start, end);
    if (piece && end - pieceStart > PIECE_SPAN) endPiece();
    if (!piece) pieceStart = statement.start;
    output += text;
    const kept = declarations[i].filter((node) => needed.has(node)).map((node) => core.slice(node.start, node.end));
    if (kept.length > 0) piece += kept.length === declarations[i].length ? text : `${statement.kind} ${kept.join()};`;
  });
  if (piece) endPiece();

  const build = createHash("sha256").update(pieces.join("")).digest("hex").slice(0, 16);
  const [head, tail] = ['"use strict";(()=>{', `${serve}("${build}")})();\n`];
  const parts = [quoted(head), ...pieces.map((_, i) => `workerPiece${i}`), quoted(tail)];
  return {
    core: output.replace(PLACEHOLDER_CALL, () => `({source:[${parts}].join(""),build:"${build}"})`),
    worker: head + pieces.join("") + tail,
  };
}
