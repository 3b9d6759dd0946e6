// The package as a user gets it: packed, then installed in a new project outside the checkout.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Runs a program and gives its output. A failure throws with what the program printed. */
export function run(program, args, cwd) {
  try {
    return execFileSync(program, args, { cwd, encoding: "utf8", stdio: "pipe" });
  } catch (error) {
    throw new Error(`${error.message}\n${error.stdout}`, { cause: error });
  }
}

/** The packages of the runtimes put their programs in place by a script. */
const MANIFEST = { private: true, type: "module", allowScripts: { node: true, bun: true, deno: true } };

export function installInto(project, specifier) {
  mkdirSync(project);
  writeFileSync(join(project, "package.json"), JSON.stringify(MANIFEST));
  run("npm", ["install", specifier, "--prefer-offline", "--no-audit", "--no-fund"], project);
  return project;
}

/** Tests find the project by `inject("project")`. */
export function setup({ provide }) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "countmix-")));
  run("npm", ["pack", "--pack-destination", folder], ".");
  const tarball = join(folder, readdirSync(folder)[0]);
  provide("project", installInto(join(folder, "from-tarball"), tarball));
  return () => rmSync(folder, { recursive: true });
}
