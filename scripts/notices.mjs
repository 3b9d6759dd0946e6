// The notices that the licences of the code in dist/ ask for.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";

const PACKAGE_FOLDER = /^.*node_modules\/(@[^/]+\/)?[^/]+/;
const COMMENT = /\/\*[^]*?\*\/|^\/\/.*/gm;
/** Its standard library is compiled into the engine. */
const COMPILER = "node_modules/assemblyscript";
/** Holds the standard text of a licence, by its name, for packages that are published without one. */
const STANDARD_TEXTS = "scripts/licences";

const read = (path) => readFileSync(path, "utf8");
const manifest = (folder) => JSON.parse(read(join(folder, "package.json")));

/** A package may ship its dependencies inside its own files, so they count as bundled too. */
function withDependencies(folders) {
  const all = new Set(folders.map((folder) => resolve(folder)));
  for (const folder of all) {
    const { paths } = createRequire(join(folder, "package.json")).resolve;
    for (const name of Object.keys(manifest(folder).dependencies ?? {})) {
      const places = paths(`${name}/package.json`).map((modules) => join(modules, name));
      all.add(places.find((place) => existsSync(place)));
    }
  }
  return [...all];
}

function licence(folder) {
  const { name, version, license, author } = manifest(folder);
  const own = readdirSync(folder).filter((file) => /^(licen[cs]e|notice)/i.test(file));
  const texts =
    own.length > 0
      ? own.map((file) => read(join(folder, file)))
      : [`Copyright (c) ${author?.name ?? author}`, read(join(STANDARD_TEXTS, `${license}.txt`))];
  return [`${name} ${version} (${license})`, ...texts].join("\n\n");
}

/** Code that a library has taken from another names its authors in a comment, which the minifier drops. */
function borrowed(files) {
  const comments = files.flatMap((file) => read(file).match(COMMENT) ?? []);
  const notices = new Set(comments.filter((comment) => /Copyright (\(c\) )?\d{4}/.test(comment)));
  return ["Code inside these libraries, under the licences given above", ...notices].join("\n\n");
}

/** `inputs` are the paths of the files that were bundled. */
export function notices(inputs) {
  const files = inputs.filter((path) => PACKAGE_FOLDER.test(path) && existsSync(path));
  const folders = [COMPILER, ...withDependencies(files.map((path) => path.match(PACKAGE_FOLDER)[0]))];
  const licences = new Set(folders.map(licence).sort());
  return [...licences, borrowed(files)].join(`\n\n${"-".repeat(80)}\n\n`);
}
